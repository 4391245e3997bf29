"""Changing what a collection holds, other than by following files."""

import json
from collections.abc import Iterable, Sequence

from index.base.errors import SearcherError
from index.ingest.prefetch import with_prefetch
from index.ingest.readers import id_of_argument
from index.ingest.signatures import prune_text_cache
from index.ingest.sources import forget
from index.ingest.writer import IndexWriter
from index.text.documents import Document


def add_documents(writer: IndexWriter, documents: Iterable[Document]) -> None:
    storable = map(_storable, documents)
    for document in with_prefetch(storable, lambda ds: writer.expect_documents([d.id for d in ds])):
        if holder := writer.holder(document.id):
            raise SearcherError(
                f"the id {document.id!r} is held by {holder}. Change that file, or use another id"
            )
        writer.put(document, "")
        writer.checkpoint()


def remove_documents(writer: IndexWriter, ids: Sequence[str]) -> list[str]:
    """Each is an id, or the path of an indexed file or folder. If one is unknown, nothing goes."""
    removed: list[str] = []
    writer.expect_documents(ids)
    for id in dict.fromkeys(ids):
        holder = writer.holder(id)
        if holder is not None and holder != id:
            writer.delete(id)
            removed.append(id)
            writer.mark_unread(holder)
            continue
        path = id_of_argument(id)
        is_source = any(source.root == path for source in writer.sources())
        gone = forget(writer, path) if path else []
        if not gone and not is_source and not {id, path} & set(removed):
            raise SearcherError(
                f"no document {id!r} in the index, so nothing was removed. "
                "List the ids with: searcher export"
            )
        removed += gone
    prune_text_cache(writer)
    return removed


def _storable(document: Document) -> Document:
    if not isinstance(document.id, str) or not document.id:
        raise SearcherError(f"the id {document.id!r} is not a string with something in it")
    if not isinstance(document.text, str) or not document.text.strip():
        raise SearcherError(f"the document {document.id!r} has no text. Give it some")
    if not all(isinstance(part, str | None) for part in (document.title, document.label)):
        raise SearcherError(f"the title and label of {document.id!r} must be strings or None")
    try:
        parts = [document.id, document.text, document.title, document.label, document.path]
        json.dumps([*parts, dict(document.metadata)], ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise SearcherError(
            f"the document {document.id!r} holds something that JSON cannot ({error})"
        ) from error
    return document
