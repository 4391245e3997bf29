"""Where results may be written: never over what the index reads, or into the index."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from index.backends.collection import Collection
from index.base.errors import SearcherError
from index.ingest.readers import id_of, path_of
from index.ingest.sources import is_under


def format_of(path: Path, formats: Sequence[str]) -> str:
    if (format := path.suffix.lower().removeprefix(".")) not in formats:
        endings = ", ".join(f".{each}" for each in formats)
        raise SearcherError(f"cannot write {path}: its name must end in one of {endings}")
    return format


def writable(path: Path, collection: Collection, inputs: Iterable[str] = ()) -> Path:
    """The file itself, behind any link. `inputs` are the ids of other files to spare."""
    target = _as_spelt_on_disk(path_of(id_of(path)))
    id, cause = id_of(target), None
    if not target.parent.is_dir():
        cause = f"there is no folder {path.parent}. Create it first"
    elif target.exists() and not target.is_file():
        cause = "it is not a plain file. Choose another name"
    elif not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        cause = "it or its folder is read-only. Choose another"
    elif "://" not in collection.location and is_under(id, id_of(Path(collection.location))):
        cause = "that folder is the index. Choose another"
    elif id in inputs:
        cause = "this command reads it. Choose another name"
    elif target.exists() and collection.exists and collection.has_read(id):
        cause = "it is a source of the index, and those are never changed. Choose another name"
    if cause:
        raise SearcherError(f"cannot write {path}: {cause}")
    return target


def _as_spelt_on_disk(path: Path) -> Path:
    """On macOS, Tickets.csv and tickets.csv are one file, and resolving a path does not tell."""
    if path.parent == path or not path.exists() or not os.access(path.parent, os.R_OK):
        return path
    entries = [*path.parent.iterdir()]
    if path not in entries:
        path = next((each for each in entries if each.exists() and each.samefile(path)), path)
    return _as_spelt_on_disk(path.parent) / path.name
