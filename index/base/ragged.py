"""Rows of different lengths, as one flat array."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Mask,
    gather_rows,
    narrowed,
    offsets_of,
    owners_of,
    sizes_of,
)


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Array

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(offsets_of(sizes), np.concatenate([part.values for part in parts]))

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Ragged":
        return cls(arrays[f"{name}.offsets"], arrays[f"{name}.values"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.offsets": self.offsets, f"{name}.values": narrowed(self.values)}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return sizes_of(self.offsets)

    @property
    def owners(self) -> Ints:
        return owners_of(self.offsets)

    def take(self, rows: Ints) -> "Ragged":
        offsets, entries = gather_rows(self.offsets, rows)
        return Ragged(offsets, self.values[entries])

    def select(self, kept: Mask) -> "Ragged":
        """Return the rows that `kept` marks. This is quicker than `take` when most are."""
        return Ragged(offsets_of(self.sizes[kept]), self.values[kept.repeat(self.sizes)])

    def where(self, kept: Mask) -> "Ragged":
        """`kept` has an entry a value."""
        places = kept.nonzero()[0]
        return Ragged(places.searchsorted(self.offsets), self.values[places])

    def merged(self, groups: Ints) -> "Ragged":
        """Row i joins the rows from `groups[i]` up to `groups[i + 1]`."""
        return Ragged(self.offsets[groups], self.values)
