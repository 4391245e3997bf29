"""Bayesian linear regression with weights that cannot be negative."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.base.arrays import Matrix, Vector
from rerank.common.model_files import from_numbers, to_numbers


@dataclass(frozen=True)
class Gaussian:
    """The likeliest weights, and what it costs to leave them, in squared errors of ratings."""

    weights: Vector
    precision: Matrix

    @classmethod
    def read(cls, content: Mapping[str, Any], size: int) -> "Gaussian":
        precision = from_numbers(content["precision"], size, size)
        return cls(from_numbers(content["weights"], size), precision)

    def content(self) -> dict[str, Any]:
        return {"weights": to_numbers(self.weights), "precision": to_numbers(self.precision)}

    def updated(self, inputs: Matrix, ratings: Vector) -> "Gaussian":
        from scipy.optimize import nnls

        inputs, before = inputs.astype(np.float64), self.precision.astype(np.float64)
        precision = before + inputs.T @ inputs
        root = np.linalg.cholesky(precision)
        target = np.linalg.solve(root, before @ self.weights + inputs.T @ ratings)
        weights = nnls(root.T, target, maxiter=100 * len(target))[0]
        return Gaussian(weights.round(9), precision)  # so that an unused input keeps exactly 0
