"""Ridge regression without an intercept, on sparse rows. `rows @ coefficients` scores rows."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from index.base.arrays import Array, Matrix, Vector
from searcher.feedback.learner.vectoriser import Sparse

TOLERANCE = 1e-3  # of the conjugate gradients; a tighter one changes no ranking
TOLERANCE_OF_MANY = 2e-2  # Choosing a label needs less precision than ordering every document.


def fit_ridge(
    rows: Sparse, targets: Vector, sample_weights: Vector | None = None, penalty: float = 1.0
) -> Array:
    """Return the coefficients for one target."""
    from sklearn.linear_model import Ridge  # Applying a model does without this slow import.

    # The solver's work grows with the columns, and a few rows use few of them.
    used = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]))
    coefficients = np.zeros(rows.shape[1], np.float32)
    if len(used):
        model = Ridge(penalty, fit_intercept=False, solver="sparse_cg", tol=TOLERANCE)
        coefficients[used] = model.fit(rows[:, used], targets, sample_weights).coef_
    return coefficients


def fit_ridge_to_many(rows: Sparse, targets: Matrix, penalty: float) -> Matrix:
    """Return a column of coefficients for each column of targets.

    scikit-learn solves for one target after another, which takes several times as long. Here each
    pass over the rows serves them all.
    """

    def multiply(flat: Vector) -> Array:
        dual = flat.reshape(targets.shape)
        return np.ravel(rows @ (rows.T @ dual) + np.float32(penalty) * dual)

    system = LinearOperator((targets.size, targets.size), multiply, dtype=np.float32)
    dual, _ = cg(system, targets.ravel(), rtol=TOLERANCE_OF_MANY)
    coefficients: Matrix = rows.T @ dual.reshape(targets.shape)
    return coefficients
