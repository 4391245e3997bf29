"""Running the index's work off the event loop, in an order that keeps searches quick."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from searcher.api.serving import cancelled_when

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TURN_SECONDS = 0.05  # ten usual searches; a longer job lets the next one start beside it
MAX_SLOW_QUERIES = 8  # bounds the memory that very long queries take together


class Executor:
    """Jobs take turns, first come first served. One whose request is cancelled stops.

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
    """A change that has arrived whole is made, whether or not its client waits for the answer."""

    async def run(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await asyncio.shield(super().run(work, *args, **kwargs))


class Executors:
    def __init__(self) -> None:
        self.queries = Executor(MAX_SLOW_QUERIES)
        self.changes = ChangeExecutor()  # an index has one writer
        self.files = Executor()  # PDFium is not thread-safe
        # One at a time, so that a queued request finds cached what the one before it computed.
        self.clusters = Executor()
        self.votes = Executor()
