"""Checks that a compiled kernel does what its NumPy twin does."""

from contextlib import suppress
from dataclasses import fields, is_dataclass, replace

import numpy as np

from index.base.kernels import plain


def assert_twins_agree(kernel, *arguments, tolerance=0):
    fast, slow = kernel(*arguments), plain(kernel)(*arguments)
    for ours, theirs in zip(
        *(r if isinstance(r, tuple) else [r] for r in (fast, slow)), strict=True
    ):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(ours, theirs)


def survive_damage(kernel, *arguments, seed=0):
    """Run the kernel with each array in turn cut short, and with wild numbers in it.

    Arrays inside dataclasses are damaged too. The kernel may raise or return nonsense. A crash
    ends the test run, as does a sanitiser's report.
    """
    random = np.random.default_rng(seed)
    for at, argument in enumerate(arguments):
        for damaged in _damaged(argument, random):
            with suppress(IndexError, ValueError, MemoryError), np.errstate(all="ignore"):
                kernel(*arguments[:at], damaged, *arguments[at + 1 :])


def _damaged(value, random):
    if isinstance(value, np.ndarray):
        yield from _damaged_arrays(value, random)
    for part in fields(value) if is_dataclass(value) else ():
        for damaged in _damaged(getattr(value, part.name), random):
            yield replace(value, **{part.name: damaged})


def _damaged_arrays(array, random):
    yield from (each.copy() for each in (array[:0], array[:-1], array[::-1], array[..., :-1]))
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        wild = [limits.min, -1, 1000, limits.max if array.itemsize != 4 else 2**20]
    else:
        wild = [np.nan, np.inf, -1]
    for value in wild if array.size else ():
        for place in (0, random.integers(array.size), -1):
            copy = array.copy()
            copy.flat[place] = np.array(value).astype(array.dtype)
            yield copy
