"""Each document's nearest neighbours, cached until a document or the graph's membership changes.

A change can alter any list, so the graph is then computed afresh and never patched.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import xxhash

from index.analysis.fit import concatenated, searched
from index.base.arrays import Array, DocIds, Ints, Matrix, locate
from index.base.progress import tracked
from index.store.collection import Candidates, Filter, Members, Snapshot
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.hits import best
from searcher.search.ranking import SCORE_DECIMALS, Queries, Ranker, Request

TOP = 10
"""The graph's lists come from searches for this many hits."""
DEPTH = 30
"""The length of a list: the hits, and then the runners-up as spares."""
VECTORS_AT_ONCE = 1_000


@dataclass(frozen=True)
class NeighbourGraph:
    members: Members
    """The documents that may be neighbours."""
    sources: Ints
    """The documents that have a list of neighbours, as ascending places in `members`."""
    nearest: Ints
    """One row for each source: places in `members`, the nearest first, padded with -1."""
    scores: Matrix

    @classmethod
    def of(
        cls,
        engine: Engine,
        ranker: Ranker,
        measure: str | None,
        doc_filter: Filter,
        sample: int | None = None,
    ) -> "NeighbourGraph":
        """Return the graph of the documents that pass the filter.

        If there are more than `sample`, only that many get a list.
        """
        members = ranker.snapshot.members(doc_filter)
        # The highest digests are a random sample, but a repeatable one.
        sources = np.sort(members.digests.argsort(kind="stable")[::-1][:sample])

        def search() -> dict[str, Array]:
            lists = _search_lists(engine, ranker, measure, doc_filter, members, sources)
            if _has_changed(engine, ranker, measure, doc_filter):
                raise _ChangedMeanwhileError(lists)
            return lists

        # Labels matter only through the filter, so the key is the members and not the labels.
        name = (
            f"neighbours 2 {bool(doc_filter.where)} {doc_filter.labelled} {sample} {ranker.choice}"
        )
        key = xxhash.xxh3_128_hexdigest(members.doc_ids.tobytes())
        lists: Mapping[str, Array]
        try:
            lists = ranker.snapshot.cached(name, search, key)
        except _ChangedMeanwhileError as changed:
            lists = changed.lists
        return cls(members, sources, lists["nearest"], lists["scores"])

    def lists(self, rows: Ints, depth: int = DEPTH) -> list[Candidates]:
        """Return the first `depth` neighbours in each row, and any that tie with the last."""
        nearest, scores = self.nearest[rows], self.exact_scores(rows)
        floors = np.where(nearest[:, depth - 1] >= 0, scores[:, depth - 1], -np.inf)
        sizes = ((nearest >= 0) & (scores >= floors[:, None])).sum(axis=1).tolist()
        each = zip(self.members.doc_ids[nearest], scores, sizes, strict=True)
        return [Candidates(doc_ids[:size], own[:size]) for doc_ids, own, size in each]

    def exact_scores(self, rows: Ints | slice = slice(None)) -> Matrix:
        """Return the rows' scores, rounded as a search rounds them."""
        return self.scores[rows].astype(np.float64).round(SCORE_DECIMALS)


class _ChangedMeanwhileError(Exception):
    """The index changed while these lists were found, so they may be used but not cached."""

    def __init__(self, lists: Mapping[str, Array]) -> None:
        self.lists = lists


@retry_on_removal
def _has_changed(engine: Engine, before: Ranker, measure: str | None, doc_filter: Filter) -> bool:
    def state_of(ranker: Ranker) -> tuple[str, ...]:
        labels = "" if doc_filter == Filter() else ranker.snapshot.given_labels.version
        return ranker.snapshot.version, labels, ranker.choice

    with engine.ranker(measure) as now:
        return state_of(now) != state_of(before)


def _search_lists(
    engine: Engine,
    ranker: Ranker,
    measure: str | None,
    doc_filter: Filter,
    members: Members,
    sources: Ints,
) -> dict[str, Array]:
    """Search for each source. The searches open snapshots of their own, which may be later."""
    nearest = np.full((len(sources), DEPTH), -1, np.int32)
    scores = np.zeros(nearest.shape, np.float32)
    entries = ranker.snapshot.entries(members.doc_ids[sources])
    order = _order_by_subject(ranker.snapshot, members.doc_ids[sources])
    rows = {entries[row].id: row for row in order.tolist()}
    request = Request(top=TOP, doc_filter=doc_filter)
    found = engine.each_stored(partial(_find_nearest, request), rows, measure)
    for id, own in tracked(found, engine.progress, "Finding neighbours", len(rows)):
        places = locate(members.doc_ids, own.doc_ids)
        known = (places >= 0).nonzero()[0]
        nearest[rows[id], : len(known)] = places[known]
        scores[rows[id], : len(known)] = own.scores[known]
    return {"nearest": nearest, "scores": scores}


def _order_by_subject(snapshot: Snapshot, doc_ids: DocIds) -> Ints:
    """Return an order in which documents with the same nearest centroid are together.

    A block of such queries shares many candidates, which are then read only once.
    """
    centroids, subjects = snapshot.fit.centroids, np.zeros(len(doc_ids), np.intp)
    for first in range(0, len(doc_ids) if len(centroids) else 0, VECTORS_AT_ONCE):
        run = slice(first, first + VECTORS_AT_ONCE)
        points = concatenated(searched(snapshot.batch(doc_ids[run]).whole.vectors))
        subjects[run] = (points @ centroids.T).argmax(axis=1)
    return subjects.argsort(kind="stable")


def _find_nearest(request: Request, ranker: Ranker, queries: Queries) -> list[Candidates]:
    scored = ranker.scored(queries, request)
    orders = [(-each.scores).argsort(kind="stable") for each in scored]
    # Where so many tie, only their ids tell which of them a search would show.
    tied = [
        at
        for at, (each, order) in enumerate(zip(scored, orders, strict=True))
        if len(order) > DEPTH and each.scores[order[TOP - 1]] == each.scores[order[DEPTH]]
    ]
    shown = best(ranker.snapshot, [scored[at] for at in tied], DEPTH) if tied else []
    for at, rows in zip(tied, shown, strict=True):
        is_shown = locate(np.sort([doc_id for _, _, doc_id in rows]), scored[at].doc_ids) >= 0
        orders[at] = orders[at][is_shown[orders[at]]]
    return [
        Candidates(each.doc_ids[order[:DEPTH]], each.scores[order[:DEPTH]])
        for each, order in zip(scored, orders, strict=True)
    ]
