"""Reads presentations, OpenDocument text, EPUB, RTF and old Word files, through anydoc.

Only its compiled `to_document` is called. The hosted OCR that it offers is reached through its
Markdown functions alone, and only for a PDF.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import IO
from zipfile import ZipFile

import anydoc

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.content import Content
from index.readers.formats.properties import read_properties
from index.readers.formats.rtf import without_unseen_text
from index.readers.omissions import UNREAD_PAGES
from index.readers.skips import SkipKind, UnreadableError, too_large
from index.readers.streams import read_whole
from index.readers.zips import open_zip, read_member

_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|svg|wdp|mp[34]|m4[av]|mov|wmv|avi|wav|[ot]tf|woff2?)$"
    r"|/(?:media|embeddings|fonts)/.*(?<!html)(?<!\.htm)(?<!\.xml)$",
    re.IGNORECASE,
)
_PLACEHOLDERS = ("*", "<number>", "<date/time>", "<footer>", "<header>")  # as a slide's number
_LOCKED_CHAPTER = re.compile(rb"""URI=["'][^"']*\.x?html?["']""")

# anydoc runs the slides together, so each is given a first paragraph that marks its start.
_SLIDE_MARK = "\U0010fffd"
_PICTURE_MARK = "\U0010fffc"  # follows it if the slide has a picture
_PICTURE = re.compile(rb"<(?:\w+:)?blip\b|<draw:image\b")
_PPTX_SLIDE = re.compile(r"ppt/slides/[^/]+\.xml")
_PPTX_SHAPES = re.compile(rb"<(\w+:|)spTree\b[^<>/]*>")
_PPTX_MARK = (
    r'\g<0><\1sp><\1txBody><p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main">'
    rf"<r><t>{_SLIDE_MARK}</t></r></p></\1txBody></\1sp>"
).encode()
_ODP_PAGE = re.compile(rb"(?=<draw:page[\s/>])")
_ODP_MARK = (
    rf"<draw:page><draw:rect><text:p>{_SLIDE_MARK}</text:p></draw:rect></draw:page>".encode()
)


def read(stream: IO[bytes]) -> Content:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    if content.startswith(b"{\\rtf"):
        content = without_unseen_text(content)
    if not content.startswith(b"PK"):
        return Content(_joined(_extract_paragraphs(content)))
    with open_zip(io.BytesIO(content)) as archive:
        if _is_deck_without_slides(archive):
            raise UnreadableError(SkipKind.EMPTY, "the presentation has no slides")
        paragraphs = _extract_paragraphs(_repack(archive))
        title, metadata = read_properties(archive)
    if not any(paragraph.startswith(_SLIDE_MARK) for paragraph in paragraphs):
        return Content(_joined(paragraphs), title, metadata)
    marked = [slide.strip() for slide in _joined(paragraphs).split(_SLIDE_MARK)[1:]]
    if unread := [number for number, slide in enumerate(marked, 1) if slide == _PICTURE_MARK]:
        metadata = {**metadata, UNREAD_PAGES: unread}
    slides = [slide.removeprefix(_PICTURE_MARK).strip() for slide in marked]
    starts = accumulate((len(slide) + 2 for slide in slides[:-1]), initial=0)
    # The first line is the title: the property is mostly the template's, or "Presentation1".
    return Content("\n\n".join(slides), None, metadata, tuple(starts))


def _is_deck_without_slides(archive: ZipFile) -> bool:
    """Return whether it is a presentation that lists no slide, as a template does."""
    if "ppt/presentation.xml" not in archive.namelist():
        return False
    listing = archive.getinfo("ppt/presentation.xml")
    part = read_member(archive, listing, limits.MAX_OFFICE_XML_BYTES)
    return b"sldMasterId" in part and not re.search(rb"\bsldId\b", part)


def _repack(archive: ZipFile) -> bytes:
    """Repack the archive with its slides marked, and without pictures, which anydoc would load."""
    members = [each for each in archive.infolist() if not _MEDIA.search(each.filename)]
    if sum(member.file_size for member in members) > limits.MAX_OFFICE_XML_BYTES:
        raise too_large("the unpacked document", limits.MAX_OFFICE_XML_BYTES)
    packed = io.BytesIO()
    with ZipFile(packed, "w") as copy:
        for name, member in {member.filename: member for member in members}.items():
            part = read_member(archive, member, limits.MAX_OFFICE_XML_BYTES)
            if _PPTX_SLIDE.fullmatch(name):
                part = _PPTX_SHAPES.sub(_mark_for(part, _PPTX_MARK), part, 1)
            elif name == "content.xml":
                start, *slides = _ODP_PAGE.split(part)
                part = start + b"".join(_mark_for(slide, _ODP_MARK) + slide for slide in slides)
            elif name == "META-INF/encryption.xml" and _LOCKED_CHAPTER.search(part):
                raise UnreadableError(SkipKind.ENCRYPTED, "the book is locked by DRM")
            copy.writestr(name, part)
    return packed.getvalue()


def _mark_for(slide: bytes, mark: bytes) -> bytes:
    start = _SLIDE_MARK.encode()
    return mark.replace(start, start + _PICTURE_MARK.encode()) if _PICTURE.search(slide) else mark


def _extract_paragraphs(content: bytes) -> list[str]:
    try:
        document = anydoc.to_document(content)
    except anydoc.EncryptedError as error:
        raise UnreadableError(SkipKind.ENCRYPTED, "the document needs a password") from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(SkipKind.TOO_LARGE, f"{error}. Split it up") from error
    except anydoc.UnsupportedError as error:
        cause = "it is damaged, or is of a kind that is not read. Save it as DOCX, PPTX or PDF"
        raise UnreadableError(SkipKind.UNSUPPORTED, cause) from error
    except anydoc.ConvertError as error:
        cause = f"the document is damaged ({one_line(str(error))})"
        raise UnreadableError(SkipKind.UNREADABLE, cause) from error
    notes = [block for note in document.notes for block in note.blocks]
    paragraphs = map(str.strip, _paragraphs([*document.blocks, *notes]))
    return [paragraph for paragraph in paragraphs if paragraph not in _PLACEHOLDERS]


def _paragraphs(blocks: Sequence[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if block.kind == "code_block":
            yield block.text or ""
        elif content := block.content:
            yield _text(content)
        elif listed := block.list:
            for item in listed.items:
                yield from _paragraphs(item.blocks)
        elif table := block.table:
            for cell in (slot.cell for row in table.grid for slot in row):
                yield from _paragraphs(cell.blocks if cell else [])
        else:
            yield from _paragraphs(block.blocks or [])


def _text(inlines: Sequence[anydoc.Inline]) -> str:
    """Return the text of inline elements, without link targets, formulas or alt text."""
    return "".join(
        (inline.text or "")
        if inline.kind == "text"
        else _text(inline.content or []) + {"line_break": "\n", "math": " "}.get(inline.kind, "")
        for inline in inlines
    )


def _joined(paragraphs: list[str]) -> str:
    return clean_text("\n\n".join(filter(None, paragraphs)))
