"""The compiled twin of the kernel in collector.py."""

import numpy as np

from index.base.arrays import locate
from index.retrieval.query_terms import K1, B

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

ctypedef fused Row:
    uint8_t
    uint16_t
    uint32_t

cdef float BASE = K1 * (1 - B), SLOPE = K1 * B


def add_postings(
    float[:, ::1] scores, Py_ssize_t first, query, weights, postings, relative_lengths
):
    rows, columns = postings.column_rows, locate(postings.terms, query.terms)
    arrays = query.offsets, columns, weights, postings.column_offsets, postings.column_counts
    if rows.dtype == np.uint8:
        add[uint8_t](scores[:, first:], rows, relative_lengths, arrays)
    elif rows.dtype == np.uint16:
        add[uint16_t](scores[:, first:], rows, relative_lengths, arrays)
    else:
        add[uint32_t](scores[:, first:], rows, relative_lengths, arrays)


cdef add(float[:, ::1] scores, const Row[::1] rows, const float[::1] lengths, tuple arrays):
    cdef const int64_t[::1] offsets, columns, column_offsets
    cdef const float[::1] weights
    cdef const uint8_t[::1] counts
    offsets, columns, weights, column_offsets, counts = arrays
    cdef Py_ssize_t text, term, column, entry, row
    cdef float count, weight
    with nogil:
        for text in range(scores.shape[0]):
            for term in range(offsets[text], offsets[text + 1]):
                if (column := columns[term]) < 0:
                    continue
                weight = weights[term]
                for entry in range(column_offsets[column], column_offsets[column + 1]):
                    row, count = rows[entry], max(counts[entry], 1)
                    scores[text, row] += count / (count + (BASE + SLOPE * lengths[row])) * weight
