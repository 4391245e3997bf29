"""Uploaded files, read in memory. A name tells only a file's format, and what to call it."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from index.base.errors import SearcherError
from index.ingest.readers import Fields, FoundFile, Skipped, holds_records
from index.ingest.readers.documents import read_document
from index.ingest.readers.records import read_records
from index.ingest.readers.skips import UnreadableError, failures_as_reasons
from index.ingest.readers.streams import suffix_of, unpacked
from index.ingest.sync import Outcome
from index.text.documents import Document
from searcher.web import limits
from searcher.web.errors import TooLargeError

FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""For OpenAPI."""


def read_as_query(name: str, content: bytes) -> Document:
    first, *others = islice(_read(name, content), 2)
    if others:
        raise SearcherError(
            f"{name} holds several records, and a query is one text. "
            "Add the file to the collection, or paste one record's text"
        )
    if isinstance(first, Skipped):
        raise SearcherError(f"cannot read {name}, line {first.line}: {first.reason}")
    if len(first.text) > limits.MAX_QUERY_CHARACTERS:
        raise TooLargeError(
            f"{name} has over {limits.MAX_QUERY_CHARACTERS:,} characters. Search with a part of it"
        )
    return first


def read_to_add(
    name: str, content: bytes, label: str | None
) -> tuple[list[Document], list[Outcome]]:
    """The documents, with `label` where they have none, and the records that were skipped."""
    documents, skips, characters = list[Document](), list[Outcome](), 0
    for count, outcome in enumerate(_read(name, content), 1):
        if isinstance(outcome, Skipped):
            skips.append(Outcome(name, "skipped", f"line {outcome.line}: {outcome.reason}"))
        else:
            documents.append(replace(outcome, label=outcome.label or label))
            characters += len(outcome.text) + len(str(outcome.metadata))
        if count > limits.MAX_ADDED_DOCUMENTS or characters > limits.MAX_ADDED_CHARACTERS:
            raise TooLargeError(
                f"{name} holds over {limits.MAX_ADDED_DOCUMENTS:,} records or "
                f"{limits.MAX_ADDED_CHARACTERS:,} characters. Add it with: searcher index FILE"
            )
    return documents, skips


def _read(name: str, content: bytes) -> Iterator[Document | Skipped]:
    name = re.split(r"[/\\]", name)[-1] or "upload"
    file = FoundFile(Path(name), name, None, len(content), 0, 0)
    try:
        with failures_as_reasons():
            stream = unpacked(io.BytesIO(content))
            if holds_records(file.path):
                outcomes = read_records(stream, suffix_of(file.path), file, Fields())
            else:
                outcomes = iter([read_document(stream, file)])
            for outcome in outcomes:
                if isinstance(outcome, Document):
                    outcome = replace(outcome, path=None, modified=outcome.modified or None)
                yield outcome
    except UnreadableError as error:
        raise SearcherError(f"cannot read {name}: {error}") from error
