"""Atomic file writes, and the format of array files.

An array file is a magic string, the length of a JSON header, the header, and the arrays, each
aligned for memory mapping. The header names no code, so opening a stranger's file runs none.
"""

import errno
import json
import math
import mmap
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xxhash

from index.base.arrays import Array
from index.base.deflate import SUFFIX, inflate
from index.base.errors import DamagedFileError, SearcherError
from index.base.scratch import draft_folder

MAGIC = b"SRCHARR1"
PREAMBLE = len(MAGIC) + 8
ALIGNMENT = 64  # a cache line
DRAFT = "draft.tmp"
_DRAFT_SUFFIX = re.compile(r"\.[0-9a-f]{12}\.tmp(-journal)?$")


def write_atomically(
    path: Path, pieces: Iterable[bytes | memoryview], *, private: bool = False
) -> None:
    """Write a file for the user. On return it is on disk, and on failure `path` is as it was.

    A file that exists keeps its mode. A new one is for its owner alone if it is `private`.
    """
    target = Path(os.path.realpath(path))  # so that a link stays a link
    # On Windows, a file keeps the permissions of the folder that it was made in.
    is_hidden = private or os.name == "posix"
    with _naming(path), draft_folder(target.parent, private=is_hidden) as folder:
        _write_synced(draft := folder / DRAFT, pieces)
        publish(draft, target, private=private)


def publish(draft: Path, path: Path, *, private: bool) -> None:
    """Move a synced draft to `path`. It takes the owner and mode of the file that it replaces."""
    with suppress(OSError):  # FAT and some shares have no modes
        if private:
            draft.chmod(0o600)
        old = path.stat()
        draft.chmod(_adopt_owner(draft, old))
    draft.replace(path)
    sync_folder(path.parent)
    for stray in files_named(path.parent, re.compile(re.escape(path.name))):
        if stray != path:  # an earlier release was killed while it wrote this
            delete_files([stray])


def _adopt_owner(draft: Path, old: os.stat_result) -> int:
    """Give the draft the old owner and group where that is allowed, and return its safe mode."""
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        for user, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):
                os.chown(draft, user, group)
    return mode if draft.stat().st_gid == old.st_gid else mode & ~stat.S_IRWXG


