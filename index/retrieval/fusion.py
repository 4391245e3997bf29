"""Score fusion: from Whoosh's hits and the vectors' to the few documents worth reranking.

Both searches draw more than is wanted. Their union gets a first-pass score, a weighted sum of the
exact cosines and BM25, and the best by that score go on. docs/constants.md has the measurements
behind the constants.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Ints, Mask, Vector, largest, locate, union, values_at
from index.base.doc_ids import Docs
from index.retrieval.segments.segment_set import MAX_TIES, SegmentSet
from index.retrieval.term_search import TermSearch
from index.retrieval.vector_search import VectorSearch

TERM_OVERSAMPLING = 2
"""Whoosh's hits for each candidate wanted."""
VECTOR_OVERSAMPLING = 5
"""The vector search's: more, since binary codes only approximate the cosines."""
BM25_WEIGHT = 0.2
"""In the first-pass score, beside 1 for the mean cosine."""
SINGLE_SOURCE_SHARE = 0.2
"""Extra candidates that are the best by one search alone, as a share of those wanted."""
PASSAGE_SHARE = 0.25
"""Extra candidates for each passage of a long query, likewise."""
MAX_PASSAGE_SHARE = 5
"""For all its passages together."""

_POSITIVE = 2  # added to a first-pass score, since 0 means "not found" and a cosine may be -1


@dataclass(frozen=True)
class FirstPass:
    docs: Docs
    """Ascending."""
    bm25: Vector
    cosines: Vector

    @property
    def scores(self) -> Vector:
        return self.cosines + BM25_WEIGHT * _normalised(self.bm25)


@dataclass(frozen=True)
class Fusion:
    segments: SegmentSet
    terms: TermSearch
    vectors: VectorSearch

    def candidates(self, query: Views, count: int, allowed: Mask | None) -> tuple[Docs, Vector]:
        """For one document: ascending `Docs`, and their BM25. `allowed` has an entry a `Doc`."""
        rows = None if allowed is None else allowed[self.segments.doc_of_row]
        found, extra = self._first_pass(query, 0, count, rows), int(count * SINGLE_SOURCE_SHARE)
        kept = union(_top(found.scores, count), _top(found.bm25, extra), _top(found.cosines, extra))
        docs, bm25 = found.docs[kept], found.bm25[kept]
        if len(query) == 1:
            return docs, bm25
        more = union(docs, self._by_passage(query, count, rows))
        return more, values_at(bm25, locate(docs, more))

    def _first_pass(self, query: Views, row: int, count: int, allowed: Mask | None) -> FirstPass:
        hits = self.terms.search(query, row, TERM_OVERSAMPLING * count, allowed)
        nearest = self.vectors.search(query, row, VECTOR_OVERSAMPLING * count, allowed)
        docs = union(hits.top_docs, nearest)
        cosines = _POSITIVE + self.vectors.mean_cosines(query, row, docs)
        return FirstPass(docs, self.segments.best_of_rows(hits.scores, docs), cosines)

    def _by_passage(self, query: Views, count: int, allowed: Mask | None) -> Ints:
        """What any one passage of a long query finds, however little of the whole it is."""
        passages = len(query) - 1
        total = int(count * min(passages * PASSAGE_SHARE, MAX_PASSAGE_SHARE))
        scores = np.zeros(len(self.segments.live))
        for row in range(1, len(query)):
            found = self._first_pass(query, row, max(total // passages, 2), allowed)
            scores[found.docs] = np.maximum(scores[found.docs], found.scores)
        return _top(scores, total)


def _normalised(bm25: Vector) -> Vector:
    """As shares of the third best, since the best two may be the query itself and a copy of it."""
    third = np.sort(bm25)[-3:].min(initial=np.inf)
    shares: Vector = bm25 / max(third, bm25.max(initial=0) / 4, 1e-9)
    return shares


def _top(scores: Vector, count: int) -> Ints:
    """The positions of the `count` highest positive scores, and of those that tie with the last."""
    positive = (scores > 0).nonzero()[0]
    best = positive[largest(scores[positive], count)]
    if len(best) < count or not count:
        return best
    ties = (scores == scores[best].min()).nonzero()[0]
    return union(best, ties[:MAX_TIES]) if len(ties) > 1 else best
