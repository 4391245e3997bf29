"""Locks an index's folder for a write, and tidies it afterwards."""

import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from index.base.errors import SearcherError
from index.base.files import delete_files
from index.base.scratch import sweep_drafts
from index.store.embedded.backups import REPLACED
from index.store.embedded.cache import CACHE
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import (
    STORE,
    DamagedStoreError,
    EmptyStoreError,
    explaining_failures,
    read_only,
)
from index.store.embedded.lock import LOCK, TURNSTILE, writer_lock
from index.store.embedded.manifest import DERIVED, Manifest
from index.store.embedded.read_only import is_read_only

GITIGNORE = ".gitignore"
PRIVATE = 0o700
USUAL_MODES = (0o755, 0o775)  # what `mkdir` gives; any other mode was somebody's choice


@contextmanager
def claim_folder(folder: Path, shown: Path, *, is_restoring: bool = False) -> Iterator[None]:
    """Hold the writer's lock. The folder must be an index, or else new or empty."""
    if is_read_only(folder):
        raise read_only(shown)
    with explaining_failures(folder):
        if (folder / STORE).exists():
            with suppress(DamagedStoreError, EmptyStoreError):  # the writer finds these itself
                DocumentStore(folder).close()  # refuses a newer format before the lock is touched
        elif folder.is_file() or _holds_other_things(folder, is_restoring):
            raise SearcherError(
                f"{shown} holds something other than an index (there is no {STORE} in it), "
                "and was left as it is",
                "Give --index a new or empty folder",
            )
        folder.mkdir(PRIVATE, parents=True, exist_ok=True)
        _protect(folder)
    with writer_lock(folder):
        sweep_drafts(folder)  # a restore that was killed may have left a copy of the store
        yield


@contextmanager
def open_for_writing(folder: Path) -> Iterator[DocumentStore]:
    """Open the store under the writer's lock. A failed write leaves none of its files behind."""
    with closing(DocumentStore(folder, create=True)) as store:
        try:
            yield store
        except BaseException:
            with suppress(SearcherError, OSError):
                store.end_reading()
                store.empty_log()
                delete_files(Manifest.parse(store.manifest_text()).orphan_files(folder))
            raise


def _protect(folder: Path) -> None:
    """Close the folder to other users and to Git, once, so that its owner can open it again."""
    if (folder / GITIGNORE).exists() and (folder / STORE).exists():
        return
    with suppress(OSError):  # the folder is another user's, or its disk has no modes
        facts = folder.stat()
        has_other_users = any(path.lstat().st_uid != facts.st_uid for path in folder.iterdir())
        if stat.S_IMODE(facts.st_mode) in USUAL_MODES and not has_other_users:
            folder.chmod(PRIVATE)
    with suppress(OSError), (folder / GITIGNORE).open("xb") as file:
        file.write(b"# This index holds the text of your documents.\n*\n")


def _holds_other_things(folder: Path, is_restoring: bool) -> bool:
    """Return whether a folder has files that are not ours. A restore accepts an index's remains."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if STORE in names:  # another writer has just made it
        return False
    if is_restoring:
        names = {
            name for name in names - {CACHE, DERIVED} if not name.startswith((STORE, REPLACED))
        }
    return bool(names - {GITIGNORE, LOCK, TURNSTILE})
