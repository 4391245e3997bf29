"""The two regressions and their stacking, against plain oracles."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Oracle

from searcher.classification.stacking import PRIOR, fit_weights, to_probabilities
from searcher.feedback.learner import kernel_ridge
from searcher.feedback.learner.features import Features
from searcher.feedback.learner.kernel_ridge import KernelRidge
from searcher.feedback.learner.term_ridge import TermRidge
from searcher.search.engine import Engine


@pytest.fixture(scope="module")
def features(tracker):
    with Engine(tracker.location).ranker() as ranker:
        return Features.from_index(ranker.snapshot, ranker.snapshot.doc_ids())


def random_targets(count, labels=3):
    return np.eye(labels, dtype=np.float32)[np.random.default_rng(0).integers(labels, size=count)]


def test_the_kernel_leaves_one_out_exactly_and_scores_as_scikit_learn_does(features):
    targets = random_targets(len(features))
    model = KernelRidge.read(KernelRidge.fit(features, targets).arrays())
    rows = model.vectoriser.transform(features).toarray()
    vectors = model.vectoriser.vectors(features)
    cosines = vectors @ vectors.T / (vectors[0] @ vectors[0])
    gaussian = np.exp(kernel_ridge.GAUSSIAN_SHARPNESS * (cosines - 1))
    kernel = rows @ rows.T + kernel_ridge.GAUSSIAN_WEIGHT * gaussian + kernel_ridge.INTERCEPT
    oracle = Oracle(alpha=kernel_ridge.PENALTY, kernel="precomputed")
    expected = oracle.fit(kernel, targets).predict(kernel)
    assert model.score(features) == pytest.approx(expected, abs=2e-3)
    for row in range(0, len(targets), 9):
        rest = np.delete(np.arange(len(targets)), row)
        oracle.fit(kernel[np.ix_(rest, rest)], targets[rest])
        assert model.held_out[row] == pytest.approx(
            oracle.predict(kernel[[row]][:, rest])[0], abs=2e-3
        )


def test_held_out_scores_of_random_labels_are_no_better_than_chance(features):
    targets = random_targets(len(features))
    model = TermRidge.fit([features], targets)
    assert (model.score(features).argmax(axis=1) == targets.argmax(axis=1)).mean() > 0.8
    assert (model.held_out.argmax(axis=1) == targets.argmax(axis=1)).mean() < 0.5


def test_documents_teach_the_same_in_parts_as_together(features):
    targets, rows = random_targets(len(features)), np.arange(len(features))
    in_parts = TermRidge.fit(map(features.take, np.split(rows, [7, 50])), targets)
    together = TermRidge.fit([features], targets)
    assert in_parts.score(features) == pytest.approx(together.score(features), abs=1e-5)


def test_stacking_finds_the_weights_that_drew_the_labels_and_keeps_the_prior_without_any():
    chance, weights = np.random.default_rng(0), np.array([1.5, 0, 0.3, 1, 1])
    signals = chance.normal(size=(4_000, 4, len(PRIOR)))
    labels = chance.multinomial(1, to_probabilities(signals, weights)).argmax(axis=1)
    assert fit_weights(signals, labels, np.ones(len(labels))) == pytest.approx(weights, abs=0.1)
    means = [mean for mean, _ in PRIOR.values()]
    assert fit_weights(signals, labels, np.zeros(len(labels))) == pytest.approx(means)
