"""A card is the short description of a document that a list shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from index.sync.writer import name_of
from index.text.documents import Document
from searcher.explanation.excerpts import LEADER
from searcher.search.engine import Engine, retry_on_removal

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
        language: The code of its language, if that is not the collection's main one.
    """

    id: str
    title: str | None
    label: str | None
    suggested: bool
    opening: str
    has_original: bool
    source: str | None
    recognised: bool
    language: str | None


def build_cards(engine: Engine, documents: Sequence[Document]) -> list[Card]:
    files = engine.collection.source_files([each.id for each in documents])
    languages = _find_other_languages(engine, documents)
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
            language=language,
        )
        for each, file, language in zip(documents, files, languages, strict=True)
    ]


@retry_on_removal
def _find_other_languages(engine: Engine, documents: Sequence[Document]) -> list[str | None]:
    with engine.collection.snapshot() as snapshot:
        profile, knowledge = snapshot.profile, snapshot.knowledge
    if len(knowledge.languages.every) == 1:
        return [None] * len(documents)
    found = (profile.language_of(each.text) for each in documents)
    return [None if each == knowledge.language else each.code for each in found]


def _opening(document: Document) -> str:
    head = LEADER.sub("…", document.text[: 8 * OPENING_CHARACTERS])
    start = " ".join(head.split()).lstrip("# ")
    body = start.removeprefix(document.title or "").lstrip() or start
    if len(body) <= OPENING_CHARACTERS:
        return body
    return f"{body[:OPENING_CHARACTERS].rsplit(' ', 1)[0]} …"
