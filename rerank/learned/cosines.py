"""Cosines of many pairs of rows at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from index.analysis.batch import Views
from index.analysis.summaries import IDF_POWER
from index.base.arrays import Ints, Matrix, Vector, distinct, gather_rows, locate, row_sizes, union
from index.base.kernels import kernel
from index.text.bags import Bags
from rerank.common.chunks import runs_within

ENTRIES_AT_ONCE = 2**17  # whose temporary arrays stay in the cache
VECTORS_AT_ONCE = 512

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
        (ours, idf), theirs, norm = self.left.field(name), self.right.bags[name], f"norm of {name}"
        return sparse_cosines(
            Sparse(ours, ours.term_weights * idf ** (2 * IDF_POWER), self.left.summaries[norm]),
            Sparse(theirs, theirs.term_weights, self.right.summaries[norm]),
            self.lefts,
            self.rights,
        )

    def inner_products(self, ours: Matrix, theirs: Matrix) -> Vector:
        """Return each pair's inner product, given a vector for each row of each side."""
        return dense_products(ours, theirs, self.lefts, self.rights)


class Sparse(NamedTuple):
    """Bags as sparse vectors."""

    bags: Bags
    values: Vector
    """The value of each entry."""
    norms: Vector
    """The number by which each row's products are divided."""


@kernel
def dense_products(ours: Matrix, theirs: Matrix, lefts: Ints, rights: Ints) -> Vector:
    """Return the inner product of the rows `ours[lefts[i]]` and `theirs[rights[i]]`."""
    products = np.empty(len(lefts), np.float32)
    for first in range(0, len(products), VECTORS_AT_ONCE):
        run = slice(first, first + VECTORS_AT_ONCE)
        products[run] = np.vecdot(ours[lefts[run]], theirs[rights[run]])
    return products


@kernel
def nearness(points: Matrix, centroid_columns: Matrix, min_length: float) -> Matrix:
    """Return each point's cosines to the power 1.5, scaled to length 1 if they reach `min_length`.

    By that power the nearest centroids count most, but one alone does not drown the rest.
    """
    # In double precision, since how BLAS rounds a product depends on how many rows it has.
    cosines = np.maximum(points.astype(np.float64) @ centroid_columns, 0, dtype=np.float32)
    cosines *= np.sqrt(cosines)
    shares: Matrix = cosines / np.maximum(np.sqrt(np.vecdot(cosines, cosines)), min_length)[:, None]
    return shares


@kernel
def sparse_cosines(ours: Sparse, theirs: Sparse, lefts: Ints, rights: Ints) -> Vector:
    """Return the inner product of the rows `lefts[i]` and `rights[i]`, over both their norms.

    Each term is salted with its pair's left row, so it can only meet that row's terms.
    """
    products = np.empty(len(lefts), np.float32)
    for run in runs_within(theirs.bags.sizes[rights] + 1, ENTRIES_AT_ONCE):
        rows = union(lefts[run])
        keys, entries, _ = _salted(ours.bags, rows, rows)
        wanted, their_entries, offsets = _salted(theirs.bags, rights[run], lefts[run])
        order = keys.argsort()
        places = locate(keys[order], wanted)
        shared = (places >= 0).nonzero()[0]
        gains = ours.values[entries[order[places[shared]]]] * theirs.values[their_entries[shared]]
        owners = offsets.searchsorted(shared, "right") - 1
        products[run] = np.bincount(owners, gains, len(offsets) - 1)
    cosines: Vector = products / np.maximum(ours.norms[lefts] * theirs.norms[rights], 1e-20)
    return cosines


def _salted(bags: Bags, rows: Ints, salts: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the keys of these rows' terms, their entries, and where each row starts among them."""
    starts, entries = gather_rows(bags.offsets, rows)
    return bags.terms[entries] + (salts * _SALT).repeat(row_sizes(starts)), entries, starts


def _only(views: Views, rows: Ints) -> tuple[Views, Ints]:
    used, places = distinct(rows)
    return (views, rows) if len(used) == len(views) else (views.take(used), places)
