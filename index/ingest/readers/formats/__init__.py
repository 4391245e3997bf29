"""Formats that hold one document. Each module has `read(stream) -> Content`."""

from importlib import import_module
from typing import IO

from index.ingest.readers.formats.content import Content
from index.ingest.readers.skips import UnreadableError
from index.ingest.readers.streams import peek

_MODULE_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), "docx"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
    ".pdf": "pdf",
}
_SIGNATURE_BYTES = 512
_TAR_MAGIC_AT = 257


def read_content(stream: IO[bytes], suffix: str) -> Content:
    head = peek(stream, _SIGNATURE_BYTES)
    if not head:
        raise UnreadableError("empty: the file has no content")
    content: Content = import_module(f"{__name__}.{_module_for(head, suffix)}").read(stream)
    if not content.text or content.text.isspace():
        raise UnreadableError("empty: the file has no text")
    return content


def _module_for(head: bytes, suffix: str) -> str:
    """A signature settles it where the name is wrong or, as on standard input, absent."""
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\3\4"):
        return "docx"
    if head.startswith(b"{\\rtf"):
        raise UnreadableError("unsupported: RTF. Save it as DOCX or text")
    if head.startswith((b"ustar\0", b"ustar  \0"), _TAR_MAGIC_AT):
        raise UnreadableError("binary: a tar archive. Unpack it first")
    if suffix in _MODULE_BY_SUFFIX:
        return _MODULE_BY_SUFFIX[suffix]
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return "html" if opening.startswith((b"<!doctype html", b"<html")) else "plain"
