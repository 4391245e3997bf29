"""Changing what a collection holds, other than by following files."""

import json
from collections.abc import Iterable, Sequence

from index.base.errors import SearcherError
from index.ingest.following import Follower
from index.ingest.prefetch import with_prefetch
from index.ingest.readers import id_of_argument
from index.ingest.signatures import prune_text_cache
from index.ingest.sources import forget
from index.ingest.writer import IndexWriter
from index.text.documents import Document, is_date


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
    follower, removed, paths = Follower(writer), [], {}
    writer.expect_documents(ids)
    for id in dict.fromkeys(ids):
        holder = writer.holder(id)
        if holder is None or holder == id:
            paths[id_of_argument(id) or ""] = id
        else:
            follower.delete([id], holder)
            removed.append(id)
            writer.mark_unread(holder)
    gone, unknown = forget(writer, follower, set(paths)) if paths else ([], set())
    if unknown := unknown - set(removed):
        raise SearcherError(
            f"no document {paths[min(unknown)]!r} in the index, so nothing was removed. "
            "List the ids with: searcher export"
        )
    follower.settle()
    prune_text_cache(writer)
    return removed + gone


def _storable(document: Document) -> Document:
    if not isinstance(document.id, str) or not document.id:
        raise SearcherError(f"the id {document.id!r} is not a string with something in it")
    if not isinstance(document.text, str) or not document.text.strip():
        raise SearcherError(f"the document {document.id!r} has no text. Give it some")
    if not all(isinstance(part, str | None) for part in (document.title, document.label)):
        raise SearcherError(f"the title and label of {document.id!r} must be strings or None")
    if document.modified is not None and not is_date(document.modified):
        raise SearcherError(
            f"the document {document.id!r} has no valid date. Give `modified` in seconds since 1970"
        )
    try:
        parts = [document.id, document.text, document.title, document.label, document.path]
        json.dumps([*parts, dict(document.metadata)], ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise SearcherError(
            f"the document {document.id!r} holds something that JSON cannot ({error})"
        ) from error
    return document
