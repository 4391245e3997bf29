"""Temporary folders that are cleaned up safely after a fork, a signal or a crash."""

import os
import re
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


class ScratchFolder:
    """A private folder that is deleted with this object, or when its process ends.

    A forked child inherits its parent's finalisers, so with `tempfile.TemporaryDirectory` the
    child's exit would delete the folder. Here only the process that made it does.
    """

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="searcher-"))
        self._closers: list[Callable[[], object]] = []
        self.delete = weakref.finalize(self, _delete, self.path, self._closers, os.getpid())

    def close_first(self, close: Callable[[], object]) -> None:
        """Call `close` before the folder is deleted, since Windows cannot delete an open file."""
        self._closers.append(close)


def _delete(path: Path, closers: list[Callable[[], object]], owner: int) -> None:
    if os.getpid() == owner:
        for close in closers:
            close()
        shutil.rmtree(path, ignore_errors=True)


_NAME = re.compile(r"searcher-[0-9a-f]{12}\.tmp")
_LOCK = "lock"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def draft_folder(parent: Path, *, private: bool = True) -> Iterator[Path]:
    """Yield a new folder in `parent`, and delete it afterwards."""
    from filelock import FileLock

    sweep_drafts(parent)
    folder = parent / f"searcher-{os.urandom(6).hex()}.tmp"
    with _deleted_on_stop(folder), ExitStack() as cleanup:
        folder.mkdir(0o700 if private else 0o777)
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # without locks, nothing is swept either
            cleanup.enter_context(FileLock(folder / _LOCK))
        yield folder


def sweep_drafts(parent: Path) -> None:
    """Delete the draft folders that no process holds."""
    from filelock import FileLock

    for folder in parent.glob("searcher-*.tmp"):
        with suppress(OSError, NotImplementedError):  # a `Timeout` is an `OSError`
            is_ours = _NAME.fullmatch(folder.name) and not folder.is_symlink()
            # A folder without a draft holds no secret, and its maker may be about to lock it.
            if is_ours and set(folder.iterdir()) - {folder / _LOCK}:
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)


@contextmanager
def _deleted_on_stop(folder: Path) -> Iterator[None]:
    """Delete the folder before a signal ends the process. A program's own handlers stay."""

    def stop(number: int, _: object) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    handlers.callback(signal.signal, number, signal.signal(number, stop))
        yield
