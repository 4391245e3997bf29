"""The folder where a build keeps its finished steps, so that one that fails can resume.

Each file is named for what it was made from, so the work on a dump that has changed is not used.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from index.base.arrays import hash64
from index.base.errors import SearcherError

FORMAT = 1
"""Raise this when the same dumps give other chunks or word vectors."""


def workspace_of(out: Path) -> Path:
    """Return the build's working folder.

    It is beside the output, since the system's temporary folder is often small or in memory.
    """
    out = out.resolve()
    return out.with_name(f".{out.name}.kb-build")


def name_for(dumps: Sequence[Path]) -> str:
    states = [(str(dump.resolve()), dump.stat().st_size, dump.stat().st_mtime_ns) for dump in dumps]
    return f"{hash64(repr((FORMAT, states))) % 2**64:016x}"


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Lock the build's folder, and delete it afterwards unless a failure left work to resume."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            yield
    except Timeout as error:
        raise SearcherError(
            f"another build is working in {folder}", "Wait for it to end"
        ) from error
    except (SearcherError, OSError, MemoryError) as error:
        if not any(folder.glob("*.chunk")):
            shutil.rmtree(folder, ignore_errors=True)
            raise
        cause = str(error) or "the build ran out of memory"
        raise SearcherError(
            cause, f"The work so far is kept in {folder}, and the same command resumes it"
        ) from error
    shutil.rmtree(folder, ignore_errors=True)
