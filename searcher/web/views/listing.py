"""The collection without a query: its facts, a page of its documents, and one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from index.base.arrays import DocId
from index.store.collection import Filter
from index.text.documents import READ_AS
from searcher.search.engine import DEFAULT_MEASURE, Engine, retry_on_removal
from searcher.web.views.cards import Card, cards_of
from searcher.web.views.reading import MarkedText, marked_text

STARTING_POINTS = 6


@dataclass(frozen=True)
class Overview:
    documents: int = 0
    labels: Mapping[str, int] = field(default_factory=dict)
    measure: str = DEFAULT_MEASURE


@dataclass(frozen=True)
class Listing:
    total: int
    cards: list[Card]


@dataclass(frozen=True)
class Opened:
    card: Card
    metadata: Mapping[str, Any]
    reading: MarkedText


def overview(engine: Engine) -> Overview:
    if not engine.collection.exists:
        return Overview()
    facts = engine.collection.facts()
    return Overview(facts["documents"], facts["labels"], engine.default_name())


@retry_on_removal
def listing(engine: Engine, where: str | None, start: int, count: int) -> Listing:
    with engine.collection.snapshot() as snapshot:
        doc_ids = np.sort(snapshot.doc_ids(Filter(where)))
        return Listing(len(doc_ids), cards_of(engine, snapshot.documents(doc_ids[start:][:count])))


@retry_on_removal
def ids_where(engine: Engine, where: str | None) -> list[str]:
    """In the order of `listing`."""
    with engine.collection.snapshot() as snapshot:
        return [each.id for each in snapshot.entries(np.sort(snapshot.doc_ids(Filter(where))))]


@retry_on_removal
def cards_by_id(engine: Engine, ids: Sequence[str]) -> list[Card]:
    """Of those that are still in the index."""
    with engine.collection.snapshot() as snapshot:
        doc_ids = [each for each in snapshot.doc_ids_of(ids) if each is not None]
        return cards_of(engine, snapshot.documents(np.array(doc_ids, DocId)))


def opened(engine: Engine, id: str, length: int) -> Opened:
    (document,) = engine.documents([id])
    reading = marked_text(document, (0, min(length, len(document.text))))
    metadata = {name: value for name, value in document.metadata.items() if name != READ_AS}
    return Opened(cards_of(engine, [document])[0], metadata, reading)


@retry_on_removal
def starting_points(engine: Engine) -> list[Card]:
    """A few documents to offer as queries, spread evenly through the collection."""
    with engine.collection.snapshot() as snapshot:
        parts = np.array_split(snapshot.doc_ids(), STARTING_POINTS)
        middles = [part[len(part) // 2] for part in parts if len(part)]
        return cards_of(engine, snapshot.documents(np.array(middles, DocId)))
