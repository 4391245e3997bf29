"""Arrays that readers compute from one generation, kept on disk for the next process.

Anything here may be lost or damaged at any time, so a file is used only if it proves itself.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

import xxhash

from index.base.arrays import Array
from index.base.errors import DamagedFileError
from index.base.files import ArrayFile, delete_files, files_named, write_arrays
from index.base.progress import stop_if_cancelled

CACHE = "cache"
POLL_SECONDS = 0.1  # seconds between checks for cancellation, while waiting for a lock
_FILE_NAME = re.compile(r"[0-9a-f]{16}(-[0-9a-f]{16})*\.(arrays|lock|kept)")
"""The names of cache files. Earlier releases wrote those that end in `.kept`."""


def cached_arrays(
    folder: Path,
    version: str,
    name: str,
    compute: Callable[[], Mapping[str, Array]],
    key: str = "",
    is_outdated: Callable[[], bool] = lambda: False,
) -> Mapping[str, Array]:
    """Return the named arrays of this version. One caller computes them, and the others read.

    `key` stands for whatever else they depend on. A name keeps the file of its latest key alone.
    `is_outdated` says whether a writer has replaced the version meanwhile.
    """
    stem, facts = f"{version}-{_hash(name)}", {"name": name, "version": version, "key": key}
    path = folder / CACHE / f"{stem}-{_hash(key)}.arrays"
    if file := _read_verified(path, facts):
        return file.arrays
    with ExitStack() as turn:
        with suppress(OSError, NotImplementedError):
            path.parent.mkdir(exist_ok=True)
            turn.enter_context(_acquire_lock(path.with_name(f"{stem}.lock")))
        if file := _read_verified(path, facts):
            return file.arrays
        arrays = compute()
        with suppress(OSError):  # a read-only index works, only slower
            delete_files(path.parent.glob(f"{stem}-*.arrays"))
            write_arrays(path, arrays, facts)
            if is_outdated():  # it may hold deleted words, and the writer has missed it
                path.unlink()
    return arrays


def cached_files(folder: Path) -> list[Path]:
    return files_named(folder / CACHE, _FILE_NAME)


def _acquire_lock(path: Path) -> AbstractContextManager[object]:
    """Take a lock, waiting as long as its owner computes, unless this work is cancelled."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=POLL_SECONDS)
        stop_if_cancelled()


def _read_verified(path: Path, facts: dict[str, str]) -> ArrayFile | None:
    with suppress(DamagedFileError, OSError):
        file = ArrayFile.read(path)  # Windows cannot replace or delete a file that is mapped
        file.verify()
        if facts.items() <= file.facts.items():
            return file
    return None


def _hash(name: str) -> str:
    return xxhash.xxh3_64_hexdigest(name.encode("utf-8", "surrogatepass"))
