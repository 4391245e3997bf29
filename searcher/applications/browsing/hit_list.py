"""A list of hits, each with an excerpt and the user's rating."""

from dataclasses import dataclass

import numpy as np

from index.backends.collection import Entry, Filter
from index.base.doc_ids import DocId
from index.text.documents import Document
from searcher.applications.browsing.subjects import Subject
from searcher.applications.ratings import ratings_of
from searcher.pipeline.engine import Engine
from searcher.pipeline.hits import hits_of
from searcher.pipeline.pieces import Piece, pieces_of
from searcher.pipeline.ranking import Queries, Request
from searcher.pipeline.shown_concepts import ShownConcepts
from searcher.results import Hit

STARTING_POINTS = 6
QUERY_CONCEPTS = 12  # offered as filters
QUERY_CHARACTERS = 5_000  # of an indexed query: enough to recognise it, and to suggest a label


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    excerpt: list[Piece]
    rating: float | None


@dataclass(frozen=True)
class HitList:
    title: str | None
    label: str | None
    opening: str
    concepts: list[str]
    """This and the three fields above describe the query."""
    hits: list[ShownHit]
    is_weak: bool
    """Whether even the best hit is on another topic."""
    misses_every_word: bool
    """Whether no document has any word of the query."""


def hit_list(
    engine: Engine, id: str | None, text: str | None, where: str | None, top: int
) -> HitList:
    ratings = ratings_of(engine, id or Document("", text or ""))
    with engine.ranker() as ranker:
        query, snapshot = Subject.of(ranker, id, text), ranker.snapshot
        request = Request(top, Filter(where), explain=True)
        own = None if query.doc_id is None else np.array([query.doc_id], DocId)
        (hits,) = hits_of(ranker, Queries(query.analysed, own), request)
        shown, weak_score = [], ranker.weak_score()
        for hit in hits:
            assert hit.excerpt is not None
            rating = ratings.get(hit.id)
            shown.append(ShownHit(hit, pieces_of(hit.excerpt), rating))
        concepts = query.concepts(ShownConcepts.of(snapshot))[:QUERY_CONCEPTS]
        return HitList(
            query.document.title,
            query.document.label,
            query.document.text[:QUERY_CHARACTERS],
            [snapshot.concepts.title(concept) for concept in concepts.tolist()],
            shown,
            bool(hits) and weak_score is not None and hits[0].score < weak_score,
            text is not None and ranker.misses_every_word(text),
        )


def starting_points(engine: Engine) -> list[Entry]:
    """A few documents to offer as queries, spread evenly through the collection."""
    with engine.collection.snapshot() as snapshot:
        parts = np.array_split(snapshot.doc_ids(), STARTING_POINTS)
        middles = [part[len(part) // 2] for part in parts if len(part)]
        return snapshot.entries(np.array(middles, DocId))
