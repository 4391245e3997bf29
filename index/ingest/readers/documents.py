"""Reading a file into the documents that it holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from index.ingest.readers import limits
from index.ingest.readers.cleaning import one_line
from index.ingest.readers.folders import FoundFile
from index.ingest.readers.formats import read_content
from index.ingest.readers.records import RECORD_SUFFIXES, read_records
from index.ingest.readers.records.fields import Fields
from index.ingest.readers.skips import Skipped, UnreadableError, failures_as_reasons, too_large
from index.ingest.readers.streams import open_bytes, suffix_of
from index.text.documents import Document

MAX_TITLE_LINE_LENGTH = 120
"""A longer first line is prose, not a title."""


def holds_records(path: Path) -> bool:
    """Whether the name is that of a file with one document per record."""
    return suffix_of(path) in RECORD_SUFFIXES


def read_documents(file: FoundFile, fields: Fields) -> Iterator[Document | Skipped]:
    """Never raises for bad content. A `Skipped` without a line comes last, and fails the file."""
    suffix = suffix_of(file.path)
    try:
        with failures_as_reasons(), open_bytes(file.path) as stream:
            if suffix in RECORD_SUFFIXES:
                yield from read_records(stream, suffix, file, fields)
            else:
                yield read_document(stream, file)
    except UnreadableError as error:
        yield Skipped(file.id, one_line(str(error)))


def read_document(stream: IO[bytes], file: FoundFile) -> Document:
    if file.size > limits.MAX_FILE_BYTES:
        raise too_large("the file", limits.MAX_FILE_BYTES)
    content = read_content(stream, suffix_of(file.path))
    return Document(
        file.id,
        content.text,
        content.title or _title_line(content.text) or _stem(file.path),
        file.label,
        file.id,
        content.metadata,
        file.modified_ns / 1e9,
        content.page_starts,
    )


def _title_line(text: str) -> str | None:
    line = text.lstrip()[: MAX_TITLE_LINE_LENGTH + 1].partition("\n")[0]
    is_title = len(line) <= MAX_TITLE_LINE_LENGTH and any(map(str.isalnum, line))
    return one_line(line) if is_title else None


def _stem(path: Path) -> str:
    return one_line(Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)
