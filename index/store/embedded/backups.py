"""A backup is a copy of the store in one file. What is derived is left out."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from index.base.errors import SearcherError
from index.base.files import DRAFT, publish
from index.base.scratch import draft_folder
from index.readers import id_of
from index.store.embedded.database import IDENTITY, cannot_write
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import STORE, DamagedStoreError, EmptyStoreError
from index.store.embedded.manifest import Manifest

BACKUP = "searcher-backup.sqlite"
"""The name of a backup, if the user gives only a folder."""
REPLACED = "replaced-"
_ORIGIN = "backup of"  # a setting that only backups have
_MARK = int.from_bytes(b"SRCH")  # SQLite's application_id; a live store has none


@dataclass(frozen=True)
class Origin:
    """The index that a backup was made of."""

    identity: str | None
    """The index's random name. An embedded index of format 1 or 2 has none."""
    folder: str = ""
    """Where an embedded index lay. It tells the index from its copies, which share an identity."""


def backup_path(path: Path) -> Path:
    """Return the file to write, which is new, empty or a backup."""
    path = path / BACKUP if path.is_dir() else path
    if not path.parent.is_dir():
        raise SearcherError(f"no folder at {path.parent}", "Create it, or give another path")
    if path.exists() and not (path.is_file() and (_is_marked(path) or not path.stat().st_size)):
        raise SearcherError(f"{path} is not a backup, and was left as it is", "Give another path")
    return path


def write_backup(store: DocumentStore, path: Path, origin: Origin | None = None) -> None:
    """Write a verified backup. It replaces only a backup of the same index, and only on success.

    `origin` is for a store that only stands in for the index.
    """
    origin = origin or Origin(store.setting(IDENTITY), id_of(store.folder))
    target = Path(os.path.realpath(path))  # so that a link stays a link
    _require_replaceable(target, origin, store)
    with _explaining_failures(path), draft_folder(target.parent) as folder:
        store.copy_to(folder / DRAFT, shown=path.parent)
        with closing(DocumentStore(folder, name=DRAFT)) as copy:
            try:
                _verify(copy)
            except DamagedStoreError as error:
                raise store.damaged(error.fault) from error
            copy.set_setting(_ORIGIN, json.dumps(asdict(origin)))
            copy.run(f"PRAGMA application_id = {_MARK}")  # which also syncs the file
        _require_replaceable(target, origin, store)  # another backup may have finished meanwhile
        publish(folder / DRAFT, target, private=True)


@contextmanager
def _explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path.parent, (error.strerror or str(error)).lower()) from error


def _require_replaceable(path: Path, origin: Origin, store: DocumentStore) -> None:
    if not (path.exists() and path.stat().st_size):
        return
    with (
        suppress(DamagedStoreError, EmptyStoreError),
        closing(DocumentStore(path.parent, name=path.name)) as backup,
    ):
        if _is_backup_of(backup, origin, store):
            return
    raise SearcherError(
        f"{path} may be the backup of another index, and was left as it is",
        "Give another file name, or delete it if you no longer need it",
    )


def _is_backup_of(backup: DocumentStore, origin: Origin, store: DocumentStore) -> bool:
    recorded = backup.setting(_ORIGIN)
    old = Origin(**json.loads(recorded)) if recorded else Origin(None, _recorded_home(backup))
    if old.identity != origin.identity:
        return False
    if origin.identity is None:  # an older index is known by its place and its documents
        ids = backup.column("SELECT id FROM documents")
        return old.folder == origin.folder and (not ids or any(map(store.doc_id_of, ids)))
    has_moved = bool(old.folder) and not Path(old.folder, STORE).exists()
    return old.folder == origin.folder or has_moved


def _recorded_home(backup: DocumentStore) -> str:
    """Return where the index lay, as a backup of format 2 recorded it."""
    source_home = backup.value("SELECT json_extract(source, '$.home') FROM sources")
    return source_home or backup.manifest_or_blank().home


@contextmanager
def open_backup(path: Path) -> Iterator[DocumentStore]:
    """Verify a backup, and yield it in a read transaction. A copied index folder serves too."""
    files = [path / BACKUP, path / STORE] if path.is_dir() else [path]
    if not (file := next(filter(Path.is_file, files), None)):
        raise SearcherError(f"no backup at {path}", "Give a file that `searcher backup` wrote")
    if not _is_sound(file):
        raise SearcherError(
            f"{file} is not a backup, or is damaged, so nothing was changed",
            "Give a file that `searcher backup` wrote; one from `export` is read by `searcher "
            "index`",
        )
    with closing(DocumentStore(file.parent, name=file.name)) as store:
        store.begin_reading()
        yield store


def set_store_aside(folder: Path) -> Path:
    """Return a free path at which to keep the store. A damaged store is moved there now."""
    names = (folder / f"{REPLACED}{number}.sqlite" for number in count(1))
    kept = next(path for path in names if not path.exists())
    if not _is_sound(folder / STORE):
        # A log that was left behind would be applied to the new store.
        for suffix in "-shm", "-wal", "-journal", "":
            with suppress(FileNotFoundError):
                (folder / f"{STORE}{suffix}").rename(f"{kept}{suffix}")
    return kept


def load_backup(store: DocumentStore, backup: DocumentStore) -> None:
    """Copy a backup's rows over the store's, in the caller's transaction."""
    generation = store.manifest_or_blank().generation  # readers still use its files
    for table in store.tables():
        store.run(f'DELETE FROM "{table}"')
        if table in backup.tables():
            names = ", ".join(set(store.columns(table)) & set(backup.columns(table)))
            for row in backup.stream(f"SELECT {names} FROM {table}"):
                store.run(f"INSERT INTO {table} ({names}) VALUES (?{', ?' * (len(row) - 1)})", *row)
    store.set_setting(_ORIGIN, None)
    old = backup.manifest_or_blank()
    blank = Manifest(generation, old.knowledge, old.encoder, home=old.home)
    store.set_setting("manifest", blank.text())


def _verify(store: DocumentStore) -> None:
    store.verify()
    all(store.every_document())  # which checks each text against its checksum


def _is_sound(file: Path) -> bool:
    if file.exists():
        with (
            suppress(DamagedStoreError, EmptyStoreError),
            closing(DocumentStore(file.parent, name=file.name)) as store,
        ):
            _verify(store)
            return True
    return False


def _is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == _MARK
