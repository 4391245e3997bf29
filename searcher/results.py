"""What the API returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

Decision = TypeVar("Decision")


@dataclass(frozen=True)
class Mention:
    """A phrase that names a concept. Offsets count code points; `end` is exclusive."""

    concept: str
    mention: str
    start: int
    end: int


@dataclass(frozen=True)
class Link:
    """Two different concepts, one from each text, and how related they are, from 0 to 1."""

    concept_a: str
    concept_b: str
    relatedness: float


@dataclass(frozen=True)
class Explanation:
    """Why two texts are alike. Each list starts with its strongest item."""

    concepts: tuple[str, ...]
    links: tuple[Link, ...]
    words: tuple[str, ...]
    evidence: Mapping[str, float]
    """The part of the score that each kind of evidence gave; empty if the measure cannot say."""
    phrases: tuple[str, ...] = ()
    """The collection's key phrases that both texts have, as it usually spells them."""


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    end: int
    page: int | None


@dataclass(frozen=True)
class Mark:
    """What an excerpt shares with the query. Offsets count code points of the excerpt's text."""

    start: int
    end: int
    kind: str
    """`word`, `phrase` or `concept`."""
    name: str
    """The word in lower case, or the phrase or concept as the explanation lists it."""


@dataclass(frozen=True)
class Excerpt:
    """The few sentences that show a match best. Offsets are in the document's text."""

    text: str
    start: int
    end: int
    marks: tuple[Mark, ...]
    """In order, and never overlapping."""


@dataclass(frozen=True)
class Hit:
    rank: int
    id: str
    score: float
    title: str | None
    label: str | None
    path: str | None
    passage: Passage | None = None
    """The part most like the query, if the document is long or has pages."""
    explanation: Explanation | None = None
    copies: tuple[str, ...] = ()
    """The ids of the copies that were folded into this hit."""
    excerpt: Excerpt | None = None
    """With `explain` or `excerpts`."""
    suggested: bool = False
    """Whether the label is a suggestion that nobody has confirmed."""
    nearest_example: str | None = None
    """In a ranking from examples alone: the id of the one that the hit is most like."""
    has_phrase: bool | None = None
    """If the query is one quoted phrase: whether the document holds it."""
    margin: float | None = None
    """With `margin`: as in `Duplicate`."""


@dataclass(frozen=True)
class Comparison:
    score: float
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Training:
    """A fit, and its correlation with ratings that it had not seen; None if they are too few."""

    pairs: int
    cross_validated: float | None
    shipped: float | None
    """The shipped model's correlation with the same ratings."""


@dataclass(frozen=True)
class Neighbor:
    """A labelled document that voted, and how like the query it is."""

    id: str
    label: str
    score: float


@dataclass(frozen=True)
class Classification:
    label: str | None
    """None if the confidence was too low, or there is no basis for a label."""
    confidence: float
    """From 0 to 1: the label's share of the vote, and less if the neighbours are far."""
    neighbors: tuple[Neighbor, ...]
    reason: str | None = None
    """Why there is no label."""


@dataclass(frozen=True)
class Suggestion:
    """A label for an indexed document, by the vote of the others.

    `label`, `confidence`, `neighbors` and `reason` are as in `Classification`.
    """

    id: str
    filed: str | None
    """The label that it has now."""
    label: str | None
    confidence: float
    neighbors: tuple[Neighbor, ...]
    reason: str | None = None
    """Why there is no label."""


@dataclass(frozen=True)
class Cluster:
    number: int
    """From 1, the largest cluster first."""
    name: str
    concepts: tuple[str, ...]
    """Those that set it apart, the most distinctive first."""
    ids: tuple[str, ...]
    """The most typical first."""


@dataclass(frozen=True)
class Duplicate:
    id_a: str
    id_b: str
    score: float
    """The share of their three-word runs that the texts, or the passages, have in common.

    Of a reworded pair, it is the measure's score.
    """
    margin: float | None = None
    """Of a reworded pair: its score less the usual one of both documents' other neighbours."""
    words: int | None = None
    """The length of a shared passage."""
    passage_a: Passage | None = None
    passage_b: Passage | None = None


@dataclass(frozen=True)
class Conflict:
    """An edited cell of a sheet that was not applied."""

    id: str
    """The document as the sheet names it, or both of a pair."""
    value: str
    place: str
    """The line, and the sheet's name if the workbook has several."""
    reason: str


@dataclass(frozen=True)
class SheetImport(Generic[Decision]):
    """What became of the cells that were edited in a sheet."""

    applied: tuple[Decision, ...]
    """The labels or ratings that were stored."""
    conflicts: tuple[Conflict, ...]
    notes: tuple[str, ...] = ()
    """What else the user should know, such as a sheet that lacks the columns."""


@dataclass(frozen=True)
class Unattached:
    """The decisions that were made about an id which no document has now."""

    id: str
    label: str | None
    ratings: int
    """How many ratings name the id."""
