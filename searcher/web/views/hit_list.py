"""A list of hits, each with an excerpt and the user's rating."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from index.store.collection import Filter
from index.text.documents import Document
from searcher.explanation.excerpts import Piece, pieces_of
from searcher.explanation.shown_concepts import ShownConcepts
from searcher.feedback.ratings import ratings_of
from searcher.results import Hit
from searcher.search import searching
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.example_ranking import Examples
from searcher.search.hits import hits_of
from searcher.search.ranking import Ranker, Request
from searcher.search.searching import phrase_of
from searcher.search.spelling import did_you_mean
from searcher.web.views.cards import Card, cards_of
from searcher.web.views.subjects import Subject

QUERY_CONCEPTS = 12  # offered as filters


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    card: Card
    excerpt: list[Piece]
    rating: float | None


@dataclass(frozen=True)
class HitList:
    query: Card
    concepts: list[str]
    """The query's."""
    hits: list[ShownHit]
    is_weak: bool
    """Whether even the best hit is on another topic."""
    misses_every_word: bool
    """Whether no document has any word of the query."""
    did_you_mean: str | None


@retry_on_removal
def hit_list(
    engine: Engine, id: str | None, text: str | None, where: str | None, top: int
) -> HitList:
    ratings = ratings_of(engine, id or Document("", text or ""))
    with engine.ranker() as ranker:
        query, snapshot = Subject.of(ranker, id, text), ranker.snapshot
        request, weak_score = Request(top, Filter(where), explain=True), ranker.weak_score()
        if text and phrase_of(text):
            hits, weak_score = searching.search(ranker, text, request), None
        else:
            (hits,) = hits_of(ranker, query.block, request)
        concepts = query.concepts(ShownConcepts.of(snapshot))[:QUERY_CONCEPTS]
        return HitList(
            cards_of(engine, [query.document])[0],
            [snapshot.concepts.title(concept) for concept in concepts.tolist()],
            _shown(engine, ranker, hits, ratings),
            bool(hits) and weak_score is not None and hits[0].score < weak_score,
            text is not None and ranker.misses_every_word(text),
            did_you_mean(ranker, text) if text else None,
        )


@retry_on_removal
def like_examples(
    engine: Engine, like: Sequence[str], unlike: Sequence[str], where: str | None, top: int
) -> list[ShownHit]:
    with engine.ranker() as ranker:
        request = Request(top, Filter(where), explain=True)
        examples = Examples(tuple(like)), Examples(tuple(unlike))
        hits = searching.search_without_query(ranker, request, *examples)
        return _shown(engine, ranker, hits, {})


def _shown(
    engine: Engine, ranker: Ranker, hits: list[Hit], ratings: Mapping[str, float]
) -> list[ShownHit]:
    documents = ranker.snapshot.documents(ranker.doc_ids_of([hit.id for hit in hits]))
    return [
        ShownHit(hit, card, pieces_of(hit.excerpt) if hit.excerpt else [], ratings.get(hit.id))
        for hit, card in zip(hits, cards_of(engine, documents), strict=True)
    ]
