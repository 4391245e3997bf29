"""Formats that hold one document per record."""

from collections.abc import Iterator
from typing import IO

from index.ingest.readers.folders import FoundFile
from index.ingest.readers.limits import MB
from index.ingest.readers.records.fields import Fields, MissingFieldError, RecordReader
from index.ingest.readers.records.json_values import json_records
from index.ingest.readers.records.tables import table_records
from index.ingest.readers.skips import Skipped, UnreadableError
from index.ingest.readers.streams import as_text
from index.text.documents import Document

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", *TABLE_SUFFIXES)

JSON_SCAN_BYTES = 2 * MB
"""JSON is UTF-8 by its standard, so a big file is not unpacked twice to make sure."""

PROBE_RECORDS = 1000
"""A file whose first so many records all lack a field is refused once, not record by record."""


def read_records(
    stream: IO[bytes], suffix: str, file: FoundFile, fields: Fields
) -> Iterator[Document | Skipped]:
    """Raises `UnreadableError` when the file as a whole fails."""
    if suffix in TABLE_SUFFIXES:
        records = table_records(as_text(stream), fields.required(), suffix)
    else:
        records = json_records(as_text(stream, scan=JSON_SCAN_BYTES), fields.text or "text", suffix)
    reader = RecordReader(file, fields)
    lacking: list[Skipped] = []  # held back while no record has had the fields
    probing = True
    for line, record in records:
        outcome: Document | Skipped
        try:
            outcome = reader.document(line, record)
        except UnreadableError as error:
            outcome = Skipped(file.id, str(error), line)
            if probing and isinstance(error, MissingFieldError):
                lacking.append(outcome)
                if len(lacking) == PROBE_RECORDS:
                    break
                continue
        if probing:
            probing = False
            yield from lacking
        yield outcome
    if probing:
        raise UnreadableError(lacking[0].reason if lacking else "empty: the file has no records")
