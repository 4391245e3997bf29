"""Soft alignment: how well each key term of one text is matched by some term of the other."""

from itertools import pairwise

import numpy as np

from index.analysis.summaries import WEIGHT_BITS
from index.base.arrays import Array, Ints, Matrix, Vector, distinct, locate, run_starts
from index.knowledge.knowledge import Knowledge
from index.knowledge.term_vectors import TermVectors
from index.text.bags import Field
from rerank.learned.cosines import RowPairs

ROWS_AT_ONCE = 1_000  # against one left row: about 20 MB


def alignments(pairs: RowPairs, field: Field, knowledge: Knowledge) -> Vector:
    """Return each pair's soft alignment, averaged over both directions.

    It is quickest if pairs with the same left row are adjacent.

    A term matches itself fully, and another by the square of their cosine.
    """
    ours, our_shares = _unpacked(pairs.left.summaries[field])
    theirs, their_shares = _unpacked(pairs.right.summaries[field])
    table, both = knowledge.vectors(field), np.empty(len(pairs.lefts), np.float32)
    firsts = [*run_starts(pairs.lefts).tolist(), len(both)]
    starts = [at for first, end in pairwise(firsts) for at in range(first, end, ROWS_AT_ONCE)]
    for run in map(slice, starts, [*starts[1:], len(both)]):
        row, rows = pairs.lefts[run.start], pairs.rights[run]
        own = ours[row, ours[row] > 0]
        vocabulary, places = distinct(theirs[rows].T.ravel())
        matches = _matches(vocabulary, own, table)
        places = places.reshape(-1, len(rows))
        forward = matches.take(places, axis=0).max(axis=0, initial=0) ** 2
        backward = matches.T.copy().max(axis=0, initial=0)[places.T] ** 2
        both[run] = forward @ our_shares[row, : len(own)] + np.vecdot(backward, their_shares[rows])
    return both / 2


def _unpacked(key_terms: Array) -> tuple[Ints, Matrix]:
    """Return the key terms' numbers, and each one's share of its row's squared weight."""
    shares = np.square(key_terms & (2**WEIGHT_BITS - 1), dtype=np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    return (key_terms >> WEIGHT_BITS).astype(np.int32), shares


def _matches(vocabulary: Ints, terms: Ints, table: TermVectors) -> Matrix:
    """Return each sorted vocabulary entry's cosine with each term; 0 if either has no vector."""
    matches = np.zeros((len(vocabulary), len(terms)), np.float32)
    known = slice(*vocabulary.searchsorted([1, len(table.terms) + 1]))
    theirs = table.directions.take(vocabulary[known] - 1, axis=0).astype(np.float32)
    ours = table.unit_vectors(np.where(terms <= len(table.terms), terms - 1, -1))
    np.matmul(theirs, ours.T, out=matches[known])
    matches[known] /= np.maximum(np.sqrt(np.vecdot(theirs, theirs)), 1)[:, None]
    twins = locate(vocabulary, terms)
    matches[twins[twins >= 0], twins >= 0] = 1
    return matches
