"""The rows that `--json` prints and the HTTP API answers with. OpenAPI is made from them.

Their field names are JSON keys, and so public. Other results are printed as they are.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from searcher.results import (
    Classification,
    Cluster,
    Comparison,
    Duplicate,
    DuplicateGroup,
    Excerpt,
    Explanation,
    Hit,
    LabelProbability,
    Neighbor,
    Passage,
    Suggestion,
)

TEXT_QUERY = "text"
"""The name that stands for the id of a query that was given as text."""
EXAMPLES_QUERY, FILTER_QUERY = "examples", "filter"
"""The names that stand for the query in a search by examples alone, or by a filter alone."""


@dataclass(frozen=True)
class HitRow:
    query: str
    rank: int
    id: str
    score: float
    title: str | None
    label: str | None
    path: str | None
    passage: Passage | None
    page: int | None
    explanation: Explanation | None = None
    copies: tuple[str, ...] = ()
    excerpt: Excerpt | None = None
    suggested: bool = False
    nearest_example: str | None = None
    has_phrase: bool | None = None
    margin: float | None = None
    matched: str | None = None
    recognised: bool = False

    @classmethod
    def from_hit(cls, query: str, hit: Hit) -> Self:
        # A frozen class's constructor is slow, and `related --all` makes ten rows a document.
        row, page = object.__new__(cls), hit.passage.page if hit.passage else None
        vars(row).update(_DEFAULTS[HitRow])  # This gives the fields their order.
        vars(row).update(vars(hit), query=query, page=page)
        return row


@dataclass(frozen=True)
class ComparisonRow:
    id_a: str
    id_b: str
    score: float
    explanation: Explanation | None = None

    @classmethod
    def from_comparison(cls, id_a: str, id_b: str, comparison: Comparison) -> Self:
        return cls(id_a, id_b, comparison.score, comparison.explanation)


@dataclass(frozen=True)
class ClassificationRow:
    id: str
    label: str | None
    confidence: float
    neighbors: tuple[Neighbor, ...]
    reason: str | None = None
    words: tuple[str, ...] = ()
    probabilities: tuple[LabelProbability, ...] = ()
    field: str | None = None

    @classmethod
    def from_result(cls, id: str, result: Classification | Suggestion) -> Self:
        return cls(id, *(getattr(result, each.name) for each in fields(cls)[1:]))


@dataclass(frozen=True)
class ClusterRow:
    id: str
    cluster: int
    name: str

    @classmethod
    def from_clusters(cls, clusters: Iterable[Cluster]) -> list[Self]:
        return [cls(id, each.number, each.name) for each in clusters for id in each.ids]


@dataclass(frozen=True)
class DuplicateRow:
    group: int
    id: str
    keep: bool
    score: float
    matched: tuple[str, ...]
    confirmed: bool

    @classmethod
    def from_groups(cls, groups: Iterable[DuplicateGroup]) -> list[Self]:
        return [
            cls(each.number, id, not place, each.score, each.matched, each.confirmed)
            for each in groups
            for place, id in enumerate(each.ids)
        ]


def json_object(value: object) -> dict[str, Any]:
    """Return a result's fields, for `json.dumps(default=json_object)`.

    Args:
        value: A result or a row. A row omits the optional fields that still have their defaults.
    """
    if (defaults := _DEFAULTS.get(type(value))) is None:
        return vars(value)
    return {key: own for key, own in vars(value).items() if own != defaults[key]}


_DEFAULTS: dict[type, dict[str, object]] = {
    row: {field.name: field.default for field in fields(row)}
    for row in (HitRow, ComparisonRow, Duplicate)
}
