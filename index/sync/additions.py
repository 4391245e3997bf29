"""Adds documents that come from no file."""

import json
from collections.abc import Iterable

from index.base.errors import SearcherError
from index.sync.prefetch import with_prefetch
from index.sync.writer import IndexWriter, is_upload
from index.text.documents import Document, is_date


def add_documents(writer: IndexWriter, documents: Iterable[Document]) -> None:
    """Store documents. One replaces another with its id, and undoes that id's removal."""
    removed = {removal.id for removal in writer.removals()}
    storable = map(_storable, documents)
    for document in with_prefetch(storable, lambda ds: writer.prefetch_ids([d.id for d in ds])):
        if document.id in removed:
            writer.delete_removal(document.id)
        if (holder := writer.source_file(document.id)) and not is_upload(holder):
            raise SearcherError(
                f"the id {document.id!r} is held by {holder}", "Change that file, or use another id"
            )
        writer.put(document, holder or "")
        writer.checkpoint()


def _storable(document: Document) -> Document:
    if not isinstance(document.id, str) or not document.id:
        raise SearcherError(f"the id {document.id!r} is not a string with something in it")
    if not isinstance(document.text, str) or not document.text.strip():
        raise SearcherError(f"the document {document.id!r} has no text", "Give it some")
    if not all(isinstance(part, str | None) for part in (document.title, document.label)):
        raise SearcherError(f"the title and label of {document.id!r} must be strings or None")
    if document.modified is not None and not is_date(document.modified):
        raise SearcherError(
            f"the document {document.id!r} has no valid date",
            "Give `modified` in seconds since 1970",
        )
    try:
        parts = [document.id, document.text, document.title, document.label, document.path]
        json.dumps([*parts, dict(document.metadata)], ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise SearcherError(
            f"the document {document.id!r} holds something that JSON cannot ({error})"
        ) from error
    return document
