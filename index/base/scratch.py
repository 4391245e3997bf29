"""A temporary folder that outlasts a `with` block, and is safe across a fork."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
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
