"""Soft alignment: how well each key term of one text is matched by some term of the other."""

from itertools import pairwise

import numpy as np

from index.analysis.summaries import WEIGHT_BITS
from index.base.arrays import Array, Ints, Matrix, Vector, distinct, run_starts, unit_rows
from index.base.kernels import kernel
from index.knowledge.knowledge import Knowledge
from index.text.bags import Field
from rerank.learned.cosines import RowPairs

ROWS_AT_ONCE = 1_000  # against one left row: about 20 MB


def alignments(pairs: RowPairs, field: Field, knowledge: Knowledge) -> Vector:
    """Return each pair's soft alignment in one field."""
    ours, theirs = pairs.left.summaries[field], pairs.right.summaries[field]
    return align(ours, theirs, pairs.lefts, pairs.rights, knowledge.vectors(field).directions)


@kernel
def align(ours: Array, theirs: Array, lefts: Ints, rights: Ints, directions: Array) -> Vector:
    """Align the key terms `ours[lefts[i]]` and `theirs[rights[i]]`, and average both directions.

    A term matches itself fully, and another by the square of their cosine. Term n has the vector
    `directions[n - 1]`, if there is such a row. It is quickest if equal left rows are adjacent.
    """
    (ours, our_shares), (theirs, their_shares) = _unpacked(ours), _unpacked(theirs)
    both = np.empty(len(lefts), np.float32)
    firsts = [*run_starts(lefts).tolist(), len(both)]
    starts = [at for first, end in pairwise(firsts) for at in range(first, end, ROWS_AT_ONCE)]
    for run in map(slice, starts, [*starts[1:], len(both)]):
        row, rows = lefts[run.start], rights[run]
        own, shares = ours[row, ours[row] > 0], our_shares[row, ours[row] > 0]
        vocabulary, places = distinct(theirs[rows].ravel())
        matches = _vectors(vocabulary, directions) @ _vectors(own, directions).T
        matches[vocabulary[:, None] == own] = 1
        places = places.reshape(len(rows), -1)
        forward = matches[places.T].max(axis=0, initial=0) ** 2
        backward = matches.max(axis=1, initial=0)[places] ** 2
        both[run] = forward @ shares + np.vecdot(backward, their_shares[rows])
    return both / 2


def _unpacked(key_terms: Array) -> tuple[Ints, Matrix]:
    """Return the key terms' numbers, and each one's share of its row's squared weight."""
    shares = np.square(key_terms & (2**WEIGHT_BITS - 1), dtype=np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    return (key_terms >> WEIGHT_BITS).astype(np.int64), shares


def _vectors(terms: Ints, directions: Array) -> Matrix:
    """Return each term's unit vector, or zeros if it has none."""
    rows = np.zeros((len(terms), directions.shape[1]), np.int8)
    known = (terms > 0) & (terms <= len(directions))
    rows[known] = directions[terms[known] - 1]
    return unit_rows(rows)
