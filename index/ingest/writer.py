"""A writer's view of a collection: which file gave which documents, and when."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from index.ingest.readers import Fields, Skipped
from index.text.documents import Document


@dataclass(frozen=True)
class Source:
    """A file or folder that was given to `index`, and how to read it."""

    root: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: Fields = field(default_factory=Fields)
    device: int | None = None
    """Tells an empty mount point from a folder that was emptied."""

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> "Source":
        """From the JSON of `asdict`."""
        globs = tuple(content["include"]), tuple(content["exclude"])
        return cls(content["root"], *globs, Fields(**content["fields"]), content["device"])


@dataclass(frozen=True)
class FileState:
    """A file as it was when it was last read to its end."""

    id: str
    root: str
    """The root of its source."""
    signature: str
    """See `Signature`. Empty if the file must be read again in any case."""
    skips: tuple[Skipped, ...] = ()
    tolerated: int = 0
    """How many bad records it had when its documents were last known to be complete."""


@dataclass(frozen=True, slots=True)
class Stored:
    """Enough of a stored document to tell whether it has changed."""

    fingerprint: int
    modified: float | None


class IndexWriter(Protocol):
    """Changes become visible at a checkpoint that commits, or at the end."""

    cache_folder: Path | None
    """Where to keep what can be computed again. None if the backend has no local folder."""

    def sources(self) -> list[Source]: ...

    def put_source(self, source: Source) -> None: ...

    def delete_source(self, root: str) -> None: ...

    def files(self, root: str) -> list[FileState]: ...

    def put_file(self, state: FileState) -> None: ...

    def delete_file(self, file: str) -> None:
        """Forget its state. Its documents stay."""

    def mark_unread(self, file: str) -> None:
        """Have it read again on the next run, changed or not."""

    def expect_files(self, files: Sequence[str]) -> None:
        """These will be read next. A remote backend can look them up in one trip."""

    def expect_documents(self, ids: Sequence[str]) -> None:
        """`holder` will be called for these next."""

    def documents_from(self, file: str) -> dict[str, Stored]:
        """By id."""

    def holder(self, id: str) -> str | None:
        """The file that holds this id; the empty string if it was added without one; else None."""

    def put(self, document: Document, file: str) -> None:
        """Add it, or replace the one with its id."""

    def delete(self, id: str) -> None: ...

    def text_key(self, id: str) -> int:
        """A hash of a stored document's text, by which a renamed file is recognised."""

    def rename_in_ratings(self, old: str, new: str) -> None: ...

    def checkpoint(self) -> None:
        """A point where the run could resume. Commits if the batch is full."""

    def take_refusals(self) -> list[Skipped]:
        """Called last. The documents that the backend would not store; their files stay unread."""
