"""Vectors for terms, and for a text as the weighted sum of its terms'."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Matrix, Vector, distinct, locate, quantise, to_offsets
from index.base.files import ArrayFile
from index.base.kernels import kernel
from index.text.bags import Bags


def pack(rows: Array) -> Array:
    """Pack int8 rows into six bits per value, which moves no value by more than 3.

    The width must be a multiple of 4.
    """
    *carriers, last = np.hsplit(rows.astype(np.int16), 4)
    hidden = np.rint(last / 4).astype(np.int16).clip(-32, 31)
    low_bits = np.hstack([hidden >> shift & 3 for shift in (4, 2, 0)])
    steps = np.rint((np.hstack(carriers) - low_bits) / 4).clip(-32, 31)
    packed: Array = (4 * steps + low_bits).astype(np.int8)
    return packed


def unpack(packed: Array) -> Array:
    quarter = packed.shape[1] // 3
    low_bits = packed & 3
    first, second, third = (low_bits[:, n * quarter : (n + 1) * quarter] for n in range(3))
    # Products, because NumPy has no fast shift for bytes. They overflow into the sign on purpose.
    return np.concatenate([packed, first * 64 + second * 16 + third * 4], axis=1)


@kernel
def sum_vectors(
    offsets: Ints,
    rows: Ints,
    weights: Vector,
    directions: Array,
    scales: Vector,
    is_packed: bool = False,
) -> Matrix:
    """Return each ragged row's weighted sum of the quantised vectors that it lists.

    An entry of -1 adds nothing.
    """
    known = rows >= 0
    used, columns = distinct(rows[known])
    vectors = (unpack(directions[used]) if is_packed else directions[used]).astype(np.float32)
    factors = weights[known] * scales[rows[known]]
    return sum_rows(to_offsets(known)[offsets], columns, factors, vectors)


@kernel
def sum_rows(offsets: Ints, rows: Ints, weights: Vector, vectors: Matrix) -> Matrix:
    """Return each ragged row's weighted sum of the vectors that it lists."""
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    for text, (start, end) in enumerate(pairwise(offsets.tolist())):
        if start < end:
            sums[text] = weights[start:end] @ vectors.take(rows[start:end], axis=0)
    return sums


@dataclass(frozen=True)
class TermVectors:
    terms: Ints
    """The sorted terms."""
    directions: Array
    """Each term's vector, quantised to one byte a dimension."""
    scales: Vector
    """The factor that turns each direction into the term's vector, whose length is its weight."""

    @classmethod
    def of(cls, terms: Ints, vectors: Matrix) -> "TermVectors":
        peaks = np.abs(vectors).max(axis=1, initial=0)
        return cls(terms, quantise(vectors), (peaks / 127).astype(np.float32))

    @classmethod
    def read(cls, file: ArrayFile | Mapping[str, Array], name: str) -> "TermVectors":
        return cls(file[f"{name}.terms"], file[f"{name}.directions"], file[f"{name}.scales"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part}": array for part, array in vars(self).items()}

    @property
    def dimensions(self) -> int:
        return int(self.directions.shape[1])

    def unit_vectors(self, rows: Ints) -> Matrix:
        """Return the unit vector of each row, or zeros where the row is -1."""
        if not len(self.terms):
            return np.zeros((len(rows), self.dimensions), np.float32)
        vectors: Matrix = self.directions.take(rows, axis=0).astype(np.float32)
        lengths = np.sqrt(np.vecdot(vectors, vectors))
        vectors *= ((rows >= 0) / np.maximum(lengths, np.float32(1)))[:, None]
        return vectors

    def embed(self, bags: Bags, weights: Vector) -> Matrix:
        """Return each bag's sum of vectors, weighted by entry. Unknown terms add nothing."""
        rows = locate(self.terms, bags.terms)
        return sum_vectors(bags.offsets, rows, weights, self.directions, self.scales)
