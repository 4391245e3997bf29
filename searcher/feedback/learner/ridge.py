"""Ridge regression on the rows of a `Vectoriser`."""

import numpy as np

from index.base.arrays import Array, Vector
from searcher.feedback.learner.vectoriser import Sparse

TOLERANCE = 1e-3  # of the conjugate gradients; a tighter one changes no ranking
MAX_FACTORISED = 4_000  # rows, whose inner products then take 64 MB
ROWS_PER_TARGET = 100  # With fewer, one factorisation is quicker than iterating for each target.


def fit_ridge(
    rows: Sparse, targets: Array, sample_weights: Vector | None = None, penalty: float = 1.0
) -> Array:
    """Return the coefficients, without an intercept, so that `rows @ coefficients` scores rows.

    `targets` is a vector, or a matrix with a column for each label. The result has the same form.
    """
    from sklearn.linear_model import Ridge  # Applying a model does without this slow import.

    is_small = len(targets) <= min(MAX_FACTORISED, ROWS_PER_TARGET * targets[0].size)
    solver = "cholesky" if is_small else "sparse_cg"
    # The solver's work grows with the columns, and a few rows use few of them.
    used = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]))
    coefficients = np.zeros((rows.shape[1], *targets.shape[1:]), np.float32)
    if len(used):
        model = Ridge(penalty, fit_intercept=False, solver=solver, tol=TOLERANCE)
        fitted = model.fit(rows[:, used], targets, sample_weights).coef_
        coefficients[used] = fitted.T.reshape(len(used), *targets.shape[1:])
    return coefficients
