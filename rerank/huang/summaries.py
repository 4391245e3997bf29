"""The four statistics by which Huang et al. describe a distribution."""

from typing import NamedTuple

import numpy as np

from index.base.arrays import Ints, Vector, reduce_rows, row_sizes


class Summary(NamedTuple):
    maximum: Vector
    minimum: Vector
    average: Vector
    deviation: Vector


def summarise(values: Vector, offsets: Ints) -> Summary:
    """Summarise each ragged row. A single value has deviation 0, and an empty row gives zeros."""
    sizes = row_sizes(offsets)
    average = reduce_rows(np.add, values, offsets) / np.maximum(sizes, 1)
    squares = reduce_rows(np.add, (values - average.repeat(sizes)) ** 2, offsets)
    return Summary(
        reduce_rows(np.maximum, values, offsets),
        reduce_rows(np.minimum, values, offsets),
        average,
        np.sqrt(squares / np.maximum(sizes - 1, 1)),
    )


def in_either_order(left: Vector, right: Vector) -> tuple[Vector, Vector]:
    """Return two documents' values as two attributes that do not depend on which came first."""
    return np.minimum(left, right), np.maximum(left, right)
