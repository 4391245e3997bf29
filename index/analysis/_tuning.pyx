# cython: cdivision=True
"""The compiled twin of the kernel in `tuning.py`."""

from libc.math cimport sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memset

from index.base.loops cimport dot
from index.base.simd cimport add_multiple, prefetch

from numpy import ascontiguousarray, empty


def descend(float[:, ::1] vectors, float[::1] accumulated, views, gradients, float rate):
    cdef const int64_t[:] bounds = views.offsets, rows = views.terms
    cdef const float[:] weights = views.damped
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
