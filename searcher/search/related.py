"""The neighbours of many indexed documents."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from index.base.arrays import DocId
from index.store.collection import Candidates, Filter
from searcher.results import Hit
from searcher.search.engine import QUERIES_PER_JOB, Engine, retry_on_removal, unless_removed
from searcher.search.hits import hits_of
from searcher.search.neighbour_graph import TOP, NeighbourGraph
from searcher.search.ranking import Queries, Ranker, Request

MAX_GRAPH_DOCUMENTS = 200_000  # for more, the first answer would be too long in coming
HITS_PER_JOB = 1_000  # documents whose neighbours are known, and have only to be shown

Known = tuple[str, int, Candidates]
"""A document's id, its `DocId` and its neighbours."""


@retry_on_removal
def related_many(
    engine: Engine, ids: Sequence[str] | None, request: Request, measure: str | None
) -> Iterator[tuple[str, list[Hit]]]:
    """With no `ids`, of every document: from the neighbour graph, where that has the answer."""
    is_plain = request.rerank and not request.fold_copies and request.doc_filter == Filter()
    with engine.collection.snapshot() as snapshot:
        size = len(snapshot)
    if ids is None and is_plain and request.top <= TOP and 0 < size <= MAX_GRAPH_DOCUMENTS:
        return _from_graph(engine, request, measure)
    return engine.each_stored(partial(hits_of, request=request), engine.stored_ids(ids), measure)


def _from_graph(
    engine: Engine, request: Request, measure: str | None
) -> Iterator[tuple[str, list[Hit]]]:
    def read(ranker: Ranker) -> tuple[NeighbourGraph, str, list[str]]:
        graph, snapshot = NeighbourGraph.of(engine, ranker, measure, Filter()), ranker.snapshot
        return graph, snapshot.version, [e.id for e in snapshot.entries(graph.members.doc_ids)]

    graph, version, ids = engine.ranking(read, measure)

    def known() -> Iterator[Known]:
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__))
        for rows in np.split(order, range(HITS_PER_JOB, len(order), HITS_PER_JOB)):
            for row, own in zip(rows.tolist(), graph.lists(rows, request.top), strict=True):
                yield ids[row], int(graph.members.doc_ids[row]), own

    per_job = QUERIES_PER_JOB if request.explain or request.excerpts else HITS_PER_JOB
    for answers in engine.each(partial(_shown, request, version), known(), measure, per_job):
        yield from answers


def _shown(
    request: Request, version: str, ranker: Ranker, known: Sequence[Known]
) -> list[list[tuple[str, list[Hit]]]]:
    ids, doc_ids, scored = zip(*known, strict=True)
    if ranker.snapshot.version != version:  # a neighbour may be gone
        return unless_removed(partial(hits_of, request=request), ranker, ids)
    queries = Queries.stored(ranker.snapshot, np.array(doc_ids, DocId))
    return [[pair] for pair in zip(ids, hits_of(ranker, queries, request, scored), strict=True)]
