"""The default measure: a weighted sum of evidence, in which no weight is negative."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, SUBWORD_SPACE
from index.analysis.batch import Batch
from index.analysis.fit import COLLECTION_SPACE
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints, Matrix, Vector
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.text.bags import FIELDS
from rerank.common.measure import Measure, Pairs, check_ratings
from rerank.common.model_files import write_model
from rerank.learned.evidence import KINDS, NEIGHBOURS, evidence
from rerank.learned.gaussian import Gaussian
from rerank.learned.rated_pairs import Correction, RatedPairs
from rerank.learned.regimes import length_shares, size_shares
from rerank.learned.weights import (
    FORMAT,
    SHAPE,
    TERMS,
    inputs_of,
    named_weights,
    read_weights,
    shipped_prior,
    shipped_weights,
)

KNEE = 0.5  # above it people's ratings rise more slowly than the evidence does
HIGHEST = 0.999  # of texts that differ at all, so that an exact copy ranks first
ADAPTING_PRECISION = 10.0  # a hundred ratings are few: moving further did worse in development
PAIRS_AT_ONCE = 2**18  # some 60 MB

KIND_COLUMNS, LENGTH_COLUMNS, IDENTICAL = slice(len(KINDS)), slice(len(KINDS), -1), -1
"""The columns of a pair's evidence: `KINDS`, shares of `LENGTHS`, and 1 for identical texts."""

PLAIN_WORDS = {
    "words": "shared words",
    "aligned words": "similar words",
    "pairs": "shared word pairs",
    "titles": "similar titles",
    "concepts": "shared concepts",
    "aligned concepts": "similar concepts",
    "subwords": "general topic",
    "collection": "this collection's themes",
    "neighbours": "shared neighbours",
    "encoder": "sentence meaning",
    "constant": "baseline",
    "rated pairs": "your ratings of like pairs",
}


