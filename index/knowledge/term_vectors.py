"""Vectors for terms, and for a text as the weighted sum of its terms'."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Matrix, Vector, locate, quantise, to_offsets
from index.base.files import ArrayFile
from index.text.bags import Bags

ROWS_AT_ONCE = 20_000  # bounds the memory that embedding one very long text takes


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
        known = rows >= 0
        rows = rows[known]
        factors = weights[known] * self.scales[rows]
        sums = np.zeros((len(bags), self.dimensions), np.float32)
        for text, (start, end) in enumerate(pairwise(to_offsets(known)[bags.offsets].tolist())):
            for first in range(start, end, ROWS_AT_ONCE):
                part = slice(first, min(first + ROWS_AT_ONCE, end))
                sums[text] += factors[part] @ self.directions[rows[part]].astype(np.float32)
        return sums
