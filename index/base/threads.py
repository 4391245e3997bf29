"""Keeping BLAS and OpenMP to one thread, where the matrices are small."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def on_one_thread() -> Iterator[None]:
    """A small product gains nothing from more, and on a busy machine waits a time slice for each.

    The count is the whole process's. Only a caller that lowers it puts it back, so that calls
    may overlap: if each limited every pool, the later of two would leave it at 1.
    """
    pools = _pools(len(sys.modules))
    threaded = [pool.filepath for pool in pools.lib_controllers if (pool.num_threads or 1) > 1]
    with pools.select(filepath=threaded).limit(limits=1) if threaded else nullcontext():
        yield


@lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """`modules` is only the cache's key: an import may bring another pool."""
    return ThreadpoolController()
