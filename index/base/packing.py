"""Integer codes that are read in place: dictionaries, fixed widths of bits, and varints."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from index.base.arrays import Array, Ints, gather_rows, row_sizes, to_offsets
from index.base.kernels import kernel
from index.base.ragged import Ragged

PADDING = 8  # bytes after the last packed number, so that its load stays inside the array


@kernel
def number_values(values: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct values, and the position of each value among them.

    The values are `int64` or `uint32`, and the positions are `uint32`.
    """
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, places.astype(np.uint32)


@kernel
def pack_bits(numbers: Ints, width: int) -> Array:
    """Return natural `int64` numbers as bytes in which each takes `width` bits, low bits first."""
    packed = np.zeros(len(numbers) * width // 8 + PADDING, np.uint8)
    loads = _loads(packed)
    for first in range(64):  # Numbers that are 64 apart never share a load.
        bit, own = first * width, numbers[first::64].astype(np.uint64)
        loads[bit >> 3 :: 8 * width][: len(own)] |= own << np.uint64(bit & 7)
    return packed


def unpack_bits(packed: Array, width: int, places: Ints) -> Ints:
    """Return the numbers at these places in the result of `pack_bits`."""
    bits = places * width
    numbers: Ints = _loads(packed)[bits >> 3].view(np.int64) >> (bits & 7) & (2**width - 1)
    return numbers


def _loads(packed: Array) -> Array:
    """Return a view of the eight bytes that start at each byte."""
    return np.ndarray(len(packed) - PADDING + 1, "<u8", packed, strides=(1,))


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
    gathered, places = gather_rows(offsets, rows)
    own = encoded[places]
    bounds = np.append(0, (own < 128).nonzero()[0] + 1)
    digits = (own & 127).astype(np.int64)
    shifts = 7 * (np.arange(len(own)) - bounds[:-1].repeat(row_sizes(bounds)))
    numbers = np.add.reduceat(digits << shifts, bounds[:-1])
    return bounds.searchsorted(gathered), table[numbers]


@dataclass(frozen=True)
class PackedRows:
    """Rows of `uint32` values, each stored as the varint of its rank by frequency."""

    offsets: Ints
    """The bytes of each row."""
    ranks: Array
    values: Ints
    """The distinct values, with the most frequent first."""

    @classmethod
    def pack(cls, rows: Ragged) -> "PackedRows":
        values, places = number_values(np.ascontiguousarray(rows.values, np.uint32))
        order = (-np.bincount(places)).argsort(kind="stable")
        ranks = np.empty(len(order), np.uint32)
        ranks[order] = np.arange(len(order))
        return cls(*encode_varints(rows.offsets, ranks.take(places)), values[order])

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "PackedRows":
        return cls(*(arrays[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def take(self, rows: Ints) -> Ragged:
        rows = np.ascontiguousarray(rows, np.int64)
        return Ragged(*decode_varints(self.offsets, self.ranks, self.values, rows))
