"""The tree of a parsed filter: conditions on stored values, which each backend evaluates."""

from collections.abc import Iterator
from dataclasses import dataclass

from index.base.errors import SearcherError
from index.retrieval.keywords import after_all
from index.text.bags import Field


class FilterError(SearcherError):
    """A filter that cannot be used as it was typed."""

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(cause, remedy)  # Unpickling calls this again, so `args` has no prefix.
        self.cause = f"cannot use the filter: {cause}"

    def __str__(self) -> str:
        return f"cannot use the filter: {super().__str__()}"


@dataclass(frozen=True)
class Term:
    """The condition that some passage has this stem key or concept number."""

    field: Field
    term: int


@dataclass(frozen=True)
class Phrase:
    """The condition that these words stand in a row in the document."""

    words: tuple[tuple[int, ...], ...]
    """The keys of the words that may stand at each position."""
    stems: tuple[int, ...]
    """Stems that every match has, which narrow the search."""


@dataclass(frozen=True)
class Keyword:
    """The condition that the document has exactly this keyword."""

    keyword: str


@dataclass(frozen=True)
class Between:
    """The condition that some keyword lies from `low` up to, but not including, `high`."""

    low: str
    high: str


@dataclass(frozen=True)
class Pattern:
    """The condition that some keyword is made of these two or more pieces, with any gaps."""

    pieces: tuple[str, ...]


@dataclass(frozen=True)
class Among:
    """The condition that the document is one of these."""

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


def having(field: str) -> Between:
    """Return the condition that a document has any value in the field."""
    return Between(f"{field}:", after_all(f"{field}:"))


def leaves(condition: Condition) -> Iterator[Leaf]:
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from leaves(part)
        case Not(part):
            yield from leaves(part)
        case _:
            yield condition
