"""The table of file formats, with the extensions and the reader of each."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any

from index.readers.content import Content
from index.readers.credentials import without_secrets
from index.readers.skips import SkipKind, UnreadableError


@dataclass(frozen=True)
class Format:
    module: str
    """The reader's module under `readers`. It has `read`, and is imported on first use."""
    suffixes: str
    """The format's extensions, separated by spaces."""
    version: int = 1
    """The reader's version. Raise it when the output changes, so that its files are read again."""
    is_slow: bool = False
    """Whether its text is worth caching."""

    @property
    def holds_records(self) -> bool:
        return not self.module.startswith("formats.")

    @property
    def read(self) -> Callable[..., Any]:
        reader: Callable[..., Any] = import_module(f"{__package__}.{self.module}").read
        return reader


FORMATS = {
    "plain": Format("formats.plain", ".txt", version=2),
    "markdown": Format("formats.markdown", ".md .markdown .mdown .mkd .mdx .rmd .qmd", version=3),
    "html": Format("formats.html", ".html .htm .xhtml .shtml", version=2),
    "pdf": Format("formats.pdf", ".pdf", version=4, is_slow=True),
    "picture": Format("formats.pictures", ".jpg .jpeg .png .tif .tiff .webp .bmp .gif"),
    "mail": Format("formats.mail", ".eml .emlx .mht .mhtml", version=4),
    "outlook": Format("formats.outlook", ".msg", version=3),
    "docx": Format("formats.docx", ".docx .docm .dotx", version=5, is_slow=True),
    "office": Format(
        "formats.office",
        ".doc .rtf .odt .ott .epub .pptx .pptm .ppsx .potx .ppt .pps .odp",
        version=3,
        is_slow=True,
    ),
    "notebook": Format("formats.notebook", ".ipynb"),
    "rst": Format("formats.rst", ".rst .rest"),
    "latex": Format("formats.latex", ".tex .ltx .latex", version=2),
    "json": Format("structured.json_files", ".jsonl .ndjson .json .jsonld .geojson", version=4),
    "xml": Format("structured.xml_files", ".xml .enex .rss .atom .opml .nxml"),
    "table": Format("tables.delimited", ".csv .tsv .tab", version=4),
    "sheets": Format("tables.sheets", ".xlsx .xlsm .xlsb .xls .ods", version=3),
    "tagged": Format("references.tagged", ".ris .nbib .medline .ciw .enw", version=3),
    "bibtex": Format("references.bibtex", ".bib .bibtex", version=3),
    "mailbox": Format("records.mailbox", ".mbox .mbx", version=3),
    "archive": Format("records.archive", ".zip", version=3),
}
_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes.split()}


def format_named(suffix: str) -> Format | None:
    """Return the format that a file's name claims."""
    return _BY_SUFFIX.get(suffix)


def read_content(stream: IO[bytes], format: Format) -> Content:
    """Read a file that holds one document, and remove its secrets."""
    content: Content = format.read(stream)
    if not content.text or content.text.isspace():
        raise UnreadableError(SkipKind.EMPTY, "the file has no text")
    return without_secrets(content)  # here, so that no key reaches the cache of texts
