"""Candidates by vectors, which reach texts that share no word with the query.

The search scans one bit a dimension of every row, so it has no graph to build or repair.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.analysis.fit import CollectionFit, searched
from index.base.arrays import Array, Ints, Mask, Vector, gather_rows, joined, run_starts
from index.retrieval.segments.segment_set import SegmentSet, paired, unpaired

CODES_AT_ONCE = 2**15  # of a query and a row: they stay in the processor's cache
SCORES_AT_ONCE = 2**19


@dataclass(frozen=True)
class VectorSearch:
    segments: SegmentSet
    fit: CollectionFit

    def search(self, queries: Views, limits: Ints, allowed: Mask | None) -> Ints:
        """Return each query row `paired` with at least its `limits` nearest documents.

        Nearness is Hamming similarity. `allowed` has one flag for each row of the segments.
        """
        has_vector = np.any([rows.any(axis=1) for rows in queries.vectors.values()], axis=0)
        opposites, asked = ~self.fit.binary_codes(queries.vectors), has_vector.nonzero()[0]
        allowed = self.segments.live_rows if allowed is None else allowed
        found, step = [], SCORES_AT_ONCE // (len(self.segments.doc_of_row) + 1) + 1
        for first in range(0, len(asked), step):
            run = asked[first : first + step]
            scores = self._hamming_similarity(opposites[:, run])
            if allowed is not None:
                scores *= allowed
            places, docs = unpaired(self.segments.top_docs(scores, limits[run]))
            found.append(paired(run[places], docs))
        return joined(found, np.int64)

    def mean_cosines(self, queries: Views, owners: Ints, docs: Ints) -> Vector:
        """Return the cosine of query row `owners[i]` with the closest row of `docs[i]`.

        The cosine is averaged over the vector spaces.
        """
        bounds, half = self.segments.row_offsets, len(docs) // 2
        # Each passage of a long query may find a long document, and all their rows would not fit.
        if half and (bounds[docs + 1] - bounds[docs]).sum() > SCORES_AT_ONCE:
            halves = slice(half), slice(half, None)
            return np.concatenate([self.mean_cosines(queries, owners[h], docs[h]) for h in halves])
        offsets, rows = gather_rows(bounds, docs)
        owners, vectors = owners.repeat(offsets[1:] - offsets[:-1]), searched(queries.vectors)
        parts = self.segments.first_rows.searchsorted(rows, "right") - 1
        rows = rows - self.segments.first_rows[parts]
        sums, starts = np.zeros(len(rows), np.float32), run_starts(owners, parts).tolist()
        for run in map(slice, starts, [*starts[1:], len(rows)]):
            part = self.segments.parts[parts[run.start]]
            for space, ours in vectors.items():
                theirs = part.vectors[space].take(rows[run], axis=0).astype(np.float32)
                products = np.vecdot(theirs, ours[owners[run.start]])
                sums[run] += products / np.sqrt(np.vecdot(theirs, theirs) + 1e-9)
        means: Vector = np.maximum.reduceat(sums, offsets[:-1]) / len(vectors)
        return means

    def _hamming_similarity(self, opposites: Array) -> Ints:
        """Return the number of bits that each query shares with each row, plus 1 to avoid 0."""
        scores = np.ones((opposites.shape[1], len(self.segments.doc_of_row)), np.int16)
        for part, start in zip(self.segments.parts, self.segments.first_rows, strict=False):
            for first in range(0, part.segment.rows, CODES_AT_ONCE):
                codes = part.binary_codes[:, first : first + CODES_AT_ONCE]
                columns = slice(start + first, start + first + codes.shape[1])
                step = CODES_AT_ONCE // codes.shape[1]
                for at in range(0, len(scores), step):
                    own = opposites[:, at : at + step, None]
                    shared = [np.bitwise_count(a ^ b) for a, b in zip(codes, own, strict=True)]
                    # Three words' counts fit a byte, and bytes add quickest.
                    for word in range(0, len(shared), 3):
                        total = sum(shared[word + 1 : word + 3], shared[word])
                        scores[at : at + step, columns] += total
        return scores
