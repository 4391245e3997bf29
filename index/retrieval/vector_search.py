"""Candidates by vectors, which reach texts that share no word with the query.

The search scans one bit a dimension of every row, so it has no graph to build or repair.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.analysis.fit import CollectionFit, concatenated, searched
from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Matrix,
    Vector,
    gather_rows,
    joined,
    run_starts,
    unit_rows,
)
from index.base.kernels import kernel
from index.retrieval.segments.segment_set import SegmentSet
from index.retrieval.top_k import paired, top_docs

CODES_AT_ONCE = 2**15  # They stay in the processor's cache
SCORES_AT_ONCE = 2**19


@dataclass(frozen=True)
class VectorSearch:
    segments: SegmentSet
    fit: CollectionFit

    def search(self, queries: Views, limits: Ints, allowed: Mask | None) -> Ints:
        """Return each query row `paired` with at least its `limits` nearest documents.

        Nearness is Hamming similarity. `allowed` has one flag for each row of the segments.
        """
        codes, doc_of_row = self.fit.binary_codes(queries.vectors).T, self.segments.doc_of_row
        limits = limits * concatenated(searched(queries.vectors)).any(axis=1)  # 0 without a vector
        found, step = [], SCORES_AT_ONCE // (len(doc_of_row) + 1) + 1
        for first in range(0, len(codes), step):
            scores = self._hamming_similarity(codes[first : first + step])
            if allowed is not None:
                scores *= allowed
            found.append(
                top_docs(scores, limits[first : first + step], doc_of_row) + paired(first, 0)
            )
        return joined(found, np.int64)

    def mean_cosines(self, queries: Views, owners: Ints, docs: Ints) -> Vector:
        """Return the cosine of query row `owners[i]` with the closest row of `docs[i]`.

        The cosine is averaged over the vector spaces.
        """
        bounds, half = self.segments.row_offsets, len(docs) // 2
        sizes = bounds[docs + 1] - bounds[docs]
        # Each passage of a long query may find a long document, and all their rows would not fit.
        if half and sizes.sum() > SCORES_AT_ONCE:
            halves = slice(half), slice(half, None)
            return np.concatenate([self.mean_cosines(queries, owners[h], docs[h]) for h in halves])
        offsets, rows = gather_rows(bounds, docs)
        owners, vectors = owners.repeat(sizes), searched(queries.vectors)
        sums = np.zeros(len(rows), np.float32)
        for part, first in zip(
            self.segments.parts, self.segments.first_rows.tolist(), strict=False
        ):
            for space, ours in vectors.items():
                add_cosines(sums, ours, owners, part.vectors[space], rows - first)
        means: Vector = np.maximum.reduceat(sums, offsets[:-1]) / len(vectors)
        return means

    def _hamming_similarity(self, codes: Array) -> Matrix:
        """Return the number of bits that each query shares with each row, plus 1 to avoid 0."""
        scores = np.empty((len(codes), len(self.segments.doc_of_row)), np.float32)
        for part, first in zip(
            self.segments.parts, self.segments.first_rows.tolist(), strict=False
        ):
            compare_codes(scores, first, np.ascontiguousarray(codes), part.binary_codes)
        return scores


@kernel
def compare_codes(scores: Matrix, first: int, ours: Array, theirs: Array) -> None:
    """Set `scores[i, first + j]` to 1 + the bits that `ours[i]` and `theirs[:, j]` share."""
    for start in range(0, theirs.shape[1], CODES_AT_ONCE):
        block = theirs[:, start : start + CODES_AT_ONCE]
        for row, code in zip(scores[:, first + start :], ours, strict=True):
            shared = np.bitwise_count(~code[:, None] ^ block).sum(axis=0, dtype=np.int16)
            row[: len(shared)] = shared + 1


@kernel
def add_cosines(sums: Vector, ours: Matrix, owners: Ints, theirs: Array, rows: Ints) -> None:
    """Add the cosine of the unit vector `ours[owners[i]]` and the quantised `theirs[rows[i]]`.

    A row that `theirs` does not have is in another segment, and adds nothing.
    """
    here = ((rows >= 0) & (rows < len(theirs))).nonzero()[0]
    for run in np.split(here, run_starts(owners[here]))[1:]:
        sums[run] += np.vecdot(unit_rows(theirs[rows[run]]), ours[owners[run[0]]])
