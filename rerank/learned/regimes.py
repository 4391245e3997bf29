"""Regimes of collection size and text length, since the best evidence depends on both.

A model has weights for each size and each kind of pair, and a pair gets a blend of them.
"""

import numpy as np

from index.base.arrays import Ints, Matrix, Vector

SIZES = ("no collection", "small collection", "large collection")
HALF_TRUSTED = (10, 300)
"""The numbers of documents at which each of `SIZES` has half given way to the next."""

LENGTHS = ("two short texts", "a short and a longer text", "ordinary texts", "two long texts")
SHORT, ORDINARY, LONG = 10, 60, 600  # content words
SENTENCES = (0.1, 0.3)
"""The shares of "two short texts" that two texts of 34 content words have, and two of 22."""


def size_shares(documents: int) -> Vector:
    """Return a collection's share of each of `SIZES`. The shares sum to 1."""
    return -np.diff([1, *(documents / (documents + half) for half in HALF_TRUSTED), 0])


def shortness(lengths: Ints) -> Vector:
    """Return how far each text counts as short, from 1 down to 0, given its content words."""
    return _SHORTNESS.take(lengths, mode="clip")


def length_shares(a: Ints, b: Ints) -> Matrix:
    """Return each pair's shares of `LENGTHS` on the last axis, given its two texts' lengths."""
    short_a, short_b = shortness(a), shortness(b)
    both_short = short_a * short_b
    both_long = _LONGNESS.take(a, mode="clip") * _LONGNESS.take(b, mode="clip")
    some_short = short_a + short_b - both_short
    return np.array([both_short, some_short - both_short, 1 - some_short - both_long, both_long]).T


def widen_short(lengths: Matrix) -> Matrix:
    """Return shares of `LENGTHS` in which any two sentences count wholly as two short texts.

    An encoder is at its best on sentences, and the longer texts' weights would dilute it.
    """
    short = lengths[:, :1]
    widened = np.interp(short, [0, *SENTENCES], [0, SENTENCES[0], 1])
    return np.hstack([widened, lengths[:, 1:] * (1 - widened) / np.maximum(1 - short, 1e-9)])


def _ramp(low: int, high: int) -> Vector:
    """Return a logarithmic ramp over the lengths, which is 0 up to `low` and 1 from `high`."""
    ramp: Vector = np.log(np.arange(high + 1).clip(low) / low) / np.log(high / low)
    return ramp


_SHORTNESS, _LONGNESS = 1 - _ramp(SHORT, ORDINARY), _ramp(ORDINARY, LONG)
