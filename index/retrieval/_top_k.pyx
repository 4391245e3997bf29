"""The compiled twins of the kernels in top_k.py."""

import numpy as np

from index.retrieval import top_k

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t

from index.base.simd cimport raise_to

cdef enum:
    MAX_BLOCK = 64


cdef float select(float *values, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """Return the kth largest of some positive values, as `kth_largest` does, and reorder them.

    This is quickselect, with partitions that do not branch on the values.
    """
    cdef Py_ssize_t above, level, at
    cdef float pivot, value
    if k <= 0:
        return INFINITY
    while k <= count:
        pivot, above = values[count // 2], 0
        for at in range(count):
            value = values[at]
            values[at], values[above] = values[above], value
            above += value > pivot
        if k <= above:
            count = above
            continue
        level = above
        for at in range(above, count):
            value = values[at]
            values[at], values[level] = values[level], value
            level += value == pivot
        if k <= level:
            return pivot
        values, count, k = values + level, count - level, k - level
    return 0


def kth_largest(const int64_t[::1] owners, scores, const int64_t[::1] ks):
    cdef const float[::1] values = np.ascontiguousarray(scores, np.float32)
    cdef float[::1] scratch = np.empty(owners.shape[0] + 1, np.float32)
    floors = np.empty(ks.shape[0], np.float32)
    cdef float[::1] out = floors
    cdef Py_ssize_t query, count, at = 0
    with nogil:
        for query in range(ks.shape[0]):
            count = 0
            while at < owners.shape[0] and owners[at] == query:
                scratch[count] = values[at]
                count += values[at] > 0
                at += 1
            out[query] = select(&scratch[0], count, ks[query])
    return floors


def are_top(const int64_t[::1] owners, scores, const int64_t[::1] counts):
    scores = np.ascontiguousarray(scores, np.float32)
    cdef const float[::1] values = scores, floors = kth_largest(owners, scores, counts)
    kept = np.empty(owners.shape[0], bool)
    cdef uint8_t[::1] out = kept
    cdef Py_ssize_t at, ties = 0, max_ties = top_k.MAX_TIES
    cdef bint is_tied
    with nogil:
        for at in range(owners.shape[0]):
            if at and owners[at] != owners[at - 1]:
                ties = 0
            is_tied = values[at] == floors[owners[at]]
            out[at] = values[at] > 0 and (
                values[at] > floors[owners[at]] or is_tied and ties < counts[owners[at]] + max_ties
            )
            ties += is_tied
    return kept


def top_columns(const float[:, ::1] scores, const int64_t[::1] counts):
    cdef Py_ssize_t width = scores.shape[1], row, column, block, blocks, size, found = 0
    # Pages that are never written cost nothing, and few are.
    places, kept_scores = np.empty((2, scores.size + 1), np.int64), np.empty(scores.size + 1, "f")
    cdef int64_t[:, ::1] out = places
    cdef float[::1] values = kept_scores, maxima = np.empty(width + 1, np.float32)
    cdef const float *own
    cdef float floor
    with nogil:
        for row in range(scores.shape[0] if width else 0):
            # At least k scores reach the kth largest of the blocks' maxima, which are few.
            own, size = &scores[row, 0], max(min(width // (4 * max(counts[row], 1)), MAX_BLOCK), 1)
            blocks = width // size
            maxima[:blocks] = 0
            for block in range(size):
                raise_to(&maxima[0], own + block * blocks, blocks)
            floor = select(&maxima[0], blocks, counts[row])
            for column in range(width):
                if own[column] >= floor and own[column] > 0:
                    out[0, found], out[1, found], values[found] = row, column, own[column]
                    found += 1
    rows, columns = places[:, :found]
    kept = are_top(rows, kept_scores[:found], counts)
    return rows[kept], columns[kept]
