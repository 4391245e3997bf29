"""Array types, and the operations on ragged rows that NumPy lacks.

Ragged rows are one flat array and `offsets`: row i is `flat[offsets[i]:offsets[i + 1]]`.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from index.base.kernels import kernel

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]

MIN_SORTED_SEARCH = 2_000  # From this size, sorting the keys first makes a search twice as quick.

# BLAS kernels now and then raise this flag on finite input with a right result (NumPy issue 24067).
warnings.filterwarnings(
    "ignore", "invalid value encountered in matmul", RuntimeWarning, r"(index|rerank|searcher)\."
)


@kernel
def to_offsets(sizes: Array | list[int]) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(np.asarray(sizes, np.int64), out=offsets[1:])
    return offsets


def row_sizes(offsets: Ints) -> Ints:
    return offsets[1:] - offsets[:-1]


@kernel
def entry_rows(offsets: Ints) -> Ints:
    """Return the row of each entry."""
    if (offsets[1:] < offsets[:-1]).any():
        raise ValueError("the offsets must ascend")
    return np.arange(len(offsets) - 1).repeat(row_sizes(offsets))


@kernel
def gather_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the offsets of the chosen rows once gathered, and the positions of their entries."""
    starts = offsets[rows].astype(np.int64)
    sizes = offsets[rows + 1] - starts
    gathered = to_offsets(sizes)
    # Damaged offsets could take all the memory, or overflow and make `repeat` write out of bounds.
    if min(starts.min(initial=0), gathered.min()) < 0:
        raise ValueError("the offsets must ascend")
    return gathered, np.arange(gathered[-1]) + (starts - gathered[:-1]).repeat(sizes)


def reduce_rows(operation: np.ufunc, values: Array, offsets: Ints, empty: float = 0) -> Array:
    """Reduce each ragged row along the last axis. Rows with no entries give `empty`."""
    filled = offsets[1:] > offsets[:-1]
    if len(filled) and filled.all():
        return operation.reduceat(values, offsets[:-1], axis=-1)
    reduced = np.full((*values.shape[:-1], len(filled)), empty, values.dtype)
    if filled.any():
        reduced[..., filled] = operation.reduceat(values, offsets[:-1][filled], axis=-1)
    return reduced


def run_starts(*columns: Array) -> Ints:
    """Return the position at which each run of equal rows begins. The columns must be sorted."""
    begins = np.empty(len(columns[0]), bool)
    begins[:1], begins[1:] = True, columns[0][1:] != columns[0][:-1]
    for column in columns[1:]:
        begins[1:] |= column[1:] != column[:-1]
    return begins.nonzero()[0]


def places_by_value(values: Array) -> list[Array]:
    """Return an array of positions for each distinct value, in ascending order of value."""
    order = values.argsort()
    return np.split(order, run_starts(values[order]))[1:]


def union(*parts: Array) -> Array:
    """Return the distinct values of all the arrays, in ascending order.

    NumPy's version is slower on small arrays, and imports `numpy.ma`.
    """
    values = np.concatenate(parts)
    values.sort()
    return values[run_starts(values)]


@kernel
def distinct(values: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct values, and the position of each input value among them.

    The values must be natural numbers below 2**31.
    """
    return np.unique(values.astype(np.int64), return_inverse=True)


@kernel
def locate(table: Array, keys: Array) -> Ints:
    """Return the position of each key in a sorted table, or -1 if it is absent."""
    if not len(table):
        return np.full(len(keys), -1)
    if min(len(table), len(keys)) < MIN_SORTED_SEARCH:
        places = table.searchsorted(keys)
    else:
        order, places = keys.argsort(), np.empty(len(keys), np.intp)
        places[order] = table.searchsorted(keys[order])
    places[table.take(places, mode="clip") != keys] = -1
    return places


def are_among(values: Array, others: Array) -> Mask:
    """Return `np.isin(values, others)`, which is slower on small arrays and imports `numpy.ma`."""
    return locate(np.sort(others), values) >= 0


def values_at(values: Array, places: Ints, missing: float = 0) -> Array:
    """Return `values[places]`, with `missing` wherever `locate` found nothing."""
    if not len(values):
        return np.full(len(places), missing, values.dtype)
    return np.where(places >= 0, values.take(places), missing)


def largest(scores: Array, count: int) -> Ints:
    """Return the positions of the `count` largest scores, in no particular order."""
    if count >= len(scores):
        return np.arange(len(scores))
    return scores.argpartition(len(scores) - count)[len(scores) - count :]


@kernel
def unit_rows(matrix: Array) -> Matrix:
    """Return the rows scaled to length 1, in single precision. A row of zeros stays zero."""
    rows = matrix.astype(np.float32, copy=False)
    lengths = np.sqrt(np.vecdot(rows, rows))
    unit: Matrix = rows / np.maximum(lengths, np.float32(1e-20))[:, None]
    return unit


@kernel
def quantise(matrix: Matrix) -> NDArray[np.int8]:
    """Return each row's direction as one byte per dimension. `unit_rows` restores it."""
    matrix = matrix.astype(np.float32, copy=False)
    peaks = np.abs(matrix).max(axis=1, keepdims=True, initial=1e-20)
    quantised: NDArray[np.int8] = np.rint(matrix * (127 / peaks)).astype(np.int8)
    return quantised


def narrowed(numbers: Ints) -> Ints:
    """Return natural numbers in the smallest integer type that holds them all."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def joined(parts: Sequence[Array], dtype: type[np.generic]) -> Array:
    """Concatenate the arrays. Unlike `np.concatenate`, this accepts an empty list."""
    return np.concatenate([np.empty(0, dtype), *parts])


class DocId(np.int64):
    """A document's number in the store. It holds until the document is edited or removed."""


class Doc(np.int64):
    """A document's position in a snapshot, counting through all segments."""


class Row(np.int64):
    """A passage's position in a snapshot, which is also Whoosh's `docnum`.

    A short document has one row. A long one has a row for its whole, and then one per passage.
    """


DocIds = NDArray[DocId]
Docs = NDArray[Doc]
Rows = NDArray[Row]


def hash64(text: str) -> int:
    """Return a signed 64-bit hash that is the same on every machine. Terms are stored as these."""
    return xxhash.xxh3_64_intdigest(text.encode(errors="surrogatepass")) - 2**63
