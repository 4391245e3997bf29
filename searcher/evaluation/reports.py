"""What an evaluation yields: a table and plots, as data. `drawing` turns plots into pictures."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from index.base.arrays import Array, Vector
from index.base.files import write_atomically


@dataclass(frozen=True)
class Series:
    name: str
    """For the legend; empty for none."""
    x: Sequence[float] | Sequence[str] | Array
    y: Sequence[float] | Array
    style: Literal["line", "points", "bars"] = "line"


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    level: float | None = None
    """A dashed line across, such as the raters' agreement."""
    logarithmic: bool = False


@dataclass(frozen=True)
class Grid:
    """A panel of counts, such as a confusion matrix, shaded by their share of each row."""

    title: str
    x_label: str
    y_label: str
    names: Sequence[str]
    counts: Array


@dataclass(frozen=True)
class Plot:
    name: str
    """The file's name, without a suffix."""
    panels: Sequence[Panel | Grid]
    same_scale: bool = True
    """The panels share their vertical axis."""


@dataclass(frozen=True)
class Report:
    rows: Sequence[Mapping[str, Any]]
    """Each is a JSON object and a line of the table. A value that is undefined is None."""
    plots: Sequence[Plot] = ()

    def save_rows(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [json.dumps(self.rows, indent=1).encode(), b"\n"])


SIGNIFICANCE = 0.05  # as in Huang et al.


def corrected_t_test(a: Vector, b: Vector, test_to_train: float) -> float:
    """The two-sided p of Nadeau and Bengio's corrected resampled t-test, from a score a fold.

    Folds share their training items, so the plain paired test finds differences that are not
    there. `test_to_train` is the ratio of the two sets' sizes: 1/9 for ten folds.
    """
    from scipy.special import stdtr

    differences = np.asarray(a, float) - np.asarray(b, float)
    if len(differences) < 2 or not differences.any():
        return 1.0
    variance = differences.var(ddof=1) * (1 / len(differences) + test_to_train)
    if not variance:
        return 0.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / np.sqrt(variance)))
