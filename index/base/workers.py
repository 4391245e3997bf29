"""Starts worker processes that ignore the working folder and Ctrl-C, and die with their parent.

Unlike multiprocessing, loky neither forks our threads nor runs the user's script again.
"""

import atexit
import gc
import multiprocessing.resource_tracker
import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import loky
from loky.backend import resource_tracker
from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess

ORPHAN_SECONDS = 0.2  # A worker checks this often whether its parent is alive.
OBJECTS_PER_COLLECTION = 50_000  # With Python's 700, the collector scans a job's results often.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
SAFE_PATH = "PYTHONSAFEPATH"
"""The variable that stops a new interpreter from running a `random.py` in the working folder."""

IMPORTED_BY = os.getpid()
_changing_environment = threading.Lock()

cpu_count = loky.cpu_count


def shared_pool(idle_seconds: float) -> Any:
    return loky.get_reusable_executor(cpu_count(), timeout=idle_seconds, **_setup())


def own_pool(workers: int, idle_seconds: float) -> Any:
    return loky.ProcessPoolExecutor(workers, timeout=idle_seconds, **_setup())


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Delay Ctrl-C until the block ends, since a half-started worker prints a traceback."""
    handler, interrupts = signal.getsignal(signal.SIGINT), []
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupts:
            signal.raise_signal(signal.SIGINT)


class _Worker(LokyProcess):  # type: ignore[misc]
    def start(self) -> None:
        """Start the worker with SIGINT blocked, which protects it until it can ignore Ctrl-C."""
        if os.name != "posix":
            super().start()
            return
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Context(LokyContext):  # type: ignore[misc]
    Process = _Worker


_CONTEXT = _Context()


def _setup() -> dict[str, Any]:
    # A worker may go idle just as a job comes. loky starts another, so there is nothing to tell.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    _start_resource_trackers()
    return {
        "context": _CONTEXT,
        "env": ONE_THREAD | {SAFE_PATH: "1"},
        "initializer": _prepare_worker,
        "initargs": (os.getpid(),),
    }


def _start_resource_trackers() -> None:
    """Start the resource trackers with a safe import path.

    They are interpreters too, and can only inherit this process's environment.
    """
    with _changing_environment:
        before = os.environ.get(SAFE_PATH)
        os.environ[SAFE_PATH] = "1"
        try:
            resource_tracker.ensure_running()
            if os.name == "posix":
                multiprocessing.resource_tracker.ensure_running()
        finally:
            if before is None:
                del os.environ[SAFE_PATH]
            else:
                os.environ[SAFE_PATH] = before


def _prepare_worker(parent: int) -> None:
    """Make this worker ignore Ctrl-C, and exit when its parent dies.

    A killed parent cannot stop its workers, which would wait for ever to return a result.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(1)

    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The parent waits for the exit, which need not free the caches.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the parent too
    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
