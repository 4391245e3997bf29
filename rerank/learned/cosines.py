"""Cosines of many pairs of rows at once."""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.analysis.summaries import IDF_POWER
from index.base.arrays import Ints, Matrix, Vector, distinct, gather_rows, locate
from index.text.bags import term_weights
from rerank.common.chunks import runs_within

ENTRIES_AT_ONCE = 2**17  # whose temporary arrays stay in the cache
VECTORS_AT_ONCE = 512
FLAGS_PER_TERM = 32  # of the filter, which so lets 3% of the unshared terms through

_SALT = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps


@dataclass(frozen=True)
class RowPairs:
    """Pairs of rows, where pair i is row `lefts[i]` of `left` and row `rights[i]` of `right`."""

    left: Views
    right: Views
    lefts: Ints
    rights: Ints

    @classmethod
    def of(cls, left: Views, right: Views, lefts: Ints, rights: Ints) -> "RowPairs":
        """Pair the rows, and drop those that no pair uses so that they are never read."""
        (left, lefts), (right, rights) = _only(left, lefts), _only(right, rights)
        return cls(left, right, lefts, rights)

    def tfidf_cosines(self, name: str) -> Vector:
        """Return each pair's tf-idf cosine. It is quickest if equal left rows are adjacent."""
        products = np.empty(len(self.lefts), np.float32)
        sizes = self.right.bags[name].sizes[self.rights]
        for run in runs_within(sizes + 1, ENTRIES_AT_ONCE):
            products[run] = self._tfidf_products(name, self.lefts[run], self.rights[run])
        ours, theirs = (side.summaries[f"norm of {name}"] for side in (self.left, self.right))
        cosines: Vector = products / np.maximum(ours[self.lefts] * theirs[self.rights], 1e-20)
        return cosines

    def inner_products(self, ours: Matrix, theirs: Matrix) -> Vector:
        """Return each pair's inner product, given a vector for each row of each side."""
        cosines = np.empty(len(self.lefts), np.float32)
        for first in range(0, len(cosines), VECTORS_AT_ONCE):
            run = slice(first, first + VECTORS_AT_ONCE)
            cosines[run] = np.vecdot(ours[self.lefts[run]], theirs[self.rights[run]])
        return cosines

    def _tfidf_products(self, name: str, lefts: Ints, rights: Ints) -> Vector:
        """Return each pair's tf-idf inner product, by a hash join.

        Each term is salted with its pair's left row, so it can only meet that row's terms.
        """
        (ours, idf), theirs = self.left.field(name), self.right.bags[name]
        rows, _ = distinct(lefts)
        keys, entries, _ = _salted(ours.terms, ours.offsets, rows, rows)
        order = keys.argsort()
        keys, entries = keys[order], entries[order]
        wanted, their_entries, offsets = _salted(theirs.terms, theirs.offsets, rights, lefts)

        flags = np.zeros(1 << (FLAGS_PER_TERM * len(keys)).bit_length(), bool)
        flags[keys & (len(flags) - 1)] = True
        passed = flags.take(wanted & (len(flags) - 1)).nonzero()[0]
        places = locate(keys, wanted[passed])
        shared, entries = passed[places >= 0], entries[places[places >= 0]]

        their_entries = their_entries[shared]
        products = term_weights(theirs.counts[their_entries], theirs.firsts[their_entries])
        products *= ours.term_weights[entries] * idf[entries] ** (2 * IDF_POWER)
        owners = offsets.searchsorted(shared, "right") - 1
        return np.bincount(owners, products, len(rights)).astype(np.float32)


def _salted(terms: Ints, offsets: Ints, rows: Ints, salts: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the keys of these rows' terms, their entries, and where each row starts among them."""
    starts, entries = gather_rows(offsets, rows)
    return terms[entries] + (salts * _SALT).repeat(starts[1:] - starts[:-1]), entries, starts


def _only(views: Views, rows: Ints) -> tuple[Views, Ints]:
    used, places = distinct(rows)
    return (views, rows) if len(used) == len(views) else (views.take(used), places)
