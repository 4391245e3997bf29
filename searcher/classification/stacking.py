"""Joins several signals for each label into probabilities, by a softmax with a weight per signal.

The weights are fitted to documents whose signals came from models that never saw them. That makes
the probabilities honest, and lets each collection trust the signal that works on it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from index.base.arrays import Array, Ints, Matrix, Vector

SOFTNESS = 0.1  # A regression's score can be negative, so it is bent towards 0 from about here.
MIN_SCORE, MIN_VOTE = 0.001, 0.02  # No single signal may rule a label out.

PRIOR = {
    "kernel": (0.7, 0.5),
    "terms": (0.2, 0.25),
    "vote": (0.8, 0.3),
    "name": (2.5, 1.5),
    "frequency": (0.0, 0.4),
}
"""The mean and deviation of each weight before any label is seen. With few labels the means rule,
and they lean on the vote and the names, which need no fitting."""


@dataclass(frozen=True)
class Signals:
    """The evidence for each label, with a row for each document."""

    kernel: Matrix
    terms: Matrix
    vote: Matrix
    """The label's share of the neighbours' vote."""
    name: Matrix
    """The cosine of the document with the label's own name."""

    def stack(self, shares: Vector) -> Array:
        """Return the signals as log odds along a third axis, given the labels' usual shares."""
        kernel, terms, vote, name = vars(self).values()
        usual = np.broadcast_to(np.log(shares), vote.shape)
        ratios = [each - usual for each in (_log(kernel), _log(terms), np.log(vote + MIN_VOTE))]
        return np.stack([*ratios, name, usual], axis=-1)


def fit_weights(signals: Array, labels: Ints, sample_weights: Vector) -> Vector:
    """Return the most probable weights of the stacked signals, given these right labels."""
    from scipy.optimize import minimize

    mean, deviation = np.array([*PRIOR.values()]).T
    rows = np.arange(len(labels))
    observed = sample_weights @ signals[rows, labels]

    def loss(weights: Vector) -> tuple[float, Vector]:
        logs, surprise = log_softmax(signals @ weights, axis=1), (weights - mean) / deviation
        expected = np.tensordot(np.exp(logs) * sample_weights[:, None], signals)
        value = surprise @ surprise / 2 - sample_weights @ logs[rows, labels]
        return value, expected - observed + surprise / deviation

    # Leaving a document out biases a useless signal against its label, which must not be learned.
    weights: Vector = minimize(loss, mean, jac=True, bounds=[(0, None)] * len(mean)).x
    return weights


def to_probabilities(signals: Array, weights: Vector) -> Matrix:
    probabilities: Matrix = np.exp(log_softmax(signals @ weights, axis=1))
    return probabilities


def _log(scores: Matrix) -> Matrix:
    logs: Matrix = np.log(SOFTNESS * np.logaddexp(0, scores / SOFTNESS) + MIN_SCORE)
    return logs
