"""Describes the sources of a collection, from what was stored when they were last read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from index.readers import Skipped, path_of
from index.sync.writer import FileState, Source, is_upload, name_of


@dataclass(frozen=True)
class TableColumns:
    """The columns that were used in one file of records.

    Attributes:
        file: The file's path, or the upload's name.
        text: The columns that were joined into the text.
        title: The column of the titles, if there is one.
        id: The column of the ids, if there is one.
        label: The column of the labels, if there is one.
    """

    file: str
    text: tuple[str, ...]
    title: str | None
    id: str | None
    label: str | None


@dataclass(frozen=True)
class SourceSummary:
    """A folder, file or upload that was added to the index.

    Attributes:
        id: Its path, or `upload:NAME`. `Index.remove` takes it.
        name: Its path, or the upload's name.
        kind: Whether it is a folder, a file or an upload.
        is_missing: Whether nothing is at its path now.
        files: How many files were read from it.
        documents: How many documents it has in the index.
        columns: The columns of each of its files of records.
        skips: The files and records that were read, but gave no document.
        include: The globs of the files to read.
        exclude: The globs of the files to leave out.
    """

    id: str
    name: str
    kind: Literal["folder", "file", "upload"]
    is_missing: bool
    files: int
    documents: int
    columns: tuple[TableColumns, ...]
    skips: tuple[Skipped, ...]
    include: tuple[str, ...]
    exclude: tuple[str, ...]


def summarise(
    source: Source, files: Sequence[FileState], counts: Mapping[str, int]
) -> SourceSummary:
    """Describe a source. `counts` has the number of documents from each file."""
    from index.sync.following import is_missing  # A search imports this module for its types.

    root, files = source.root, sorted(files, key=lambda file: file.id)
    is_file = path_of(root).is_file() or [file.id for file in files] == [root]
    return SourceSummary(
        id=root,
        name=name_of(root),
        kind="upload" if is_upload(root) else "file" if is_file else "folder",
        is_missing=is_missing(root),
        files=len(files),
        documents=sum(counts.get(file.id, 0) for file in files),
        columns=tuple(
            TableColumns(name_of(file.id), **vars(file.columns)) for file in files if file.columns
        ),
        skips=tuple(skip for file in files for skip in file.skips),
        include=source.include,
        exclude=source.exclude,
    )
