"""Correlations of scores with ratings, with bootstrap confidence intervals."""

from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, run_starts
from searcher.evaluation.pairs import PairSet

RESAMPLES = 1000  # the ends of an interval are then steady to about 0.005
INTERVAL = 0.025, 0.975

Correlation = Callable[[Vector, Vector], float]
"""A correlation coefficient, which is NaN if either side is constant."""


def pearson(x: Vector, y: Vector) -> float:
    from scipy.stats import pearsonr  # slow to import, and `--help` loads this module

    return float(pearsonr(x.astype(float), y.astype(float)).statistic) if _vary(x, y) else np.nan


def spearman(x: Vector, y: Vector) -> float:
    from scipy.stats import spearmanr

    return float(spearmanr(x, y).statistic) if _vary(x, y) else np.nan


def defined(value: float) -> float | None:
    """Round a figure for a report, and turn NaN into None."""
    return None if np.isnan(value) else round(float(value), 4)


def agreement(scores: Matrix, pairs: PairSet, seed: int = 0) -> dict[str, float | None]:
    """Return both correlations with 95% intervals. `scores` has a row for each repeat."""
    figures: dict[str, float | None] = {}
    for correlation in pearson, spearman:
        every = np.arange(len(pairs))
        estimate = fmean(_over(correlation, row, pairs, every) for row in scores)
        resampled = [
            _over(correlation, scores[number % len(scores)], pairs, rows)
            for number, rows in enumerate(resample_documents(pairs, seed))
        ]
        known = [value for value in resampled if not np.isnan(value)]
        low, high = np.quantile(known or [np.nan], INTERVAL)
        for suffix, value in ("", estimate), ("_low", low), ("_high", high):
            figures[correlation.__name__ + suffix] = defined(value)
    return figures


def resample_documents(pairs: PairSet, seed: int) -> Iterator[Ints]:
    """Yield the pairs of each bootstrap sample of the documents.

    Pairs that share a document are not independent: 1,225 pairs of 50 documents hold much less
    than 1,225 pairs' worth of evidence. A document that is in one pair only adds no dependence,
    so its pair is drawn whenever its partner is.
    """
    random, documents = np.random.default_rng(seed), len(pairs.names)
    shared = np.bincount(np.append(pairs.left, pairs.right)) > 1
    draws_right = shared[pairs.right] & (pairs.left != pairs.right)
    draws_left = shared[pairs.left] | ~draws_right
    for _ in range(RESAMPLES):
        times = np.bincount(random.integers(documents, size=documents), minlength=documents)
        copies = times[pairs.left] ** draws_left * times[pairs.right] ** draws_right
        yield np.arange(len(pairs)).repeat(copies)


def _over(correlation: Correlation, scores: Vector, pairs: PairSet, rows: Ints) -> float:
    """Return the correlation over these rows, or for ranked lists its mean over the lists.

    A list that the scores do not order counts as 0.
    """
    if not pairs.are_ranked:
        return correlation(scores[rows], pairs.ratings[rows])
    rows = rows[pairs.left[rows].argsort(kind="stable")]
    lists = np.split(rows, run_starts(pairs.left[rows]))[1:]
    ordered = [one for one in lists if np.ptp(pairs.ratings[one])]
    values = np.nan_to_num([correlation(scores[one], pairs.ratings[one]) for one in ordered])
    # Weight each list by its rows, so that a list drawn twice counts twice.
    return float(np.average(values, weights=[*map(len, ordered)])) if ordered else np.nan


def _vary(x: Vector, y: Vector) -> bool:
    """Return whether both sides vary. Otherwise a correlation is undefined, and SciPy complains."""
    return bool(len(x) > 1 and np.ptp(x) and np.ptp(y))
