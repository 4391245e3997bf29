"""Adapting to the recorded ratings, if that does better than the measure in use."""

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

MIN_GAIN = 0.01  # of concordance; less would not show in the rounded percentages


@dataclass(frozen=True)
class Trial:
    verdict: Literal["better", "same", "worse", "too few"]
    ratings: int
    """The ratings that can tell: the measure in use has not learned from their queries."""
    needed: int = MIN_VALIDATION_PAIRS
    retrained: float | None = None
    in_use: float | None = None
    """These two are concordances."""


def retrain(engine: Engine, *, regardless: bool) -> Trial:
    """The new model becomes the default if it is better, or `regardless`."""
    trial = _trial(engine)
    if regardless or trial.verdict == "better":
        train(engine, DEFAULT_MEASURE, None, None, adapt=True, use=True)
    return trial


def concordance(scores: Vector, ratings: Vector) -> float:
    """Of two differently rated pairs, how often the scores put them in order. A tie is half."""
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
        rated = usable_ratings(ranker, engine.collection.ratings())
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
