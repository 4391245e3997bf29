"""Running a function over a stream of jobs on every core."""

import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MIN_JOBS = 3  # for fewer, starting the workers costs more than they save
IDLE_SECONDS = 5  # then a worker exits, and gives its memory back
ORPHAN_SECONDS = 0.2  # between a worker's looks at whether its parent lives
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """`map`, in worker processes. It reads only a few jobs ahead, so memory stays bounded."""
    jobs = iter(jobs)
    first = list(islice(jobs, MIN_JOBS))
    if len(first) < MIN_JOBS:
        yield from map(work, first)
        return
    loky = _loky()
    cores = loky.cpu_count()
    workers = loky.get_reusable_executor(cores, timeout=IDLE_SECONDS, **_worker_setup())
    running = deque[Any]()
    try:
        for job in chain(first, jobs):
            running.append(workers.submit(work, job))
            if len(running) > 2 * cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def worker_pool(most: int, idle_seconds: float) -> Any:
    """An executor of one's own, with a process a core."""
    loky = _loky()
    count = min(loky.cpu_count(), most)
    return loky.ProcessPoolExecutor(count, timeout=idle_seconds, **_worker_setup())


def _worker_setup() -> dict[str, Any]:
    return {"env": ONE_THREAD, "initializer": _die_with, "initargs": (os.getpid(),)}


def _die_with(parent: int) -> None:
    """A killed parent cannot stop its workers, which would wait for ever to hand in a result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()


def _loky() -> Any:
    """Unlike multiprocessing, loky neither forks our threads nor runs the user's script again."""
    import loky

    # A worker may go idle just as a job comes. loky starts another, so there is nothing to tell.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    return loky
