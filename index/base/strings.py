"""A list of strings in two arrays, so that it can be memory-mapped."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Mask, offsets_of
from index.base.files import ArrayFile
from index.base.ragged import Ragged


@dataclass(frozen=True)
class Strings:
    """Indexable, so `bisect` searches it when it is sorted."""

    offsets: Ints
    utf8: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        offsets = offsets_of([len(string) for string in encoded])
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
