"""Reads the prose and code of a Jupyter notebook, without its outputs."""

import io
import json
from typing import IO, Any

from index.readers.cleaning import clean_text, one_line
from index.readers.content import Content
from index.readers.formats import markdown
from index.readers.formats.plain import read_text
from index.readers.skips import SkipKind, UnreadableError


def read(stream: IO[bytes]) -> Content:
    try:
        notebook = json.loads(read_text(stream), strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # version 3 has worksheets
        cells = [(cell["cell_type"], _source(cell)) for sheet in sheets for cell in sheet["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"not a whole notebook ({one_line(str(error))})"
        raise UnreadableError(SkipKind.UNREADABLE, cause) from error
    parts = [_content(kind, source) for kind, source in cells if source]
    text = "\n\n".join(part.text for part in parts if part.text)
    title = next((part.title for part in parts if part.title), None)
    return Content(text, title, parts[0].metadata if parts else {}, is_titled_by_name=True)


def _source(cell: dict[str, Any]) -> str:
    return clean_text("".join(cell.get("source") or cell.get("input") or "")).strip()


def _content(kind: str, source: str) -> Content:
    """Return a cell's content. A raw cell may be Markdown, as Quarto's front matter is."""
    if kind == "markdown" or (kind == "raw" and source.startswith("---")):
        return markdown.read(io.BytesIO(source.encode()))
    return Content(source, one_line(source) if kind == "heading" else None)
