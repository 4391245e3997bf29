"""Arrays that readers compute from one generation, kept on disk for the next process.

Anything here may be lost or damaged at any time, so a file is used only if it proves itself.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import xxhash

from index.base.arrays import Array
from index.base.errors import DamagedFileError
from index.base.files import ArrayFile, delete_files, files_named, write_arrays

CACHE = "cache"
_FILE_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}\.arrays")


def cached_arrays(
    folder: Path, version: str, name: str, compute: Callable[[], Mapping[str, Array]]
) -> Mapping[str, Array]:
    path = folder / CACHE / f"{version}-{xxhash.xxh3_64_hexdigest(name.encode())}.arrays"
    facts = {"version": version, "name": name}
    with suppress(DamagedFileError, OSError):
        file = ArrayFile.open(path)
        file.verify()
        if file.facts == facts:
            return file.arrays
    arrays = compute()
    with suppress(OSError):  # a read-only index works, only slower
        path.parent.mkdir(exist_ok=True)
        write_arrays(path, arrays, facts)
    return arrays


def cached_files(folder: Path) -> list[Path]:
    return files_named(folder / CACHE, _FILE_NAME)


def sweep_cache(folder: Path) -> None:
    """After a change of version, which leaves every file here without a use."""
    delete_files(cached_files(folder))
