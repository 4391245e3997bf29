"""The types of the results that the Python API returns."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from index.base.errors import SearcherError

Decision = TypeVar("Decision")
Found = TypeVar("Found")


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
    translations: tuple[tuple[str, str], ...] = ()
    """The words that correspond, the first text's first, if the texts differ in language."""


@dataclass(frozen=True)
class Passage:
    """A stretch of a document's text. Offsets count code points, and pages count from 1."""

    text: str
    start: int
    end: int
    page: int | None


@dataclass(frozen=True)
class Mark:
    """A span that an excerpt shares with the query. Offsets count the excerpt's code points."""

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
    """The spans to highlight. They are in order, and never overlap."""


@dataclass(frozen=True)
class Hit:
    """A document that a search found. Ranks count from 1, and a higher score is more alike."""

    rank: int
    id: str
    score: float
    title: str | None
    label: str | None
    path: str | None
    passage: Passage | None = None
    """The part most like the query, if the document is long or has pages."""
    explanation: Explanation | None = None
    """Why the document is like the query, if `explain` was asked for."""
    copies: tuple[str, ...] = ()
    """The ids of the copies that were folded into this hit."""
    excerpt: Excerpt | None = None
    """The sentences that show the match, if `explain` or `excerpts` was asked for."""
    suggested: bool = False
    """Whether the label is a suggestion that nobody has confirmed."""
    nearest_example: str | None = None
    """The id of the example that the hit is most like, in a ranking from examples alone."""
    has_phrase: bool | None = None
    """Whether the document holds the phrase, if the query is one quoted phrase."""
    margin: float | None = None
    """How far the score stands above those of other neighbours, if `margin` was asked for."""
    matched: str | None = None
    """The field by which a typed query names the document, such as `id`, `doi` or `authors`."""
    recognised: bool = False
    """Whether the document has text from a scan or a photo, which may be misspelt."""


@dataclass(frozen=True)
class PassageHit:
    """A passage that a search found. Offsets count code points in its document's text."""

    rank: int
    id: str
    """The id of its document, whose `title` and `label` follow."""
    score: float
    title: str | None
    label: str | None
    text: str
    start: int
    end: int
    page: int | None
    """The page of the sentence that matches best, if the document has pages."""
    matched: str | None = None
    """The field by which the query names the document, as in `Hit`."""
    recognised: bool = False
    """Whether the document has text from a scan or a photo, which may be misspelt."""


class Results(list[Found]):
    """The hits of one search, the best first: a list that also says how far to trust them.

    Attributes:
        is_weak: Whether even the best hit scores too low to be on the query's topic.
        misses_every_word: Whether no document has any word of the query, so that the hits rest
            on meaning alone.
        searched_as: The query that was searched in place of the typed one, if that had typos.
        suggested_filter: A filter that leaves out the words which the query has as `-word` or
            `NOT word`. The query itself searches for them.
    """

    def __init__(
        self,
        hits: Iterable[Found] = (),
        *,
        is_weak: bool = False,
        misses_every_word: bool = False,
        did_you_mean: str | Callable[[], str | None] | None = None,
    ) -> None:
        super().__init__(hits)
        self.is_weak, self.misses_every_word = is_weak, misses_every_word
        self.searched_as: str | None = None
        self.suggested_filter: str | None = None
        self._did_you_mean = did_you_mean

    @property
    def did_you_mean(self) -> str | None:
        """The query with its unknown words corrected, or None: see `Index.did_you_mean`.

        The index is asked when this is first read, or when the hits are pickled.
        """
        suggestion = self._did_you_mean
        if callable(suggestion):
            suggestion = self._did_you_mean = suggestion()
        return suggestion

    @did_you_mean.setter
    def did_you_mean(self, suggestion: str | Callable[[], str | None] | None) -> None:
        self._did_you_mean = suggestion

    def _repr_html_(self) -> str:
        """Return the table that a notebook shows."""
        from searcher.notebooks import render_hits

        notes = [f"Searched as: {self.searched_as}"] * bool(self.searched_as)
        return render_hits(self, notes + ["No good match."] * self.is_weak)

    def __getstate__(self) -> dict[str, Any]:
        """Return the state without the index, whose address may hold a password."""
        suggestion = None
        with suppress(SearcherError):  # The hits can be pickled after the index has gone.
            suggestion = self.did_you_mean
        return vars(self) | {"_did_you_mean": suggestion}


