"""An evaluation's result: a table and plots, as data. `drawing` turns plots into pictures."""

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
    """The name in the legend, or empty for none."""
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
    """The height of a dashed line across the panel, such as the raters' agreement."""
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
    """A figure of one or more panels, which `draw` saves as a picture."""

    name: str
    """The file's name, without a suffix."""
    panels: Sequence[Panel | Grid]
    same_scale: bool = True
    """Whether the panels share their vertical axis."""


@dataclass(frozen=True)
class Report:
    """The table and plots that an evaluation returns."""

    rows: Sequence[Mapping[str, Any]]
    """The table's rows, each a JSON object. An undefined value is None."""
    plots: Sequence[Plot] = ()

    def save_rows(self, path: Path) -> None:
        """Write the rows as a JSON array.

        Args:
            path: The file to write. Missing folders are created.
        """
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [json.dumps(self.rows, indent=1).encode(), b"\n"])


def corrected_t_test(a: Vector, b: Vector, test_to_train: float) -> float:
    """Return the two-sided p of Nadeau and Bengio's corrected t-test, from one score per fold.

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
