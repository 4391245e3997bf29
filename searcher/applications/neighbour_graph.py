"""Each document's nearest neighbours, kept in the index's cache until the next fit.

A write does not discard the graph. Its next user searches only for the documents that came, offers
each to the lists of those that it finds, and refills the lists that lost too many. So a list may
lack a newcomer that did not find its owner, and older scores are those of their time.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from index.backends.collection import Candidates, Filter, Members, Snapshot
from index.base.arrays import Array, Ints, Matrix, locate, values_at
from index.base.progress import tracked
from searcher.pipeline.engine import Engine
from searcher.pipeline.hits import best
from searcher.pipeline.ranking import SCORE_DECIMALS, Queries, Ranker, Request

TOP = 10
"""The graph has the hits of a search for this many, and the runners-up as spares."""
DEPTH = 30
MIN_DEPTH = 20  # a list that deletions leave shorter is searched for again
NEWCOMER_TOP = 50  # nearness is not mutual, so a newcomer must look further than its own hits
NEWCOMER_COST = 4  # in plain searches


@dataclass(frozen=True)
class NeighbourGraph:
    members: Members
    """The documents that may be neighbours."""
    sources: Ints
    """Those that have a list, as ascending places in `members`."""
    nearest: Ints
    """A list a row, the nearest first: places in `members`, and then -1."""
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
        """Among the documents that pass the filter. Of more than `sample`, so many get a list."""

        def update(kept: Mapping[str, Array] | None) -> dict[str, Array]:
            members = ranker.snapshot.members(doc_filter)
            # The highest digests: random, and nearly the same ones after a write.
            sources = np.sort(members.digests.argsort(kind="stable")[::-1][:sample])
            search = _Search(engine, ranker.snapshot, measure, doc_filter, members)
            graph = _updated(cls._read(kept), sources, search) if kept else search.graph(sources)
            return graph._arrays()

        name = f"neighbours 1 {doc_filter} {sample} {ranker.choice}"
        return cls._read(ranker.snapshot.kept(name, update))

    def lists(self, rows: Ints, depth: int = DEPTH) -> list[Candidates]:
        """The first `depth` of each, and those that tie with the last."""
        nearest, scores = self.nearest[rows], self.exact_scores(rows)
        floors = np.where(nearest[:, depth - 1] >= 0, scores[:, depth - 1], -np.inf)
        sizes = ((nearest >= 0) & (scores >= floors[:, None])).sum(axis=1).tolist()
        each = zip(self.members.doc_ids[nearest], scores, sizes, strict=True)
        return [Candidates(doc_ids[:size], own[:size]) for doc_ids, own, size in each]

    def exact_scores(self, rows: Ints | slice = slice(None)) -> Matrix:
        """As a search gives them."""
        return self.scores[rows].astype(np.float64).round(SCORE_DECIMALS)

    @classmethod
    def _read(cls, arrays: Mapping[str, Array]) -> "NeighbourGraph":
        members = Members(arrays["doc_ids"], arrays["digests"], arrays["revisions"])
        return cls(members, arrays["sources"], arrays["nearest"], arrays["scores"])

    def _arrays(self) -> dict[str, Array]:
        lists = {"sources": self.sources, "nearest": self.nearest, "scores": self.scores}
        return vars(self.members) | lists


@dataclass(frozen=True)
class _Search:
    engine: Engine
    snapshot: Snapshot
    measure: str | None
    doc_filter: Filter
    members: Members

    def graph(self, sources: Ints) -> NeighbourGraph:
        return NeighbourGraph(self.members, sources, *self.lists(sources))

    def lists(self, sources: Ints, top: int = TOP) -> tuple[Ints, Matrix]:
        """Workers may see a later state. What differs there is mended by the next update."""
        depth = DEPTH * top // TOP
        nearest = np.full((len(sources), depth), -1, np.int32)
        scores = np.zeros(nearest.shape, np.float32)
        entries = self.snapshot.entries(self.members.doc_ids[sources])
        rows = {entry.id: row for row, entry in enumerate(entries)}
        work = partial(_nearest, Request(top, self.doc_filter), depth)
        found = self.engine.each_stored(work, rows, self.measure)
        for id, own in tracked(found, self.engine.progress, "Finding neighbours", len(rows)):
            places = locate(self.members.doc_ids, own.doc_ids)
            known = (places >= 0).nonzero()[0]
            nearest[rows[id], : len(known)] = places[known]
            scores[rows[id], : len(known)] = own.scores[known]
        return nearest, scores


def _nearest(request: Request, depth: int, ranker: Ranker, queries: Queries) -> list[Candidates]:
    found = []
    for each in ranker.scored(queries, request):
        order = (-each.scores).argsort(kind="stable")
        if len(order) > depth and each.scores[order[TOP - 1]] == each.scores[order[depth]]:
            # So many tie that only their ids tell which a search would show.
            (rows,) = best(ranker.snapshot, [each], depth)
            order = np.flatnonzero(np.isin(each.doc_ids, [doc_id for _, _, doc_id in rows]))
            order = order[(-each.scores[order]).argsort(kind="stable")]
        found.append(Candidates(each.doc_ids[order[:depth]], each.scores[order[:depth]]))
    return found


def _updated(old: NeighbourGraph, sources: Ints, search: _Search) -> NeighbourGraph:
    members = search.members
    place_of = locate(members.doc_ids, old.members.doc_ids)
    place_of[values_at(members.revisions, place_of) != old.members.revisions] = -1
    is_new = np.ones(len(members.doc_ids), bool)
    is_new[place_of[place_of >= 0]] = False
    if NEWCOMER_COST * len(newcomers := is_new.nonzero()[0]) >= len(sources):
        return search.graph(sources)

    rows = locate(sources, place_of[old.sources])
    lists = np.append(place_of, -1)[old.nearest]
    had, has = (old.nearest >= 0).sum(axis=1), (lists >= 0).sum(axis=1)
    is_kept = (rows >= 0) & ((has == had) | (has >= MIN_DEPTH))
    nearest = np.full((len(sources), DEPTH), -1, np.int32)
    scores, is_stale = np.zeros(nearest.shape, np.float32), np.ones(len(sources), bool)
    rows = rows[is_kept]
    nearest[rows], scores[rows], is_stale[rows] = lists[is_kept], old.scores[is_kept], False

    found, found_scores = search.lists(newcomers, NEWCOMER_TOP)
    owners = locate(sources, found.ravel())
    offers = ((owners >= 0) & ~is_stale[owners]).nonzero()[0]
    offered = newcomers[offers // found.shape[1]], found_scores.ravel()[offers]
    _offer(nearest, scores, owners[offers], *offered)
    nearest[is_stale], scores[is_stale] = search.lists(sources[is_stale])
    return NeighbourGraph(members, sources, nearest, scores)


def _offer(nearest: Ints, scores: Matrix, rows: Ints, places: Ints, offered: Array) -> None:
    """In place, list `rows[i]` takes `places[i]` if that is near enough. Gaps are closed."""
    is_changed = np.count_nonzero((nearest[:, :-1] < 0) & (nearest[:, 1:] >= 0), axis=1) > 0
    is_changed[rows] = True
    is_held = (nearest >= 0) & is_changed[:, None]
    rows = np.append(is_held.nonzero()[0], rows)
    places, offered = np.append(nearest[is_held], places), np.append(scores[is_held], offered)
    order = np.lexsort((-offered, rows))
    ranks = np.arange(len(order)) - rows[order].searchsorted(rows[order])
    order, ranks = order[ranks < DEPTH], ranks[ranks < DEPTH]
    nearest[is_changed] = -1
    scores[nearest < 0] = 0
    nearest[rows[order], ranks], scores[rows[order], ranks] = places[order], offered[order]
