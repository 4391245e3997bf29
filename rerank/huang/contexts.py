"""Documents as weighted sets of concepts, and one such document set against many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Matrix,
    Vector,
    entry_rows,
    locate,
    reduce_rows,
    to_offsets,
)


@dataclass(frozen=True)
class Band:
    """Contexts of about one size, a column each, padded to the longest by repeating an entry.

    Reducing a rectangle is several times as fast as `reduceat` over as many short segments.
    """

    rows: Ints
    columns: Ints
    """Indexes into `Contexts.distinct`."""
    shares: Matrix
    """Each entry's share of its context's weight; 0 for padding."""
    tf_idf: Matrix


@dataclass(frozen=True)
class Contexts:
    """Ragged rows of concepts, each ascending and never empty."""

    sizes: Ints
    concepts: Ints
    weights: Vector
    """The paper's w(c, C): ones in the binary scheme, occurrences in the weighted."""
    tf_idf: Vector

    @classmethod
    def join(cls, parts: Sequence["Contexts"]) -> "Contexts":
        return cls(
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.concepts for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.tf_idf for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def offsets(self) -> Ints:
        return to_offsets(self.sizes)

    @cached_property
    def owners(self) -> Ints:
        return entry_rows(self.offsets)

    @property
    def distinct(self) -> Ints:
        return self._vocabulary[0]

    @property
    def columns(self) -> Ints:
        """Return the index of each entry in `distinct`."""
        return self._vocabulary[1]

    @cached_property
    def shares(self) -> Vector:
        """Return each entry's share of its context's weight."""
        shares: Vector = self.weights / self.sum(self.weights)[self.owners]
        return shares

    def sum(self, values: Vector) -> Vector:
        """Sum one value per entry into one per context."""
        return reduce_rows(np.add, values, self.offsets)

    def reduce(self, values: Matrix, reduction: Callable[[Array, Band], Matrix]) -> Matrix:
        """Reduce one row per distinct concept to one row per context.

        `reduction` gets the rows of one band, and must reduce their first axis.
        """
        reduced = np.empty((len(self), values.shape[1]), np.float32)
        for band in self._bands:
            reduced[band.rows] = reduction(values.take(band.columns, axis=0), band)
        return reduced

    def mean(self, values: Matrix) -> Matrix:
        """Return each context's mean of its concepts' rows, weighted by `weights`."""
        return self.reduce(values, lambda rows, band: np.einsum("ec,ecv->cv", band.shares, rows))

    def max(self, values: Matrix) -> Matrix:
        return self.reduce(values, lambda rows, _: rows.max(axis=0))

    @cached_property
    def _vocabulary(self) -> tuple[Ints, Ints]:
        return np.unique(self.concepts, return_inverse=True)

    @cached_property
    def _bands(self) -> list[Band]:
        bands = []
        octaves = np.ceil(np.log2(self.sizes))
        for octave in set(octaves.tolist()):
            rows = (octaves == octave).nonzero()[0]
            sizes = self.sizes[rows]
            places = np.arange(sizes.max())[:, None]
            entries = self.offsets[rows] + np.minimum(places, sizes - 1)
            shares = self.shares[entries] * (places < sizes)
            bands.append(Band(rows, self.columns[entries], shares, self.tf_idf[entries]))
        return bands


@dataclass(frozen=True)
class Block:
    """One left document against many right ones."""

    left: Contexts
    right: Contexts
    relatedness: Matrix
    """A row for each left concept, and a column for each distinct right one. Single precision."""

    @cached_property
    def transposed(self) -> Matrix:
        return np.ascontiguousarray(self.relatedness.T)

    @cached_property
    def left_places(self) -> Ints:
        """Return the index of each distinct right concept in the left document, or -1."""
        return locate(self.left.concepts, self.right.distinct)

    @cached_property
    def only_right(self) -> Mask:
        """Mark the distinct right concepts that the left document lacks."""
        return self.left_places < 0

    @cached_property
    def shared_tf_idf(self) -> Matrix:
        """Return each right document's weight for each left concept, or 0 where it lacks that."""
        weights = np.zeros((len(self.right), len(self.left.concepts)), np.float32)
        places = self.left_places[self.right.columns]
        shared = (places >= 0).nonzero()[0]
        weights[self.right.owners[shared], places[shared]] = self.right.tf_idf[shared]
        return weights

    @cached_property
    def only_left(self) -> Mask:
        """Mark the left concepts that each right document lacks."""
        lacking: Mask = self.shared_tf_idf == 0
        return lacking
