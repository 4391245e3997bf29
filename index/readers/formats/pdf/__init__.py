"""Reads the text of a PDF as paragraphs, with the offset of each page."""

import re
import threading
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import IO, TYPE_CHECKING

import pypdfium2 as pdfium

from index.readers import credentials, limits
from index.readers.cleaning import one_line
from index.readers.content import Content
from index.readers.formats.pdf.margins import running_lines
from index.readers.formats.pdf.pages import Line, Page, read_page, render_page
from index.readers.formats.pdf.paragraphs import SIZE_STEP, page_text
from index.readers.formats.pdf.scans import (
    find_unread,
    has_no_text,
    has_only_stamps,
    may_hide_text,
    with_recognition,
)
from index.readers.ocr.recogniser import recognise
from index.readers.ocr.tesseract import explain_absence
from index.readers.omissions import UNREAD_PAGES
from index.readers.skips import ILLEGIBLE, SkipKind, UnreadableError, too_large
from index.readers.streams import BLOCK_BYTES, read_whole
from index.text.documents import RECOGNISED_PAGES

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_TITLE_LENGTH = 200

_PROPERTIES = ("Title", "Author", "Keywords")
_MACHINE_TITLE = re.compile(
    r"\(?(?:untitled.*|anonymous\)?)|microsoft \w+ - .*|powerpoint presentation|.*\.[a-z]{3,4}",
    re.I,
)
_PDFIUM = threading.Lock()  # it shares state between documents, and crashes if threads meet there


def read(stream: IO[bytes]) -> Content:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    with _PDFIUM:
        pages, properties = _extract(content)
    unread = find_unread(pages)
    wanted = [at for at, page in enumerate(pages) if at in unread or may_hide_text(page)]
    if wanted:
        with closing(_render(content, wanted)) as pictures:
            for at, found in zip(wanted, recognise(pictures), strict=False):
                pages[at] = with_recognition(pages[at], found)
                if found.is_whole:
                    unread.discard(at)
                elif pages[at].is_recognised:
                    unread.add(at)
    if has_no_text(pages):
        absence = explain_absence()
        raise UnreadableError(
            SkipKind.SCANNED, f"it needs OCR. {absence}" if absence else ILLEGIBLE
        )
    return build_content(pages, unread, properties, has_scans=bool(wanted))


def build_content(
    pages: list[Page], unread: set[int], properties: dict[str, str], has_scans: bool
) -> Content:
    """Return the pages as one text. `unread` has the places of those that say more than it does."""
    if any(page.is_recognised for page in pages):  # before its lines are joined into paragraphs
        listed = "\n".join(line.text for page in pages for line in page.lines)
        credentials.refuse_by_text(listed[:BLOCK_BYTES], "")
    body_size = _body_size(pages)
    pages = _without_running_lines(pages, body_size)
    text, starts = page_text(pages)
    title = properties.pop("title", "")
    if not title or _MACHINE_TITLE.fullmatch(title):
        title = _headline(pages[0].lines, body_size)
    numbered = [*enumerate(pages, 1)]
    found = {
        **properties,
        "pages_without_text": [at for at, page in numbered if not page.lines and not page.entries],
        RECOGNISED_PAGES: [at for at, page in numbered if page.is_recognised],
        UNREAD_PAGES: sorted(at + 1 for at in unread),
    }
    metadata = {key: found[key] for key in found if found[key]}
    return Content(text, title or None, metadata, starts, has_scans=has_scans)


def _render(content: bytes, places: list[int]) -> Generator["Image", None, None]:
    """Yield a picture of each of these pages. The lock is free while the caller has its turn."""
    with _PDFIUM:
        pdf = pdfium.PdfDocument(content)
    try:
        for at in places:
            with _PDFIUM:
                picture = render_page(pdf, at)
            yield picture
    finally:
        with _PDFIUM:
            pdf.close()


def _extract(content: bytes) -> tuple[list[Page], dict[str, str]]:
    """Return the PDF's pages and properties.

    Everything is closed here, so that no finaliser calls PDFium later without the lock.
    """
    try:
        with closing(pdfium.PdfDocument(content)) as pdf:
            if len(pdf) > limits.MAX_PDF_PAGES:
                cause = f"the PDF has over {limits.MAX_PDF_PAGES:,} pages. Split it up"
                raise UnreadableError(SkipKind.TOO_LARGE, cause)
            pdf.init_forms()
            pages, size = [], 0
            for number in range(len(pdf)):
                pages.append(page := read_page(pdf, number))
                size += sum(len(line.text) for line in page.lines + page.entries)
                if size > limits.MAX_TEXT_BYTES:
                    raise too_large("the text of the PDF", limits.MAX_TEXT_BYTES)
            return pages, {
                key.lower(): one_line(pdf.get_metadata_value(key)) for key in _PROPERTIES
            }
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise UnreadableError(SkipKind.ENCRYPTED, "the PDF needs a password") from error
        raise UnreadableError(SkipKind.UNREADABLE, "the PDF is damaged, or is not a PDF") from error


def _body_size(pages: list[Page]) -> float:
    """Return the font size that most characters have."""
    sizes = Counter[float]()
    for page in pages:
        for line in page.lines:
            sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _without_running_lines(pages: list[Page], body_size: float) -> list[Page]:
    """Remove running headers and footers, unless at most a scanner's stamp would be left."""
    running = running_lines([page.lines for page in pages], body_size)
    bodies = [[line for line in page.lines if line not in running] for page in pages]
    rest = [replace(page, lines=body) for page, body in zip(pages, bodies, strict=True)]
    return rest if any(bodies) and not has_only_stamps(rest) else pages


def _headline(lines: list[Line], body_size: float) -> str:
    """Return the lines in the first page's largest font, if that stands out from the body."""
    largest = max((line.size for line in lines if line.has_word), default=0)

    def is_largest(line: Line) -> bool:
        return abs(line.size - largest) < 0.05 * largest

    first_run = takewhile(is_largest, dropwhile(lambda line: not is_largest(line), lines))
    headline = one_line(page_text([Page(list(first_run), [], False)])[0])
    return headline if largest > SIZE_STEP * body_size and len(headline) <= MAX_TITLE_LENGTH else ""
