"""Excerpts of text, cut into pieces at the mentions of concepts.

The page gets pieces, and not offsets, because JavaScript counts UTF-16 units.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from index.knowledge.knowledge import Knowledge
from index.text.documents import Document
from index.text.passages import passage_spans
from searcher.pipeline.mentions import find_mentions
from searcher.results import Mention, Passage

EXCERPT_CHARACTERS = 300  # three lines of a hit
PASSAGES_AROUND = 12  # on each side of the best one: some twenty pages in all

_SENTENCE_START = re.compile(r"(?<=[a-z\d][.!?])\s+(?=[^\sa-z])|(?<=[。！？])|\n\s*\n\s*")


@dataclass(frozen=True)
class Piece:
    text: str
    concept: str | None = None


@dataclass(frozen=True)
class MarkedPassage:
    pieces: list[Piece]
    is_best: bool


@dataclass(frozen=True)
class MarkedText:
    stretches: list[MarkedPassage]
    is_whole: bool


def excerpt(
    document: Document,
    passage: Passage | None,
    concepts: Collection[str],
    words: Collection[str],
    knowledge: Knowledge,
) -> list[Piece]:
    """The few lines, from the start of a sentence, that hold most of these concepts and words."""
    text = passage.text if passage else document.text[slice(*passage_spans(document.text)[0])]
    mentions = [each for each in find_mentions(text, knowledge) if each.concept in concepts]
    first = _after_title(text, document.title)

    def matches(start: int) -> int:
        end = start + EXCERPT_CHARACTERS
        lines = text[start:end].lower()
        named = {each.concept for each in mentions if start <= each.start and each.end <= end}
        return 2 * len(named) + sum(word in lines for word in words)

    start = max(
        [first, *(found.end() for found in _SENTENCE_START.finditer(text, first))], key=matches
    )
    end = start + EXCERPT_CHARACTERS
    if end < len(text) and (space := text.rfind(" ", end - EXCERPT_CHARACTERS // 10, end)) > 0:
        end = space
    opening = [Piece("… ")] if start > first or (passage and passage.start) else []
    closing = [Piece(" …")] if text[end:].strip() else []
    return [*opening, *cut(text, mentions, start, end), *closing]


def marked_text(document: Document, best: Passage | None, knowledge: Knowledge) -> MarkedText:
    """The whole text or, of a very long one, the passages around the best."""
    spans = passage_spans(document.text)
    at = spans.index((best.start, best.end)) if best else 0
    shown = spans[max(0, at - PASSAGES_AROUND) :][: 2 * PASSAGES_AROUND + 1]
    stretches = []
    for start, end in shown:
        text = document.text[start:end]
        pieces = cut(text, find_mentions(text, knowledge), 0, len(text))
        stretches.append(
            MarkedPassage(pieces, len(spans) > 1 and best is not None and start == best.start)
        )
    return MarkedText(stretches, len(shown) == len(spans))


def cut(text: str, mentions: Sequence[Mention], start: int, end: int) -> list[Piece]:
    """Pieces that join to `text[start:end]`."""
    pieces = []
    for mention in mentions:
        if start <= mention.start and mention.end <= end:
            pieces += [Piece(text[start : mention.start]), Piece(mention.mention, mention.concept)]
            start = mention.end
    return [piece for piece in [*pieces, Piece(text[start:end])] if piece.text]


def _after_title(text: str, title: str | None) -> int:
    """Where the body starts, since a hit already shows its title."""
    body = text.lstrip().removeprefix(title or "").lstrip(" \t\n.")
    return len(text) - len(body) if body else 0
