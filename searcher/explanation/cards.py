"""A card is the short description of a document that a list shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from index.sync.writer import name_of
from index.text.documents import Document
from searcher.explanation.excerpts import LEADER
from searcher.search.engine import Engine

OPENING_CHARACTERS = 240  # two lines


@dataclass(frozen=True)
class Card:
    """A document's name, label and first lines.

    Attributes:
        suggested: Whether the label is a suggestion that nobody has confirmed.
        opening: The start of the text on one line, without the title.
        has_original: Whether the document is a whole file, which `Catalog.original` can find.
        source: The path or the upload's name that it was read from, if it came from a file.
        recognised: Whether some of its text was read from a scan.
    """

    id: str
    title: str | None
    label: str | None
    suggested: bool
    opening: str
    has_original: bool
    source: str | None
    recognised: bool


def build_cards(engine: Engine, documents: Sequence[Document]) -> list[Card]:
    files = engine.collection.source_files([each.id for each in documents])
    return [
        Card(
            each.id,
            each.title,
            each.label,
            each.suggested,
            _opening(each),
            has_original=file == each.id,
            source=name_of(file) if file else None,
            recognised=each.recognised,
        )
        for each, file in zip(documents, files, strict=True)
    ]


def _opening(document: Document) -> str:
    head = LEADER.sub("…", document.text[: 8 * OPENING_CHARACTERS])
    start = " ".join(head.split()).lstrip("# ")
    body = start.removeprefix(document.title or "").lstrip() or start
    if len(body) <= OPENING_CHARACTERS:
        return body
    return f"{body[:OPENING_CHARACTERS].rsplit(' ', 1)[0]} …"
