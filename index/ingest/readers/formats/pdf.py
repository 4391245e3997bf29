"""The text layer of a PDF, with the offset of each page."""

import re
from contextlib import closing
from ctypes import c_double
from itertools import accumulate
from statistics import median_low
from typing import IO

import pypdfium2 as pdfium

from index.ingest.readers import limits
from index.ingest.readers.cleaning import clean_text, one_line
from index.ingest.readers.formats.content import Content
from index.ingest.readers.skips import SkipKind, UnreadableError, too_large
from index.ingest.readers.streams import read_whole

PARAGRAPH_GAP = 1.3
"""A line this many times further down than is usual on its page starts a paragraph."""

_PAGE_BREAK = "\n\n"
_LINE_BREAK = "\r\n"
_WRAPPING_HYPHENS = re.compile("[\x02\ufffe]")  # how PDFium marks a word split across lines
_MACHINE_TITLE = re.compile(r"untitled.*|microsoft \w+ - .*|.*\.[a-z]{3,4}", re.IGNORECASE)


def read(stream: IO[bytes]) -> Content:
    try:
        with closing(pdfium.PdfDocument(read_whole(stream, limits.MAX_FILE_BYTES))) as pdf:
            pages = _pages(pdf)
            facts = {key: one_line(pdf.get_metadata_value(key)) for key in ("Title", "Author")}
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise UnreadableError(SkipKind.ENCRYPTED, "the PDF needs a password") from error
        raise UnreadableError(SkipKind.UNREADABLE, "the PDF is damaged, or is not a PDF") from error
    if not any(pages):
        raise UnreadableError(SkipKind.SCANNED, "run OCR on it first")

    metadata: dict[str, object] = {"author": facts["Author"]} if facts["Author"] else {}
    if blank := [number for number, page in enumerate(pages, 1) if not page]:
        metadata["pages_without_text"] = blank
    title = None if _MACHINE_TITLE.fullmatch(facts["Title"]) else facts["Title"] or None
    starts = accumulate((len(page) + len(_PAGE_BREAK) for page in pages[:-1]), initial=0)
    return Content(_PAGE_BREAK.join(pages), title, metadata, tuple(starts))


def _pages(pdf: pdfium.PdfDocument) -> list[str]:
    pages, size = [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            pages.append(clean_text(_WRAPPING_HYPHENS.sub("", _page_text(layer))).strip())
        size += len(pages[-1])
        if size > limits.MAX_TEXT_BYTES:
            raise too_large("the text of the PDF", limits.MAX_TEXT_BYTES)
    return pages


def _page_text(layer: pdfium.PdfTextPage) -> str:
    """PDF knows lines but not paragraphs, which show only as wider gaps."""
    lines: list[str] = []
    gaps: list[float] = []
    offset, above = 0, None
    for line in layer.get_text_range(errors="replace").split(_LINE_BREAK):
        length = len(line.encode("utf-16-le")) // 2  # PDFium counts UTF-16 units
        if line.strip():
            top, bottom = _baseline(layer, offset), _baseline(layer, offset + length - 1)
            lines.append(line.strip())
            gaps.append(0 if above is None or top is None else above - top)
            above = bottom
        offset += length + len(_LINE_BREAK)
    usual = median_low([gap for gap in gaps if gap > 0] or [0])
    pieces = lines[:1]
    for line, gap in zip(lines[1:], gaps[1:], strict=True):
        pieces += ["\n\n" if gap > PARAGRAPH_GAP * usual else "\n", line]
    return "".join(pieces)


def _baseline(layer: pdfium.PdfTextPage, offset: int) -> float | None:
    x, y = c_double(), c_double()
    character = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
    return y.value if pdfium.raw.FPDFText_GetCharOrigin(layer, character, x, y) else None
