"""Finds the neighbours of many indexed documents."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from index.base.arrays import DocId
from index.store.collection import Candidates, Filter
from searcher.results import Hits
from searcher.search.engine import QUERIES_PER_JOB, Engine, answer_stored, retry_on_removal
from searcher.search.neighbour_graph import TOP, NeighbourGraph
from searcher.search.ranking import Queries, Ranker, Request
from searcher.search.searching import rank
from searcher.search.verdicts import assess

MAX_GRAPH_DOCUMENTS = 200_000  # with more, building the graph would delay the first answer too long
HITS_PER_JOB = 1_000  # documents in a worker's job, when their neighbours are already known

Known = tuple[str, int, Candidates]
"""A document's id, its `DocId` and its neighbours."""
FindHits = Callable[[Ranker, Queries, Request, Sequence[Candidates] | None], list[Hits]]
"""Returns each query's hits, from its candidates if those are given. It must be picklable."""


class RelatedHits(Hits):
    """A document's neighbours, with the request that gave them, so that more can be asked for."""

    def __init__(self, hits: Hits, request: Request, measure: str | None) -> None:
        super().__init__(hits, is_weak=hits.is_weak)
        self.request, self.measure = request, measure


def _find_plain(
    ranker: Ranker, queries: Queries, request: Request, scored: Sequence[Candidates] | None
) -> list[Hits]:
    return assess(ranker, queries, request, rank(ranker, queries, request, scored))


@retry_on_removal
def related_many(
    engine: Engine,
    ids: Sequence[str] | None,
    request: Request,
    measure: str | None,
    find: FindHits = _find_plain,
) -> Iterator[tuple[str, Hits]]:
    """Return each id with its neighbours, lazily. With no `ids`, do so for every document.

    A plain request for every document is answered from the neighbour graph, which is cached.
    """
    is_plain = request.rerank and not request.fold_copies and request.doc_filter == Filter()
    with engine.collection.snapshot() as snapshot:
        size = len(snapshot)
    if ids is None and is_plain and request.top <= TOP and 0 < size <= MAX_GRAPH_DOCUMENTS:
        found = _read_graph(engine, request, measure, find)
    else:
        found = engine.each_stored(partial(_search, find, request), engine.stored_ids(ids), measure)
    return ((id, RelatedHits(hits, request, measure)) for id, hits in found)


def _search(find: FindHits, request: Request, ranker: Ranker, queries: Queries) -> list[Hits]:
    return find(ranker, queries, request, None)


def _read_graph(
    engine: Engine, request: Request, measure: str | None, find: FindHits
) -> Iterator[tuple[str, Hits]]:
    def read(ranker: Ranker) -> tuple[NeighbourGraph, str, list[str]]:
        graph, snapshot = NeighbourGraph.of(engine, ranker, measure, Filter()), ranker.snapshot
        return graph, snapshot.version, [e.id for e in snapshot.entries(graph.members.doc_ids)]

    graph, version, ids = engine.ranking(read, measure)

    def known() -> Iterator[Known]:
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__))
        for rows in np.split(order, range(HITS_PER_JOB, len(order), HITS_PER_JOB)):
            for row, own in zip(rows.tolist(), graph.lists(rows, request.top), strict=True):
                yield ids[row], int(graph.members.doc_ids[row]), own

    per_job = QUERIES_PER_JOB if request.explain or request.excerpts is True else HITS_PER_JOB
    answer = partial(_answer_known, find, request, version)
    for answers in engine.each(answer, known(), measure, per_job):
        yield from answers


def _answer_known(
    find: FindHits, request: Request, version: str, ranker: Ranker, known: Sequence[Known]
) -> list[list[tuple[str, Hits]]]:
    ids, doc_ids, scored = zip(*known, strict=True)
    if ranker.snapshot.version != version:  # A neighbour may be gone, so search again.
        return answer_stored(partial(_search, find, request), ranker, ids)
    queries = Queries.stored(ranker.snapshot, np.array(doc_ids, DocId))
    return [[pair] for pair in zip(ids, find(ranker, queries, request, scored), strict=True)]
