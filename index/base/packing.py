"""Compact arrays that are read in place: dictionaries, varints, and vectors of five bits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from index.base.arrays import Array, Ints, Mask, gather_rows, to_offsets
from index.base.kernels import kernel
from index.base.ragged import Ragged

ROWS_AT_ONCE = 500
_COARSE = (np.rint(np.arange(256).astype(np.int8) * (15 / 127)) * 8).astype(np.int8)
"""The coarse value of each `int8`, by its byte."""


@kernel
def number_values(values: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct values, and the position of each value among them.

    The values are `int64` or `uint32`, and the positions are `uint32`.
    """
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, places.astype(np.uint32)


def rank_values(values: Ints) -> tuple[Ints, Ints]:
    """Return what `number_values` does, but with the most frequent values first."""
    distinct, places = number_values(values)
    order = (-np.bincount(places)).argsort(kind="stable")
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    return distinct[order], ranks.take(places)


def erase_unused(table: Ints, kept: Mask, places_in: Callable[[Ints], Ints]) -> Ints:
    """Return a table with 0 for each value that no kept row uses, since it might be a secret's.

    `places_in` returns the places in the table that some rows use.
    """
    if not len(table):
        return table
    is_used, rows = np.zeros(len(table), bool), kept.nonzero()[0]
    for first in range(0, len(rows), ROWS_AT_ONCE):
        is_used[places_in(rows[first : first + ROWS_AT_ONCE])] = True
    return table * is_used


@kernel
def encode_varints(offsets: Ints, numbers: Ints) -> tuple[Ints, Array]:
    """Return rows of `uint32` numbers as rows of bytes, with their offsets.

    A byte holds seven bits, low bits first. Its top bit says that more of the number follows.
    """
    sizes = np.ones(len(numbers), np.uint8)
    for bits in range(7, 32, 7):
        sizes += numbers >= 2**bits
    starts = to_offsets(sizes)
    encoded, places = np.empty(starts[-1], np.uint8), starts[:-1]
    while len(numbers):
        goes_on = numbers > 127
        encoded[places] = numbers & 127 | goes_on * np.uint8(128)
        places, numbers = places[goes_on] + 1, numbers[goes_on] >> 7
    return starts[offsets], encoded


@kernel
def decode_varints(offsets: Ints, encoded: Array, table: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Decode some rows of `encode_varints`. Return their offsets, and `table` at their numbers."""
    starts, stops = offsets[rows], offsets[rows + 1]
    if ((starts > stops) | (stops > len(encoded))).any():
        raise IndexError("a row of varints is out of bounds")
    gathered, places = gather_rows(offsets, rows)
    own = encoded[places]
    ends = (own < 128).nonzero()[0]
    numbers, longer = own[ends].astype(np.int64), np.arange(len(ends))
    for back in range(1, min(5, len(own))):  # Before the first byte comes the last, an end.
        longer = longer[own[ends[longer] - back] > 127]
        numbers[longer] = numbers[longer] << 7 | own[ends[longer] - back] & 127
    return ends.searchsorted(gathered), table[numbers]


@dataclass(frozen=True)
class PackedRows:
    """Rows of `uint32` values, each stored as the varint of its rank by frequency."""

    offsets: Ints
    """The bytes of each row. No segment has 4 GB of them."""
    ranks: Array
    values: Ints
    """The distinct values, with the most frequent first."""

    @classmethod
    def pack(cls, rows: Ragged) -> "PackedRows":
        values, ranks = rank_values(np.ascontiguousarray(rows.values, np.uint32))
        offsets, encoded = encode_varints(rows.offsets, ranks)
        return cls(offsets.astype(np.uint32), encoded, values)

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "PackedRows":
        return cls(*(arrays[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def take(self, rows: Ints) -> Ragged:
        rows = np.ascontiguousarray(rows, np.int64)
        return Ragged(*decode_varints(self.offsets, self.ranks, self.values, rows))

    def select(self, kept: Mask) -> "PackedRows":
        """Return the rows that `kept` marks. Values that only the others have become 0."""
        ranks = replace(self, values=np.arange(len(self.values), dtype=np.uint32))
        values = erase_unused(self.values, kept, lambda rows: ranks.take(rows).values)
        rows = Ragged(self.offsets, self.ranks).select(kept)
        return PackedRows(rows.offsets.astype(np.uint32), rows.values, values)


def coarsen(quantised: Array) -> Array:
    """Round `int8` vectors to the 31 multiples of eight that `PackedVectors` can hold."""
    coarse: Array = _COARSE.take(quantised.view(np.uint8))
    return coarse


@dataclass(frozen=True)
class PackedVectors:
    """Coarsened vectors, at five bits a dimension. The width must be a multiple of eight."""

    packed: Array
    """For each row, the upper four bits of its two halves, and then each dimension's fifth bit."""

    @classmethod
    def pack(cls, vectors: Array) -> "PackedVectors":
        left, right = np.hsplit(vectors.view(np.uint8), 2)
        return cls(np.hstack([left & 240 | right >> 4, np.packbits(vectors & 8, axis=1)]))

    def take(self, rows: Ints, axis: Literal[0]) -> Array:
        """Return some vectors, as an array's method of this name would."""
        own = self.packed.take(rows, axis)
        half = own.shape[1] * 4 // 5
        vectors: Array = np.unpackbits(own[:, half:], axis=1) * 8
        vectors[:, :half] |= own[:, :half] & 240
        vectors[:, half:] |= own[:, :half] * 16  # NumPy has no fast shift for bytes.
        return vectors.view(np.int8)
