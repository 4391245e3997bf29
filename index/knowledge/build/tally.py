"""A counter of keys that uses bounded memory."""

import numpy as np

from index.base.arrays import Array, Ints, largest, run_starts

CAPACITY = 30_000_000  # 360 MB; the English Wikipedia has about as many distinct links
BUFFERED = 10_000_000


class Tally:
    """A counter that is exact up to `capacity` distinct keys, and then drops the rarest."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self._capacity = capacity
        self._keys: Ints = np.empty(0, np.int64)
        self._counts: Array = np.empty(0, np.int32)
        self._buffer: list[Ints] = []

    def add(self, keys: Ints) -> None:
        self._buffer.append(keys)
        if sum(map(len, self._buffer)) >= BUFFERED:
            self._merge()

    def totals(self) -> tuple[Ints, Ints]:
        """Return the keys, sorted, and their counts."""
        self._merge()
        return self._keys, self._counts

    def _merge(self) -> None:
        fresh = np.sort(np.concatenate([self._keys[:0], *self._buffer]))
        keys = np.concatenate([self._keys, fresh])
        counts = np.concatenate([self._counts, np.ones(len(fresh), np.int32)])
        order = keys.argsort(kind="stable")  # two sorted runs, so this is one merge
        starts = run_starts(keys[order])
        keys, counts = keys[order[starts]], np.add.reduceat(counts[order], starts, dtype=np.int32)
        kept = np.sort(largest(counts, self._capacity))
        self._keys, self._counts, self._buffer = keys[kept], counts[kept], []
