"""The regression algorithms that Huang et al. compare."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from index.base.arrays import Matrix, Vector
from index.base.errors import SearcherError
from rerank.huang.regression import Regression, Standardiser

EPSILON, COST, GAMMA = 1e-12, 1.0, 0.01
"""The paper's settings for SVMreg. The Gaussian process has the same kernel."""
NOISE = 0.1
"""The Gaussian process's noise, as a share of its prior variance. The paper gives none."""
ADDITIVE_STAGES = 10
"""The stages of additive regression. The paper gives no number, so this is Weka's default."""
MAX_KERNEL_PAIRS = {"svr": 50_000, "gaussian": 10_000}
"""Time grows at least with the square of the pairs, and the Gaussian process's memory too."""


class Stage(NamedTuple):
    """One stage of a `Regression`. Stages share their centres, so they simply add up."""

    intercept: float
    weights: Vector
    coefficients: Vector
    """The kernel coefficient of each training point."""


def linear_regression(points: Matrix, targets: Vector) -> Stage:
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression().fit(points, targets)
    return Stage(fitted.intercept_, fitted.coef_, np.zeros(len(points)))


def support_vector_regression(points: Matrix, targets: Vector) -> Stage:
    from sklearn.svm import SVR

    fitted = SVR(kernel="rbf", epsilon=EPSILON, C=COST, gamma=GAMMA).fit(points, targets)
    coefficients = np.zeros(len(points))
    coefficients[fitted.support_] = fitted.dual_coef_[0]
    return Stage(fitted.intercept_[0], np.zeros(points.shape[1]), coefficients)


def gaussian_process(points: Matrix, targets: Vector) -> Stage:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF

    kernel = RBF(length_scale=(2 * GAMMA) ** -0.5)
    fitted = GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None)
    fitted.fit(points, targets - targets.mean())
    return Stage(float(targets.mean()), np.zeros(points.shape[1]), fitted.alpha_)


REGRESSORS: dict[str, Callable[[Matrix, Vector], Stage]] = {
    "linear": linear_regression,
    "svr": support_vector_regression,
    "gaussian": gaussian_process,
}


def fit_regression(
    attributes: Matrix, ratings: Vector, regressor: str = "svr", *, additive: bool = False
) -> Regression:
    """Fit a regressor. With `additive`, fit it repeatedly, each time to the residuals."""
    if len(ratings) > (limit := MAX_KERNEL_PAIRS.get(regressor, len(ratings))):
        raise SearcherError(
            f"the {regressor} regressor takes up to {limit:,} rated pairs, not {len(ratings):,}",
            "Train on a sample, or with the linear regressor",
        )
    standardise = Standardiser.fit(attributes)
    points = standardise(attributes)
    intercept, weights, coefficients = 0.0, np.zeros(points.shape[1]), np.zeros(len(points))
    residuals = ratings.astype(float)
    for _ in range(ADDITIVE_STAGES if additive else 1):
        stage = REGRESSORS[regressor](points.astype(float), residuals)
        intercept += float(stage.intercept)
        weights += stage.weights
        coefficients += stage.coefficients
        used = coefficients != 0
        regression = Regression(
            standardise,
            intercept,
            weights.astype(np.float32),
            GAMMA,
            points[used],
            coefficients[used].astype(np.float32),
        )
        residuals = ratings - regression.predict(attributes).astype(float)
    return regression
