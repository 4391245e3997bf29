"""What a method of classifying makes of one document."""

from dataclasses import dataclass
from typing import Protocol

from index.base.arrays import Vector
from searcher.classification.targets import Targets
from searcher.results import Neighbor
from searcher.search.ranking import Queries, Ranker


@dataclass(frozen=True)
class Estimate:
    """The best label for a document, however unsure."""

    label: int
    """A place in `Targets.names`."""
    confidence: float
    probabilities: Vector
    neighbours: tuple[Neighbor, ...] = ()
    words: tuple[str, ...] = ()
    misfit: str | None = None
    """Why the document seems to have none of the labels."""

    @classmethod
    def from_counts(cls, targets: Targets, misfit: str) -> "Estimate":
        """Return the commonest label, for a document that offers nothing to go by."""
        shares = targets.counts / targets.counts.sum()
        return cls(int(shares.argmax()), 0.0, shares, misfit=misfit)


class Method(Protocol):
    """A fitted method of classifying. It is sent to worker processes, so it must be picklable."""

    @property
    def targets(self) -> Targets: ...

    def estimate(self, ranker: Ranker, queries: Queries, explain: bool = False) -> list[Estimate]:
        """Return an estimate for each query. An indexed document's own label plays no part.

        With `explain`, a method that weighs words also finds those that spoke for the label.
        """
