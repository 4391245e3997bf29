"""The compiled twins of the kernels in top_k.py."""

import numpy as np

from index.retrieval import top_k

cimport cython
from libc.float cimport FLT_MIN
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from index.base.simd cimport raise_to

cdef enum:
    MAX_BLOCK = 256
    BLOCKS_PER_HIT = 8


cdef float select(float *values, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """Return the kth largest of some numbers, none a NaN, as `kth_largest` does, and reorder them.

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


@cython.final
cdef class Selector:
    """Finds the top scores of one row after another, in the same working space."""

    cdef float[::1] scratch, maxima
    cdef int64_t[::1] columns, high_blocks
    cdef Py_ssize_t max_ties

    def __init__(self, Py_ssize_t width):
        self.scratch, self.columns = np.empty(width + 1, np.float32), np.empty(width + 1, np.int64)
        self.maxima, self.high_blocks = np.empty(width, np.float32), np.empty(width + 1, np.int64)
        self.max_ties = top_k.MAX_TIES

    cdef Py_ssize_t top(self, const float[::1] row, Py_ssize_t k) except -1 nogil:
        """Put the top columns at the start of `columns`, in order, and return their number."""
        cdef Py_ssize_t width = row.shape[0], blocks, step, at, column
        cdef Py_ssize_t highs = 0, found = 0, kept = 0, ties = 0
        if not width or k <= 0:
            return 0
        cdef const float *scores = &row[0]
        cdef float *scratch = &self.scratch[0]
        cdef int64_t *columns = &self.columns[0]
        cdef float *maxima = &self.maxima[0]
        cdef int64_t *high = &self.high_blocks[0]
        # Block b has the columns b, b + blocks and so on, whose maxima vectorise. At least k
        # scores reach the kth largest of the maxima, and only blocks that reach it are read again.
        blocks = min(max(width // MAX_BLOCK, BLOCKS_PER_HIT * min(k, width)), width)
        self.maxima[:blocks] = 0
        for step in range((width + blocks - 1) // blocks):
            raise_to(maxima, scores + step * blocks, min(blocks, width - step * blocks))
        memcpy(scratch, maxima, blocks * sizeof(float))
        cdef float floor = max(select(scratch, blocks, k), FLT_MIN)
        for at in range(blocks):
            high[highs] = at
            highs += maxima[at] >= floor
        for step in range((width + blocks - 1) // blocks):
            for at in range(highs):
                if (column := step * blocks + high[at]) < width:
                    columns[found], scratch[found] = column, scores[column]
                    found += scores[column] >= floor
        floor = select(scratch, found, k)
        for at in range(found):
            ties += scores[columns[at]] == floor
            if scores[columns[at]] > floor or (
                scores[columns[at]] == floor and ties - self.max_ties <= k
            ):
                columns[kept] = columns[at]
                kept += 1
        return kept


def top_columns(matrix, const int64_t[::1] counts):
    cdef const float[:, ::1] scores = np.ascontiguousarray(matrix)
    cdef Selector selector = Selector(scores.shape[1])
    cdef Py_ssize_t row, found
    columns = [np.empty(0, np.int64)]
    for row in range(scores.shape[0]):
        with nogil:
            found = selector.top(scores[row], counts[row])
        columns.append(selector.columns.base[:found].copy())
    rows = np.arange(-1, scores.shape[0]).repeat([len(own) for own in columns])
    return rows, np.concatenate(columns)


def top_docs(const float[:, ::1] scores, const int64_t[::1] counts, const int64_t[::1] doc_of_row):
    cdef Selector selector = Selector(scores.shape[1])
    cdef int64_t[::1] found = selector.columns
    cdef Py_ssize_t query, wanted, rows, docs, at
    cdef int64_t pair
    pairs = [np.empty(0, np.int64)]
    for query in range(scores.shape[0]):
        with nogil:
            wanted = counts[query] + counts[query] // 4
            while True:
                rows, docs = selector.top(scores[query], wanted), 0
                for at in range(rows):
                    pair = <int64_t>query << 32 | doc_of_row[found[at]]
                    if not docs or pair != found[docs - 1]:
                        found[docs] = pair
                        docs += 1
                if docs >= counts[query] or rows < wanted:
                    break
                wanted *= 2
        pairs.append(found.base[:docs].copy())
    return np.concatenate(pairs)


def best_of_rows(
    const float[:, ::1] scores, const int64_t[::1] pairs, const int64_t[::1] row_offsets
):
    best = np.zeros(pairs.shape[0], np.float32)
    cdef float[::1] out = best
    cdef Py_ssize_t at, doc, row
    with nogil:
        for at in range(pairs.shape[0]):
            doc = <uint32_t>pairs[at]
            for row in range(row_offsets[doc], row_offsets[doc + 1]):
                out[at] = max(out[at], scores[pairs[at] >> 32, row])
    return best
