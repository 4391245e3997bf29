"""The writer's lock. Writers take turns, so one that writes without pause starves no other."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from index.store.embedded.database import WAIT_SECONDS
from index.store.embedded.failures import busy, explaining_failures

LOCK = "searcher-index.lock"
TURNSTILE = "searcher-index.next.lock"
"""The lock of the next writer in line. It stops the last one from going again at once."""
TURNSTILE_WAITS = 6  # times `WAIT_SECONDS`. A process that waits longer is suspended


@contextmanager
def writer_lock(folder: Path) -> Iterator[None]:
    """Take the lock. Wait without limit for our own threads, and `WAIT_SECONDS` for a process."""
    from filelock import FileLock, Timeout

    with _threads.turn(folder), ExitStack() as held:
        with explaining_failures(folder), ExitStack() as waiting:
            # Another user may own the turnstile. It only makes things fair, so it can be passed.
            with suppress(Timeout, PermissionError):
                waiting.enter_context(FileLock(folder / TURNSTILE, TURNSTILE_WAITS * WAIT_SECONDS))
            try:
                held.enter_context(FileLock(folder / LOCK, WAIT_SECONDS))
            except Timeout as error:
                raise busy(folder) from error
        yield


class _ThreadQueues:
    """A first-come, first-served queue of threads for each folder."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._moved = threading.Condition()
        self._queues: dict[Path, deque[int]] = {}

    @contextmanager
    def turn(self, folder: Path) -> Iterator[None]:
        key, thread = folder.resolve(), threading.get_ident()
        with self._moved:
            queue = self._queues.setdefault(key, deque())
            if thread in queue:  # it would wait for itself
                raise busy(folder)
            queue.append(thread)
        try:
            with self._moved:
                self._moved.wait_for(lambda: queue[0] == thread)
            yield
        finally:
            with self._moved:
                queue.remove(thread)
                if not queue:
                    self._queues.pop(key, None)
                self._moved.notify_all()


_threads = _ThreadQueues()
if hasattr(os, "register_at_fork"):  # the queued threads do not exist in the child
    os.register_at_fork(after_in_child=_threads.clear)
