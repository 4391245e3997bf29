"""The interface of a measure, and the optional abilities that one may have."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Ints, Mask, Matrix, Vector, places_by_value
from index.base.errors import SearcherError


@dataclass(frozen=True)
class Pairs:
    """Pairs of documents, where pair i is `documents[left[i]]` and `documents[right[i]]`."""

    documents: Batch
    left: Ints
    right: Ints

    def take(self, chosen: Mask) -> "Pairs":
        return Pairs(self.documents, self.left[chosen], self.right[chosen])


class Measure(Protocol):
    """A similarity of documents, for one state of a collection (`Statistics`).

    Subclass it to inherit the defaults.
    """

    candidate_count: ClassVar[int] = 100
    """Candidates to rerank for every ten hits. A measure close to the first pass needs fewer."""
    weak_score: ClassVar[float | None] = None
    """The score below which two texts differ in topic, or None if scores have no such scale."""

    def score(self, left: Batch, right: Batch) -> Matrix:
        """Score every left document against every right one.

        Scores are symmetric and finite, and higher means more alike.

        A pair's score does not depend on what else is in the batches. Memory stays bounded by the
        size of the batches and the result.
        """

    def score_pairs(self, left: Batch, right: Batch, lefts: Ints, rights: Ints) -> Vector:
        """Score document `lefts[i]` against document `rights[i]`, as `score` would."""
        scores = np.empty(len(lefts))
        for pairs in places_by_value(lefts):
            scores[pairs] = self.score(left.take(lefts[pairs[:1]]), right.take(rights[pairs]))[0]
        return scores


@runtime_checkable
class Explaining(Protocol):
    def contributions(self, left: Batch, right: Batch) -> dict[str, float]:
        """Return how much of one pair's score each kind of evidence gave, by its plain name."""


@runtime_checkable
class Approximable(Protocol):
    """A measure that is close to a weighted sum of cosines, and so cheap to approximate."""

    def cosine_weights(self, documents: Batch) -> Mapping[str, float]:
        """Return the weight of each field and vector space of `Views` for documents like these."""


@runtime_checkable
class Trainable(Measure, Protocol):
    """A measure with a model. Evidence is computed once, however many folds are fitted to it."""

    def evidence(self, documents: Batch, left: Ints, right: Ints) -> Matrix:
        """Return a row of attributes for each pair `documents[left[i]]`, `documents[right[i]]`."""

    def fit(self, evidence: Matrix, ratings: Vector) -> Self:
        """Return this measure with a new model. No earlier ratings carry over."""

    def predict(self, evidence: Matrix) -> Vector:
        """Return the score of each row of evidence, from 0 to 1."""

    def save(self, path: Path) -> None:
        """Write the model as numbers, for `--measure FILE`."""


@runtime_checkable
class Adaptable(Trainable, Protocol):
    def adapt(self, pairs: Pairs, evidence: Matrix, ratings: Vector) -> Self:
        """Return this measure refitted from its present model, so that a few ratings are enough."""

    def predict_pairs(self, pairs: Pairs, evidence: Matrix) -> Vector:
        """Return the pairs' scores, with the correction that an adapted model makes for them."""


MIN_PAIRS = 2


def check_ratings(ratings: Vector) -> None:
    """Refuse ratings that nothing can be learned from."""
    if len(ratings) < MIN_PAIRS:
        raise SearcherError(
            f"training needs at least {MIN_PAIRS} rated pairs, not {len(ratings)}",
            "Rate more pairs",
        )
    if len(outside := ratings[~((ratings >= 0) & (ratings <= 1))]):
        raise SearcherError(
            f"the rating {outside[0]:g} is not between 0 and 1", "Scale the ratings"
        )
    if ratings.min() == ratings.max():
        raise SearcherError(
            f"every pair is rated {ratings[0]:g}, so there is nothing to learn",
            "Rate both alike and unlike pairs",
        )
