"""Notices when files and folders change, and waits until they are still again."""

import math
import os
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import watchfiles

from index.base.errors import SearcherError
from index.readers.folders import HIDDEN_PREFIXES

TICK_MILLISECONDS = 200
QUIET_SECONDS = 0.5  # a program that saves a file in several steps has usually finished by then
MAX_DELAY_SECONDS = 10  # so that a file which never rests does not hold back the others


class ChangeMonitor:
    """Watches some sources for the length of a `with` block.

    The system reports what happens inside a folder. The sources themselves are polled, because
    a system's watch is lost when an editor replaces a file, and cannot wait for a missing one.

    Args:
        sources: The files and folders to watch.
        ignored: A folder whose changes do not count, such as the index's own.
        stop: An event that ends any waiting.
    """

    def __init__(self, sources: Sequence[Path], ignored: Path, stop: threading.Event) -> None:
        self._sources, self._ignored, self._stop = sources, ignored, stop
        self._folders = {source for source in sources if os.path.isdir(source)}  # noqa: PTH112
        self._ticks = self._tick()

    def __enter__(self) -> Self:
        self._has_changed = next(self._ticks, False)  # The first tick starts the system's watch.
        return self

    def __exit__(self, *_: object) -> None:
        self._ticks.close()

    def wait(self, timeout: float) -> None:
        """Return once a change since the block began has settled, or after `timeout` seconds."""
        started = time.monotonic()
        deadline = started + timeout
        settled = started + QUIET_SECONDS if self._has_changed else math.inf
        for has_changed in self._ticks:
            now = time.monotonic()
            if has_changed:
                deadline, settled = min(deadline, now + MAX_DELAY_SECONDS), now + QUIET_SECONDS
            if now >= min(deadline, settled):
                return

    def _tick(self) -> Generator[bool, None, None]:
        """Yield, a few times a second, whether anything has changed since the last time."""
        states = [*map(_read_state, self._sources)]
        batches = watchfiles.watch(
            *self._folders,
            watch_filter=None,  # Its filter would swallow the ticks too.
            debounce=TICK_MILLISECONDS,
            rust_timeout=TICK_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )
        try:
            for batch in batches:
                earlier, states = states, [*map(_read_state, self._sources)]
                yield states != earlier or any(self._matters(Path(path)) for _, path in batch)
        except FileNotFoundError:  # A folder went while its watch was being set, which is a change.
            self._stop.wait(QUIET_SECONDS)
        except OSError as error:
            raise SearcherError(
                f"cannot watch the sources ({error})", "Set WATCHFILES_FORCE_POLLING=1"
            ) from error

    def _matters(self, path: Path) -> bool:
        """Return whether a change here can alter the index."""
        if path.is_relative_to(self._ignored) or _is_our_log(path):
            return False
        root = next((each for each in path.parents if each in self._folders), None)
        return root is not None and not _has_hidden_name(path.relative_to(root).parts)


def _read_state(source: Path) -> tuple[int, ...] | None:
    """Return numbers that change when a source is written, replaced, moved or mounted."""
    try:
        status = source.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


def _has_hidden_name(names: Iterable[str]) -> bool:
    return any(name.startswith(HIDDEN_PREFIXES) for name in names)


def _is_our_log(path: Path) -> bool:
    """Return whether this process prints to the file, so that each report would cause another."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False
