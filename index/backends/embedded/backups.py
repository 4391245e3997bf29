"""A backup is a copy of the store in one file. What is derived is left out."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from index.backends.embedded.failures import STORE, DamagedStoreError, EmptyStoreError
from index.backends.embedded.manifest import Manifest
from index.backends.embedded.store import Store
from index.base.errors import SearcherError
from index.base.files import sync_folder

BACKUP = "searcher-backup.sqlite"
"""Its name, if the user gives only a folder."""
REPLACED = "replaced-"
_MARK = int.from_bytes(b"SRCH")  # SQLite's application_id; a live store has none


def backup_path(path: Path) -> Path:
    """Where to write. Nothing but an earlier backup is ever replaced."""
    path = path / BACKUP if path.is_dir() else path
    if not path.parent.is_dir():
        raise SearcherError(f"no folder at {path.parent}. Create it, or give another path")
    if path.exists() and not (path.is_file() and (_is_marked(path) or not path.stat().st_size)):
        raise SearcherError(f"{path} is not a backup, and was left as it is. Give another path")
    return path


def write_backup(store: Store, path: Path) -> None:
    """On return it is on disk and has been verified. On failure `path` is as it was."""
    draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        store.copy_to(draft)
        with closing(Store(draft.parent, name=draft.name)) as copy:
            try:
                _verify(copy)
            except DamagedStoreError as error:
                raise store.damaged(error.cause) from error
            copy.run(f"PRAGMA application_id = {_MARK}")  # which also syncs the file
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def open_backup(path: Path) -> Iterator[Store]:
    """Verified, and in a read transaction. A copy of an index's folder serves as well."""
    files = [path / BACKUP, path / STORE] if path.is_dir() else [path]
    if not (file := next(filter(Path.is_file, files), None)):
        raise SearcherError(f"no backup at {path}. Give a file that `searcher backup` wrote")
    if not _is_sound(file):
        raise SearcherError(
            f"{file} is not a backup, or is damaged, so nothing was changed. Give a file that "
            "`searcher backup` wrote; one from `export` is read by `searcher index`"
        )
    with closing(Store(file.parent, name=file.name)) as store:
        store.begin_reading()
        yield store


def make_way(folder: Path) -> Path:
    """Returns a free name under which to keep the store. A damaged one is moved there now."""
    names = (folder / f"{REPLACED}{number}.sqlite" for number in count(1))
    kept = next(path for path in names if not path.exists())
    if not _is_sound(folder / STORE):
        for suffix in "-shm", "-wal", "":  # a log left behind would be applied to the new store
            with suppress(FileNotFoundError):
                (folder / f"{STORE}{suffix}").rename(f"{kept}{suffix}")
    return kept


def load_backup(store: Store, backup: Store) -> None:
    """Within a transaction, in which a writer then derives the rest."""
    generation = store.manifest_or_blank().generation  # readers still use its files
    for table in store.tables():
        store.run(f'DELETE FROM "{table}"')
        if table in backup.tables():
            names = ", ".join(set(store.columns(table)) & set(backup.columns(table)))
            for row in backup.stream(f"SELECT {names} FROM {table}"):
                store.run(f"INSERT INTO {table} ({names}) VALUES (?{', ?' * (len(row) - 1)})", *row)
    old = backup.manifest_or_blank()
    blank = Manifest(generation, old.knowledge, old.encoder, home=old.home)
    store.set_setting("manifest", blank.text())


def _verify(store: Store) -> None:
    store.verify()
    all(store.every_document())  # which checks each text against its checksum


def _is_sound(file: Path) -> bool:
    if file.exists():
        with (
            suppress(DamagedStoreError, EmptyStoreError),
            closing(Store(file.parent, name=file.name)) as store,
        ):
            _verify(store)
            return True
    return False


def _is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == _MARK
