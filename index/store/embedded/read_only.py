"""Lets an index that cannot be written be refreshed if nothing changed, or copied if need be."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from index.base.scratch import ScratchFolder
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import STORE, explaining_failures, read_only
from index.store.embedded.manifest import DERIVED
from index.store.embedded.sync_state import SyncState
from index.sync.writer import FileState, Removal, Source, Trace
from index.text.documents import Document

_copies: dict[Path, tuple[object, ScratchFolder]] = {}
"""The private copies, by the original's folder. They last as long as the process."""


def is_read_only(folder: Path) -> bool:
    paths = folder, folder / STORE
    return os.access(folder / STORE, os.F_OK) and not all(os.access(p, os.W_OK) for p in paths)


def private_copy(folder: Path) -> Path | None:
    """Return the folder of an index's private copy, if it has one that is still current."""
    stamp, copy = _copies.get(folder, (None, None))
    return copy.path / folder.name if copy and stamp == _file_stamps(folder) else None


def make_private_copy(folder: Path, bring_up_to_date: Callable[[Path], None]) -> None:
    stamp, scratch = _file_stamps(folder), ScratchFolder()
    copy = scratch.path / folder.name
    with explaining_failures(copy), closing(DocumentStore(folder)) as store:
        (copy / DERIVED).mkdir(parents=True)
        store.copy_to(copy / STORE)
        for path in (folder / DERIVED).glob("*"):
            try:
                (copy / DERIVED / path.name).symlink_to(path)
            except OSError:  # Windows lets few users make links
                shutil.copyfile(path, copy / DERIVED / path.name)
    bring_up_to_date(copy)
    _copies[folder] = stamp, scratch


def _file_stamps(folder: Path) -> object:
    stamps = []
    for name in STORE, f"{STORE}-wal":
        with suppress(OSError):
            if (facts := (folder / name).stat()).st_size:
                stamps.append((facts.st_ino, facts.st_size, facts.st_mtime_ns))
    return stamps


class ReadOnlyWriter(SyncState):
    """An `IndexWriter` that keeps no records, and refuses any change to a document."""

    cache_folder: Path | None = None

    def __init__(self, store: DocumentStore, home: str, folder: Path) -> None:
        super().__init__(store, home)
        self._folder = folder

    def put(self, document: Document, file: str) -> None:
        """Accept only an unchanged document, as from a file that was merely touched or copied."""
        stored = self._store.value_for_id("fingerprint", document.id)
        if not file or stored != document.fingerprint:
            raise read_only(self._folder, f"{document.id} is new or has changed")

    def move(self, id: str, document: Document, file: str) -> None:
        raise read_only(self._folder, f"{id} has moved")

    def delete(self, id: str) -> None:
        raise read_only(self._folder, f"{id} would be removed")

    def put_source(self, source: Source) -> None: ...

    def delete_source(self, root: str) -> None: ...

    def put_file(self, state: FileState) -> None: ...

    def delete_file(self, file: str) -> None: ...

    def mark_unread(self, file: str) -> None: ...

    def put_trace(self, trace: Trace) -> None: ...

    def delete_trace(self, trace: Trace) -> None: ...

    def put_removal(self, removal: Removal) -> None: ...

    def delete_removal(self, id: str) -> None:
        raise read_only(self._folder, f"{id} would come back")

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None: ...

    def hand_down_labels(self, id: str, heirs: Sequence[str]) -> None: ...

    def checkpoint(self) -> None: ...
