"""What the tools answer with. Every reply is bounded, since it goes into a model's context."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from searcher import Hit, Hits, PassageHit, PassageHits

Row = TypeVar("Row", bound=BaseModel)

MAX_ROWS_CHARACTERS = 30_000  # about 8,000 tokens, for all the rows of one reply
MAX_NAME_CHARACTERS = 200  # in a title or a label. An id is never cut, because it must come back
MAX_VALUE_CHARACTERS = 500
MAX_FIELDS_CHARACTERS = 4_000
DECIMALS = 3


class Reply(BaseModel):
    """A reply, or a row of one. Its fields' docstrings go into the tools' schemas."""

    model_config = ConfigDict(use_attribute_docstrings=True)


def optional() -> Any:
    """Return a field that is left out while it is empty, which saves the model's tokens."""
    return Field(None, exclude_if=lambda value: value in (None, [], {}))


class Named(Reply):
    id: str
    """Pass this, exactly as it is, to `read` or `related`."""
    title: str | None = optional()
    label: str | None = optional()


class Match(Named):
    score: float
    """How like the query it is. Higher is closer."""
    text: str
    """The part of the document that matches best."""
    start: int
    """Where `text` starts in the document, in characters, as `read` counts them."""
    end: int
    page: int | None = optional()
    matched: str | None = optional()
    """The field, such as `doi`, whose value the query names."""
    recognised: bool | None = optional()
    """True if the document has text from OCR, in which names and figures may be wrong."""


class Matches(Reply):
    notes: list[str] | None = optional()
    """Reasons to doubt the matches. Read these first."""
    matches: list[Match]
    """The best first."""


class Opening(Named):
    text: str
    """The document's first words."""


class Documents(Reply):
    total: int
    """How many documents pass the filter."""
    documents: list[Opening]
    next_start: int | None = optional()
    """The `start` that lists the next documents, if there are more."""


class Stretch(Named):
    fields: dict[str, Any] | None = optional()
    """The document's other fields, such as its author. They come only with the text's start."""
    text: str
    start: int
    end: int
    length: int
    """How many characters the whole document has."""
    page: int | None = optional()
    """The page on which `text` starts."""
    pages: int | None = optional()
    next_start: int | None = optional()
    """The `start` that reads on, if the document goes on."""


class Voter(Named):
    score: float


class Vote(Reply):
    label: str | None
    confidence: float
    """From 0 to 1. Treat a label below 0.5 as a guess."""
    reason: str | None = optional()
    """Why there is no label."""
    neighbors: list[Voter]
    """The labelled documents that are most like the text."""


class Collection(Reply):
    documents: int
    language: str | None = optional()
    labels: dict[str, int] | None = optional()
    """The commonest labels, with how many documents have each."""
    other_labels: int | None = optional()
    fields: dict[str, Any] | None = optional()
    """Fields that `where` can test, each with an example of its values."""
    sample: list[Opening]
    """A few documents from across the collection."""


def describe_matches(hits: Hits | PassageHits) -> Matches:
    """Return as many of the hits as fit in a reply, with the reasons to doubt them."""
    matches = take_what_fits(map(_describe_match, hits))
    notes = []
    if hits.searched_as:
        notes.append(f"The query had unknown words, and was searched as: {hits.searched_as}")
    elif hits.did_you_mean:
        notes.append(f"Did you mean: {hits.did_you_mean}")
    if hits.suggested_filter:
        notes.append(f"A query cannot leave words out. Use `where`: {hits.suggested_filter}")
    if not hits:
        notes.append("Nothing was found. If you gave `where`, loosen it.")
    elif isinstance(hits[0], Hit) and hits[0].has_phrase is False:
        notes.append("No document holds the quoted phrase. These matches are only like it.")
    if hits and hits.misses_every_word:
        notes.append("No document has any word of the query. These matches rest on meaning alone.")
    if hits and hits.is_weak:
        notes.append("No good match: the collection probably does not cover this. Say so.")
    if len(matches) < len(hits):
        notes.append(f"Only the best {len(matches)} of {len(hits)} fit in one reply.")
    return Matches(notes=notes, matches=matches)


def _describe_match(hit: Hit | PassageHit) -> Match:
    if isinstance(hit, PassageHit):
        text, start, end, page = hit.text, hit.start, hit.end, hit.page
    else:
        shown, page = hit.excerpt, hit.passage.page if hit.passage else None
        text, start, end = (shown.text, shown.start, shown.end) if shown else ("", 0, 0)
    found: dict[str, Any] = {
        "score": round(hit.score, DECIMALS),
        "matched": getattr(hit, "matched", None),
        "recognised": hit.recognised or None,
    }
    return Match(**(name_fields(hit) | found), text=text, start=start, end=end, page=page)


def name_fields(document: Any) -> dict[str, Any]:
    """Return the fields of `Named` for a document, a card or a hit."""
    label = shorten(document.label)
    if getattr(document, "suggested", False):
        label = f"{label} (suggested)"
    return {"id": document.id, "title": shorten(document.title), "label": label}


def take_what_fits(rows: Iterable[Row]) -> list[Row]:
    """Return the first rows, up to the size of a reply. The very first is always kept."""
    kept, size = list[Row](), 0
    for row in rows:
        if (size := size + len(row.model_dump_json())) > MAX_ROWS_CHARACTERS and kept:
            break
        kept.append(row)
    return kept


def shorten_fields(
    fields: Mapping[str, object], value_length: int = MAX_VALUE_CHARACTERS
) -> dict[str, object]:
    """Return the first fields that fit in a reply, with long values cut short."""
    kept, size = dict[str, object](), 0
    for name, value in fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if (size := size + len(name) + min(len(text), value_length)) > MAX_FIELDS_CHARACTERS:
            break
        kept[name] = value if len(text) <= value_length else shorten(text, value_length)
    return kept


def shorten(text: str | None, length: int = MAX_NAME_CHARACTERS) -> str | None:
    return text if text is None or len(text) <= length else f"{text[: length - 1]}…"
