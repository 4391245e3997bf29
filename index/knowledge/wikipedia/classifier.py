"""A small neural classifier, kept as numbers."""

from dataclasses import dataclass

import numpy as np

from index.base.arrays import Array, Matrix, Vector
from index.base.files import ArrayFile


@dataclass(frozen=True)
class LinkerModel:
    """A classifier with one hidden layer of ReLUs. The last row of each matrix is the bias."""

    hidden: Matrix
    output: Vector

    @classmethod
    def read(cls, file: ArrayFile, name: str) -> "LinkerModel":
        return cls(file[f"{name}.hidden"], file[f"{name}.output"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.hidden": self.hidden, f"{name}.output": self.output}

    def log_odds(self, features: Matrix) -> Vector:
        units = np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0)
        log_odds: Vector = units @ self.output[:-1] + self.output[-1]
        return log_odds
