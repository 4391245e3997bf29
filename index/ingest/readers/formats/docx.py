"""Word documents, read from their XML in one pass.

python-docx would load every picture, and leave out text boxes, content controls, tracked
insertions and footnotes.
"""

import io
import re
from collections.abc import Iterator
from typing import IO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from index.ingest.readers import limits
from index.ingest.readers.cleaning import clean_text, one_line
from index.ingest.readers.formats.content import Content
from index.ingest.readers.skips import SkipKind, UnreadableError, too_large
from index.ingest.readers.streams import read_whole

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"  # the container of .doc files, and of encrypted .docx files
_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_PROPERTIES = "docProps/core.xml"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REPEATS = ("Fallback", "moveFrom")  # their text stands elsewhere too
_TAGS = [f"{{*}}{name}" for name in ("p", "t", *_CHARACTERS, *_REPEATS)]


def read(stream: IO[bytes]) -> Content:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    if content.startswith(_OLE_MAGIC):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnreadableError(SkipKind.ENCRYPTED, "the document needs a password")
        raise UnreadableError(SkipKind.UNSUPPORTED, "an old Word document. Save it as DOCX")
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            return _read_archive(archive)
    except (BadZipFile, etree.XMLSyntaxError) as error:
        raise UnreadableError(SkipKind.UNREADABLE, f"not a whole DOCX file ({error})") from error


def _read_archive(archive: ZipFile) -> Content:
    names = archive.namelist()
    body = next(filter(_BODY.fullmatch, names), None)
    if body is None:
        raise UnreadableError(SkipKind.BINARY, "a ZIP archive that is not a Word document")
    parts = [name for name in (body, *_NOTES, _PROPERTIES) if name in names]
    # ZipFile never unpacks more than the size that is declared here.
    if sum(archive.getinfo(part).file_size for part in parts) > limits.MAX_DOCX_XML_BYTES:
        raise too_large("the unpacked DOCX", limits.MAX_DOCX_XML_BYTES)

    paragraphs: list[str] = []
    title = author = ""
    for part in parts:
        with archive.open(part) as xml:
            if part == _PROPERTIES:
                properties = etree.parse(xml, etree.XMLParser(resolve_entities=False))
                title = one_line(properties.findtext("{*}title") or "")
                author = one_line(properties.findtext("{*}creator") or "")
            else:
                paragraphs += filter(None, _paragraphs(xml))
    text = clean_text("\n\n".join(paragraphs))
    return Content(text, title or None, {"author": author} if author else {})


def _paragraphs(xml: IO[bytes]) -> Iterator[str]:
    open_paragraphs: list[list[str]] = [[]]  # a text box puts paragraphs inside a paragraph
    repeats = 0
    for event, element in etree.iterparse(
        xml, ("start", "end"), tag=_TAGS, resolve_entities=False, huge_tree=True
    ):
        name = element.tag.rpartition("}")[2]
        if name in _REPEATS:
            repeats += 1 if event == "start" else -1
        elif event == "start":
            if name == "p":
                open_paragraphs.append([])
        elif name == "p":
            yield "".join(open_paragraphs.pop()).strip()
            element.clear()
        elif not repeats:
            open_paragraphs[-1].append(_CHARACTERS.get(name) or element.text or "")
