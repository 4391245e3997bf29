"""Marks the words in which two near-copies differ."""

import re
from collections.abc import Iterator
from itertools import groupby

from index.text.documents import Document
from searcher.explanation.cards import Card
from searcher.explanation.excerpts import Span
from searcher.explanation.side_by_side import Side, passages_around
from searcher.results import Mark

RUN = 3  # words, as in the score of copies

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces


def mark_differences(card: Card, own: Document, other: Document, span: Span | None) -> Side:
    """Return `own` around the span, or else around its first difference from `other`."""
    marks = [*_find_unshared(own.text, other.text, span or (0, len(own.text)))]
    around = passages_around(own.text, span[0] if span else marks[0].start if marks else 0)
    start, end = around[0][0], around[-1][1]
    shown = tuple(mark for mark in marks if start <= mark.start < end)
    page = own.page_at(span[0]) if span else None
    return Side(card, own, (start, end), span or (0, 0), shown, page)


def _find_unshared(text: str, other: str, span: Span) -> Iterator[Mark]:
    """Yield a mark for the words of the span that are in no run that `other` also has."""
    found = [*_WORD.finditer(text, *span)]
    ours, theirs = [each[0].lower() for each in found], [*map(str.lower, _WORD.findall(other))]
    size = min(RUN, len(ours))
    known, is_shared = {*_runs(theirs, size)}, [False] * len(ours)
    for at, run in enumerate(_runs(ours, size)):
        if run in known:
            is_shared[at : at + size] = [True] * size
    for shared, places in groupby(range(len(ours)), is_shared.__getitem__):
        if not shared:
            own = [*places]
            yield Mark(found[own[0]].start(), found[own[-1]].end(), "difference", "")


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[at:] for at in range(size)), strict=False)
