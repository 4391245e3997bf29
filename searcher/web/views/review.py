"""What the user decides on, or has decided: suggested labels, ratings and the measure."""

from dataclasses import dataclass

import numpy as np

from index.base.arrays import DocId
from index.base.progress import cancelled_when
from index.store.collection import QueryRating
from searcher.classification.classifier import LABELLED, Classifier
from searcher.results import Classification
from searcher.search.engine import Engine, name_of, retry_on_removal
from searcher.web.views.cards import Card, cards_of
from searcher.web.views.subjects import Subject

QUERY_CHARACTERS = 300  # of a rated text: enough to recognise it


@dataclass(frozen=True)
class Proposal:
    card: Card
    vote: Classification | None
    """None while no document has a label."""


@dataclass(frozen=True)
class Proposals:
    total: int
    rows: list[Proposal]


@dataclass(frozen=True)
class Rated:
    id_a: str
    id_b: str
    score: float
    text: str | None
    """The start of a rated query."""


@retry_on_removal
def vote(engine: Engine, id: str | None, text: str | None) -> Classification:
    """On the whole text, as `classify` gives it."""
    classifier = _classifier(engine)
    with engine.ranker() as ranker:
        return classifier.of_block(ranker, Subject.of(ranker, id, text).block)[0]


@retry_on_removal
def proposals(engine: Engine, start: int, count: int) -> Proposals:
    """For a page of the documents that have no confirmed label."""
    with engine.collection.snapshot() as snapshot:
        labelled = snapshot.doc_ids(LABELLED)
        waiting = np.setdiff1d(snapshot.doc_ids(), labelled).astype(DocId)
        cards = cards_of(engine, snapshot.documents(waiting[start:][:count]))
    votes = {}
    if cards and len(labelled):
        votes = dict(engine.each_stored(_classifier(engine).of_block, [c.id for c in cards]))
    return Proposals(len(waiting), [Proposal(card, votes.get(card.id)) for card in cards])


def rated(engine: Engine) -> list[Rated]:
    """Each pair's latest rating, the newest first."""
    latest: dict[frozenset[str], Rated] = {}
    for each in reversed(engine.collection.annotations.ratings()):
        text = each.text[:QUERY_CHARACTERS] if isinstance(each, QueryRating) else None
        pair = each.id_a, each.id_b
        latest.setdefault(frozenset(pair), Rated(*pair, each.score, text))
    return [*latest.values()]


def earlier_measure(engine: Engine) -> str | None:
    """None if the default was never changed."""
    earlier = engine.collection.annotations.earlier_measure()
    return None if earlier == engine.collection.annotations.default_measure() else name_of(earlier)


def use_earlier_measure(engine: Engine) -> None:
    engine.collection.annotations.set_default_measure(
        engine.collection.annotations.earlier_measure()
    )


def _classifier(engine: Engine) -> Classifier:
    """Its preparation is never cancelled: the next search would only start it again."""
    with cancelled_when(None):
        return Classifier.of(engine, None, None)
