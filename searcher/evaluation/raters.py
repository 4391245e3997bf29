"""The agreement between raters, as in the "Basic Results" of Lee et al."""

import numpy as np

from index.base.arrays import Ints, Vector
from index.base.errors import SearcherError
from index.readers.rows import read_table
from index.store.collection import Rating
from searcher.evaluation.correlation import defined, pearson
from searcher.evaluation.datasets import Dataset
from searcher.evaluation.pairs import MIN_PAIRS, PairSet
from searcher.evaluation.reports import Panel, Plot, Report, Series

DRAWS = 1000  # as in the paper
MAX_LEVELS = 11  # a scale with more points is as good as continuous
BINS_PER_SIDE = 8  # half a point each, on the paper's five-point scale
ROUNDING = 1e-9  # a difference of exactly one point may be computed a little off


def evaluate_raters(dataset: Dataset, seed: int = 0) -> Report:
    """Measure how far the raters of a data set agree with one another.

    Args:
        dataset: A folder with ratings.tsv, or that file, which has a row for each single rating.
        seed: The seed of the random draws of raters.

    Returns:
        A row for each statistic, and a histogram. Differences are on the raters' own scale.

    Raises:
        SearcherError: If the table is missing, or too few pairs were rated more than once.
    """
    trials = _read_trials(dataset)
    sides = np.sort([trials.left, trials.right], axis=0)
    pairs = np.unique(sides, axis=1, return_inverse=True)[1].ravel()
    ratings, counts = trials.ratings, np.bincount(pairs)
    if (counts > 1).sum() < MIN_PAIRS:
        raise SearcherError(
            f"fewer than {MIN_PAIRS} pairs are rated more than once, so raters cannot be compared",
            "Give every rater's ratings, a row each",
        )
    differences = ratings - _means(pairs, ratings, len(counts))[pairs]
    swapped = trials.left > trials.right
    one_way, other_way = (_means(pairs[w], ratings[w], len(counts)) for w in (swapped, ~swapped))
    placement = abs(one_way - other_way)[~np.isnan(one_way + other_way)]

    figures: dict[str, float | None] = {"ratings": len(ratings), "pairs": len(counts)}
    levels, times = np.unique(ratings, return_counts=True)
    if len(levels) <= MAX_LEVELS:
        for level, share in zip(levels, times / len(ratings), strict=True):
            figures[f"share_rated_{level:g}"] = defined(share)
    figures["inter_rater_correlation"] = defined(inter_rater_correlation(pairs, ratings, seed))
    figures["rater_difference"] = defined(abs(differences).mean())
    figures["rater_difference_under_1"] = defined((abs(differences) < 1 - ROUNDING).mean())
    if len(placement):
        figures["placement_difference"] = defined(placement.mean())
        figures["placement_difference_within_1"] = defined((placement <= 1 + ROUNDING).mean())
    rows = [{"statistic": name, "value": value} for name, value in figures.items()]
    return Report(rows, [_histogram(differences, float(np.ptp(ratings)))])


def inter_rater_correlation(pairs: Ints, ratings: Vector, seed: int = 0) -> float:
    """Correlate one random rating of each pair with the mean of its other ratings."""
    random, counts = np.random.default_rng(seed), np.bincount(pairs)
    several = counts > 1
    starts, sums = (counts.cumsum() - counts)[several], np.bincount(pairs, ratings)[several]
    by_pair, counts = ratings[pairs.argsort(kind="stable")], counts[several]
    draws = (by_pair[starts + random.integers(counts)] for _ in range(DRAWS))
    values = np.array([pearson(one, (sums - one) / (counts - 1)) for one in draws])
    return float(np.nanmean(values)) if np.isfinite(values).any() else np.nan


def _read_trials(dataset: Dataset) -> PairSet:
    path = (
        dataset.folder if dataset.folder and dataset.folder.is_file() else dataset.find("ratings")
    )
    if path is None:
        raise SearcherError(
            f"no ratings.tsv in {dataset.folder or 'the index'}",
            "Give a folder that has one, with id_a, id_b and rating",
        )
    rows = read_table(path, ["id_a", "id_b", "rating"])
    trials = PairSet.of(
        [Rating(r.cells["id_a"], r.cells["id_b"], r.number("rating")) for r in rows]
    )
    trials.require_enough("ratings")
    return trials


def _means(pairs: Ints, ratings: Vector, size: int) -> Vector:
    """Return each pair's mean rating, or NaN for a pair without ratings."""
    counts = np.bincount(pairs, minlength=size)
    means: Vector = np.bincount(pairs, ratings, size) / np.where(counts, counts, np.nan)
    return means


def _histogram(differences: Vector, span: float) -> Plot:
    """Plot the differences between raters, as in the paper's Figure 1."""
    steps = np.arange(-BINS_PER_SIDE, BINS_PER_SIDE + 1)
    bins = np.rint(differences / span * BINS_PER_SIDE).astype(int) + BINS_PER_SIDE
    shares = np.bincount(bins, minlength=len(steps)) / len(bins)
    bars = Series("", steps * span / BINS_PER_SIDE, shares, "bars")
    labels = "A rating less its pair's mean", "Share of the ratings"
    return Plot("raters", [Panel("Differences between raters", *labels, [bars])])
