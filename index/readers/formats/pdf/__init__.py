"""Reads the text of a PDF as paragraphs, with the offset of each page."""

import re
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import IO

import pypdfium2 as pdfium

from index.readers import limits
from index.readers.cleaning import one_line
from index.readers.content import Content
from index.readers.formats.pdf.margins import running_lines
from index.readers.formats.pdf.pages import Line, Page, read_page
from index.readers.formats.pdf.paragraphs import SIZE_STEP, page_text
from index.readers.omissions import UNREAD_PAGES
from index.readers.skips import SkipKind, UnreadableError, too_large
from index.readers.streams import read_whole

MAX_STAMP_LENGTH = 80
"""The most characters that stamps on a scan may have in total, outside its margins."""

MAX_MARGIN_STAMP_LENGTH = 300
"""The most characters of stamps in a scan's margins, where a library prints its notice."""

MAX_TITLE_LENGTH = 200
MIN_TITLE_SIZE = 20  # points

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
    if _is_scan(pages):
        raise UnreadableError(SkipKind.SCANNED, "run OCR on it first")
    body_size = _body_size(pages)
    pages = _without_running_lines(pages, body_size)
    text, starts = page_text(pages)

    title = properties.pop("title")
    if not title or _MACHINE_TITLE.fullmatch(title):
        title = _headline(pages[0].lines, body_size)
    blank = [number for number, page in enumerate(pages, 1) if not page.lines and not page.entries]
    found = {**properties, "pages_without_text": blank, UNREAD_PAGES: _unread_pages(pages)}
    return Content(text, title or None, {key: found[key] for key in found if found[key]}, starts)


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


def _is_scan(pages: list[Page]) -> bool:
    """Return whether the PDF has no text, or only stamps such as "Scanned with..." on pictures."""
    if any(page.entries or (page.lines and not page.is_picture) for page in pages):
        return False
    return _are_stamps([line for page in pages for line in page.lines])


def _unread_pages(pages: list[Page]) -> list[int]:
    """Return the numbers of the pages whose content is in pictures. A blank page is not one.

    A picture under a title in large type is a cover or a slide, unless other pages repeat those
    words, as they do a watermark.
    """
    uses = Counter(text for page in pages for text in {line.text for line in page.lines})

    def is_unread(page: Page) -> bool:
        if not page.is_picture:
            is_bare = all(line.is_in_margin and line.size < MIN_TITLE_SIZE for line in page.lines)
            return page.has_artwork and is_bare and _are_stamps(page.lines)
        titles = (line for line in page.lines if line.size >= MIN_TITLE_SIZE and _has_word(line))
        return _are_stamps(page.lines) and all(uses[line.text] > 1 for line in titles)

    return [number for number, page in enumerate(pages, 1) if is_unread(page)]


def _are_stamps(lines: list[Line]) -> bool:
    stamps = {re.sub(r"\d", "", line.text): line for line in lines}
    in_margins = sum(len(text) for text, line in stamps.items() if line.is_in_margin)
    elsewhere = sum(map(len, stamps)) - in_margins
    return in_margins <= MAX_MARGIN_STAMP_LENGTH and elsewhere <= MAX_STAMP_LENGTH


def _body_size(pages: list[Page]) -> float:
    """Return the font size that most characters have."""
    sizes = Counter[float]()
    for page in pages:
        for line in page.lines:
            sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _without_running_lines(pages: list[Page], body_size: float) -> list[Page]:
    """Remove running headers and footers, unless nothing else would be left."""
    running = running_lines([page.lines for page in pages], body_size)
    bodies = [[line for line in page.lines if line not in running] for page in pages]
    if not any(bodies):
        return pages
    return [replace(page, lines=body) for page, body in zip(pages, bodies, strict=True)]


def _headline(lines: list[Line], body_size: float) -> str:
    """Return the lines in the first page's largest font, if that stands out from the body."""
    largest = max((line.size for line in lines if _has_word(line)), default=0)

    def is_largest(line: Line) -> bool:
        return abs(line.size - largest) < 0.05 * largest

    first_run = takewhile(is_largest, dropwhile(lambda line: not is_largest(line), lines))
    headline = one_line(page_text([Page(list(first_run), [], False)])[0])
    return headline if largest > SIZE_STEP * body_size and len(headline) <= MAX_TITLE_LENGTH else ""


def _has_word(line: Line) -> bool:
    """Return whether the line has a word. Drop capitals and arXiv's margin stamp do not count."""
    return sum(map(str.isalpha, line.text)) > 2 and not line.text.startswith("arXiv:")
