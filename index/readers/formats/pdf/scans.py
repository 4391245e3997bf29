"""Finds the pages whose content is in pictures, and gives them the text that OCR finds there."""

import re
from collections import Counter
from dataclasses import replace

from index.readers.formats.pdf.pages import Line, Page
from index.readers.ocr.recognition import Recognition

MAX_STAMP_LENGTH = 80
"""The most characters that stamps on a scan may have in total, outside its margins."""

MAX_MARGIN_STAMP_LENGTH = 300
"""The most characters of stamps in a scan's margins, where a library prints its notice."""

MIN_TITLE_SIZE = 20  # points

MIN_CONFIRMED_SHARE = 0.5
"""A doubtful text layer is kept if it has this share of the words that OCR finds."""

MIN_NEW_WORDS = 3
"""OCR must find this many words that a page's own text lacks, or it has only misread those."""

_WORD = re.compile(r"\w{3,}")


def find_unread(pages: list[Page]) -> set[int]:
    """Return the places of the pages whose content is not in their text. A blank page is not one.

    A picture under a title in large type is a cover or a slide, unless other pages repeat those
    words, as they do a watermark.
    """
    if has_only_stamps(pages):
        return {at for at, page in enumerate(pages) if page.has_artwork}
    uses = Counter(text for page in pages for text in {line.text for line in page.lines})

    def is_unread(page: Page) -> bool:
        if not page.is_picture:
            is_bare = all(line.is_in_margin and line.size < MIN_TITLE_SIZE for line in page.lines)
            return page.has_artwork and is_bare and _are_stamps(page.lines)
        titles = (line for line in page.lines if line.size >= MIN_TITLE_SIZE and line.has_word)
        return _are_stamps(page.lines) and all(uses[line.text] > 1 for line in titles)

    return {at for at, page in enumerate(pages) if page.is_garbled or is_unread(page)}


def may_hide_text(page: Page) -> bool:
    """Return whether OCR should check a page that is not known to be unread, such as a cover."""
    return page.is_doubtful or (page.is_picture and _are_stamps(page.lines))


def has_no_text(pages: list[Page]) -> bool:
    """Return whether the pages have at most stamps, even after OCR."""
    return has_only_stamps(pages) and not any(page.is_recognised for page in pages)


def with_recognition(page: Page, recognition: Recognition) -> Page:
    """Return the page with the recognised lines, if they say more than its own text does."""
    lines = [Line(*line) for line in recognition.lines]
    own, found = _words(page.lines), _words(lines)
    if page.is_doubtful:
        is_better = recognition.is_whole or page.is_garbled
        is_refuted = len(found & own) < MIN_CONFIRMED_SHARE * len(found)
        return replace(page, lines=lines, is_recognised=True) if is_better and is_refuted else page
    if not lines or (own and len(found - own) < MIN_NEW_WORDS):
        return page
    # The page's own lines are exact, and one of them may be a number that it is filed under.
    text = " ".join(line.text for line in lines)
    missed = [line for line in page.lines if line.text not in text]
    return replace(page, lines=lines + missed, is_recognised=True)


def _words(lines: list[Line]) -> set[str]:
    return {word for line in lines for word in _WORD.findall(line.text.lower())}


def has_only_stamps(pages: list[Page]) -> bool:
    """Return whether the PDF has no text, or only stamps such as "Scanned with..." on pictures."""
    if any(page.entries or (page.lines and not page.is_picture) for page in pages):
        return False
    return _are_stamps([line for page in pages for line in page.lines])


def _are_stamps(lines: list[Line]) -> bool:
    stamps = {re.sub(r"\d", "", line.text): line for line in lines}
    in_margins = sum(len(text) for text, line in stamps.items() if line.is_in_margin)
    elsewhere = sum(map(len, stamps)) - in_margins
    return in_margins <= MAX_MARGIN_STAMP_LENGTH and elsewhere <= MAX_STAMP_LENGTH
