"""Adapts the measure to the recorded ratings, if that does better than the measure in use."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from index.base.arrays import Vector
from rerank.common.measure import check_ratings
from rerank.learned.measure import Learned
from searcher.feedback.training import (
    MIN_VALIDATION_PAIRS,
    held_out_scores,
    pairs_of,
    train,
    usable_ratings,
)
from searcher.search.engine import DEFAULT_MEASURE, Engine, retry_on_removal

MIN_GAIN = 0.01  # A smaller gain in concordance would not show in the rounded percentages.


@dataclass(frozen=True)
class Trial:
    """The outcome of comparing a retrained measure with the one in use."""

    verdict: Literal["better", "same", "worse", "too few"]
    ratings: int
    """The number of ratings whose queries the measure in use has not learned from."""
    needed: int = MIN_VALIDATION_PAIRS
    retrained: float | None = None
    """The concordance of the retrained measure on held-out queries."""
    in_use: float | None = None
    """The concordance of the measure in use."""


def retrain(engine: Engine, *, regardless: bool) -> Trial:
    """Try a retrained model, and make it the default if it is better or `regardless` is set."""
    trial = _trial(engine)
    if regardless or trial.verdict == "better":
        train(engine, DEFAULT_MEASURE, None, None, adapt=True, use=True)
    return trial


def concordance(scores: Vector, ratings: Vector) -> float:
    """Return how often the scores put two differently rated pairs in order. A tie counts half."""
    from scipy.stats import kendalltau

    def untied(values: Vector) -> float:
        return float(len(values) ** 2 - (np.unique(values, return_counts=True)[1] ** 2).sum())

    if not untied(scores):
        return 0.5
    somers_d = kendalltau(scores, ratings).statistic * (untied(scores) / untied(ratings)) ** 0.5
    return float(1 + somers_d) / 2


@retry_on_removal
def _trial(engine: Engine) -> Trial:
    with engine.ranker() as ranker:
        rated = usable_ratings(ranker, engine.collection.annotations.ratings())
        ratings, measure = np.array([each.score for each in rated]), ranker.measure
        check_ratings(ratings)
        pairs = pairs_of(ranker, rated)
        is_new = np.ones(len(rated), bool)
        if isinstance(measure, Learned) and measure.rated_pairs:
            # The retrained model is tested on queries that it has not seen, and so is this one.
            is_new = ~measure.rated_pairs.knows_queries(pairs)
        count = int(is_new.sum())
        if count < MIN_VALIDATION_PAIRS or not np.ptp(ratings[is_new]):
            return Trial("too few", count)
        present = measure.score_pairs(pairs.documents, pairs.documents, pairs.left, pairs.right)
    with engine.ranker(DEFAULT_MEASURE) as ranker:
        shipped, pairs = ranker.measure, pairs_of(ranker, rated)
        assert isinstance(shipped, Learned)
        evidence = shipped.evidence(pairs.documents, pairs.left, pairs.right)
        held_out = held_out_scores(shipped, pairs, evidence, ratings, adapt=True)
    if held_out is None:
        return Trial("too few", count)
    new, old = (concordance(scores[is_new], ratings[is_new]) for scores in (held_out, present))
    if abs(new - old) < MIN_GAIN:
        return Trial("same", count, retrained=new, in_use=old)
    return Trial("better" if new > old else "worse", count, retrained=new, in_use=old)
