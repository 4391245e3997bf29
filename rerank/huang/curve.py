"""A curve that predicts a rating from a single similarity."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.base.arrays import Vector

FLOORS = 0.0, 0.9
POWERS = 0.1, 10.0
"""Bounds on the exponent. Outside them the curve is too flat to tell similarities apart."""


@dataclass(frozen=True)
class RisingCurve:
    """A curve from `floor` at 0 to 1 at 1. Unlike a clipped line or a kernel, it keeps order."""

    floor: float
    power: float

    @classmethod
    def fit(cls, similarities: Vector, ratings: Vector) -> "RisingCurve":
        from scipy.optimize import least_squares

        def errors(parameters: Vector) -> Vector:
            return cls(*parameters).predict(similarities) - ratings

        bounds = np.transpose([FLOORS, POWERS])
        return cls(*least_squares(errors, [np.mean(FLOORS), 1], bounds=bounds).x.tolist())

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> "RisingCurve":
        curve = cls(float(content["floor"]), float(content["power"]))
        if not (FLOORS[0] <= curve.floor <= FLOORS[1] and POWERS[0] <= curve.power <= POWERS[1]):
            raise ValueError("a number is out of range")
        return curve

    def predict(self, similarities: Vector) -> Vector:
        ratings: Vector = self.floor + (1 - self.floor) * similarities.astype(float) ** self.power
        return ratings
