"""A document to read, cut into pieces at the mentions of its concepts."""

from collections.abc import Collection
from dataclasses import dataclass

from index.base.arrays import Ints
from index.text.documents import Document
from index.text.passages import passage_spans
from searcher.pipeline.mentions import find_mentions
from searcher.pipeline.pieces import Piece, cut
from searcher.pipeline.shown_concepts import ShownConcepts
from searcher.results import Mark, Passage

PASSAGES_AROUND = 12  # on each side of the best one: some twenty pages in all


@dataclass(frozen=True)
class MarkedPassage:
    pieces: list[Piece]
    is_best: bool


@dataclass(frozen=True)
class MarkedText:
    stretches: list[MarkedPassage]
    is_whole: bool


def marked_text(
    document: Document, best: Passage, concepts: Ints, named: Collection[str], shown: ShownConcepts
) -> MarkedText:
    """The whole text or, of a very long one, the passages around the best.

    It marks those of the document's `concepts` that are likely right, and the `named` ones.
    """
    spans = passage_spans(document.text)
    at = spans.index((best.start, best.end))
    around = spans[max(0, at - PASSAGES_AROUND) :][: 2 * PASSAGES_AROUND + 1]
    texts = [document.text[start:end] for start, end in around]
    right = concepts[shown.are_right(concepts, texts)].tolist()
    marked = {*named, *map(shown.knowledge.concepts.title, right)}
    stretches = []
    for (start, _), text in zip(around, texts, strict=True):
        mentions = (each for each in find_mentions(text, shown.knowledge) if each.concept in marked)
        pieces = cut(text, (Mark(m.start, m.end, "concept", m.concept) for m in mentions))
        stretches.append(MarkedPassage(pieces, len(spans) > 1 and start == best.start))
    return MarkedText(stretches, len(around) == len(spans))
