"""Uploaded files, read in memory. A name tells only a file's format, and what to call it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from index.base.errors import SearcherError
from index.ingest.readers import Fields, SkipKind, Skipped, read_bytes
from index.ingest.readers.folders import is_asset
from index.ingest.sync import MAX_REASONS, Outcome
from index.text.documents import Document
from searcher.api.index import Index
from searcher.api.internal import add_with_outcomes, exists

__all__ = ["Fields", "TooLargeError", "add_uploads", "read_as_query", "read_to_add", "read_uploads"]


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
    name: str,
    content: bytes,
    label: str | None,
    max_documents: int,
    max_characters: int,
    fields: Fields | None = None,
) -> tuple[list[Document], list[Outcome]]:
    """The documents, with `label` where they have none, and the records that were skipped."""
    documents, skips, characters = list[Document](), list[Outcome](), 0
    for count, outcome in enumerate(_read(name, content, fields), 1):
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


@dataclass(frozen=True)
class Upload:
    name: str
    documents: list[Document]
    skips: list[Outcome]


@dataclass(frozen=True)
class Receipt:
    """What became of one uploaded file."""

    name: str
    added: int
    replaced: int
    skipped: int
    reasons: list[str]
    """Of the first few skips."""


def read_uploads(
    files: Iterable[tuple[str, bytes, str | None]],
    fields: Fields,
    max_documents: int,
    max_characters: int,
) -> list[Upload]:
    """Of each name, content and label. The files share the limits, and none spoils the others."""
    uploads = []
    for name, content, label in files:
        try:
            if is_asset(name.rpartition("/")[2]):
                raise SearcherError("not a document")
            read = read_to_add(name, content, label, max_documents, max_characters, fields)
        except SearcherError as error:
            read = [], [Outcome(name, "skipped", str(error).removeprefix(f"cannot read {name}: "))]
        uploads.append(upload := Upload(name, *read))
        max_documents -= len(upload.documents)
        max_characters -= sum(len(each.text) for each in upload.documents)
    return uploads


def add_uploads(index: Index, uploads: list[Upload]) -> list[Receipt]:
    """As one change. A document is skipped if an indexed file, or another upload, has its id."""
    ids = [each.id for upload in uploads for each in upload.documents]
    holders = dict(zip(ids, index._collection.holders(ids), strict=True)) if exists(index) else {}
    accepted: list[Upload] = []
    for upload in uploads:
        accepted.append(own := Upload(upload.name, [], [*upload.skips]))
        for document in upload.documents:
            if holder := holders.get(document.id):
                reason = f"{SkipKind.DUPLICATE_ID}: {document.id!r} is held by {holder}"
                own.skips.append(Outcome(upload.name, "skipped", reason))
            else:
                holders[document.id] = upload.name
                own.documents.append(document)
    documents = [each for upload in accepted for each in upload.documents]
    outcomes = add_with_outcomes(index, documents) if documents else []
    new = {outcome.source for outcome in outcomes if outcome.status == "added"}

    def receipt(upload: Upload) -> Receipt:
        added = sum(each.id in new for each in upload.documents)
        reasons = [skip.reason or "" for skip in upload.skips[:MAX_REASONS]]
        return Receipt(
            upload.name, added, len(upload.documents) - added, len(upload.skips), reasons
        )

    return [*map(receipt, accepted)]


def _read(name: str, content: bytes, fields: Fields | None = None) -> Iterator[Document | Skipped]:
    # Its folders tell it from a namesake. As a relative path, it cannot pass for a server's file.
    parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:(\\fakepath)?(?=[/\\])", "", name))
    name = "/".join(part for part in parts if part not in ("", ".", "..")) or "upload"
    for outcome in read_bytes(name, content, fields):
        if isinstance(outcome, Skipped) and outcome.line is None:
            raise SearcherError(f"cannot read {name}: {outcome.reason}")
        yield outcome
