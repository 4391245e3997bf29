"""Score fusion, which picks the documents worth reranking from the term and vector hits.

Both searches draw more than is wanted. Their union gets a first-pass score, a weighted sum of the
exact cosines and BM25, and the best by that score go on.
docs/internals/constants.md has the measurements behind the constants.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Batch, Views
from index.base.arrays import (
    Ints,
    Mask,
    Vector,
    entry_rows,
    locate,
    row_sizes,
    run_starts,
    union,
    values_at,
)
from index.retrieval.segments.segment_set import SegmentSet
from index.retrieval.term_search import TermSearch
from index.retrieval.top_k import are_top, best_of_rows, kth_largest, paired, unpaired
from index.retrieval.vector_search import VectorSearch

TERM_OVERSAMPLING = 2
"""The number of term hits to draw for each candidate wanted."""
VECTOR_OVERSAMPLING = 5
"""The number of vector hits to draw. It is higher, since binary codes only approximate cosines."""
BM25_WEIGHT = 0.3
"""The weight of BM25 in the first-pass score. The mean cosine has weight 1."""
PASSAGE_SHARE = 0.25
"""Extra candidates for each passage of a long query, as a share of those wanted."""
MAX_PASSAGE_SHARE = 2
"""The limit on that share for all of a query's passages together."""

_POSITIVE = 2  # added to a first-pass score, since 0 means "not found" and a cosine may be -1


@dataclass(frozen=True)
class FirstPass:
    """First-pass scores: an entry for each query row and each `Doc` that it found, ascending."""

    rows: Ints
    docs: Ints
    bm25: Vector
    scores: Vector


@dataclass(frozen=True)
class Fusion:
    segments: SegmentSet
    terms: TermSearch
    vectors: VectorSearch

    def candidates(self, queries: Batch, count: int, allowed: Mask | None) -> tuple[Ints, Vector]:
        """Return the `paired` queries and candidates, and their BM25 scores.

        `allowed` has one flag for each `Doc`. A long query also gets the best hits of each of its
        passages, however small a part of the whole that is.
        """
        allowed = None if allowed is None else allowed[self.segments.doc_of_row]
        if len(queries.views) == len(queries):
            counts = np.full(len(queries), count)
            found = self._first_pass(queries.views, counts, allowed)
            kept = are_top(found.rows, found.scores, counts)
            return paired(found.rows, found.docs)[kept], found.bm25[kept]
        query_of, passages = entry_rows(queries.offsets), row_sizes(queries.offsets) - 1
        totals = (count * np.minimum(passages * PASSAGE_SHARE, MAX_PASSAGE_SHARE)).astype(np.int64)
        is_whole = np.arange(len(query_of)) == queries.offsets[query_of]
        shares = np.maximum(totals // np.maximum(passages, 1), 2)
        found = self._first_pass(
            queries.views, np.where(is_whole, count, shares[query_of]), allowed
        )

        kept = are_top(found.rows, found.scores, is_whole * count)
        pairs = paired(query_of[found.rows], found.docs)
        of_passage = ~is_whole[found.rows]
        more = union(pairs[kept], _best(pairs[of_passage], found.scores[of_passage], totals))
        return more, values_at(found.bm25[kept], locate(pairs[kept], more))

    def _first_pass(self, queries: Views, counts: Ints, allowed: Mask | None) -> FirstPass:
        nearest = self.vectors.search(queries, VECTOR_OVERSAMPLING * counts, allowed)
        pairs, bm25s = [], []
        for run, hits in self.terms.search(queries, TERM_OVERSAMPLING * counts, allowed):
            first, end = paired(run.start, 0), paired(run.stop, 0)
            own = nearest[slice(*nearest.searchsorted([first, end]))] - first
            pairs.append((own := union(hits.top_docs, own)) + first)
            bm25s.append(best_of_rows(hits.scores, own, self.segments.row_offsets))
        (rows, docs), bm25 = unpaired(np.concatenate(pairs)), np.concatenate(bm25s)
        cosines = _POSITIVE + self.vectors.mean_cosines(queries, rows, docs)
        scores = cosines + BM25_WEIGHT * _normalised(rows, bm25, len(counts))
        return FirstPass(rows, docs, bm25, scores)


def _normalised(rows: Ints, bm25: Vector, height: int) -> Vector:
    """Divide each query's scores by its third best.

    The best two may be the query itself and a copy of it.
    """
    best, third = (kth_largest(rows, bm25, np.full(height, k)) for k in (1, 3))
    shares: Vector = bm25 / np.maximum(np.maximum(third, best / 4), 1e-9)[rows]
    return shares


def _best(pairs: Ints, scores: Vector, counts: Ints) -> Ints:
    """Return each query's top pairs. A pair that occurs several times keeps its highest score."""
    order = pairs.argsort()
    starts = run_starts(pairs[order])
    pairs, scores = pairs[order[starts]], np.maximum.reduceat(scores[order], starts)
    return pairs[are_top(unpaired(pairs)[0], scores, counts)]
