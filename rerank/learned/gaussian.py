"""Bayesian linear regression with weights that cannot be negative."""

from dataclasses import dataclass

import numpy as np

from index.base.arrays import Matrix, Vector


@dataclass(frozen=True)
class Gaussian:
    """A prior or a posterior over the weights. Its precision is in squared errors of ratings."""

    weights: Vector
    precision: Matrix

    @classmethod
    def of(cls, precision: Matrix, weighted_mean: Vector) -> "Gaussian":
        """Make a Gaussian from natural parameters, with the likeliest non-negative weights."""
        from scipy.optimize import lsq_linear  # `nnls` sometimes stops short of the least

        root = np.linalg.cholesky(precision)
        target = np.linalg.solve(root, weighted_mean)
        weights = lsq_linear(root.T, target, (0, np.inf), method="bvls").x.clip(0)
        return cls(weights.round(9), precision)  # so that an unused input keeps exactly 0

    def updated(self, inputs: Matrix, ratings: Vector) -> "Gaussian":
        inputs, before = inputs.astype(np.float64), self.precision.astype(np.float64)
        precision = before + inputs.T @ inputs
        return Gaussian.of(precision, before @ self.weights + inputs.T @ ratings)
