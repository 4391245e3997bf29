"""What the page says of a document wherever it names one, and its original file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import path_of
from index.text.documents import Document
from searcher.explanation.excerpts import LEADER
from searcher.search.engine import Engine

OPENING = 240  # characters: two lines


@dataclass(frozen=True)
class Card:
    id: str
    title: str | None
    label: str | None
    suggested: bool
    opening: str
    has_original: bool


def cards_of(engine: Engine, documents: Sequence[Document]) -> list[Card]:
    holders = engine.collection.source_files([each.id for each in documents])
    return [
        Card(each.id, each.title, each.label, each.suggested, _opening(each), holder == each.id)
        for each, holder in zip(documents, holders, strict=True)
    ]


def original_of(engine: Engine, id: str) -> Path:
    """Only a whole file that indexing read. A document's `path` is its author's word: unused."""
    (id,) = engine.stored_ids([id])
    if engine.collection.source_files([id]) != [id]:
        raise SearcherError("this document was uploaded, or is a record, so it has no original")
    path = path_of(id)
    # An id is a resolved path, so a link on the way there was put in since it was read.
    if not os.access(path, os.R_OK) or not path.is_file() or Path(os.path.realpath(path)) != path:
        raise SearcherError(f"{path.name} has been moved, deleted or locked since it was indexed")
    return path


def _opening(document: Document) -> str:
    start = " ".join(LEADER.sub("…", document.text[: 8 * OPENING]).split()).lstrip("# ")
    body = start.removeprefix(document.title or "").lstrip() or start
    return body if len(body) <= OPENING else f"{body[:OPENING].rsplit(' ', 1)[0]} …"
