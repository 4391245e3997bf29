"""The compiled twins of the kernels in vector_search.py."""

from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from index.base.simd cimport CACHE_LINE, count_shared_bits, prefetch, project

cdef enum:
    CODES_AT_ONCE = 2048  # They stay in the cache while each query meets them.
    ROWS_AHEAD = 4


def compare_codes(
    float[:, ::1] scores,
    Py_ssize_t first,
    const uint64_t[:, ::1] ours,
    const uint64_t[:, ::1] theirs,
):
    cdef Py_ssize_t words = theirs.shape[0], rows = theirs.shape[1], block, start, query
    if ours.shape[1] != words or first + rows > scores.shape[1]:
        raise ValueError("the codes do not fit the scores")
    with nogil:
        for block in range((rows + CODES_AT_ONCE - 1) // CODES_AT_ONCE):
            start = block * CODES_AT_ONCE
            for query in range(ours.shape[0]):
                count_shared_bits(
                    &ours[query, 0], words, &theirs[0, start], rows,
                    min(rows - start, CODES_AT_ONCE), &scores[query, first + start],
                )


def add_cosines(
    float[::1] sums,
    const float[:, ::1] ours,
    const int64_t[::1] owners,
    const int8_t[:, ::1] theirs,
    const int64_t[::1] rows,
):
    cdef Py_ssize_t width = theirs.shape[1], at, line
    cdef float product
    cdef int32_t square
    if ours.shape[1] != width:
        raise ValueError("the vectors differ in length")
    with nogil:
        for at in range(rows.shape[0]):
            if at + ROWS_AHEAD < rows.shape[0] and 0 <= rows[at + ROWS_AHEAD] < theirs.shape[0]:
                for line in range(width // CACHE_LINE):
                    prefetch(&theirs[rows[at + ROWS_AHEAD], line * CACHE_LINE])
            if 0 <= rows[at] < theirs.shape[0]:
                project(&ours[owners[at], 0], &theirs[rows[at], 0], width, &product, &square)
                sums[at] += product / sqrtf(max(square, 1))
