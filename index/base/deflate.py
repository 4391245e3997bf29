"""Lossless compression for flat arrays that a plain search never reads.

A compressed array cannot be memory-mapped. Its bytes follow its type code, such as `<i4`.

Storing differences and grouping bytes by significance does most of the work.
"""

import zlib
from collections.abc import Mapping

import numpy as np

from index.base.arrays import Array

SUFFIX = ".deflated"
CODE_LENGTH = 3


def deflated(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Compress arrays for `write_arrays`. An `ArrayFile` returns them under their own names."""
    return {name + SUFFIX: _deflate(array) for name, array in arrays.items()}


def inflate(content: Array) -> Array:
    dtype = np.dtype(content[:CODE_LENGTH].tobytes().decode())
    planes = np.frombuffer(zlib.decompress(content[CODE_LENGTH:].data), np.uint8)
    array: Array = np.column_stack([*planes.reshape(dtype.itemsize, -1)]).ravel().view(dtype)
    return array.cumsum(dtype=dtype, out=array) if _is_differenced(dtype) else array


def _deflate(array: Array) -> Array:
    if _is_differenced(array.dtype):
        array = np.diff(array, prepend=array.dtype.type(0))
    # The high bytes of all the numbers together are mostly runs of zeros.
    planes = np.ascontiguousarray(array).view(np.uint8).reshape(-1, array.itemsize).T
    return np.frombuffer(array.dtype.str.encode() + zlib.compress(planes.tobytes()), np.uint8)


def _is_differenced(dtype: np.dtype) -> bool:
    """Return whether arrays of this type are stored as differences between neighbours.

    Offsets and postings ascend, so their differences are small. Single bytes are text or flags.
    """
    return dtype.kind in "iu" and dtype.itemsize > 1
