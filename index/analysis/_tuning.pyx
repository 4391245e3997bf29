# cython: cdivision=True
"""The compiled twins of the kernels in `tuning.py`."""

from libc.math cimport sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memset

from index.base.loops cimport dot
from index.base.simd cimport add_multiple, prefetch

from numpy import ascontiguousarray, empty, zeros

cdef enum:
    AHEAD = 8  # A vector is asked for this many pieces early, since few are in the cache.


def sum_views(const float[:, ::1] vectors, holders, Py_ssize_t count):
    cdef const int64_t[:] bounds = holders.offsets, rows = holders.terms
    cdef const float[:] weights = holders.damped
    cdef Py_ssize_t piece, at, ahead = 0, width = vectors.shape[1], pieces = bounds.shape[0] - 1
    sums = zeros((count, width), "float32")
    cdef float[:, ::1] out = sums
    with nogil:
        for piece in range(pieces):
            while ahead < min(piece + AHEAD, pieces):
                for at in range(0, width if bounds[ahead] < bounds[ahead + 1] else 0, 16):
                    prefetch(&vectors[ahead, at])
                ahead += 1
            for at in range(bounds[piece], bounds[piece + 1]):
                add_multiple(weights[at], &vectors[piece, 0], width, &out[rows[at], 0])
    return sums


def descend(float[:, ::1] vectors, float[::1] accumulated, holders, gradients, float rate):
    cdef const int64_t[:] bounds = holders.offsets, rows = holders.terms
    cdef const float[:] weights = holders.damped
    cdef const float[:, ::1] by_view = ascontiguousarray(gradients, "float32")
    cdef Py_ssize_t piece, at, width = vectors.shape[1]
    if by_view.shape[1] != width:
        raise ValueError("the gradients and the vectors differ in size")
    cdef float[::1] space = empty(width, "float32")
    cdef float* gradient = &space[0]
    with nogil:
        for piece in range(bounds.shape[0] - 1):
            if bounds[piece] == bounds[piece + 1]:
                continue
            for at in range(0, width, 16):
                prefetch(&vectors[piece, at])
            memset(gradient, 0, width * sizeof(float))
            for at in range(bounds[piece], bounds[piece + 1]):
                add_multiple(weights[at], &by_view[rows[at], 0], width, gradient)
            accumulated[piece] += dot(gradient, gradient, width)
            add_multiple(-rate / sqrtf(accumulated[piece]), gradient, width, &vectors[piece, 0])
