"""Reads Word documents from their XML in one pass.

anydoc, which reads the other office formats, would lose imported chunks, split a drop cap from its
word, and refuse a document of over two million XML nodes.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any
from zipfile import ZipFile

from lxml import etree

from index.readers import limits
from index.readers.cleaning import clean_text
from index.readers.content import Content
from index.readers.documents import read_bytes
from index.readers.formats.properties import parse_xml, read_properties
from index.readers.omissions import UNREAD_PICTURES
from index.readers.skips import SkipKind, Skipped, UnreadableError, too_large
from index.readers.sniffing import is_picture
from index.readers.streams import GZIP_MAGIC, read_whole
from index.readers.zips import open_zip, read_member
from index.text.documents import RECOGNISED_PICTURES, Document

MAX_CHUNK_DEPTH = 3
"""The deepest nesting of imported documents that is read."""

MIN_SCAN_AREA = 40 * 914_400**2
"""Forty square inches, in Word's units. A picture this large is most likely a scanned page."""

_PICTURE = re.compile(
    rb'(?s)(?:<a:blip [^<>]{0,300}?embed="([^"<>]{1,99})".{0,2000}?)?'
    rb'<pic:spPr\b.{0,300}?<a:ext cx="(\d{1,12})" cy="(\d{1,12})"'
)
_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = ("Fallback", "moveFrom", "rt", "tabs")  # repeats, phonetic guides and tab stops
_REFERENCES = {"altChunk": "id", "relIds": "dm"}  # an imported file, and a SmartArt diagram
_TAGS = [f"{{*}}{name}" for name in ("p", "t", "framePr", *_CHARACTERS, *_UNREAD, *_REFERENCES)]


def read(stream: IO[bytes]) -> Content:
    with open_zip(io.BytesIO(read_whole(stream, limits.MAX_FILE_BYTES))) as archive:
        reader = _Reader()
        try:
            text = "\n\n".join(filter(None, reader.document(archive, 0)))
        except etree.XMLSyntaxError as error:
            raise UnreadableError(SkipKind.UNREADABLE, f"its XML is damaged ({error})") from error
        title, metadata = read_properties(archive)
    lists = {RECOGNISED_PICTURES: reader.recognised, UNREAD_PICTURES: reader.unread}
    metadata = {**metadata, **{key: numbers for key, numbers in lists.items() if numbers}}
    return Content(clean_text(text), title, metadata, has_scans=any(lists.values()))


class _Reader:
    """A reader of one document, which counts all that it unpacks against one limit."""

    def __init__(self) -> None:
        self._room = limits.MAX_OFFICE_XML_BYTES
        self._pictures = 0
        self.recognised: list[int] = []
        """The numbers of the page-sized pictures that gave text."""
        self.unread: list[int] = []

    def document(self, archive: ZipFile, depth: int) -> Iterator[str]:
        names = archive.namelist()
        for part in [*filter(_BODY.fullmatch, names)][:1] + [x for x in _NOTES if x in names]:
            targets = self._targets(archive, part)
            xml = self._part(archive, part)
            for item in _paragraphs(xml):
                if isinstance(item, str):
                    yield item
                elif (target := targets.pop(item[1], None)) in names:
                    yield from self._referenced(archive, item[0], str(target), depth)
            for id, width, height in _PICTURE.findall(xml) if b"<pic:spPr" in xml else ():
                self._pictures += 1
                if int(width) * int(height) >= MIN_SCAN_AREA:
                    yield from self._read_scan(archive, targets.get(id.decode(errors="replace")))

    def _read_scan(self, archive: ZipFile, part: str | None) -> Iterator[str]:
        """Yield the text of a page-sized picture, and note whether that is all of it."""
        outcomes: list[Document | Skipped] = []
        is_allowed = len(self.recognised) + len(self.unread) < limits.MAX_OCR_PAGES
        if part and is_allowed and part in archive.NameToInfo:
            with suppress(UnreadableError):
                content = read_member(archive, archive.getinfo(part), limits.MAX_TEXT_BYTES)
                outcomes += read_bytes(part, content) if is_picture(content) else ()
        if outcomes and isinstance(outcomes[0], Document):
            self.recognised.append(self._pictures)
            yield outcomes[0].text
        if [*map(type, outcomes)] != [Document]:
            self.unread.append(self._pictures)

    def _referenced(self, archive: ZipFile, kind: str, part: str, depth: int) -> Iterator[str]:
        content = self._part(archive, part)
        if kind == "relIds":
            yield from (item for item in _paragraphs(content) if isinstance(item, str))
        elif not content.startswith((b"PK", GZIP_MAGIC)):  # HTML, MHTML, RTF or text
            outcomes = read_bytes(part, content)
            yield from (outcome.text for outcome in outcomes if isinstance(outcome, Document))
        elif content.startswith(b"PK") and depth < MAX_CHUNK_DEPTH:
            yield from self.document(open_zip(io.BytesIO(content)), depth + 1)

    def _targets(self, archive: ZipFile, part: str) -> dict[str, str]:
        """Return the part that each relationship id leads to."""
        name = part.replace("word/", "word/_rels/") + ".rels"
        if name not in archive.namelist():
            return {}
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/word", link.get("Target", "")))[1:]
            for link in parse_xml(self._part(archive, name)).iter("{*}Relationship")
        }

    def _part(self, archive: ZipFile, name: str) -> bytes:
        member = archive.getinfo(name)
        self._room -= member.file_size
        if self._room < 0:
            raise too_large("the unpacked document", limits.MAX_OFFICE_XML_BYTES)
        return read_member(archive, member, limits.MAX_OFFICE_XML_BYTES)


def _paragraphs(xml: bytes) -> Iterator[str | tuple[str, str]]:
    """Yield each paragraph's text, and a (kind, id) pair for each reference to another part."""
    open_paragraphs: list[list[str]] = [[]]  # a text box puts paragraphs inside a paragraph
    unread, is_drop_cap, drop_cap = 0, False, ""
    may_hide = b"vanish" in xml
    for event, element in etree.iterparse(
        io.BytesIO(xml), ("start", "end"), tag=_TAGS, resolve_entities=False, huge_tree=True
    ):
        name = element.tag.rpartition("}")[2]
        if name in _UNREAD:
            unread += 1 if event == "start" else -1
        elif event == "start":
            if name == "p":
                open_paragraphs.append([])
        elif name == "p":
            text, drop_cap = drop_cap + "".join(open_paragraphs.pop()), ""
            if is_drop_cap:  # Word keeps it in a paragraph of its own
                is_drop_cap, drop_cap = False, text
            else:
                yield text.strip()
            element.clear()
        elif unread:
            continue
        elif name == "framePr":
            is_drop_cap = _attribute(element, "dropCap") in ("drop", "margin")
        elif name in _REFERENCES:
            yield name, _attribute(element, _REFERENCES[name])
        elif not (may_hide and _is_hidden(element.getparent())):
            open_paragraphs[-1].append(_CHARACTERS.get(name) or element.text or "")
    yield drop_cap.strip()


def _is_hidden(run: Any) -> bool:
    mark = None if run is None else run.find("{*}rPr/{*}vanish")
    return mark is not None and _attribute(mark, "val") not in ("0", "false", "off")


def _attribute(element: Any, name: str) -> str:
    """Return the value of the attribute with this name, in any namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
