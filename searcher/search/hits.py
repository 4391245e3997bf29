"""Turns scored candidates into plain hits: orders them, cuts the list and folds copies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.base.arrays import DocId, DocIds, Ints, Mask, joined, union
from index.store.collection import Candidates, Entry, Snapshot
from searcher.results import Hit
from searcher.search.ranking import SCORE_DECIMALS, Request

MIN_FOLDED, FOLDED_PER_HIT = 1_000, 10  # how many of the best documents are checked for copies

Ranked = tuple[float, Entry, int]
"""A document's score, its entry and its `DocId`."""


@dataclass(frozen=True)
class Ranking:
    """One query's plain hits, with each one's `DocId` and whether it may have pages."""

    hits: list[Hit]
    doc_ids: DocIds
    has_pages: Mask

    @classmethod
    def chain(cls, rankings: Sequence["Ranking"], top: int) -> "Ranking":
        """Return the rankings one after another, with each document once and new ranks."""
        hits = [hit for each in rankings for hit in each.hits]
        places, seen = list[int](), set[str]()
        for at, hit in enumerate(hits):
            if hit.id not in seen and len(places) < top:
                places.append(at)
                seen.update([hit.id, *hit.copies])
        return cls(
            [replace(hits[at], rank=rank) for rank, at in enumerate(places, 1)],
            joined([each.doc_ids for each in rankings], DocId)[places],
            joined([each.has_pages for each in rankings], np.bool_)[places],
        )

    def with_hits(self, hits: Iterable[Hit]) -> "Ranking":
        """Return the ranking with other hits for the same documents."""
        return replace(self, hits=[*hits])

    def take(self, places: Ints) -> "Ranking":
        hits = [self.hits[at] for at in places]
        return Ranking(hits, self.doc_ids[places], self.has_pages[places])


def best(
    snapshot: Snapshot, scored: Sequence[Candidates], top: int, min_score: float | None = None
) -> list[list[Ranked]]:
    """Return each query's `top` candidates, the best first. Ties break by id."""
    contenders = []
    for each in scored:
        floor = -np.inf if min_score is None else min_score
        if len(each.scores) > top:
            floor = max(floor, np.sort(each.scores)[-top])
        is_high = each.scores >= floor
        contenders.append((each.scores[is_high], each.doc_ids[is_high]))
    distinct = union(joined([doc_ids for _, doc_ids in contenders], DocId))
    entries, found = snapshot.entries(distinct), []
    # The ids are sorted once for all the queries, since each may have a thousand copies tied.
    id_ranks = np.argsort(sorted(range(len(entries)), key=lambda at: entries[at].id))
    for scores, doc_ids in contenders:
        places = distinct.searchsorted(doc_ids)
        kept = np.lexsort((id_ranks[places], -scores))[:top]
        own = [entries[at] for at in places[kept].tolist()]
        found.append([*zip(scores[kept].tolist(), own, doc_ids[kept].tolist(), strict=True)])
    return found


def rank_candidates(
    snapshot: Snapshot, scored: Sequence[Candidates], request: Request
) -> list[Ranking]:
    """Return each query's hits, without passages, excerpts or explanations."""
    wanted, floor = request.top, request.min_score
    if request.fold_copies:
        wanted = max(MIN_FOLDED, FOLDED_PER_HIT * request.top)
    if not request.rerank:  # A candidate that only its vector found has no BM25 score.
        floor = max(floor or 0, 10**-SCORE_DECIMALS / 2)
    return [
        _make_ranking(snapshot, rows, request) for rows in best(snapshot, scored, wanted, floor)
    ]


def _make_ranking(snapshot: Snapshot, rows: list[Ranked], request: Request) -> Ranking:
    copies: list[tuple[str, ...]] = [()] * len(rows)
    if request.fold_copies:
        from searcher.search.copies import fold_copies

        every = np.array([doc_id for _, _, doc_id in rows], DocId)
        folded = [*fold_copies(snapshot, every).items()][: request.top]
        copies = [tuple(rows[copy][1].id for copy in own) for _, own in folded]
        rows = [rows[at] for at, _ in folded]
    hits = [
        Hit(
            rank,
            e.id,
            score,
            e.title,
            e.label,
            e.path,
            copies=own,
            suggested=e.suggested,
            recognised=e.recognised,
        )
        for rank, ((score, e, _), own) in enumerate(zip(rows, copies, strict=True), 1)
    ]
    doc_ids = np.array([doc_id for _, _, doc_id in rows], DocId)
    return Ranking(hits, doc_ids, np.array([entry.has_pages for _, entry, _ in rows], bool))
