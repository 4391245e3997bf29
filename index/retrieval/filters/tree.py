"""A filter as a backend sees it: conditions on what is stored, with all interpretation done."""

from collections.abc import Iterator
from dataclasses import dataclass

from index.base.errors import SearcherError
from index.text.bags import Field


class FilterError(SearcherError):
    def __str__(self) -> str:
        return f"cannot use the filter: {super().__str__()}"


@dataclass(frozen=True)
class Term:
    """A stem's key or a concept's number, in any passage."""

    field: Field
    term: int


@dataclass(frozen=True)
class Phrase:
    """Words in a row in the document's token sequence."""

    words: tuple[tuple[int, ...], ...]
    """For each position, the keys of the words that may stand there."""
    stems: tuple[int, ...]
    """Every match has them all."""


@dataclass(frozen=True)
class Keyword:
    keyword: str


@dataclass(frozen=True)
class Between:
    """A keyword from `low` up to, but not including, `high`."""

    low: str
    high: str


@dataclass(frozen=True)
class Pattern:
    """A keyword made of these pieces, with anything between them. There are at least two."""

    pieces: tuple[str, ...]


@dataclass(frozen=True)
class Among:
    """One of these documents."""

    doc_ids: tuple[int, ...]


@dataclass(frozen=True)
class And:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Leaf = Term | Phrase | Keyword | Between | Pattern | Among
Condition = Leaf | And | Or | Not


def leaves(condition: Condition) -> Iterator[Leaf]:
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from leaves(part)
        case Not(part):
            yield from leaves(part)
        case _:
            yield condition
