"""Lloyd's k-means, seeded by greedy k-means++.

Importing scikit-learn's would take longer than all the runs of this one.
"""

import numpy as np
from scipy.sparse import csc_array

from index.base.arrays import Ints, Matrix

MIN_SAMPLED = 3_000  # The centres settle on a sample, and then take a few rounds over all points.
SAMPLED_PER_CLUSTER = 100
MAX_ROUNDS = 100
FINAL_ROUNDS = 2


def k_means(points: Matrix, k: int, seed: int) -> Ints:
    """Return each point's cluster. There are `k` of them, unless fewer points differ."""
    random = np.random.default_rng(seed)
    sample = points[random.permutation(len(points))[: max(MIN_SAMPLED, SAMPLED_PER_CLUSTER * k)]]
    centres, _ = _converge(sample, _choose_centres(sample, k, random), MAX_ROUNDS)
    return _converge(points, centres, FINAL_ROUNDS)[1]


def _choose_centres(points: Matrix, k: int, random: np.random.Generator) -> Matrix:
    """Choose points one by one: of a few far from those so far, the one that helps the most."""
    squares, trials = np.vecdot(points, points), 2 + int(np.log(k))
    chosen, distances = list[int](), np.full(len(points), 4 * squares.max(), np.float32)
    for _ in range(k):
        totals = distances.cumsum(dtype=float)
        drawn = np.asarray(totals.searchsorted(random.random(trials if chosen else 1) * totals[-1]))
        to_drawn = squares + squares[drawn, None] - 2 * points[drawn] @ points.T
        after = np.minimum(distances, np.maximum(to_drawn, 0))
        best = after.sum(axis=1).argmin()
        chosen.append(drawn[best])
        distances = after[best]
    return points[chosen]


def _converge(points: Matrix, centres: Matrix, rounds: int) -> tuple[Matrix, Ints]:
    """Move each centre to the mean of its points, until no point changes its centre."""
    ones, offsets = np.ones(len(points), np.float32), np.arange(len(points) + 1)
    labels = np.full(len(points), -1)
    for _ in range(rounds):
        closeness = points @ centres.T
        closeness -= np.vecdot(centres, centres) / 2
        labels, before = closeness.argmax(axis=1), labels
        if (labels == before).all():
            break
        sizes = np.bincount(labels, minlength=len(centres)).astype(np.float32)
        sums = csc_array((ones, labels, offsets), (len(centres), len(points))) @ points
        centres = sums / sizes.clip(1)[:, None]
        if not sizes.all():  # An empty cluster starts again at a point that is badly served.
            gaps = np.vecdot(points, points) / 2 - closeness.max(axis=1)
            centres[sizes == 0] = points[np.argsort(-gaps)[: np.count_nonzero(sizes == 0)]]
    return centres, labels
