"""Loaded measures, shared by every thread and snapshot of one version of a collection."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from index.analysis.statistics import Statistics
from index.backends.collection import Snapshot
from rerank.common.measure import Measure


class MeasureCache:
    """A measure outlives the snapshot that it was loaded in, and may read the collection later.

    By then that snapshot's connection is closed, or another thread has it. So a cached measure
    holds no snapshot: it reads through the one that the calling thread has open.
    """

    def __init__(self, version: str) -> None:
        self.version = version
        self._measures: dict[str, Measure] = {}
        self._current = _CurrentSnapshot()

    @contextmanager
    def using(
        self, snapshot: Snapshot, key: str, load: Callable[[Statistics], Measure]
    ) -> Iterator[Measure]:
        """The measure works only inside this block, and on this thread."""
        outer, self._current.snapshot = self._current.snapshot, snapshot
        try:
            if key not in self._measures:
                self._measures[key] = load(cast(Statistics, self._current))
            yield self._measures[key]
        finally:
            self._current.snapshot = outer


class _CurrentSnapshot(threading.local):
    """Forwards `Statistics` to the calling thread's snapshot."""

    snapshot: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.snapshot, name)

    def __len__(self) -> int:
        return len(self.snapshot)
