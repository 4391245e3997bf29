"""Uploaded files, read in memory. A name tells only a file's format, and what to call it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from index.base.errors import SearcherError
from index.ingest.readers import Skipped, read_bytes
from index.ingest.sync import Outcome
from index.text.documents import Document


class TooLargeError(SearcherError):
    """An upload is past a limit."""


def read_as_query(name: str, content: bytes, max_characters: int) -> Document:
    first, *others = islice(_read(name, content), 2)
    if others:
        raise SearcherError(
            f"{name} holds several records, and a query is one text. "
            "Add the file to the collection, or paste one record's text"
        )
    if isinstance(first, Skipped):
        raise SearcherError(f"cannot read {name}, {first}")
    if len(first.text) > max_characters:
        raise TooLargeError(
            f"{name} has over {max_characters:,} characters. Search with a part of it"
        )
    return first


def read_to_add(
    name: str, content: bytes, label: str | None, max_documents: int, max_characters: int
) -> tuple[list[Document], list[Outcome]]:
    """The documents, with `label` where they have none, and the records that were skipped."""
    documents, skips, characters = list[Document](), list[Outcome](), 0
    for count, outcome in enumerate(_read(name, content), 1):
        if isinstance(outcome, Skipped):
            reason = str(outcome)
            skips.append(Outcome(name, "skipped", reason, outcome.kind))
        else:
            documents.append(replace(outcome, label=outcome.label or label))
            characters += len(outcome.text) + len(str(outcome.metadata))
        if count > max_documents or characters > max_characters:
            raise TooLargeError(
                f"{name} holds over {max_documents:,} records or "
                f"{max_characters:,} characters. Add it with: searcher index FILE"
            )
    return documents, skips


def _read(name: str, content: bytes) -> Iterator[Document | Skipped]:
    # Its folders tell it from a namesake. As a relative path, it cannot pass for a server's file.
    parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:(\\fakepath)?(?=[/\\])", "", name))
    name = "/".join(part for part in parts if part not in ("", ".", "..")) or "upload"
    for outcome in read_bytes(name, content):
        if isinstance(outcome, Skipped) and outcome.line is None:
            raise SearcherError(f"cannot read {name}: {outcome.reason}")
        yield outcome