class Hits(Results[Hit]):
    """The documents that a search found, the best first. `Results` has the attributes."""


class PassageHits(Results[PassageHit]):
    """The passages that a search found, the best first. `Results` has the attributes."""


@dataclass(frozen=True)
class Comparison:
    """How alike two texts are, and why if `explain` was asked for."""

    score: float
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Training:
    """How well a measure was fitted to ratings."""

    pairs: int
    """How many rated pairs it was fitted to."""
    cross_validated: float | None
    """The correlation with held-out ratings, or None if there were too few to tell."""
    shipped: float | None
    """The shipped model's correlation with the same ratings."""


@dataclass(frozen=True)
class Neighbor:
    """A labelled document that voted, and how like the query it is."""

    id: str
    label: str
    score: float


@dataclass(frozen=True)
class LabelProbability:
    """A label, and the probability that it is the right one."""

    label: str
    probability: float


@dataclass(frozen=True)
class Classification:
    """The likeliest label for a text, and the evidence for it."""

    label: str | None
    """The likeliest label, or None if the text fits no label or the confidence was too low."""
    confidence: float
    """The probability that the likeliest label is right. With kNN, its share of the vote."""
    neighbors: tuple[Neighbor, ...]
    reason: str | None = None
    """Why there is no label."""
    words: tuple[str, ...] = ()
    """The text's words that spoke most for the label, the strongest first. kNN gives none."""
    probabilities: tuple[LabelProbability, ...] = ()
    """Up to five labels, the likeliest first. They are there even when `label` is None."""
    field: str | None = None
    """The field that `label` is a value of, if a field was learned in place of the labels."""


@dataclass(frozen=True)
class Suggestion:
    """A label for an indexed document, learned from the others.

    All but `id` and `filed` are as in `Classification`.
    """

    id: str
    filed: str | None
    """The label that the document has now."""
    label: str | None
    confidence: float
    neighbors: tuple[Neighbor, ...]
    reason: str | None = None
    """Why there is no label."""
    words: tuple[str, ...] = ()
    probabilities: tuple[LabelProbability, ...] = ()
    field: str | None = None


@dataclass(frozen=True)
class Cluster:
    """A named group of similar documents."""

    number: int
    """The cluster's place by size: the largest is 1."""
    name: str
    concepts: tuple[str, ...]
    """The concepts that set the cluster apart, the most distinctive first."""
    ids: tuple[str, ...]
    """The ids of its documents, the most typical first."""


@dataclass(frozen=True)
class Duplicate:
    """Two documents that are copies, say the same in other words, or share a passage."""

    id_a: str
    id_b: str
    score: float
    """The share of their three-word runs that the texts, or the passages, have in common.

    A reworded pair has the measure's score, and two references to one work have 1.
    """
    margin: float | None = None
    """A reworded pair's score, less the median score of both documents' other neighbours."""
    words: int | None = None
    """The number of words in a shared passage."""
    passage_a: Passage | None = None
    passage_b: Passage | None = None
    matched: tuple[str, ...] = ()
    """The fields in which two references agree, such as `doi` and `title`."""


GROUP_RESEMBLANCE = 0.8
"""How alike the texts of a group must be. One stands for all, so it is more than for a pair."""


@dataclass(frozen=True)
class Copy:
    """One document of a group of duplicates."""

    id: str
    title: str | None
    label: str | None
    path: str | None


@dataclass(frozen=True)
class DuplicateGroup:
    """Documents that are one work."""

    number: int
    members: tuple[Copy, ...]
    """The one to keep comes first: a person's choice, or else the fullest."""
    score: float
    """The lowest score of the pairs that join the group."""
    matched: tuple[str, ...]
    """What joins it: `text`, or the fields in which its references agree."""
    confirmed: bool
    """Whether a person has said that all its members are the same."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(member.id for member in self.members)


@dataclass(frozen=True)
class Conflict:
    """An edited cell of a sheet that was not applied."""

    id: str
    """The document as the sheet names it, or both documents of a rated pair."""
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
