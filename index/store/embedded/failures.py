"""The errors that say why an index's folder cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from index.base.errors import BusyError, SearcherError

STORE = "searcher-index.sqlite"
OTHER_DOCUMENTS = "the derived files hold other documents than the store"


class EmptyStoreError(SearcherError):
    """The store has no tables: its creation is under way or was cut short, or it was emptied."""


class DamagedStoreError(SearcherError):
    def __init__(self, folder: Path, fault: str) -> None:
        super().__init__(
            f"{folder / STORE} is damaged ({fault})",
            "Run: searcher restore BACKUP. Without a backup, move the index away and create it "
            "again with: searcher index FOLDER",
        )
        self.folder, self.fault = folder, fault

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.folder, self.fault)


def busy(folder: Path) -> BusyError:
    return BusyError(
        f"another process is writing to the index at {folder}", "Try again when it has finished"
    )


def unusable(folder: Path, cause: str) -> SearcherError:
    return SearcherError(
        f"cannot use the index at {folder} ({cause})",
        "It is as its last commit left it: check the free space and the permissions, and try again",
    )


def needs_rebuild(fault: object) -> SearcherError:
    return SearcherError(str(fault), "Repair the index with: searcher rebuild")


def read_only(folder: Path, change: str = "") -> SearcherError:
    return SearcherError(
        f"the index at {folder} is read-only{change and f', and {change}'}",
        "Get permission to write to it, or work on a copy",
    )


@contextmanager
def explaining_failures(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into an error about the index. Never run a caller's code in it."""
    try:
        yield
    except OSError as error:
        if error.filename is None:  # a closed terminal, say: nothing to do with the index
            raise
        raise unusable(folder, (error.strerror or str(error)).lower()) from error
