"""The stamp at the end of each row of a table, which records what the row held when written.

It is a cell of its own row, so it survives sorting, filtering and saving in another format:

    v1/COLUMNS/DOCUMENT                   a row about one document
    v1/COLUMNS/DOCUMENT/DOCUMENT/SCORE    a row about a pair

DOCUMENT is `id.text.source.manual.flags.label` and SCORE is `ratings.score`. The label and the
score are percent-encoded, and all else but the flags is a short hash.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.readers.records.names import bare
from index.store.collection import Entry, Label

VERSION = 1

_VERSIONED = re.compile(r"v(\d{1,3})/")
_DOCUMENT = re.compile(r"(\w+)\.(\w*)\.(\w*)\.(\w*)\.(s?)(q?)\.(.*)")


@dataclass(frozen=True)
class Decisions:
    """The labels that a document has had, and who gave them."""

    source: str | None
    """The label in its source, unless that is a suggestion."""
    manual: tuple[str | None, ...]
    """The labels that were set by hand, oldest first. None means that the label was cleared."""
    suggested: frozenset[str | None]
    """Every suggestion that it has had."""
    clustered: frozenset[str | None]
    """Every cluster name that it has had."""

    @classmethod
    def from_history(cls, entry: Entry, labels: Sequence[Label]) -> Self:
        def given(origin: str) -> tuple[str | None, ...]:
            return tuple(each.label for each in labels if each.origin == origin)

        suggested = frozenset(given("suggested") + (entry.label,) * entry.suggested)
        source = None if entry.suggested else entry.label
        return cls(source, given("manual"), suggested, frozenset(given("cluster")))

    @property
    def standing(self) -> str | None:
        """The label that a person or the source gave last."""
        return self.manual[-1] if self.manual else self.source


@dataclass(frozen=True)
class DocumentStamp:
    """A record of what a row held about one document, and of the decisions made by then."""

    id_key: str
    text_key: str
    source_key: str
    manual_key: str
    is_suggestion: bool
    is_query: bool
    """Whether the record came with the command. An indexed document may have its id by chance."""
    label: str

    def __str__(self) -> str:
        flags = "s" * self.is_suggestion + "q" * self.is_query
        keys = self.id_key, self.text_key, self.source_key, self.manual_key
        return ".".join([*keys, flags, quote(self.label, safe="", errors="replace")])

    @property
    def row_key(self) -> str:
        """A name for the document as it stood when the row was written."""
        return self.id_key + self.manual_key

    def decided_since(self, decisions: Decisions) -> tuple[str | None, ...]:
        """Return the labels that the document was given after the row was written."""
        manual = decisions.manual
        for count in range(len(manual), -1, -1):
            if state_key(manual[:count]) == self.manual_key:
                since = manual[count:]
                break
        else:  # A change was taken back, or this is another index.
            since = manual
        if manual or decisions.source is None or state_key(decisions.source) == self.source_key:
            return since
        return (decisions.source,)


@dataclass(frozen=True)
class Stamp:
    columns_key: str
    documents: tuple[DocumentStamp, ...]
    ratings_key: str = ""
    """A hash of the ratings that the pair had."""
    score: str = ""

    def __str__(self) -> str:
        pair = [f"{self.ratings_key}.{quote(self.score, safe='')}"] * (len(self.documents) == 2)
        return "/".join([f"v{VERSION}", self.columns_key, *map(str, self.documents), *pair])

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        """Return the stamp in a cell, or None if the cell is empty or was typed over."""
        if not (versioned := _VERSIONED.match(cell)):
            return None
        if int(versioned[1]) > VERSION:
            raise SearcherError(
                "a newer version of searcher wrote this table", "Upgrade to read it"
            )
        _, columns, *parts = cell.split("/")
        ratings, _, score = parts.pop().partition(".") if len(parts) == 3 else ("", "", "")
        documents = []
        for part in parts:
            if not (m := _DOCUMENT.fullmatch(part)):
                return None
            flags = bool(m[5]), bool(m[6])
            documents.append(DocumentStamp(m[1], m[2], m[3], m[4], *flags, unquote(m[7])))
        return cls(columns, tuple(documents), ratings, unquote(score))


def identity_key(text: str) -> str:
    """Hash an id or a text. At 48 bits, one of a million documents is not mistaken for another."""
    return f"{hash64(text) % 2**48:012x}"


def state_key(state: object) -> str:
    """Hash a JSON value, to tell later whether it has changed. An empty value has an empty hash."""
    return f"{hash64(json.dumps(state)) % 2**24:06x}" if state else ""


def columns_key(columns: Iterable[str]) -> str:
    return state_key(sorted({bare(name) for name in columns}))
