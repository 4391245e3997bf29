"""Rows of different lengths, stored as one flat array."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Mask,
    entry_rows,
    gather_rows,
    narrowed,
    row_sizes,
    to_offsets,
)
from index.base.files import ArrayFile


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths. Row i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Array

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        if len(parts) == 1:
            return parts[0]
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(to_offsets(sizes), np.concatenate([part.values for part in parts]))

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Ragged":
        return cls(arrays[f"{name}.offsets"], arrays[f"{name}.values"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.offsets": self.offsets, f"{name}.values": narrowed(self.values)}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return row_sizes(self.offsets)

    @property
    def owners(self) -> Ints:
        return entry_rows(self.offsets)

    def take(self, rows: Ints) -> "Ragged":
        offsets, entries = gather_rows(self.offsets, rows)
        return Ragged(offsets, self.values[entries])

    def select(self, kept: Mask) -> "Ragged":
        """Return the rows that `kept` marks. This is quicker than `take` when most are."""
        return Ragged(to_offsets(self.sizes[kept]), self.values[kept.repeat(self.sizes)])

    def where(self, kept: Mask) -> "Ragged":
        """Return the same rows with only the values that `kept` marks."""
        places = kept.nonzero()[0]
        return Ragged(places.searchsorted(self.offsets), self.values[places])

    def merged(self, groups: Ints) -> "Ragged":
        """Merge consecutive rows.

        New row i joins the rows from `groups[i]` up to `groups[i + 1]`.
        """
        return Ragged(self.offsets[groups], self.values)


@dataclass(frozen=True)
class Strings:
    """A list of strings stored as one UTF-8 array. When it is sorted, `bisect` can search it."""

    offsets: Ints
    utf8: Array

    @classmethod
    def pack(cls, strings: Iterable[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        offsets = to_offsets([len(string) for string in encoded])
        return cls(offsets.astype(np.uint32), np.frombuffer(b"".join(encoded), np.uint8))

    @classmethod
    def read(cls, arrays: ArrayFile | Mapping[str, Array], name: str) -> "Strings":
        return cls(arrays[f"{name}.offsets"], arrays[f"{name}.utf8"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.offsets": self.offsets, f"{name}.utf8": self.utf8}

    def select(self, kept: Mask) -> "Strings":
        rows = Ragged(self.offsets, self.utf8).select(kept)
        return Strings(rows.offsets.astype(np.uint32), rows.values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, place: int) -> str:
        return self.utf8[self.offsets[place] : self.offsets[place + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        utf8 = self.utf8.tobytes()
        return (utf8[start:end].decode() for start, end in pairwise(self.offsets.tolist()))
