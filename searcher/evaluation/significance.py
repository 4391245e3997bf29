"""Whether one method really beats another on the same folds."""

import numpy as np

from index.base.arrays import Vector

SIGNIFICANCE = 0.05  # as in Huang et al.


def corrected_t_test(a: Vector, b: Vector, test_to_train: float) -> float:
    """The two-sided p of Nadeau and Bengio's corrected resampled t-test, from a score a fold.

    Folds share their training items, so the plain paired test finds differences that are not
    there. `test_to_train` is the ratio of the two sets' sizes: 1/9 for ten folds.
    """
    from scipy.special import stdtr

    differences = np.asarray(a, float) - np.asarray(b, float)
    if len(differences) < 2 or not differences.any():
        return 1.0
    variance = differences.var(ddof=1) * (1 / len(differences) + test_to_train)
    if not variance:
        return 0.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / np.sqrt(variance)))
