"""A text to read: its lines joined into paragraphs, and cut at its pages, match and marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from index.text.documents import Document
from index.text.passages import passage_spans
from searcher.explanation.excerpts import Span
from searcher.results import Mark

PASSAGES_AROUND = 12  # on each side of the match: some ten pages in all
MIN_WRAPPED_LINE = 40  # characters; a shorter line is a heading, an item or a paragraph's last
MAX_WRAPPED_LINE = 160  # a longer one is a whole paragraph

_LINE_BREAK = re.compile(r"^(.*)\n(?=([^\W_]|[(\"“‘])(?!\d*[.)] ))", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    text: str
    kind: str | None = None
    """That of its mark, if it has one."""
    name: str | None = None


@dataclass(frozen=True)
class Stretch:
    pieces: list[Piece]
    is_match: bool
    page: int | None
    """The page that starts with it, if one does."""


@dataclass(frozen=True)
class MarkedText:
    stretches: list[Stretch]
    is_whole: bool


def passages_around(text: str, offset: int) -> list[Span]:
    spans = passage_spans(text)
    at = sum(end <= offset for _, end in spans[:-1])
    return spans[max(0, at - PASSAGES_AROUND) :][: 2 * PASSAGES_AROUND + 1]


def marked_text(
    document: Document, shown: Span, marks: Sequence[Mark] = (), match: Span = (0, 0)
) -> MarkedText:
    """Offsets are in the document's text. Of overlapping marks, the first and longest stays."""
    first, last = shown
    text = unwrapped(document.text[first:last])
    marks = sorted(marks, key=lambda mark: (mark.start, -mark.end))
    cuts = sorted({*shown, *(at for at in (*match, *document.page_starts) if first < at < last)})
    stretches = []
    for start, end in pairwise(cuts):
        pieces, at = list[Piece](), start
        for mark in marks:
            if at <= mark.start < end:
                mark = replace(mark, end=min(mark.end, end))
                pieces.append(Piece(text[at - first : mark.start - first]))
                pieces.append(
                    Piece(text[mark.start - first : mark.end - first], mark.kind, mark.name)
                )
                at = mark.end
        pieces = [each for each in (*pieces, Piece(text[at - first : end - first])) if each.text]
        page = document.page_at(start) if start in (first, *document.page_starts) else None
        stretches.append(Stretch(pieces, match[0] <= start < match[1], page))
    return MarkedText(stretches, shown == (0, len(document.text)))


def unwrapped(text: str) -> str:
    """With a space for each line break that only the width of a page made. Offsets stay."""

    def joined(found: re.Match[str]) -> str:
        line, following = found.groups()
        is_full = MIN_WRAPPED_LINE <= len(line) <= MAX_WRAPPED_LINE
        goes_on = (
            following.islower() or line[-1:] not in ".:;!?" or len(line) > 2 * MIN_WRAPPED_LINE
        )
        return f"{line} " if is_full and goes_on else found[0]

    return _LINE_BREAK.sub(joined, text)
