"""A fitted regression. Every regressor gives this one form, which needs only NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from index.base.arrays import Matrix, Vector
from rerank.common.model_files import from_numbers, to_numbers

KERNEL_CELLS = 2**16
"""Kernel values computed at once: half a MB, which stays in the processor's cache."""


@dataclass(frozen=True)
class Standardiser:
    """A scaler to zero mean and unit variance, which clips to the range seen in training.

    An RBF kernel falls to zero far from its examples. Without clipping, a near-copy would get
    only the intercept as its score.
    """

    means: Vector
    deviations: Vector
    lowest: Vector
    highest: Vector

    @classmethod
    def fit(cls, attributes: Matrix) -> "Standardiser":
        lowest, highest = attributes.min(axis=0), attributes.max(axis=0)
        deviations = np.where(highest > lowest, attributes.std(axis=0, dtype=float), 1)
        parts = attributes.mean(axis=0, dtype=float), np.maximum(deviations, 1e-6), lowest, highest
        return cls(*(part.astype(np.float32) for part in parts))

    def __call__(self, attributes: Matrix) -> Matrix:
        held = attributes.astype(np.float32, copy=False).clip(self.lowest, self.highest)
        standard: Matrix = (held - self.means) / self.deviations
        return standard


@dataclass(frozen=True)
class Regression:
    """A linear and kernel model on standardised attributes x.

    It predicts intercept + weights . x + the sum of coefficient * exp(-gamma |x - centre|^2).
    """

    standardise: Standardiser
    intercept: float
    weights: Vector
    gamma: float
    centres: Matrix
    coefficients: Vector

    def predict(self, attributes: Matrix) -> Vector:
        # A thousand coefficients near 1 and -1 cancel. In single precision the fifth decimal of
        # their sum would depend on a pair's place in the batch, and on the processor.
        points = self.standardise(attributes).astype(np.float64)
        predictions: Vector = self.intercept + points @ self.weights
        lifted = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
        step = KERNEL_CELLS // (len(self.centres) + 1) + 1
        for start in range(0, len(points), step):
            kernel = lifted[start : start + step] @ self._lifted_centres
            predictions[start : start + step] += np.exp(kernel, out=kernel) @ self.coefficients
        return predictions

    @cached_property
    def _lifted_centres(self) -> Matrix:
        """Return the matrix whose product with (x, |x|^2, 1) is the kernel's exponent."""
        centres = self.centres.astype(np.float64)
        squares = (centres**2).sum(axis=1)
        return -self.gamma * np.vstack([-2 * centres.T, np.ones_like(squares), squares])

    def content(self) -> dict[str, Any]:
        """Return the numbers that `write_model` stores."""
        return {
            **{name: to_numbers(values) for name, values in vars(self.standardise).items()},
            "intercept": self.intercept,
            "weights": to_numbers(self.weights),
            "gamma": self.gamma,
            "centres": to_numbers(self.centres),
            "coefficients": to_numbers(self.coefficients),
        }

    @classmethod
    def read(cls, content: Mapping[str, Any], width: int) -> "Regression":
        """Read a regression on `width` attributes. Call this within `interpreting`."""
        standardise = Standardiser(
            *(from_numbers(content[field.name], width) for field in fields(Standardiser))
        )
        intercept, gamma = float(content["intercept"]), float(content["gamma"])
        if not (np.isfinite([intercept, gamma]).all() and min(gamma, *standardise.deviations) > 0):
            raise ValueError("a number is out of range")
        coefficients = from_numbers(content["coefficients"], -1)
        centres = from_numbers(content["centres"], len(coefficients), width)
        weights = from_numbers(content["weights"], width)
        return cls(standardise, intercept, weights, gamma, centres, coefficients)
