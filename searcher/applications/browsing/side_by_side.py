"""A query and a hit, side by side."""

from dataclasses import dataclass

import numpy as np

from index.backends.collection import Snapshot
from index.text.documents import Document
from searcher.applications.browsing.concept_graph import ConceptGraph, concept_graph
from searcher.applications.browsing.reading import MarkedText, marked_text
from searcher.applications.browsing.subjects import Subject
from searcher.applications.ratings import ratings_of
from searcher.pipeline.engine import Engine
from searcher.pipeline.explaining import explain
from searcher.pipeline.passages import best_passages
from searcher.pipeline.ranking import SCORE_DECIMALS
from searcher.pipeline.shown_concepts import ShownConcepts
from searcher.results import Explanation


@dataclass(frozen=True)
class Pane:
    title: str | None
    label: str | None
    page: int | None
    """The page of the best passage."""
    reading: MarkedText
    graph: ConceptGraph
    urls: dict[str, str | None]
    """The address of each of its concepts, by title."""


@dataclass(frozen=True)
class SideBySide:
    score: float
    explanation: Explanation
    rating: float | None
    query: Pane
    hit: Pane


def side_by_side(engine: Engine, id: str | None, text: str | None, hit_id: str) -> SideBySide:
    rating = ratings_of(engine, id or Document("", text or "")).get(hit_id)
    with engine.ranker() as ranker:
        query, hit = Subject.of(ranker, id, text), Subject.of(ranker, hit_id)
        measure, snapshot = ranker.measure, ranker.snapshot
        why = explain(query.analysed, hit.analysed, measure, ShownConcepts.of(snapshot))
        return SideBySide(
            round(float(measure.score(query.analysed, hit.analysed)[0, 0]), SCORE_DECIMALS),
            why,
            rating,
            _pane(query, hit, {*why.concepts, *(link.concept_a for link in why.links)}, snapshot),
            _pane(hit, query, {*why.concepts, *(link.concept_b for link in why.links)}, snapshot),
        )


def _pane(own: Subject, other: Subject, named: set[str], snapshot: Snapshot) -> Pane:
    system, shown = snapshot.concepts, ShownConcepts.of(snapshot)
    first = np.zeros(1, np.intp)
    (best,) = best_passages(other.analysed, own.analysed, first, first, [own.document], snapshot)
    concepts = own.analysed.whole.concepts.terms
    by_title = {system.title(concept): concept for concept in concepts.tolist()}
    drawn = [*(by_title[title] for title in sorted(named)), *own.concepts(shown).tolist()]
    return Pane(
        own.document.title,
        own.document.label,
        best.page,
        marked_text(own.document, best, concepts, named, shown),
        concept_graph([*dict.fromkeys(drawn)], system),
        {title: system.url(concept) for title, concept in by_title.items()},
    )
