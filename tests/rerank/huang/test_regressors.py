import json

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from index.base.errors import SearcherError
from rerank.common.measure import check_ratings
from rerank.huang.curve import RisingCurve
from rerank.huang.regression import Regression
from rerank.huang.regressors import fit_regression

random = np.random.default_rng(0)
ATTRIBUTES = np.column_stack([random.random((80, 3)) * [1, 10, 100], np.full(80, 0.1)])
RATINGS = ATTRIBUTES[:, 0] ** 2 * ATTRIBUTES[:, 1] / 10
UNSEEN = (ATTRIBUTES[:-1] + ATTRIBUTES[1:]) / 2
ESTIMATORS = {
    "linear": LinearRegression(),
    "svr": SVR(epsilon=1e-12, C=1, gamma=0.01),
    "gaussian": GaussianProcessRegressor(RBF(50**0.5), alpha=0.1, optimizer=None, normalize_y=True),
}


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_stored_numbers_predict_as_scikit_learn_does(name, additive):
    scale = StandardScaler().fit(ATTRIBUTES).transform
    residuals, expected = RATINGS, 0
    for _ in range(10 if additive else 1):
        stage = ESTIMATORS[name].fit(scale(ATTRIBUTES), residuals)
        residuals = residuals - stage.predict(scale(ATTRIBUTES))
        expected += stage.predict(scale(UNSEEN))
    stored = json.dumps(fit_regression(ATTRIBUTES, RATINGS, name, additive=additive).content())
    regression = Regression.read(json.loads(stored), width=4)
    tolerance = 5e-3 if name == "svr" else 1e-4  # libsvm stops within 1e-3 of its optimum
    np.testing.assert_allclose(regression.predict(UNSEEN), expected, atol=tolerance)


def test_a_pair_more_alike_than_any_in_training_is_rated_as_the_most_alike():
    similarities = np.linspace(0, 0.1, 50)[:, None]
    regression = fit_regression(similarities, similarities[:, 0] * 9)
    highest, beyond = regression.predict(np.array([[0.1], [0.99]]))
    assert beyond == pytest.approx(highest, abs=1e-5) and beyond > 0.7


def test_a_prediction_does_not_depend_on_its_place_in_the_batch():
    random = np.random.default_rng(1)
    attributes = random.random((1000, 16))
    regression = fit_regression(attributes, random.random(1000))
    alone = [regression.predict(row[None])[0] for row in attributes[:50]]
    np.testing.assert_allclose(regression.predict(attributes)[:50], alone, rtol=0, atol=1e-10)


def test_the_rising_curve_recovers_its_parameters():
    similarities = np.linspace(0, 0.5, 20)
    curve = RisingCurve.fit(similarities, RisingCurve(0.1, 0.6).predict(similarities))
    assert (curve.floor, curve.power) == pytest.approx((0.1, 0.6), abs=1e-4)


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ([0.5], "at least 2"),
        ([0.5, 0.5], "every pair is rated 0.5"),
        ([0, 4], "rating 4 is not between"),
        ([0, np.nan], "rating nan is not between"),
    ],
)
def test_ratings_that_teach_nothing_are_refused(ratings, message):
    with pytest.raises(SearcherError, match=message):
        check_ratings(np.array(ratings))


def test_too_many_pairs_for_a_kernel_are_refused():
    with pytest.raises(SearcherError, match="up to 10,000 rated pairs"):
        fit_regression(np.zeros((10_001, 1)), np.zeros(10_001), "gaussian")