@dataclass(frozen=True)
class Learned(Measure):
    """The default measure, which blends its weights by collection size and text length."""

    statistics: Statistics
    weights: Vector
    """The weights, as a flattened array of `SHAPE`."""
    rated_pairs: RatedPairs | None = None

    candidate_count = 30  # they hold nine or more of its exhaustive top 10
    weak_score: ClassVar[float | None] = 0.35  # on people's scale, lower pairs differ in topic

    @classmethod
    def load(cls, statistics: Statistics, content: Mapping[str, Any] | None = None) -> "Learned":
        if content is None:
            return cls(statistics, shipped_weights(statistics.has_encoder))
        weights = read_weights(content["weights"])
        if (
            weights.reshape(SHAPE)[..., TERMS.index(ENCODER_SPACE)].any()
            and not statistics.has_encoder
        ):
            raise SearcherError(
                "the model was fitted with a sentence encoder, and there is none here",
                "Add it with `searcher index --encoder`, or go back with `searcher measures --use "
                "learned`",
            )
        rated = content.get("rated_pairs", content.get("precedents"))  # its name in format 1
        return cls(statistics, weights, None if rated is None else RatedPairs.read(rated))

    def score(self, left: Batch, right: Batch) -> Matrix:
        if len(left) > len(right):
            return self.score(right, left).T
        scores, height = np.empty((len(left), len(right))), PAIRS_AT_ONCE // max(len(right), 1) + 1
        for first in range(0, len(left), height):
            is_wanted = np.ones(scores[first : first + height].shape, bool)
            rows, columns = (np.triu(is_wanted, first) if left is right else is_wanted).nonzero()
            scores[first + rows, columns] = self.score_pairs(left, right, first + rows, columns)
            if left is right:
                scores[columns, first + rows] = scores[first + rows, columns]
        return scores

    @on_one_thread()
    def score_pairs(self, left: Batch, right: Batch, lefts: Ints, rights: Ints) -> Vector:
        # Copies score 1 whatever their evidence, and a collection may have thousands of one text.
        scores, differ = np.ones(len(lefts)), left.digests[lefts] != right.digests[rights]
        if not differ.any():
            return scores
        lefts, rights = lefts[differ], rights[differ]
        sums, fullest = self._sums(*evidence(left, right, lefts, rights, self.statistics))
        if self._correction:
            sums += self._correction.of_pairs(left.whole, right.whole, lefts, rights)
        scores[differ] = _bent(sums, fullest)
        return scores

    def cosine_weights(self, documents: Batch) -> dict[str, float]:
        lengths = length_shares(documents.lengths, np.roll(documents.lengths, 1)).mean(axis=0)
        weights = dict(zip(TERMS, (lengths @ self._weights_here).tolist(), strict=True))
        # An alignment is mostly of equal terms, and neighbours are found in the tuned space.
        # Word pairs and titles are left out: they join threads and copies, not topics.
        cosines: dict[str, float] = {f: weights[f"aligned {f}"] for f in FIELDS}
        cosines["words"] += weights["words"]
        cosines[COLLECTION_SPACE] = weights[COLLECTION_SPACE] + weights[NEIGHBOURS]
        return cosines | {space: weights[space] for space in (SUBWORD_SPACE, ENCODER_SPACE)}

    @on_one_thread()
    def evidence(self, documents: Batch, left: Ints, right: Ints) -> Matrix:
        found = evidence(documents, documents, left, right, self.statistics)
        identical = documents.digests[left] == documents.digests[right]
        return np.column_stack([*found, identical]).astype(np.float32)

    def fit(self, evidence: Matrix, ratings: Vector) -> Self:
        check_ratings(ratings)
        posterior = shipped_prior(self.statistics.has_encoder).updated(
            self.inputs(evidence), ratings
        )
        return replace(self, weights=posterior.weights, rated_pairs=None)

    def adapt(self, pairs: Pairs, evidence: Matrix, ratings: Vector) -> Self:
        """Return this measure adapted to a user's ratings.

        Only their order counts, since people use the scale in their own ways.
        """
        check_ratings(ratings)
        inputs = self.inputs(evidence)
        sums = inputs @ self.weights
        slope = np.cov(sums, ratings)[0, 1] / max(sums.var(ddof=1), 1e-12)
        departures = ratings - ratings.mean()
        start = Gaussian(self.weights, ADAPTING_PRECISION * np.eye(len(self.weights)))
        weights = start.updated(inputs, sums.mean() + departures / max(slope, 1)).weights
        residuals = departures - max(slope, 0) * (sums - sums.mean())
        rated_pairs = RatedPairs.fit(pairs, residuals, self.statistics)
        return replace(self, weights=weights, rated_pairs=rated_pairs)

    def inputs(self, evidence: Matrix) -> Array:
        """Return the inputs that `weights` multiply."""
        return inputs_of(
            evidence[:, KIND_COLUMNS], evidence[:, LENGTH_COLUMNS], len(self.statistics)
        )

    def predict(self, evidence: Matrix, corrections: Vector | float = 0) -> Vector:
        sums, fullest = self._sums(evidence[:, KIND_COLUMNS], evidence[:, LENGTH_COLUMNS])
        return np.where(evidence[:, IDENTICAL] == 1, 1.0, _bent(sums + corrections, fullest))

    def predict_pairs(self, pairs: Pairs, evidence: Matrix) -> Vector:
        if self._correction is None:
            return self.predict(evidence)
        wholes = pairs.documents.whole
        return self.predict(
            evidence, self._correction.of_pairs(wholes, wholes, pairs.left, pairs.right)
        )

    def contributions(self, left: Batch, right: Batch) -> dict[str, float]:
        """Return the parts of one pair's score, the greatest first. They add up to the score."""
        pair = Pairs(Batch.join([left, right]), np.array([0]), np.array([1]))
        found = self.evidence(pair.documents, pair.left, pair.right)
        plain, corrected = self.predict(found)[0], self.predict_pairs(pair, found)[0]
        shares = np.append(found[0, KIND_COLUMNS], [1.0]) * (
            found[0, LENGTH_COLUMNS] @ self._weights_here
        )
        parts = dict(zip(TERMS, shares * plain / max(shares.sum(), 1e-12), strict=True))
        ranked = sorted((parts | {"rated pairs": corrected - plain}).items(), key=lambda p: -p[1])
        shown = [(PLAIN_WORDS[term], round(float(part), 3)) for term, part in ranked]
        return {name: part for name, part in shown if part}

    def save(self, path: Path) -> None:
        rated = {"rated_pairs": self.rated_pairs.content()} if self.rated_pairs else {}
        write_model(path, "learned", {"weights": named_weights(self.weights), **rated}, FORMAT)

    @cached_property
    def _correction(self) -> Correction | None:
        return self.rated_pairs.in_collection(self.statistics) if self.rated_pairs else None

    @cached_property
    def _weights_here(self) -> Matrix:
        """Return the weights for a collection of this size, as a matrix of `LENGTHS` by `TERMS`."""
        weights = np.tensordot(size_shares(len(self.statistics)), self.weights.reshape(SHAPE), 1)
        weights[:, TERMS.index(NEIGHBOURS)] *= len(self.statistics) > 0
        return weights

    def _sums(self, kinds: Matrix, lengths: Matrix) -> tuple[Vector, Vector]:
        """Return each pair's weighted sum, and what that would be if all its evidence were 1."""
        weights = lengths @ self._weights_here
        return np.vecdot(kinds, weights[:, :-1]) + weights[:, -1], weights.sum(axis=1)


def _bent(sums: Array, fullest: Array) -> Array:
    """Map sums to scores.

    Past `KNEE` they follow a straight line that reaches `HIGHEST` when all the evidence is full, so
    that different sums never tie.
    """
    slope = (HIGHEST - KNEE) / (np.maximum(fullest, HIGHEST) - KNEE)
    scores: Array = np.minimum(sums, KNEE + (sums - KNEE) * slope).clip(0, HIGHEST)
    return scores
