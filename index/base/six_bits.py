"""Rows of signed bytes in three quarters of the space, at six bits a value.

The last quarter of a row is spread over the two low bits of the other bytes. Those bytes are then
used as they are: each is the nearest to its value that ends in the right two bits.
"""

import numpy as np

from index.base.arrays import Array


def pack(rows: Array) -> Array:
    """The width must be a multiple of 4. No value moves by more than 3."""
    *carriers, last = np.hsplit(rows.astype(np.int16), 4)
    hidden = np.rint(last / 4).astype(np.int16).clip(-32, 31)
    low_bits = np.hstack([hidden >> shift & 3 for shift in (4, 2, 0)])
    steps = np.rint((np.hstack(carriers) - low_bits) / 4).clip(-32, 31)
    packed: Array = (4 * steps + low_bits).astype(np.int8)
    return packed


def unpack(packed: Array) -> Array:
    quarter = packed.shape[1] // 3
    low_bits = packed & 3
    first, second, third = (low_bits[:, n * quarter : (n + 1) * quarter] for n in range(3))
    # Products, because NumPy has no fast shift for bytes. They overflow into the sign on purpose.
    return np.concatenate([packed, first * 64 + second * 16 + third * 4], axis=1)
