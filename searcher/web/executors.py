"""Runs the index's work off the event loop, in an order that keeps searches quick."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar

from searcher import Index, Workers, cancelled_when

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TURN_SECONDS = 0.05  # about ten searches. After that long, the next job may start as well
MAX_SLOW_QUERIES = 8  # bounds the memory that very long queries take together


class Executor:
    """Runs jobs in threads, in order of arrival. A job stops if its request is cancelled.

    A search is hundreds of short NumPy calls, each of which may release the GIL. Threads that
    search at once waste their time contending for it, so one at a time is fastest.
    """

    def __init__(self, threads: int = 1) -> None:
        self._pool, self._turn = ThreadPoolExecutor(threads), asyncio.Lock()

    async def run(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        abandoned = threading.Event()
        stoppable = cancelled_when(abandoned.is_set)(partial(work, *args, **kwargs))
        job = None
        try:
            async with self._turn:
                job = asyncio.wrap_future(self._pool.submit(stoppable))
                await asyncio.wait([job], timeout=TURN_SECONDS)
            return await job
        finally:
            abandoned.set()
            if job:
                job.cancel()


class ChangeExecutor(Executor):
    """Runs each change to its end, even if its client stops waiting for the answer."""

    async def run(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await asyncio.shield(super().run(work, *args, **kwargs))


class Executors:
    """One executor for each kind of work, so that a slow kind does not hold up the others."""

    def __init__(self) -> None:
        self.queries = Executor(MAX_SLOW_QUERIES)
        self.changes = ChangeExecutor()  # an index has one writer
        self.files = Executor()  # PDFium is not thread-safe
        # These run one job at a time, so that a queued request finds the last result cached.
        self.clusters = Executor()
        self.votes = Executor()


class WorkerPool:
    """Runs a search in this process, or in a worker process if another search is under way.

    So a single user starts no worker.
    """

    def __init__(self, index: Index, executor: Executor) -> None:
        self._index, self._executor = index, executor
        self._workers = Workers(index.location)
        self._under_way = 0

    async def run(self, work: Callable[..., Result], **options: object) -> Result:
        """Return `work(index, **options)`. The function must be picklable, and change nothing."""
        self._under_way += 1
        try:
            if self._under_way > 1:
                with suppress(BrokenExecutor):  # a worker was killed, so answer in this process
                    return await self._workers.run(partial(work, **options))
            return await self._executor.run(work, self._index, **options)
        finally:
            self._under_way -= 1

    def close(self) -> None:
        self._workers.close()
