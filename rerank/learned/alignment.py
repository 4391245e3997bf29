"""Soft alignment: how well each key term of one text is matched by some term of the other."""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Ints, Matrix, Vector, locate, union
from index.knowledge.knowledge import Knowledge
from index.text.bags import Bags
from index.text.fields import Field

KEY_TERMS: dict[Field, int] = {"words": 48, "concepts": 16}
"""Of one text, the weightiest. Twice as many words add 0.004 to nDCG, and double the cost."""
TIE_BITS = 2**18 - 1


@dataclass(frozen=True)
class KeyTerms:
    """Some texts' key terms, a row a text, padded with a term that matches nothing."""

    places: Ints
    """In `vocabulary`; the padding is one past its end."""
    shares: Matrix
    """Of its text's weight."""
    vocabulary: Ints
    """Sorted."""
    directions: Matrix
    """For each of `vocabulary`."""

    @classmethod
    def of(cls, views: Views, field: Field, knowledge: Knowledge) -> "KeyTerms":
        (bags, idf), most = views.field(field), KEY_TERMS[field]
        weights = np.square(bags.term_weights * idf, dtype=np.float32)
        is_term = np.arange(most) < bags.sizes[:, None]
        kept = top_terms(bags, weights, most)
        vocabulary, own = np.unique(bags.terms[kept], return_inverse=True)
        places, shares = (
            np.full(is_term.shape, len(vocabulary)),
            np.zeros(is_term.shape, np.float32),
        )
        places[is_term], shares[is_term] = own, weights[kept]
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.float32(1e-20))
        return cls(places, shares, vocabulary, knowledge.directions(field, vocabulary))

    def alignments(self, row: int, others: "KeyTerms", rows: Ints) -> Vector:
        """Of one of these texts with some of the others: the mean of the two directions.

        A term matches itself fully, and another by the square of their cosine.
        """
        ours = self.places[row, self.places[row] < len(self.vocabulary)]
        theirs, vocabulary, directions = others.places[rows], others.vocabulary, others.directions
        if theirs.size < len(vocabulary):  # a few texts among many
            used = union(theirs[theirs < len(vocabulary)])
            theirs, vocabulary, directions = (
                used.searchsorted(theirs),
                vocabulary[used],
                directions[used],
            )
        matches = np.zeros((len(vocabulary) + 1, len(ours)), np.float32)
        np.matmul(directions, self.directions[ours].T, out=matches[:-1])
        twins = locate(vocabulary, self.vocabulary[ours])
        matches[twins, np.arange(len(ours))] = twins >= 0
        forward = matches.take(theirs.T, axis=0).max(axis=0, initial=0) ** 2
        backward = matches.T.copy().max(axis=0, initial=0)[theirs] ** 2
        both = forward @ self.shares[row, : len(ours)] + np.vecdot(backward, others.shares[rows])
        aligned: Vector = np.minimum(both / 2, 1)
        return aligned


def top_terms(bags: Bags, weights: Vector, most: int) -> Ints:
    """Up to `most` entries of each row, the weightiest first. A term's last bits break a tie."""
    # Positive floats sort as their bits do, and one sort of integers is far quicker than a lexsort.
    lightness = (~weights.view(np.uint32) >> 8).astype(np.int64)
    order = (bags.owners << 42 | lightness << 18 | bags.terms & TIE_BITS).argsort()
    kept: Ints = order[np.arange(len(order)) - bags.offsets[bags.owners] < most]
    return kept
