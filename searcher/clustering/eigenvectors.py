"""Finds a graph's leading eigenvectors by Chebyshev-filtered subspace iteration.

ARPACK takes one vector at a time, and spends most of its time keeping them orthogonal. Multiplying
a whole block is quicker, runs on every core, and finds all of a repeated eigenvalue's vectors.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import eye_array

from index.base.arrays import Matrix, Vector
from index.base.parallel import in_threads, thread_count

MAX_DENSE_SIZE = 600  # Up to here a full decomposition is quick.
SPARE_SHARE = 0.15  # The block's last vectors converge slowly, so it has more than are wanted.
MIN_SPARE = 8
MAX_DEGREE = 24
MAX_GROWTH = 1e4  # If the filter favoured a vector by more, single precision would lose the others.
MAX_RESIDUAL = 5e-3  # A closer fit made the clusters no better.
MAX_ROUNDS = 20


def leading_eigenvectors(matrix: Any, count: int, seed: int) -> tuple[Vector, Matrix]:
    """Return the `count` largest eigenvalues in descending order, and their vectors as columns.

    The matrix must be sparse and symmetric, in single precision, with eigenvalues from -1 to 1.
    """
    size, width = matrix.shape[0], count + max(int(SPARE_SHARE * count), MIN_SPARE)
    if size <= max(MAX_DENSE_SIZE, 2 * width):
        values, vectors = np.linalg.eigh(matrix.toarray())
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    vectors, cutoff = np.random.default_rng(seed).standard_normal((size, width), np.float32), 0.0
    for _ in range(MAX_ROUNDS):
        basis = _orthonormalise(_by_columns(_chebyshev_filter(matrix, cutoff), vectors))
        images = _by_columns(matrix.dot, basis)
        values, rotation = np.linalg.eigh(basis.T @ images)
        vectors, cutoff = basis @ rotation, float(values[0])
        # By Pythagoras, since each image is its vector times its value, plus the residual.
        squares = np.diag(rotation.T @ (images.T @ images) @ rotation) - values**2
        if squares[-count:].max() <= MAX_RESIDUAL**2:
            break
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _by_columns(work: Callable[[Matrix], Matrix], vectors: Matrix) -> Matrix:
    """Apply a function that treats each column alone, on every core."""
    return np.hstack(in_threads(work, np.array_split(vectors, thread_count(), axis=1)))


def _chebyshev_filter(matrix: Any, cutoff: float) -> Callable[[Matrix], Matrix]:
    """Return the polynomial of the matrix that is small from -1 to `cutoff`, and soars above it."""
    cutoff = min(max(cutoff, -0.5), 0.99)
    centre, radius = (cutoff - 1) / 2, (cutoff + 1) / 2
    degree = min(int(np.arccosh(MAX_GROWTH) / np.arccosh((1 - centre) / radius)), MAX_DEGREE)
    doubled = (matrix - centre * eye_array(matrix.shape[0], dtype=np.float32)) * (2 / radius)

    def apply(vectors: Matrix) -> Matrix:
        previous = vectors.copy()
        current: Matrix = doubled @ previous / 2
        for _ in range(degree - 1):
            previous, current = current, np.subtract(doubled @ current, previous, out=previous)
        return current

    return apply


def _orthonormalise(vectors: Matrix) -> Matrix:
    """Return an orthonormal basis of the columns. This is several times as quick as QR."""
    exact = vectors.astype(np.float64)
    squares, rotation = np.linalg.eigh(exact.T @ exact)
    basis: Matrix = exact @ (rotation / np.sqrt(squares.clip(1e-14 * squares[-1])))
    return basis.astype(np.float32)
