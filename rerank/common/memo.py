"""A cache of values computed from documents, keyed by the digest of the text."""

import threading
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import numpy as np
from cachetools import LRUCache

from index.analysis.batch import Batch

CAPACITY = 128 * 2**20
"""The default size in bytes, which holds the concept profiles of about 20,000 news stories."""
OVERHEAD = 2**12
"""Bytes that Python spends on the objects around one document's arrays."""

T = TypeVar("T")


class Memo(Generic[T]):
    """An LRU cache, bounded in bytes. Threads may share it."""

    def __init__(
        self,
        compute: Callable[[Batch], Iterable[T]],
        bytes_of: Callable[[T], int],
        capacity: int = CAPACITY,
    ) -> None:
        self._compute = compute
        self._lock = threading.Lock()
        self._values: LRUCache[int, T] = LRUCache(capacity, lambda kept: bytes_of(kept) + OVERHEAD)

    def __call__(self, batch: Batch) -> list[T]:
        """Return a value for each document. Those not in the cache are computed together."""
        digests = batch.digests.tolist()
        with self._lock:
            found = {digest: self._values[digest] for digest in digests if digest in self._values}
        missing = {digest: row for row, digest in enumerate(digests) if digest not in found}
        if missing:
            computed = self._compute(batch.take(np.array([*missing.values()])))
            for digest, value in zip(missing, computed, strict=True):
                found[digest] = value
                if self._values.getsizeof(value) <= self._values.maxsize:
                    with self._lock:
                        self._values[digest] = value
        return [found[digest] for digest in digests]
