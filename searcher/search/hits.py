"""From scored candidates to hits: their order, entries, passages, excerpts and explanations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Mask, joined, sizes_of, union
from index.base.parallel import on_one_thread
from index.base.progress import stop_if_cancelled
from index.store.collection import Candidates, Entry, Snapshot
from rerank.common.chunks import runs_within
from searcher.explanation.excerpts import span_of, with_excerpt
from searcher.explanation.passages import best_passages
from searcher.results import Hit
from searcher.search.ranking import ROWS_AT_ONCE, SCORE_DECIMALS, Queries, Ranker, Request

MIN_FOLDED, FOLDED_PER_HIT = 1_000, 10  # the best documents, among which copies are sought

Ranked = tuple[float, Entry, int]
"""A document's score, its entry and its `DocId`."""


@dataclass(frozen=True)
class Shown:
    """One query's hits, and for each its `DocId` and whether it may have pages."""

    hits: list[Hit]
    doc_ids: DocIds
    has_pages: Mask


@on_one_thread()
def hits_of(
    ranker: Ranker, queries: Queries, request: Request, scored: Sequence[Candidates] | None = None
) -> list[list[Hit]]:
    """For each query. `scored` has their candidates, if those are known already."""
    shown = ranked(ranker.snapshot, scored or ranker.scored(queries, request), request)
    return detailed(ranker, queries.batch, request, shown)


def best(
    snapshot: Snapshot, scored: Sequence[Candidates], top: int, min_score: float | None = None
) -> list[list[Ranked]]:
    """For each query, the best first. Ties break by id."""
    contenders = []
    for each in scored:
        floor = -np.inf if min_score is None else min_score
        if len(each.scores) > top:
            floor = max(floor, np.sort(each.scores)[-top])
        is_high = each.scores >= floor
        contenders.append((each.scores[is_high], each.doc_ids[is_high]))
    distinct = union(joined([doc_ids for _, doc_ids in contenders], DocId))
    entries = dict(zip(distinct.tolist(), snapshot.entries(distinct), strict=True))
    found = []
    for scores, doc_ids in contenders:
        own = doc_ids.tolist()
        rows = zip(scores.tolist(), map(entries.__getitem__, own), own, strict=True)
        found.append(sorted(rows, key=lambda row: (-row[0], row[1].id))[:top])
    return found


def ranked(snapshot: Snapshot, scored: Sequence[Candidates], request: Request) -> list[Shown]:
    """The hits, without the parts that `detailed` adds."""
    wanted, floor = request.top, request.min_score
    if request.fold_copies:
        wanted = max(MIN_FOLDED, FOLDED_PER_HIT * request.top)
    if not request.rerank:  # a candidate that only its vector found has no BM25 score
        floor = max(floor or 0, 10**-SCORE_DECIMALS / 2)
    return [_shown(snapshot, rows, request) for rows in best(snapshot, scored, wanted, floor)]


def detailed(
    ranker: Ranker, queries: Batch, request: Request, shown: Sequence[Shown]
) -> list[list[Hit]]:
    """With their passages, and the explanations or excerpts that the request asks for."""
    snapshot, found = ranker.snapshot, _with_passages(ranker.snapshot, queries, shown)
    if not (request.explain or request.excerpts):
        return found
    for at, (own, hits) in enumerate(zip(shown, found, strict=True)):
        query = queries if len(queries) == 1 else queries.take(np.array([at]))
        if request.explain:
            found[at] = _explained(ranker, query, request, own.doc_ids, hits)
        else:
            pairs = zip(hits, snapshot.documents(own.doc_ids), strict=True)
            found[at] = [with_excerpt(*pair, query, snapshot.knowledge.language) for pair in pairs]
    return found


def _shown(snapshot: Snapshot, rows: list[Ranked], request: Request) -> Shown:
    copies: list[tuple[str, ...]] = [()] * len(rows)
    if request.fold_copies:
        from searcher.search.copies import fold_copies

        every = np.array([doc_id for _, _, doc_id in rows], DocId)
        folded = [*fold_copies(snapshot, every).items()][: request.top]
        copies = [tuple(rows[copy][1].id for copy in own) for _, own in folded]
        rows = [rows[at] for at, _ in folded]
    hits = [
        Hit(rank, e.id, score, e.title, e.label, e.path, copies=own, suggested=e.suggested)
        for rank, ((score, e, _), own) in enumerate(zip(rows, copies, strict=True), 1)
    ]
    doc_ids = np.array([doc_id for _, _, doc_id in rows], DocId)
    return Shown(hits, doc_ids, np.array([entry.has_pages for _, entry, _ in rows], bool))


def _with_passages(snapshot: Snapshot, queries: Batch, shown: Sequence[Shown]) -> list[list[Hit]]:
    """A hit that is long or has pages gets its best passage."""
    hits = [hit for each in shown for hit in each.hits]
    owners = np.arange(len(shown)).repeat([len(each.hits) for each in shown])
    doc_ids = joined([each.doc_ids for each in shown], DocId)
    sizes = sizes_of(snapshot.batch(doc_ids).offsets)
    wanted = ((sizes > 1) | joined([each.has_pages for each in shown], np.bool_)).nonzero()[0]
    for run in runs_within(sizes[wanted], ROWS_AT_ONCE):
        places = wanted[run]
        distinct = union(doc_ids[places])
        pairs = owners[places], distinct.searchsorted(doc_ids[places])
        analysed, documents = snapshot.batch(distinct), snapshot.documents(distinct)
        passages = best_passages(queries, analysed, *pairs, documents, snapshot)
        for at, passage in zip(places.tolist(), passages, strict=True):
            if sizes[at] > 1 or passage.page:
                hits[at] = replace(hits[at], passage=passage)
    ends = owners.searchsorted(np.arange(len(shown) + 1)).tolist()
    return [hits[run] for run in map(slice, ends, ends[1:])]


def _explained(
    ranker: Ranker, query: Batch, request: Request, doc_ids: DocIds, hits: list[Hit]
) -> list[Hit]:
    from searcher.explanation.explaining import explain, named_in, steered
    from searcher.explanation.shown_concepts import ShownConcepts

    snapshot, shown, explained = ranker.snapshot, ShownConcepts.of(ranker.snapshot), []
    likes = ranker.analyse_examples(request.like)
    for at, (hit, document) in enumerate(zip(hits, snapshot.documents(doc_ids), strict=True)):
        stop_if_cancelled()
        analysed = snapshot.batch(doc_ids[at : at + 1])
        why = explain(query, analysed, ranker.measure, shown)
        if not request.rerank:  # the score is not the measure's
            why = replace(why, evidence={})
        elif why.evidence and (request.like or request.unlike):
            liked = None if likes is None else float(ranker.measure.score(likes, analysed).mean())
            why = steered(why, hit.score, liked, has_unlike=bool(request.unlike))
        hit = replace(hit, explanation=why)
        named = named_in(document.text, span_of(hit, document), why, snapshot)
        explained.append(with_excerpt(hit, document, query, shown.knowledge.language, named))
    return explained
