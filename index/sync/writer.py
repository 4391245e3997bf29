"""A writer's view of a collection: which file gave which documents, and when."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from index.readers import Fields, Skipped
from index.text.documents import Document

UPLOAD = "upload:"
"""The prefix that makes an upload's name into the id of its source and of its file."""


def is_upload(file: str) -> bool:
    return file.startswith(UPLOAD)


def name_of(file: str) -> str:
    """Return the name from which the ids of a file's documents are made."""
    return file.removeprefix(UPLOAD)


def is_derived(id: str, file: str) -> bool:
    """Return whether an id was made from its file's name, and not given by a record."""
    name = name_of(file)
    return bool(name) and (id == name or id.startswith(f"{name}#"))


def rebase_id(id: str, old_file: str, new_file: str) -> str:
    """Return the id that a document has after its file has moved. A record keeps a given id."""
    return new_file + id.removeprefix(old_file) if is_derived(id, old_file) else id


@dataclass(frozen=True)
class Source:
    """A file or folder that was given to `index`, or an upload, and how to read it."""

    root: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: Fields = field(default_factory=Fields)
    device: int | None = None
    """The device that it was on, which tells an empty mount point from an emptied folder."""
    home: str | None = None
    """The index's folder when the source was last read, which tells if the two moved together."""
    follow_links: bool = False
    """Whether links that lead out of the source are followed."""

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Source":
        """Rebuild a source from the JSON of its `asdict`."""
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
    shadowed_ids: tuple[str, ...] = ()
    """The ids of an upload's records whose stored versions come from newer files."""


@dataclass(frozen=True, slots=True)
class Stored:
    """Enough of a stored document to tell whether it has changed."""

    fingerprint: int
    modified: float | None


@dataclass(frozen=True)
class Trace:
    """A note that a text has left an id, or arrived at one. An id has at most one of each."""

    event: Literal["left", "arrived"]
    id: str
    text_key: int
    """A hash of the text."""
    record_key: int = 0
    """A hash of all the fields, which tells records with one text apart. 0 for a whole file."""
    sketch: str = ""
    """A sketch of the text that left, by which an edited version is recognised."""
    file: str = ""
    """The file that it left."""
    with_file: bool = False
    """Whether that whole file went, so that a later file of its name may be unrelated."""


class FileStamp(NamedTuple):
    """What a removed file is recognised by after a rename."""

    size: int
    modified_ns: int
    digest: int


@dataclass(frozen=True)
class Removal:
    """A document, file or folder that the user took out, and that a refresh must leave out."""

    id: str
    file: str
    """The file in which it was last seen, or the removed path itself."""
    text_key: int = 0
    record_key: int = 0
    sketch: str = ""
    """The two keys and the sketch are as in `Trace`. A table or a folder has none of them."""
    is_absent: bool = False
    """Whether a run has found it gone. An unrelated document may then have its id."""
    stamp: FileStamp | None = None
    """Only a whole file has a stamp."""
    with_folder: bool = False
    """Whether it went only as a part of a removed folder."""
    exceptions: tuple[str, ...] = ()
    """The paths in a removed folder, relative to it, that the user has asked for again."""
    source: Source | None = None
    """The options of a removed source, which undoing the removal restores."""

    @property
    def is_path(self) -> bool:
        return self.id == self.file

    def to_row(self) -> tuple[str, str, int, int, str]:
        """Return the id, the file, the two keys, and the other attributes as JSON."""
        rest = asdict(self)
        first = rest.pop("id"), rest.pop("file"), rest.pop("text_key"), rest.pop("record_key")
        return *first, json.dumps(rest)

    @classmethod
    def from_row(
        cls, id: str, file: str, text_key: int, record_key: int, details: str = "{}"
    ) -> "Removal":
        rest = json.loads(details)
        rest["stamp"] = FileStamp(*rest["stamp"]) if rest.get("stamp") else None
        rest["source"] = Source.from_json(rest["source"]) if rest.get("source") else None
        rest["exceptions"] = tuple(rest.get("exceptions", ()))
        return cls(id, file, text_key, record_key, **rest)


class KnownFiles(Protocol):
    """The sources of a collection, and the files that were read from them."""

    home: str | None
    """The id of the index's folder. None if the backend has no local folder."""

    def sources(self) -> list[Source]: ...

    def files(self, root: str) -> list[FileState]: ...


def all_files(known: KnownFiles) -> Iterator[FileState]:
    return (state for source in known.sources() for state in known.files(source.root))


class IndexWriter(KnownFiles, Protocol):
    """Changes a collection. Readers see the changes at a checkpoint that commits, or at the end."""

    cache_folder: Path | None
    """Where to keep what can be computed again. None if the backend has no local folder."""

    def verify(self) -> None:
        """Raise an error if the store is damaged. This reads all of it."""

    def put_source(self, source: Source) -> None: ...

    def delete_source(self, root: str) -> None: ...

    def put_file(self, state: FileState) -> None: ...

    def delete_file(self, file: str) -> None:
        """Forget a file's state. Its documents stay."""

    def mark_unread(self, file: str) -> None:
        """Make the next run read a file again, even if it has not changed."""

    def prefetch_files(self, files: Sequence[str]) -> None:
        """Announce the files that are read next, so a remote backend can look them up at once."""

    def prefetch_ids(self, ids: Sequence[str]) -> None:
        """Announce the ids that `source_file` is called with next."""

    def documents_from(self, file: str) -> dict[str, Stored]:
        """Return what is stored from a file, by id."""

    def source_file(self, id: str) -> str | None:
        """Return a document's file, "" if it was added without one, or None if it is not stored."""

    def put(self, document: Document, file: str) -> None:
        """Add a document, or replace the one with its id."""

    def delete(self, id: str) -> None: ...

    def move(self, id: str, document: Document, file: str) -> None:
        """Replace a document with itself under another id, path or file."""

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        """Yield the stored documents among these ids, with the labels of their sources."""

    def text_keys(self, ids: Sequence[str]) -> dict[str, int]:
        """Return a hash of the text of each stored document among these ids."""

    def annotated_ids(self) -> set[str]:
        """Return the ids that have a rating, or a label that was given in the index."""

    def manual_labels(self) -> dict[str, str | None]:
        """Return the latest label that a person gave to each id. None is a cleared label."""

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        """Move ratings and labels to new ids, in one step with the changes to the traces."""

    def hand_down_labels(self, id: str, heirs: Sequence[str]) -> None:
        """Move a document's labels to each of the records that it has been split into."""

    def traces(self) -> list[Trace]: ...

    def put_trace(self, trace: Trace) -> None: ...

    def delete_trace(self, trace: Trace) -> None: ...

    def removals(self) -> list[Removal]: ...

    def put_removal(self, removal: Removal) -> None: ...

    def delete_removal(self, id: str) -> None: ...

    def checkpoint(self) -> None:
        """Mark a point at which the run could resume, and commit if the batch is full."""

    def take_refusals(self) -> list[Skipped]:
        """Return the documents that the backend would not store. Their files stay unread."""
