"""The table of formats, and the choice of one for a file."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any

from index.ingest.readers.formats.content import Content
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.ingest.readers.streams import peek

_HEAD_BYTES = 512
_TAR_MAGIC_AT = 257


@dataclass(frozen=True)
class Format:
    module: str
    """Under `readers`. It has a function `read`, and is imported when a file first needs it."""
    suffixes: str
    """Separated by spaces."""
    version: int = 1
    """Raise it when the reader's output changes: its files are then read again."""
    is_slow: bool = False
    """Whether its text is worth caching."""

    @property
    def holds_records(self) -> bool:
        return self.module.startswith("records.")

    @property
    def read(self) -> Callable[..., Any]:
        reader: Callable[..., Any] = import_module(f"{__package__}.{self.module}").read
        return reader


FORMATS = {
    "plain": Format("formats.plain", ".txt"),
    "markdown": Format("formats.markdown", ".md .markdown .mdown .mkd .mdx .rmd .qmd", version=2),
    "html": Format("formats.html", ".html .htm .xhtml .shtml", version=2),
    "pdf": Format("formats.pdf", ".pdf", version=2, is_slow=True),
    "mail": Format("formats.mail", ".eml .mht .mhtml", version=2),
    "docx": Format("formats.docx", ".docx .docm .dotx", is_slow=True),
    "json": Format("records.json_values", ".jsonl .ndjson .json"),
    "table": Format("records.tables", ".csv .tsv .tab"),
}
_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes.split()}


def format_named(suffix: str) -> Format | None:
    """The format that a file's name claims."""
    return _BY_SUFFIX.get(suffix)


def format_of(stream: IO[bytes], suffix: str) -> Format:
    """A signature settles it where the name is wrong or, as on standard input, absent."""
    head, named = peek(stream, _HEAD_BYTES), format_named(suffix)
    if named and named.holds_records:
        return named
    if not head:
        raise UnreadableError(SkipKind.EMPTY, "the file has no content")
    if head.startswith(b"%PDF-"):
        return FORMATS["pdf"]
    if head.startswith(b"PK\3\4"):
        return _zip_format(stream)
    if head.startswith(b"{\\rtf"):
        raise UnreadableError(SkipKind.UNSUPPORTED, "RTF. Save it as DOCX or text")
    if head.startswith((b"ustar\0", b"ustar  \0"), _TAR_MAGIC_AT):
        raise UnreadableError(SkipKind.BINARY, "a tar archive. Unpack it first")
    if named and named is not FORMATS["plain"]:
        return named
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return FORMATS["html" if opening.startswith((b"<!doctype html", b"<html")) else "plain"]


def read_content(stream: IO[bytes], format: Format) -> Content:
    """For a format that holds one document."""
    content: Content = format.read(stream)
    if not content.text or content.text.isspace():
        raise UnreadableError(SkipKind.EMPTY, "the file has no text")
    return content


def _zip_format(stream: IO[bytes]) -> Format:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(stream) as archive:
            names = archive.namelist()
    except BadZipFile as error:
        raise UnreadableError(
            SkipKind.UNREADABLE, f"not a whole ZIP or DOCX file ({error})"
        ) from error
    stream.seek(0)
    if any(name.startswith("word/document") for name in names):
        return FORMATS["docx"]
    raise UnreadableError(SkipKind.BINARY, "a ZIP archive that is not a Word document")
