"""Regimes of collection size and text length, since the best evidence depends on both.

A model has weights for each size and each kind of pair, and a pair gets a blend of them.
"""

import numpy as np

from index.base.arrays import Array, Ints, Vector

SIZES = ("no collection", "small collection", "large collection")
HALF_TRUSTED = (10, 300)
"""The numbers of documents at which each of `SIZES` has half given way to the next."""

LENGTHS = ("two short texts", "a short and a longer text", "ordinary texts", "two long texts")
SHORT, ORDINARY, LONG = 10, 60, 600  # content words


def size_shares(documents: int) -> Vector:
    """Return a collection's share of each of `SIZES`. The shares sum to 1."""
    return -np.diff([1, *(documents / (documents + half) for half in HALF_TRUSTED), 0])


def shortness(lengths: Ints) -> Vector:
    """Return how far each text counts as short, from 1 down to 0, given its content words."""
    return 1 - _passed(lengths, SHORT, ORDINARY)


def length_shares(a: Ints, b: Ints) -> Array:
    """Return each pair's shares of `LENGTHS` on the last axis, given its two texts' lengths."""
    short_a, short_b = shortness(a), shortness(b)
    both_short, both_long = (
        short_a * short_b,
        _passed(a, ORDINARY, LONG) * _passed(b, ORDINARY, LONG),
    )
    one_short = short_a + short_b - 2 * both_short
    return np.stack([both_short, one_short, 1 - both_short - one_short - both_long, both_long], -1)


def _passed(lengths: Ints, low: int, high: int) -> Vector:
    """Return a logarithmic ramp, which is 0 up to `low` and 1 from `high`."""
    passed: Vector = np.log(np.clip(lengths, low, high) / low) / np.log(high / low)
    return passed
