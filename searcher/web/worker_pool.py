"""Searches that arrive while another runs go to worker processes, each with the index open."""

import asyncio
import itertools
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from searcher import Index
from searcher.api.internal import location_of, open_with_exact_ids
from searcher.api.serving import ScratchFolder, cancelled_when, cores, worker_pool
from searcher.web.executors import Executor

Result = TypeVar("Result")

MAX_WORKERS = 8  # of some 150 MB each; the event loop cannot feed many more
IDLE_SECONDS = 300  # then a worker exits. Starting one takes about a second


class WorkerPool:
    """A search runs in this process unless another is under way, so one user starts no worker."""

    def __init__(self, index: Index, executor: Executor) -> None:
        self._index, self._executor = index, executor
        self.size = min(cores(), MAX_WORKERS)
        self._workers: Any = None
        self._under_way = 0
        # A file here tells a worker that the job of that number is abandoned.
        self._signals: ScratchFolder | None = None
        self._numbers = itertools.count()

    async def run(self, work: Callable[..., Result], **options: object) -> Result:
        """`work` takes the index first. It must be picklable, and change nothing."""
        self._under_way += 1
        try:
            if self._under_way > 1:
                pool = self._workers = self._workers or worker_pool(self.size, IDLE_SECONDS)
                try:
                    return await self._in_worker(pool, partial(work, **options))
                except BrokenExecutor:  # a worker was killed: answer here, and start others later
                    self._workers = None if self._workers is pool else self._workers
            return await self._executor.run(work, self._index, **options)
        finally:
            self._under_way -= 1

    def close(self) -> None:
        if self._workers:
            self._workers.shutdown(kill_workers=True)
        if self._signals:
            self._signals.delete()

    async def _in_worker(self, pool: Any, work: Callable[[Index], Result]) -> Result:
        self._signals = self._signals or ScratchFolder()
        signal = self._signals.path / str(next(self._numbers))
        job: Future[Result] = pool.submit(_work_on, location_of(self._index), work, signal)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            with suppress(OSError):  # the job then runs to its end
                signal.touch()
            job.add_done_callback(lambda _: signal.unlink(missing_ok=True))
            raise


def _work_on(location: str, work: Callable[[Index], Result], signal: Path) -> Result:
    with cancelled_when(signal.exists):
        return work(_index_of_worker(location))


_index_of_worker = cache(open_with_exact_ids)
