"""Formats that hold one document per record. Each has `read(stream, suffix, fields)`."""

from collections.abc import Iterator
from typing import IO

from index.ingest.readers.catalogue import Format
from index.ingest.readers.folders import FoundFile
from index.ingest.readers.records.fields import Fields, MissingFieldError, RecordReader
from index.ingest.readers.skips import SkipKind, Skipped, UnreadableError
from index.ingest.readers.streams import suffix_of
from index.text.documents import Document

PROBE_RECORDS = 1000
"""A file whose first so many records all lack a field is refused once, not record by record."""


def read_records(
    stream: IO[bytes], format: Format, file: FoundFile, fields: Fields
) -> Iterator[Document | Skipped]:
    """Raises `UnreadableError` when the file as a whole fails."""
    records = format.read(stream, suffix_of(file.path), fields)
    reader = RecordReader(file, fields)
    lacking: list[Skipped] = []  # held back while no record has had the fields
    missing: UnreadableError | None = None
    probing = True
    for line, record in records:
        outcome: Document | Skipped
        try:
            outcome = reader.document(line, record)
        except UnreadableError as error:
            outcome = error.skipped(file.id, line)
            if probing and isinstance(error, MissingFieldError):
                lacking.append(outcome)
                missing = missing or error
                if len(lacking) == PROBE_RECORDS:
                    break
                continue
        if probing:
            probing = False
            yield from lacking
        yield outcome
    if probing:
        raise missing or UnreadableError(SkipKind.EMPTY, "the file has no records")
