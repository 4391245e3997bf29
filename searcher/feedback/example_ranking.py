"""Searches without a query: ranks the documents by examples, or lists them by a filter."""

from dataclasses import replace

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Ints, Vector, joined, places_by_value, union
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.store.collection import Candidates, Filter, Snapshot
from searcher.explanation.hits import add_details
from searcher.feedback.examples import (
    DOCUMENTS_AT_ONCE,
    Analysed,
    Examples,
    learner_share,
    score_by_examples,
)
from searcher.results import Hit, Hits
from searcher.search.hits import rank_candidates
from searcher.search.ranking import SCORE_DECIMALS, Ranker, Request, require_examples
from searcher.search.rocchio import WEIGHTS, Points, centroid_query
from searcher.search.searching import list_documents

MIN_CANDIDATES, CANDIDATES_PER_HIT = 500, 10
LEARNER_CANDIDATES = 2_500  # Its best documents can be far from the centroid.
MAX_CANDIDATES = 4_000  # past this, every document is scored
PAIRS_AT_ONCE = 2**20  # of a document and an example: about 60 MB
MAX_DETAILED = 200  # hits that get details without `explain`; each takes a few ms
LEARNED = "what sets your examples apart"


def search_without_query(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> Hits:
    """Rank the documents by the examples or, without any, list those that pass the filter."""
    if request.margin:
        raise SearcherError("a margin needs a query", "Add one, or leave the margin out")
    if like and not request.rerank:
        raise SearcherError("examples have no BM25 order", "Leave reranking on")
    if like:
        return Hits(_rank_by_examples(ranker, request, like, unlike))
    if unlike:
        raise SearcherError("unlike alone ranks nothing", "Add a query, or examples that you like")
    if request.doc_filter == Filter():
        raise SearcherError("there is nothing to search for", "Give a query, examples or a filter")
    return Hits(list_documents(ranker, request).hits)


@on_one_thread()
def _rank_by_examples(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> list[Hit]:
    """Rank every document but the examples. One that is liked and unliked counts as both.

    A hit's details come from comparing it with its nearest liked example.
    """
    ranker.require_documents()
    snapshot = ranker.snapshot
    (liked, liked_ids), (unliked, unliked_ids) = _analyse(ranker, like), _analyse(ranker, unlike)
    known = snapshot.doc_ids_of(
        [*liked_ids[len(liked.doc_ids) :], *unliked_ids[len(unliked.doc_ids) :]]
    )
    outside = np.array([at for at in known if at is not None], DocId)
    left_out = union(outside, union(liked.doc_ids, unliked.doc_ids))
    doc_ids = _find_candidates(request, liked, unliked, left_out)
    parts = score_by_examples(doc_ids, liked, unliked)
    scored = Candidates(doc_ids, parts.sum(axis=0).round(SCORE_DECIMALS))
    (ranking,) = rank_candidates(snapshot, [scored], request)
    parts = parts[:, doc_ids.searchsorted(ranking.doc_ids)]

    # Sort by id, so that every backend names the same one of two equally near examples.
    order = np.array(sorted(range(len(liked)), key=liked_ids.__getitem__))
    nearest = order[_find_nearest(snapshot, ranking.doc_ids, liked.batch.take(order))]
    named = zip(ranking.hits, nearest.tolist(), strict=True)
    ranking = ranking.with_hits(replace(hit, nearest_example=liked_ids[at]) for hit, at in named)
    hits = list(ranking.hits)
    for places in places_by_value(nearest[: None if request.explain else MAX_DETAILED]):
        example = liked.batch.take(nearest[places[:1]])
        (detailed,) = add_details(ranker, example, request, [ranking.take(places)])
        for at, hit in zip(places, detailed, strict=True):
            why = hit.explanation and replace(hit.explanation, evidence=_name_parts(parts[:, at]))
            hits[at] = replace(hit, explanation=why)
    return hits


def _analyse(ranker: Ranker, examples: Examples) -> tuple[Analysed, list[str]]:
    """Return the examples, and their ids in the same order."""
    snapshot, (doc_ids, outside) = ranker.snapshot, examples.resolve(ranker)
    others = snapshot.analyse([each.text for each in outside]) if outside else None
    analysed = Analysed(snapshot, doc_ids, others)
    if analysed:
        require_examples(analysed.batch)
    return analysed, [each.id for each in snapshot.entries(doc_ids)] + [x.id for x in outside]


def _find_candidates(
    request: Request, liked: Analysed, unliked: Analysed, left_out: DocIds
) -> DocIds:
    snapshot, least = (
        liked.snapshot,
        LEARNER_CANDIDATES if learner_share(unliked) else MIN_CANDIDATES,
    )
    count = max(least, CANDIDATES_PER_HIT * request.top) + len(left_out)
    if count > min(MAX_CANDIDATES, len(snapshot) // 2):
        doc_ids = snapshot.doc_ids(request.doc_filter)
    else:
        (found,) = snapshot.candidates(centroid_query(liked.batch), count, request.doc_filter)
        doc_ids = found.doc_ids
    return np.sort(doc_ids[~np.isin(doc_ids, left_out)])


def _find_nearest(snapshot: Snapshot, doc_ids: DocIds, examples: Batch) -> Ints:
    """Return the place of each document's nearest example."""
    points, step = (
        Points.from_batch(examples),
        min(DOCUMENTS_AT_ONCE, PAIRS_AT_ONCE // len(examples)),
    )
    blocks = (snapshot.batch(doc_ids[at : at + step]) for at in range(0, len(doc_ids), step))
    found = [Points.from_batch(each).parts(points).sum(axis=0).argmax(axis=1) for each in blocks]
    return joined(found, np.intp)


def _name_parts(parts: Vector) -> dict[str, float]:
    """Return the parts of a score from examples under their plain names, the greatest first."""
    from rerank.learned.measure import PLAIN_WORDS
    from searcher.explanation.explaining import UNLIKED

    names = [*map(PLAIN_WORDS.__getitem__, WEIGHTS), UNLIKED, LEARNED]
    named = zip(names, parts.round(3), strict=True)
    return {name: float(part) for name, part in sorted(named, key=lambda p: -p[1]) if part}
