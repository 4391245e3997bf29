"""The default measure: a weighted sum of evidence, in which no weight is negative.

A large collection knows its own field better than Wikipedia does, and a small one knows little.
So there are three sets of weights, which the size of the collection mixes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from index.analysis.analysis import ENCODER_SPACE
from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints, Matrix, Vector, places_by_value, sizes_of
from index.base.bundled import bundled
from index.base.errors import SearcherError
from index.base.threads import on_one_thread
from rerank.common.chunks import runs_within
from rerank.common.measure import Measure, Pairs
from rerank.common.model_files import (
    from_numbers,
    interpreting,
    read_model,
    to_numbers,
    write_model,
)
from rerank.common.ratings import check_ratings
from rerank.learned.evidence import KINDS, Side, evidence
from rerank.learned.gaussian import Gaussian
from rerank.learned.rated_pairs import Correction, RatedPairs

TERMS = (*KINDS, "constant")
SIZES = ("no collection", "small collection", "large collection")
HALF_TRUSTED = (10, 300)
"""The documents at which each of `SIZES` has half given way to the next."""
KNEE = 0.5  # above it people's ratings rise more slowly than the evidence does
HIGHEST = 0.999  # of texts that differ at all, so that an exact copy ranks first
ADAPTING_PRECISION = 10.0  # a hundred ratings are few: moving further did worse in development
ROWS_AT_ONCE = 4_000  # of one side: some 100 MB with their key terms' vectors

PLAIN_WORDS = {
    "words": "shared words",
    "aligned words": "similar words",
    "concepts": "shared concepts",
    "aligned concepts": "similar concepts",
    "wikipedia": "general topic",
    "collection": "this collection's themes",
    "neighbours": "shared neighbours",
    "encoder": "sentence meaning",
    "constant": "baseline",
    "precedents": "your ratings of like pairs",
}


def mixture(documents: int) -> Vector:
    """The share of each of `SIZES`."""
    return -np.diff([1, *(documents / (documents + half) for half in HALF_TRUSTED), 0])


def inputs_of(kinds: Array, documents: int) -> Array:
    """What the flattened weights multiply, from evidence whose last axis is `KINDS`."""
    terms = np.concatenate([kinds, np.ones_like(kinds[..., :1])], axis=-1)
    inputs: Array = terms[..., None, :] * mixture(documents)[:, None]
    # A small collection's latent space puts any query next to some document.
    inputs[..., :-1, TERMS.index("collection")] = 0
    inputs[..., 0, TERMS.index("neighbours")] = 0
    return inputs.reshape(*kinds.shape[:-1], -1)


@dataclass(frozen=True)
class Shipped:
    prior: Gaussian
    """From ranking tasks alone. No rating by people has touched it."""
    posterior: Gaussian
    """With the ratings of Lee et al. as well."""

    @staticmethod
    def path(has_encoder: bool) -> Path:
        return bundled("models", "learned-encoder.json" if has_encoder else "learned.json")

    @staticmethod
    @cache
    def read(has_encoder: bool) -> "Shipped":
        path = Shipped.path(has_encoder)
        with interpreting(path):
            content, size = read_model(path), len(SIZES) * len(TERMS)
            return Shipped(*(Gaussian.read(content[part], size) for part in ("prior", "posterior")))


@dataclass(frozen=True)
class Learned(Measure):
    candidate_count = 30  # they hold nearly all of its exhaustive top 10
    weak_score = 0.35  # on people's scale, pairs below this are on different topics

    statistics: Statistics
    weights: Vector
    """`SIZES` by `TERMS`, flattened."""
    rated_pairs: RatedPairs | None = None

    @classmethod
    def load(cls, statistics: Statistics, content: Mapping[str, Any] | None = None) -> "Learned":
        if content is None:
            return cls(statistics, Shipped.read(statistics.has_encoder).posterior.weights)
        by_term = [from_numbers(content["weights"][term], len(SIZES)) for term in TERMS]
        if np.min(by_term) < 0:
            raise ValueError("a weight is negative")
        if by_term[TERMS.index(ENCODER_SPACE)].any() and not statistics.has_encoder:
            raise SearcherError(
                "the model was fitted with a sentence encoder, and there is none here. Add it "
                "with `searcher index --encoder`, or go back with `searcher measures --use learned`"
            )
        rated_pairs = RatedPairs.read(content["precedents"]) if "precedents" in content else None
        return cls(statistics, np.ravel(by_term, order="F"), rated_pairs)

    @on_one_thread()
    def score(self, left: Batch, right: Batch) -> Matrix:
        if len(left) > len(right):
            return self.score(right, left).T
        sums, weights = np.empty((len(left), len(right))), self._weights_here
        for rows, ours in self._sides(left):
            for columns, theirs in self._sides(right):
                for row, own in enumerate(sums[rows, columns]):
                    own[:] = weights[:-1] @ evidence(ours, row, theirs) + weights[-1]
        if self._correction:
            sums += self._correction.of_block(left.whole, right.whole)
        return np.where(left.digests[:, None] == right.digests, 1.0, self._bent(sums))

    def evidence(self, documents: Batch, left: Ints, right: Ints) -> Matrix:
        """`KINDS`, and then a 1 for identical texts."""
        found = np.empty((len(left), len(KINDS) + 1), np.float32)
        for pairs in places_by_value(left):
            ours, theirs = (
                Side(documents.take(side), self.statistics)
                for side in (left[pairs[:1]], right[pairs])
            )
            found[pairs, :-1] = evidence(ours, 0, theirs).T
        found[:, -1] = documents.digests[left] == documents.digests[right]
        return found

    def fit(self, evidence: Matrix, ratings: Vector) -> Self:
        check_ratings(ratings)
        prior = Shipped.read(self.statistics.has_encoder).prior
        inputs = inputs_of(evidence[:, :-1], len(self.statistics))
        return replace(self, weights=prior.updated(inputs, ratings).weights, rated_pairs=None)

    def adapt(self, pairs: Pairs, evidence: Matrix, ratings: Vector) -> Self:
        """People use the scale in their own ways, so only the order of the ratings teaches."""
        check_ratings(ratings)
        inputs = inputs_of(evidence[:, :-1], len(self.statistics))
        sums = inputs @ self.weights
        slope = np.cov(sums, ratings)[0, 1] / max(sums.var(ddof=1), 1e-12)
        departures = ratings - ratings.mean()
        start = Gaussian(self.weights, ADAPTING_PRECISION * np.eye(len(self.weights)))
        weights = start.updated(inputs, sums.mean() + departures / max(slope, 1)).weights
        residuals = departures - max(slope, 0) * (sums - sums.mean())
        rated_pairs = RatedPairs.fit(pairs, residuals, self.statistics)
        return replace(self, weights=weights, rated_pairs=rated_pairs)

    def predict(self, evidence: Matrix, corrections: Vector | float = 0) -> Vector:
        sums = inputs_of(evidence[:, :-1], len(self.statistics)) @ self.weights
        return np.where(evidence[:, -1] == 1, 1.0, self._bent(sums + corrections))

    def predict_pairs(self, pairs: Pairs, evidence: Matrix) -> Vector:
        return self.predict(evidence, self._correction.of_pairs(pairs) if self._correction else 0)

    def contributions(self, left: Batch, right: Batch) -> dict[str, float]:
        """The greatest first. They add up to the score."""
        pair = Pairs(Batch.join([left, right]), np.array([0]), np.array([1]))
        found = self.evidence(pair.documents, pair.left, pair.right)
        plain, corrected = self.predict(found)[0], self.predict_pairs(pair, found)[0]
        shares = np.append(found[0, :-1], 1) * self._weights_here
        parts = dict(zip(TERMS, shares * plain / max(shares.sum(), 1e-12), strict=True))
        ranked = sorted((parts | {"precedents": corrected - plain}).items(), key=lambda p: -p[1])
        shown = [(PLAIN_WORDS[term], round(float(part), 3)) for term, part in ranked]
        return {name: part for name, part in shown if part}

    def cosine_weights(self) -> dict[str, float]:
        return dict(zip(TERMS, self._weights_here.tolist(), strict=True))

    def save(self, path: Path) -> None:
        by_term = to_numbers(self.weights.reshape(len(SIZES), -1).T)
        content = {"weights": dict(zip(TERMS, by_term, strict=True))}
        if self.rated_pairs:
            content["precedents"] = self.rated_pairs.content()
        write_model(path, "learned", content)

    @cached_property
    def _correction(self) -> Correction | None:
        return self.rated_pairs.in_collection(self.statistics) if self.rated_pairs else None

    def _bent(self, sums: Array) -> Array:
        """Past the knee, a straight line to where all the evidence is full: it never goes flat."""
        fullest = max(self._weights_here.sum(), HIGHEST)
        scores: Array = np.interp(sums, [0, KNEE, fullest], [0, KNEE, HIGHEST])
        return scores

    @cached_property
    def _weights_here(self) -> Vector:
        """One for each of `TERMS`, in a collection of this size."""
        mixed = inputs_of(np.ones(len(KINDS)), len(self.statistics)) * self.weights
        weights: Vector = mixed.reshape(len(SIZES), -1).sum(axis=0)
        return weights

    def _sides(self, batch: Batch) -> Iterator[tuple[slice, Side]]:
        for run in runs_within(sizes_of(batch.offsets).tolist(), ROWS_AT_ONCE):
            is_all = run.stop - run.start == len(batch)
            part = batch if is_all else batch.take(np.arange(run.start, run.stop))
            yield run, Side(part, self.statistics)
