"""A writer's view of a collection: which file gave which documents, and when."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from index.readers import Fields, Skipped
from index.text.documents import Document

UPLOAD = "upload:"
"""Comes before an upload's name, to make the id of its source and of its file."""


def is_upload(file: str) -> bool:
    return file.startswith(UPLOAD)


def name_of(file: str) -> str:
    """Return the name from which the ids of a file's documents are made."""
    return file.removeprefix(UPLOAD)


@dataclass(frozen=True)
class Source:
    """A file or folder that was given to `index`, or an upload, and how to read it."""

    root: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: Fields = field(default_factory=Fields)
    device: int | None = None
    """Tells an empty mount point from a folder that was emptied."""
    home: str | None = None
    """The index's folder when the source was last read, which tells if the two moved together."""
    follow_links: bool = False
    """Whether links that lead out of the source are followed."""

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> "Source":
        """From the JSON of `asdict`."""
        globs = tuple(content["include"]), tuple(content["exclude"])
        fields = Fields(**content["fields"])
        place = content["device"], content.get("home")
        return cls(content["root"], *globs, fields, *place, content.get("follow_links", False))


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
    columns: Fields | None = None
    """The columns that its records were built from, if it has records."""


@dataclass(frozen=True, slots=True)
class Stored:
    """Enough of a stored document to tell whether it has changed."""

    fingerprint: int
    modified: float | None


@dataclass(frozen=True)
class Trace:
    """A text has left an id, or arrived at one. An id has at most one trace of each."""

    event: Literal["left", "arrived"]
    id: str
    text_key: int
    record_key: int = 0
    """A hash of all the fields, which tells records with one text apart. 0 for a whole file."""


@dataclass(frozen=True)
class Removal:
    """A document, file or folder that the user took out, and that a refresh must leave out."""

    id: str
    file: str
    """The file that holds it, or the path itself. Empty once the record has left its file."""
    text_key: int = 0
    record_key: int = 0
    """Both keys are as in `Trace`."""


class KnownFiles(Protocol):
    home: str | None
    """The id of the index's folder. None if the backend has no local folder."""

    def sources(self) -> list[Source]: ...

    def files(self, root: str) -> list[FileState]: ...


class IndexWriter(KnownFiles, Protocol):
    """Changes become visible at a checkpoint that commits, or at the end."""

    cache_folder: Path | None
    """Where to keep what can be computed again. None if the backend has no local folder."""

    def verify(self) -> None:
        """Raises if the store is damaged. It takes a look at every page."""

    def put_source(self, source: Source) -> None: ...

    def delete_source(self, root: str) -> None: ...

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

    def move(self, id: str, document: Document, file: str) -> None:
        """Replace a document with itself under another id, path or file."""

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        """Those that are stored, with the labels of their sources."""

    def text_keys(self, ids: Sequence[str]) -> dict[str, int]:
        """A hash of the text of each that is stored."""

    def annotated_ids(self) -> set[str]:
        """Those with a rating, or a label that was given in the index."""

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        """All at once, so that ids may swap, and together with the changes to the traces."""

    def hand_down_labels(self, id: str, heirs: Sequence[str]) -> None:
        """Move a document's labels to each of the records that it has been split into."""

    def traces(self) -> list[Trace]: ...

    def put_trace(self, trace: Trace) -> None: ...

    def delete_trace(self, trace: Trace) -> None: ...

    def removals(self) -> list[Removal]: ...

    def put_removal(self, removal: Removal) -> None: ...

    def delete_removal(self, id: str) -> None: ...

    def checkpoint(self) -> None:
        """A point where the run could resume. Commits if the batch is full."""

    def take_refusals(self) -> list[Skipped]:
        """Called last. The documents that the backend would not store; their files stay unread."""
