"""`Workers` lets a server read an index on several cores."""

import asyncio
import itertools
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from index.base.parallel import cores, worker_pool
from index.base.progress import cancelled_when
from index.base.scratch import ScratchFolder
from searcher.api.index import Index

Result = TypeVar("Result")

MAX_WORKERS = 8  # each takes about 150 MB, and one event loop cannot feed many more
IDLE_SECONDS = 300  # an idle worker then exits. Starting one takes about a second


class Workers:
    """A pool of processes for asyncio code. Each has the index open, with `exact_ids`.

    There is one process for each core, up to eight. They start when they are first needed.

    Args:
        location: The index's folder or URL.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self._pool: Any = None
        # A file in this folder tells a worker that the job with that number is cancelled.
        self._signals: ScratchFolder | None = None
        self._numbers = itertools.count()

    async def run(self, work: Callable[[Index], Result]) -> Result:
        """Call a function in a worker, and return its result. Cancelling the call stops the work.

        Args:
            work: A picklable function that takes the index and changes nothing.

        Raises:
            concurrent.futures.BrokenExecutor: A worker was killed. The next call starts new ones.
        """
        pool = self._pool = self._pool or worker_pool(min(cores(), MAX_WORKERS), IDLE_SECONDS)
        self._signals = self._signals or ScratchFolder()
        signal = self._signals.path / str(next(self._numbers))
        try:
            job: Future[Result] = pool.submit(_run_in_worker, self._location, work, signal)
            return await asyncio.wrap_future(job)
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
            raise
        except asyncio.CancelledError:
            with suppress(OSError):  # without the signal, the job runs to its end
                signal.touch()
            job.add_done_callback(lambda _: signal.unlink(missing_ok=True))
            raise

    def close(self) -> None:
        """Stop the workers at once."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        if self._signals:
            self._signals.delete()
        self._pool = self._signals = None


def _run_in_worker(location: str, work: Callable[[Index], Result], signal: Path) -> Result:
    with cancelled_when(signal.exists):
        return work(_open_once(location))


@cache
def _open_once(location: str) -> Index:
    return Index(location, exact_ids=True)
