"""A list of hits, each with an excerpt and the user's rating."""

from dataclasses import dataclass

from index.backends.collection import Filter
from searcher.pipeline.ranking import Request
from searcher.results import Hit
from searcher.web.page.excerpts import Piece, excerpt
from searcher.web.page.subjects import Subject
from searcher.web.served import ServedIndex, exact_doc_ids

QUERY_CONCEPTS = 12  # offered as filters
QUERY_CHARACTERS = 5_000  # of an indexed query: enough to recognise it, and to suggest a label


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    excerpt: list[Piece]
    rating: float | None


@dataclass(frozen=True)
class Results:
    title: str | None
    label: str | None
    opening: str
    concepts: list[str]
    """All four are of the query."""
    hits: list[ShownHit]
    is_weak: bool
    """Whether even the best hit is on another topic."""


def results(
    index: ServedIndex, id: str | None, text: str | None, where: str | None, top: int
) -> Results:
    ratings = {frozenset((each.id_a, each.id_b)): each.score for each in index.ratings()}
    with index.ranker() as ranker:
        query, snapshot = Subject.of(ranker, id, text), ranker.snapshot
        request = Request(top, Filter(where), explain=True)
        hits = ranker.hits(query.analysed, request, query.key)
        documents = snapshot.documents(exact_doc_ids(snapshot, [hit.id for hit in hits]))
        shown, weak_score = [], ranker.weak_score(request)
        for hit, document in zip(hits, documents, strict=True):
            why = hit.explanation
            assert why is not None
            concepts = {*why.concepts, *(link.concept_b for link in why.links)}
            lines = excerpt(document, hit.passage, concepts, why.words, snapshot.concepts)
            shown.append(ShownHit(hit, lines, ratings.get(frozenset((query.document.id, hit.id)))))
        return Results(
            query.document.title,
            query.document.label,
            query.document.text[:QUERY_CHARACTERS],
            [snapshot.concepts.title(concept) for concept in query.concepts(QUERY_CONCEPTS)],
            shown,
            bool(hits) and weak_score is not None and hits[0].score < weak_score,
        )
