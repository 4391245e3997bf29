"""Chooses a file's format by its name, or by its signature if the name is wrong or absent."""

import codecs
import re
from io import SEEK_END
from pathlib import Path
from typing import IO

from index.readers.registry import FORMATS, Format, format_named
from index.readers.skips import SkipKind, UnreadableError
from index.readers.streams import BLOCK_BYTES, format_suffix, peek

_HEAD_BYTES = 1024
_TAR_MAGIC_AT = 257
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
_MANIFEST = "META-INF/manifest.xml"  # lists the parts of an OpenDocument file
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"  # the container of old and of encrypted Office files
_OLE_SECTOR_SHIFTS = (b"\x09\0\6\0", b"\x0c\0\6\0")  # sectors of 512 or 4,096 bytes, and of 64
_PICTURE = re.compile(rb"(?s)\xff\xd8\xff|\x89PNG\r\n|II\*\0|MM\0\*|RIFF....WEBP")
_RAW_PHOTOS = (".arw", ".cr2", ".dng", ".nef", ".pef", ".srw")  # They start as a TIFF does.

_CONTAINERS = [FORMATS[name] for name in ("docx", "office", "outlook", "sheets", "archive")]
_OFTEN_TEXT = (".doc", ".rtf", ".msg")  # programs save text, HTML or MIME under these names
_OLE_STREAMS = {
    "__properties_version1.0": "outlook",
    "WordDocument": "office",
    "PowerPoint Document": "office",
    "Workbook": "sheets",
    "Book": "sheets",
}
_TEXT_SIGNATURES = {
    "html": r"(?i)(?:<\?xml[^<>]*>\s*)?(?:<!doctype html|<html)",
    "xml": r"<\?xml\s",
    "mailbox": r"From (?:-?|\S+ .*\d:\d\d.*)\r?\n[\w-]+:",
    "tagged": r"(?:.{0,100}\n){0,12}?(?:TY  - [A-Z]+|PMID- \d+)\s*\n"
    r"|FN (?:Clarivate|Thomson|ISI)|%0 [A-Z][a-z].*\n%"
    r"|(?:.{0,100}\n){0,12}?RT [A-Z][a-z].*\n(?:[A-Z][A-Z\d] .*\n){0,20}?(?:A1|T1|SR) ",
    "table": r"PT\tAU\t",  # Web of Science names its table savedrecs.txt
}
_MAIL = re.compile(r"(?:From .*\n)?[\w-]+:.*\n(?:[\w-]+:|[ \t])")


def detect_format(stream: IO[bytes], path: Path) -> Format:
    head, suffix = peek(stream, _HEAD_BYTES), format_suffix(path)
    if not head:
        raise UnreadableError(SkipKind.EMPTY, "the file has no content")
    if head.startswith(b"%PDF-"):
        return FORMATS["pdf"]
    if is_picture(head) and suffix not in _RAW_PHOTOS:
        return FORMATS["picture"]
    if head.startswith(b"{\\rtf"):
        return FORMATS["office"]
    if head.startswith((*_ZIP_MAGIC, _OLE_MAGIC)):
        name = _ole_format(stream) if head.startswith(_OLE_MAGIC) else _zip_format(stream, suffix)
        stream.seek(0)
        return FORMATS[name]
    if head.startswith((b"ustar\0", b"ustar  \0"), _TAR_MAGIC_AT):
        raise UnreadableError(SkipKind.BINARY, "a tar archive. Unpack it first")
    named = format_named(suffix)
    if named is FORMATS["xml"] and b"office:spreadsheet" in head and b"<Workbook" in head:
        return FORMATS["sheets"]  # Excel 2003's XML
    if named and named is not FORMATS["plain"] and named not in _CONTAINERS:
        return named
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    opening = head.decode("utf-16" if is_wide else "utf-8-sig", "replace").lstrip()
    opening = re.sub("\r\n?", "\n", opening)
    if suffix == ".xls" and "\0" not in opening:
        return FORMATS["sheets" if opening.startswith("<") else "table"]
    if named in _CONTAINERS and (suffix not in _OFTEN_TEXT or "\0" in opening):
        raise UnreadableError(SkipKind.UNREADABLE, f"it is damaged, or is not a {suffix} file")
    if (named in _CONTAINERS or path.parent.name in ("cur", "new")) and _is_mail(opening, path):
        return FORMATS["mail"]
    matching = (name for name, start in _TEXT_SIGNATURES.items() if re.match(start, opening))
    return FORMATS[next(matching, "plain")]


def is_picture(content: bytes) -> bool:
    """Return whether the content starts as a JPEG, PNG, TIFF or WebP file does."""
    return bool(_PICTURE.match(content))


def _is_mail(opening: str, path: Path) -> bool:
    """Return whether the text opens like an e-mail. A Maildir's messages have no extension."""
    return format_suffix(path) != ".txt" and bool(_MAIL.match(opening))


def _zip_format(stream: IO[bytes], suffix: str) -> str:
    from index.readers.zips import open_zip

    with open_zip(stream) as archive:
        names = set(archive.namelist())
        mimetype = archive.open("mimetype").read(100) if "mimetype" in names else b""
        manifest = archive.open(_MANIFEST).read(BLOCK_BYTES) if _MANIFEST in names else b""
    if b"opendocument" in mimetype and b"encryption-data" in manifest:
        raise UnreadableError(SkipKind.ENCRYPTED, "the document needs a password")
    if any(re.fullmatch(r"word/document\d*\.xml", name) for name in names):
        return "docx"
    if names & {"xl/workbook.xml", "xl/workbook.bin"} or b".spreadsheet" in mimetype:
        return "sheets"
    if names & {"ppt/presentation.xml", "META-INF/container.xml"} or b"opendocument" in mimetype:
        return "office"
    if suffix in (".zip", ""):
        return "archive"
    if format_named(suffix) in _CONTAINERS:
        raise UnreadableError(SkipKind.UNREADABLE, f"a ZIP archive that is not a {suffix} file")
    if suffix in (".pages", ".key", ".numbers"):
        raise UnreadableError(SkipKind.UNSUPPORTED, "an iWork file. Export it as PDF")
    raise UnreadableError(SkipKind.BINARY, "a package. To read the files in it, name it .zip")


def _ole_format(stream: IO[bytes]) -> str:
    from olefile import OleFileIO

    damaged = UnreadableError(SkipKind.UNREADABLE, "it is damaged or cut short")
    header = peek(stream, 48)
    sector_shifts, table_sectors = header[30:34], int.from_bytes(header[44:], "little")
    # olefile trusts both, and would loop or allocate without bound.
    if sector_shifts not in _OLE_SECTOR_SHIFTS or 512 * table_sectors > stream.seek(0, SEEK_END):
        raise damaged
    try:
        container = OleFileIO(stream)
    except (OSError, ValueError) as error:
        raise damaged from error
    if container.exists("EncryptedPackage"):
        raise UnreadableError(SkipKind.ENCRYPTED, "the document needs a password")
    for stream_name, name in _OLE_STREAMS.items():
        if container.exists(stream_name):
            return name
    raise UnreadableError(SkipKind.BINARY, "an OLE file that is no Office document, or is damaged")