def _write_synced(path: Path, pieces: Iterable[bytes | memoryview]) -> None:
    with path.open("xb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Make an `OSError` name `path`. It would otherwise name a draft, or no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def sync_folder(folder: Path) -> None:
    """Make the names in a folder as durable as the files that they name."""
    if os.name == "posix":  # elsewhere a folder cannot be opened
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some shares sync no folders
                raise
        finally:
            os.close(descriptor)


def files_named(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    """Return the files whose names match, and any drafts of them that a killed process left."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return [path for path in paths if pattern.fullmatch(_DRAFT_SUFFIX.sub("", path.name))]


def delete_files(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):  # Windows keeps a file that a reader has mapped
            path.unlink()


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_atomically(path, [json.dumps(content, indent=1).encode(), b"\n"])


def require_format(found: object, supported: int, what: str) -> None:
    if not isinstance(found, int) or found > supported:
        raise SearcherError(
            f"{what} has format {found}, and this release reads formats up to {supported}",
            "Upgrade searcher to open it",
        )


def write_arrays(
    path: Path, arrays: Mapping[str, Array], facts: Mapping[str, Any] | None = None
) -> str:
    """Write the arrays and some JSON facts about them; return the checksum of the arrays.

    The write is atomic. The folder's owner sweeps up after a kill, with `files_named`.
    """
    pieces, checksum = encode_arrays(arrays, facts)
    draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with _naming(path):
            _write_synced(draft, pieces)
            draft.replace(path)
            sync_folder(path.parent)
    finally:
        delete_files([draft])
    return checksum


def encode_arrays(
    arrays: Mapping[str, Array], facts: Mapping[str, Any] | None = None, alignment: int = ALIGNMENT
) -> tuple[list[bytes | memoryview], str]:
    """Return the pieces of an array file, and the checksum of the arrays."""
    layout, size = dict[str, dict[str, object]](), 0
    pieces: list[bytes | memoryview] = []
    checksum = xxhash.xxh3_64()
    for name, array in arrays.items():
        if twin := next((other for other in layout if arrays[other] is array), None):
            layout[name] = layout[twin]  # An array with two names is stored once.
            continue
        layout[name] = {"dtype": array.dtype.str, "shape": array.shape, "offset": size}
        padding = bytes(-array.nbytes % alignment)
        pieces += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, padding]
        size += array.nbytes + len(padding)
    for piece in pieces:
        checksum.update(piece)
    content = {
        "arrays": layout,
        "size": size,
        "checksum": checksum.hexdigest(),
        "facts": facts or {},
    }
    header = json.dumps(content | {"seal": _header_checksum(content)}).encode()
    header += b" " * (-(PREAMBLE + len(header)) % alignment)
    return [MAGIC, len(header).to_bytes(8, "little"), header, *pieces], checksum.hexdigest()


def decode_arrays(content: memoryview) -> tuple[dict[str, Array], dict[str, Any], memoryview]:
    """Return the arrays, header and body of an array file, without copying them."""
    if content[: len(MAGIC)] != MAGIC:
        raise ValueError("it is not an array file")
    start = PREAMBLE + int.from_bytes(content[len(MAGIC) : PREAMBLE], "little")
    header, body = json.loads(bytes(content[PREAMBLE:start])), content[start:]
    if "seal" in header and header.pop("seal") != _header_checksum(header):
        raise ValueError("its header has changed")
    if len(body) != header["size"]:
        raise ValueError("its length has changed")
    arrays = {
        name: np.frombuffer(body, at["dtype"], math.prod(at["shape"]), at["offset"]).reshape(
            at["shape"]
        )
        for name, at in header["arrays"].items()
    }
    return arrays, header, body


def _header_checksum(header: Mapping[str, Any]) -> str:
    """Return the header's checksum. A wrong shape or offset would misread undamaged arrays."""
    return xxhash.xxh3_64_hexdigest(json.dumps(header).encode())


@dataclass(frozen=True)
class ArrayFile:
    """The read-only arrays of one file."""

    path: Path
    arrays: Mapping[str, Array]
    facts: Mapping[str, Any]
    checksum: str
    body: memoryview

    @classmethod
    def open(cls, path: Path) -> "ArrayFile":
        """Map the file, and check its header and length. `verify` checks every byte."""
        return cls._load(path, lambda file: mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    @classmethod
    def read(cls, path: Path) -> "ArrayFile":
        """Copy the file into memory, so that, unlike with `open`, nothing holds it open."""
        return cls._load(path, lambda file: file.read())

    @classmethod
    def _load(cls, path: Path, load: Callable[[BinaryIO], bytes | mmap.mmap]) -> "ArrayFile":
        try:
            with path.open("rb") as file:
                arrays, header, body = decode_arrays(memoryview(load(file)))
            return cls(path, arrays, header["facts"], header["checksum"], body)
        except FileNotFoundError as error:
            raise DamagedFileError(f"{path} is missing") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedFileError(f"{path} is damaged ({error})") from error

    def __getitem__(self, name: str) -> Array:
        if name + SUFFIX in self.arrays:
            self.verify()  # all of it is about to be read anyway
            return inflate(self.arrays[name + SUFFIX])
        if name not in self.arrays:
            raise DamagedFileError(f"{self.path} is damaged (it lacks {name})")
        return self.arrays[name]

    def verify(self) -> None:
        if xxhash.xxh3_64_hexdigest(self.body) != self.checksum:
            raise DamagedFileError(f"{self.path} is damaged (its checksum does not match)")


def bundled(*parts: str) -> Path:
    return Path(import_module("searcher_data").__path__[0], *parts)
