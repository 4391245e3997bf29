"""The compiled twin of the kernel in `postings.py`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


def transpose(
    const int64_t[::1] offsets,
    const uint32_t[::1] columns,
    const int32_t[::1] counts,
    const int64_t[::1] rows,
    Py_ssize_t width,
):
    starts = np.zeros(width + 1, np.int64)
    cdef int64_t[::1] free = starts
    cdef Py_ssize_t row, at, place
    with nogil:
        for row in range(rows.shape[0]):
            for at in range(offsets[rows[row]], offsets[rows[row] + 1]):
                free[<Py_ssize_t>columns[at] + 1] += 1
    starts = starts.cumsum()
    free = starts.copy()
    found = starts, np.empty(free[width], np.uint32), np.empty(free[width], np.uint8)
    cdef uint32_t[::1] own_rows = found[1]
    cdef uint8_t[::1] own_counts = found[2]
    with nogil:
        for row in range(rows.shape[0]):
            for at in range(offsets[rows[row]], offsets[rows[row] + 1]):
                place = free[columns[at]]
                free[columns[at]] = place + 1
                own_rows[place], own_counts[place] = rows[row], min(counts[at], 255)
    return found
