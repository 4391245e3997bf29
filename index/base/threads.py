"""Keeping BLAS and OpenMP to one thread, where the matrices are small."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def on_one_thread() -> Iterator[None]:
    """A small product gains nothing from more, and on a busy machine waits a time slice for each.

    The count is the whole process's. Only a caller that lowers it puts it back, so that calls
    may overlap: with threadpoolctl's own limits, the later of two would leave it at 1.
    """
    pools = _pools(len(sys.modules))
    lowered = [(pool, count) for pool in pools if (count := pool.num_threads or 1) > 1]
    for pool, _ in lowered:
        pool.set_num_threads(1)
    try:
        yield
    finally:
        for pool, count in lowered:
            pool.set_num_threads(count)


@lru_cache(maxsize=1)
def _pools(modules: int) -> list[Any]:
    """`modules` is only the cache's key: an import may bring another pool."""
    return list(ThreadpoolController().lib_controllers)
