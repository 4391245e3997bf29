"""Runs a function over many jobs in worker processes or threads."""

import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from index.base.errors import SearcherError
from index.base.progress import stop_if_cancelled


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Limit BLAS and OpenMP to one thread within the block.

    A small matrix product gains nothing from more threads, and on a busy machine it waits for each
    of them. The limit is global to the process, so a call restores only the pools that it lowered
    itself. Overlapping calls would otherwise leave the limit at 1.
    """
    pools = _thread_pools(len(sys.modules))
    threaded = [pool.filepath for pool in pools.lib_controllers if (pool.num_threads or 1) > 1]
    # A pool obeys only the first thread that set it, until a `limit` ends.
    with pools.select(filepath=threaded).limit(limits=1) if threaded else nullcontext():
        yield


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Return the process's thread pools.

    `modules` is only a cache key, since an import may load another pool.
    """
    return ThreadpoolController()


Job = TypeVar("Job")
Result = TypeVar("Result")
Task = Any
"""A `Future`, whose module a plain search need not import."""

MIN_JOBS = 3  # for fewer, starting the workers costs more than they save
MAX_THREADS = 4  # Each thread may hold about 100 MB.
WAKING_SECONDS = 0.2  # A wait wakes this often, since it misses a Ctrl-C that comes as it begins.
IDLE_SECONDS = 5  # A worker that is idle this long exits, which frees its memory.


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Yield `work(job)` for each job in order, computed in worker processes.

    Only a few jobs are read ahead, so memory stays bounded.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, MIN_JOBS))
    if len(first) < MIN_JOBS or not may_start_workers():
        yield from map(work, chain(first, jobs))
        return
    running, ahead = deque[Task](), 2 * cores()
    with stopping(running):
        for job in chain(first, jobs):
            stop_if_cancelled()
            running.append(submit(partial(work, job)))
            if len(running) > ahead:
                yield _first_result(running)
        while running:
            yield _first_result(running)


def submit(work: Callable[[], object]) -> Task:
    """Start some work in a worker process, and return its future."""
    from index.base import workers

    with _explaining_deaths(), workers.interrupts_deferred():
        return workers.shared_pool(IDLE_SECONDS).submit(work)


def wait_for(task: Task) -> Any:
    """Return the result of a task that `submit` started."""
    while not task.done():
        with suppress(TimeoutError):
            task.exception(WAKING_SECONDS)
    with _explaining_deaths():
        return task.result()


@contextmanager
def _explaining_deaths() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    try:
        yield
    except BrokenExecutor as error:
        raise SearcherError(
            "a worker process was killed, perhaps for lack of memory",
            "Free some memory, and run the command again",
        ) from error


@contextmanager
def stopping(tasks: Collection[Task]) -> Iterator[None]:
    """Cancel the tasks that are left when the block ends. Ctrl-C also ends those under way."""
    try:
        yield
    except KeyboardInterrupt:
        if tasks:
            from index.base import workers

            with workers.interrupts_deferred():
                workers.shared_pool(IDLE_SECONDS).shutdown(kill_workers=True)
        raise
    finally:
        for task in tasks:
            task.cancel()


def _first_result(tasks: deque[Task]) -> Any:
    result = wait_for(tasks[0])  # It stays among them until then, for `stopping` to see.
    tasks.popleft()
    return result


def warm_up(work: Callable[[], object]) -> None:
    """Start work that fills a worker's caches, without waiting for it."""
    if cores() > 1 and may_start_workers():
        submit(work)


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return `work(job)` for each job, computed in threads. The work should release the GIL."""
    if len(jobs) < 2:
        return list(map(work, jobs))
    from concurrent.futures import ThreadPoolExecutor

    with on_one_thread(), ThreadPoolExecutor(thread_count()) as threads:
        return list(threads.map(work, jobs))


def thread_count() -> int:
    """Return the number of threads that `in_threads` uses."""
    return min(cores(), MAX_THREADS)


@cache
def cores() -> int:
    """Return the number of cores that this process may use."""
    from index.base import workers

    return int(workers.cpu_count())


def worker_pool(size: int, idle_seconds: float) -> Any:
    """Return a new process pool, separate from the one that `in_parallel` shares."""
    from index.base import workers

    return workers.own_pool(size, idle_seconds)


def may_start_workers() -> bool:
    """Return whether this process can start workers.

    A worker of `multiprocessing.Pool` may have no children, and a forked copy of a pool is dead.
    """
    from multiprocessing import current_process

    from index.base import workers

    return not current_process().daemon and os.getpid() == workers.IMPORTED_BY
