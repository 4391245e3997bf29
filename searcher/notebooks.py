"""Shows hits as a table in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

MAX_ROWS = 60  # as many as pandas shows
MAX_TEXT_CHARACTERS = 300
_COLUMNS = ("rank", "score", "id", "title", "label", "page", "text")
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # or text between two dollar signs would be typeset


def render_hits(hits: Sequence[Any], notes: Iterable[str]) -> str:
    """Return HTML with the notes, and a row for each `Hit` or `PassageHit`."""
    rows = [*map(_read_cells, hits[:MAX_ROWS])]
    columns = [name for name in _COLUMNS if any(row.get(name) is not None for row in rows)]
    lines = [_join("th", columns), *(_join("td", map(row.get, columns)) for row in rows)]
    if not 0 < len(hits) <= MAX_ROWS:
        notes = [
            *notes,
            f"These are the first {MAX_ROWS} of {len(hits):,}." if hits else "No hits.",
        ]
    table = f"<table><thead>{lines[0]}</thead><tbody>{''.join(lines[1:])}</tbody></table>"
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f'<div class="{_NO_FORMULAS}">{paragraphs}{table}</div>'


def _read_cells(hit: Any) -> dict[str, Any]:
    cells = dict(vars(hit))
    for part in filter(None, (cells.get("passage"), cells.get("excerpt"))):
        cells |= vars(part)
    text = cells.get("text", "").removeprefix(f"{hit.title}\n\n")
    if len(text) > MAX_TEXT_CHARACTERS:
        text = f"{text[:MAX_TEXT_CHARACTERS]}…"
    label = f"{hit.label} (suggested)" if cells.get("suggested") else hit.label
    return cells | {"score": f"{hit.score:.3f}", "label": label, "text": text or None}


def _join(tag: str, cells: Iterable[object]) -> str:
    texts = ("" if cell is None else escape(str(cell)) for cell in cells)
    joined = "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts)
    return f"<tr>{joined}</tr>"
