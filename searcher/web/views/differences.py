"""Two near-copies side by side, with what only one of them says marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from index.text.documents import Document
from searcher.explanation.excerpts import Span
from searcher.results import Mark
from searcher.search.engine import Engine
from searcher.web.views.cards import Card, cards_of
from searcher.web.views.reading import MarkedText, marked_text, passages_around

RUN = 3  # words, as in the score of copies

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces


@dataclass(frozen=True)
class Version:
    card: Card
    reading: MarkedText


def differences(
    engine: Engine, id_a: str, id_b: str, span_a: Span | None, span_b: Span | None
) -> list[Version]:
    """With the spans of a shared passage, each opens there; or else at its first difference."""
    a, b = engine.documents([id_a, id_b])
    readings = _reading(a, b, span_a), _reading(b, a, span_b)
    return [*map(Version, cards_of(engine, [a, b]), readings)]


def _reading(own: Document, other: Document, span: Span | None) -> MarkedText:
    marks = [*_not_in(own.text, other.text, span or (0, len(own.text)))]
    around = passages_around(own.text, span[0] if span else marks[0].start if marks else 0)
    start, end = around[0][0], around[-1][1]
    marks = [mark for mark in marks if start <= mark.start < end]
    return marked_text(own, (start, end), marks, span or (0, 0))


def _not_in(text: str, other: str, span: Span) -> Iterator[Mark]:
    """The words that lie in no run that the other text has too."""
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
