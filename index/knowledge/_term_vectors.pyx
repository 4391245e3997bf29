"""The compiled twins of the kernels in `term_vectors.py`."""

from libc.stdint cimport int8_t, int64_t

from index.base.simd cimport add_multiple, add_packed, add_scaled, prefetch

from numpy import asarray, dtype, zeros

cdef object INT64 = dtype("int64"), FLOAT32 = dtype("float32")

cdef enum:
    AHEAD = 6  # Rows are asked for this early, since most are not in the cache.


def sum_vectors(
    offsets, rows, weights, const int8_t[:, ::1] directions, scales, bint is_packed=False
):
    cdef const int64_t[:] bounds = asarray(offsets, INT64), chosen = asarray(rows, INT64)
    cdef const float[:] factors = asarray(weights, FLOAT32), lengths = asarray(scales, FLOAT32)
    cdef Py_ssize_t text, at, row, byte, width = directions.shape[1]
    if is_packed and width % 3:
        raise ValueError("a packed vector has three equal parts")
    sums = zeros((bounds.shape[0] - 1, width // 3 * 4 if is_packed else width), FLOAT32)
    cdef float[:, ::1] out = sums
    cdef float factor
    with nogil:
        for text in range(out.shape[0]):
            for at in range(bounds[text], bounds[text + 1]):
                if at < chosen.shape[0] - AHEAD and chosen[at + AHEAD] >= 0:
                    for byte in range(0, width, 64):
                        prefetch(&directions[chosen[at + AHEAD], byte])
                row = chosen[at]
                if row < 0:
                    continue
                factor = factors[at] * lengths[row]
                if is_packed:
                    add_packed(factor, &directions[row, 0], width // 3, &out[text, 0])
                else:
                    add_scaled(factor, &directions[row, 0], width, &out[text, 0])
    return sums


def sum_rows(offsets, rows, weights, vectors):
    cdef const int64_t[:] bounds = asarray(offsets, INT64), chosen = asarray(rows, INT64)
    cdef const float[:] factors = asarray(weights, FLOAT32)
    cdef const float[:, ::1] table = asarray(vectors, FLOAT32, "C")
    sums = zeros((bounds.shape[0] - 1, table.shape[1]), FLOAT32)
    cdef float[:, ::1] out = sums
    cdef Py_ssize_t text, at, column
    with nogil:
        for text in range(out.shape[0]):
            for at in range(bounds[text], bounds[text + 1]):
                if at < chosen.shape[0] - 2:
                    for column in range(0, table.shape[1], 16):
                        prefetch(&table[chosen[at + 2], column])
                add_multiple(factors[at], &table[chosen[at], 0], table.shape[1], &out[text, 0])
    return sums
