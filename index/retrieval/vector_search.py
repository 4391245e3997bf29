"""Candidates by vectors, which reach texts that share no word with the query.

The search scans one bit a dimension of every row, so it has no graph to build or repair.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.analysis.fit import CollectionFit, searched
from index.base.arrays import Ints, Mask, Vector, gather_rows, joined
from index.base.doc_ids import Doc, Docs
from index.retrieval.segments.segment_set import SegmentSet

ROWS_AT_ONCE = 2**15  # whose binary codes fit the processor's cache


@dataclass(frozen=True)
class VectorSearch:
    segments: SegmentSet
    fit: CollectionFit

    def search(self, query: Views, row: int, limit: int, allowed: Mask | None) -> Docs:
        """At least the `limit` nearest by Hamming similarity. `allowed` has an entry a row."""
        if not any(vectors[row].any() for vectors in query.vectors.values()):
            return np.empty(0, Doc)
        scores = self._hamming_similarity(query, row)
        allowed = self.segments.live_rows if allowed is None else allowed
        return self.segments.top_docs(scores if allowed is None else scores * allowed, limit)

    def mean_cosines(self, query: Views, row: int, docs: Docs) -> Vector:
        """For ascending `docs`: the mean over the spaces, of the row where that is greatest."""
        best, vectors = [], searched(query.vectors)
        for index, documents in self.segments.split(docs):
            part, sums = self.segments.parts[index], np.float32(0)
            offsets, rows = gather_rows(part.segment.offsets, documents)
            for space, ours in vectors.items():
                theirs = part.vectors[space].take(rows, axis=0).astype(np.float32)
                sums = sums + theirs @ ours[row] / np.sqrt(np.vecdot(theirs, theirs) + 1e-9)
            best.append(np.maximum.reduceat(sums, offsets[:-1]))
        return joined(best, np.float32) / len(vectors)

    def _hamming_similarity(self, query: Views, row: int) -> Ints:
        """For every row: how many bits it shares with the query, plus 1, so that none scores 0."""
        vectors = {space: rows[row : row + 1] for space, rows in query.vectors.items()}
        opposite, counts = ~self.fit.binary_codes(vectors), []
        for part in self.segments.parts:
            for first in range(0, part.segment.rows, ROWS_AT_ONCE):
                codes = part.binary_codes[:, first : first + ROWS_AT_ONCE]
                shared = np.bitwise_count(codes ^ opposite)
                counts.append(shared.sum(axis=0, dtype=np.int16, initial=1))
        return joined(counts, np.int16)
