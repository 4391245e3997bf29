"""Joins lines into paragraphs, which a PDF shows only by gaps, indents and short last lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from index.readers.formats.pdf.hyphens import Hyphenation
from index.readers.formats.pdf.pages import Line, Page

PARAGRAPH_GAP = 1.3
"""A line this many times further down than is usual on its page starts a paragraph."""

MAX_LEADING = 2.6
"""The widest line spacing, as a multiple of the font size. Double spacing is about 2.3."""

SIZE_STEP = 1.15
"""Lines whose sizes differ by more are a heading and its text, or a text and its footnotes."""

MIN_COLUMN_WIDTH = 10
"""The narrowest column, as a multiple of the font size. Narrower lines are labels or addresses."""

RAGGEDNESS = 0.15
"""The share of a column that a line within a paragraph may leave unused."""

_PARAGRAPH, _LINE, _SPACE = "\n\n", "\n", " "
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'’”)\]]*$""")
_ITEM = re.compile(r"[•◦▪■●‣\uf0b7\uf0a7]|[-–*] |\(?(?:\d{1,2}|[a-z])[.)] |\[\d+\] ")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_HYPHENS = ("-", "‐", "\xad")


@dataclass(frozen=True)
class _Placed:
    line: Line
    page: int
    opens_block: bool
    """Whether a gap lies above it."""
    is_full: bool = False
    """Whether it reaches the right of its column."""
    is_entry: bool = False


def page_text(pages: Sequence[Page]) -> tuple[str, tuple[int, ...]]:
    """Return the text and the offset of each page in it. A paragraph may span two pages."""
    placed = [each for number, page in enumerate(pages) for each in _with_entries(page, number)]
    hyphenation = Hyphenation(each.line.text for each in placed)
    pieces: list[str] = []
    starts: list[int] = []
    length = 0
    for this, following in pairwise([*placed, None]):
        assert this is not None
        starts += [length] * (this.page + 1 - len(starts))
        text = this.line.text
        if following is not None:
            text = _with_ending(text, following.line.text, _break(this, following), hyphenation)
        pieces.append(text)
        length += len(text)
    return "".join(pieces), (*starts, *[length] * (len(pages) - len(starts)))


def _with_ending(text: str, following: str, ending: str, hyphenation: Hyphenation) -> str:
    if ending != _SPACE:
        return text + ending
    if text.endswith(_HYPHENS):
        return text[:-1] + hyphenation.ending(text[:-1], following)
    return text if _UNSPACED.match(text[-1] + following[0]) else text + ending


def _break(this: _Placed, following: _Placed) -> str:
    above, below = this.line, following.line
    if this.is_entry or following.is_entry:
        return _PARAGRAPH
    if this.page == following.page and _is_beside(above, below):
        return _SPACE
    if _differ_in_size(above, below):
        return _PARAGRAPH
    ends_sentence = bool(_SENTENCE_END.search(above.text[-8:]))
    is_item = bool(_ITEM.match(below.text))
    runs_on = not ends_sentence and not is_item and below.text[0].islower()
    is_hyphenated = above.text.endswith(_HYPHENS) and above.text[-2:-1].isalnum()
    if this.page != following.page or below.baseline > above.baseline + above.size:  # a new column
        continues = runs_on or is_hyphenated or (this.is_full and not ends_sentence and not is_item)
        return _SPACE if continues and following.page - this.page <= 1 else _PARAGRAPH
    if following.opens_block:
        return _SPACE if runs_on and is_hyphenated else _PARAGRAPH
    if is_hyphenated or runs_on:
        return _SPACE
    is_indented = below.left - above.left > 0.8 * below.size and not _ITEM.match(above.text)
    if ends_sentence and (is_indented or not this.is_full) and not below.text[0].islower():
        return _PARAGRAPH
    return _SPACE if this.is_full and not is_item else _LINE


def _is_beside(one: Line, other: Line) -> bool:
    """Return whether two lines are really one, which PDFium broke at a subscript or superscript."""
    size = max(one.size, other.size)
    return abs(one.baseline - other.baseline) < 0.6 * size and abs(other.left - one.right) < size


def _differ_in_size(one: Line, other: Line) -> bool:
    return max(one.size, other.size) > SIZE_STEP * min(one.size, other.size)


def _with_entries(page: Page, number: int) -> list[_Placed]:
    """Return the page's lines, with each form value after its label.

    The label is the nearest line beside or above the value.
    """
    following: dict[Line | None, list[_Placed]] = {}
    for entry in sorted(page.entries, key=lambda entry: (-entry.baseline, entry.left)):
        top = entry.baseline + entry.size
        label = min(
            (line for line in page.lines if line.baseline >= entry.baseline - line.size / 2),
            key=lambda line: (max(line.baseline - top, 0), abs(line.left - entry.left)),
            default=None,
        )
        following.setdefault(label, []).append(_Placed(entry, number, True, is_entry=True))
    placed = following.get(None, [])
    for each in _placed(page.lines, number):
        placed += [each, *following.get(each.line, [])]
    return placed


def _placed(lines: list[Line], page: int) -> Iterator[_Placed]:
    for block in _blocks(lines):
        left, right = min(line.left for line in block), max(line.right for line in block)
        for line, following in zip(block, [*block[1:], block[-1]], strict=True):
            word = following.text.partition(" ")[0] if " " in following.text else "word"
            room = right - line.right - len(word) * line.size / 2
            is_column = len(block) > 1 and right - left >= MIN_COLUMN_WIDTH * line.size
            yield _Placed(
                line, page, line is block[0], is_column and room < RAGGEDNESS * (right - left)
            )


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Group the lines into runs of one font size, in which each is just below the last."""
    leadings = [(above.baseline - below.baseline) / below.size for above, below in pairwise(lines)]
    usual = median_low([leading for leading in leadings if 0.8 < leading < MAX_LEADING] or [1.2])
    blocks = [lines[:1]] if lines else []
    for (above, below), leading in zip(pairwise(lines), leadings, strict=True):
        if -1 < leading <= PARAGRAPH_GAP * usual and not _differ_in_size(above, below):
            blocks[-1].append(below)
        else:
            blocks.append([below])
    return blocks
