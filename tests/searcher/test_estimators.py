"""The estimators keep scikit-learn's conventions."""

import tracemalloc

import numpy as np
import pytest
from sklearn.utils import estimator_checks, get_tags

from searcher import DocumentClassifier, DocumentClusterer, estimators

ESTIMATORS = [DocumentClassifier, DocumentClusterer]
TEXTS = ["The striker scored a late goal.", "The bank raised interest rates."]

CHECKS = """estimator_cloneable estimator_repr estimator_tags_renamed valid_tag_types mixin_order
    no_attributes_set_in_init parameters_default_constructible get_params_invariance set_params
    do_not_raise_errors_in_init_or_set_params estimators_unfitted estimators_fit_returns_self
    estimators_overwrite_params fit_score_takes_y fit_check_is_fitted
    estimators_pickle pipeline_consistency"""
CLASSIFIER_CHECKS = (
    """requires_y_none supervised_y_2d supervised_y_no_nan classifiers_regression_target"""
)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [(estimator, check) for estimator in ESTIMATORS for check in CHECKS.split()]
    + [(DocumentClassifier, check) for check in CLASSIFIER_CHECKS.split()],
)
@pytest.mark.slow
def test_the_checks_that_are_not_about_numeric_features_pass(estimator, check, monkeypatch):
    """`check_estimator` skips an estimator of strings, so here its rows of numbers become texts."""

    def texts_of(rows):
        return [f"{TEXTS[int(number) % 2]} {number}" for number in np.c_[rows][:, 0]]

    monkeypatch.setattr(estimators, "_texts_of", texts_of)
    getattr(estimator_checks, f"check_{check}")(estimator.__name__, estimator())


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_tags_declare_strings(estimator):
    tags = get_tags(estimator()).input_tags
    assert (tags.string, tags.one_d_array, tags.two_d_array) == (True, True, False)


@pytest.mark.parametrize("shape", [list, iter, np.array, lambda texts: [[t] for t in texts]])
def test_texts_may_come_as_any_sequence_or_as_a_column(shape):
    assert estimators._texts_of(shape(TEXTS)) == TEXTS


@pytest.mark.parametrize("bad", ["a text", [], [1, 2], ["a", None], [["a", "b"]], [["a"], "b"]])
def test_anything_but_texts_is_refused(bad):
    with pytest.raises(ValueError, match=r"list of strings|1d array"):
        DocumentClusterer().fit(bad)


def test_one_long_text_does_not_pad_the_others():
    texts = ["long " * 20_000, *["short"] * 200]
    tracemalloc.start()
    try:
        assert estimators._texts_of(texts) == texts
        assert tracemalloc.get_traced_memory()[1] < 10 * sum(map(len, texts))
    finally:
        tracemalloc.stop()
