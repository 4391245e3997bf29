# cython: cdivision=True
"""The compiled twins of the kernels in `arrays.py`."""

from libc.math cimport fabsf, lrintf, sqrtf
from libc.stdint cimport INT64_MAX, int8_t, int32_t, int64_t, uint32_t, uint64_t

from index.base.loops cimport dot, search

from numpy import asarray, ascontiguousarray, dtype, empty, full

cdef object INT8 = dtype("int8"), INT32 = dtype("int32"), INT64 = dtype("int64")
cdef object FLOAT32 = dtype("float32")


def to_offsets(sizes):
    cdef const int64_t[:] counts = asarray(sizes, INT64)
    offsets = empty(counts.shape[0] + 1, INT64)
    cdef int64_t[::1] out = offsets
    cdef Py_ssize_t row
    cdef uint64_t total = 0
    out[0] = 0
    with nogil:
        for row in range(counts.shape[0]):
            total += counts[row]
            out[row + 1] = total
    return offsets


def entry_rows(offsets):
    cdef const int64_t[:] bounds = asarray(offsets, INT64)
    cdef Py_ssize_t row, at, count = bounds.shape[0] - 1
    for row in range(count):
        if not 0 <= bounds[row] <= bounds[row + 1]:
            raise ValueError("the offsets must ascend")
    owners = empty(bounds[count] - bounds[0] if count > 0 else 0, INT64)
    cdef int64_t[::1] out = owners
    with nogil:
        for row in range(count):
            for at in range(bounds[row] - bounds[0], bounds[row + 1] - bounds[0]):
                out[at] = row
    return owners


def gather_rows(offsets, rows):
    cdef const int64_t[:] starts = asarray(offsets[rows], INT64)
    cdef const int64_t[:] ends = asarray(offsets[1:][rows], INT64)
    gathered = empty(starts.shape[0] + 1, INT64)
    cdef int64_t[::1] bounds = gathered
    cdef Py_ssize_t row, at
    bounds[0] = 0
    for row in range(starts.shape[0]):
        if not 0 <= starts[row] <= ends[row] <= INT64_MAX - bounds[row]:
            raise ValueError("the offsets must ascend")
        bounds[row + 1] = bounds[row] + (ends[row] - starts[row])
    entries = empty(bounds[starts.shape[0]], INT64)
    cdef int64_t[::1] out = entries
    cdef int64_t shift
    with nogil:
        for row in range(starts.shape[0]):
            shift = starts[row] - bounds[row]
            for at in range(bounds[row], bounds[row + 1]):
                out[at] = at + shift
    return gathered, entries


def locate(table, keys):
    if not (len(table) and len(keys)):
        return full(len(keys), -1)
    kind, flags = table.dtype, table.flags
    is_usual = (kind == INT64 or kind == INT32) and flags.c_contiguous and flags.aligned
    if not (is_usual and keys.ndim == 1 and keys.dtype <= kind):
        places = table.searchsorted(keys)
        places[table.take(places, mode="clip") != keys] = -1
        return places
    places, keys = empty(len(keys), INT64), ascontiguousarray(keys, kind)
    cdef int64_t[::1] out = places
    cdef const int64_t[::1] wide, wide_keys
    cdef const int32_t[::1] narrow, narrow_keys
    if kind == INT64:
        wide, wide_keys = table, keys
        with nogil:
            search(&wide[0], wide.shape[0], &wide_keys[0], out.shape[0], &out[0])
    else:
        narrow, narrow_keys = table, keys
        with nogil:
            search(&narrow[0], narrow.shape[0], &narrow_keys[0], out.shape[0], &out[0])
    return places


def distinct(values):
    cdef const int64_t[:] numbers = asarray(values, INT64)
    cdef Py_ssize_t at, kept = 0, count = numbers.shape[0]
    ascending, places = empty(count, INT64), empty(count, INT64)
    cdef int64_t[::1] keys = ascending, out = places
    cdef int64_t key
    with nogil:
        for at in range(count):
            keys[at] = <uint64_t>numbers[at] << 32 | at
    ascending.sort()
    with nogil:
        for at in range(count):
            key = keys[at]
            if not kept or keys[kept - 1] != key >> 32:
                keys[kept] = key >> 32
                kept += 1
            out[<uint32_t>key] = kept - 1
    return ascending[:kept].copy(), places


def unit_rows(matrix):
    unit = matrix.astype(FLOAT32, "C")
    cdef float[:, ::1] rows = unit
    cdef Py_ssize_t row, at, width = rows.shape[1]
    cdef float* values
    cdef float length
    with nogil:
        for row in range(rows.shape[0] if width else 0):
            values = &rows[row, 0]
            length = max(sqrtf(dot(values, values, width)), <float>1e-20)
            for at in range(width):
                values[at] /= length
    return unit


def quantise(matrix):
    cdef const float[:, ::1] rows = ascontiguousarray(matrix, FLOAT32)
    quantised = empty(matrix.shape, INT8)
    cdef int8_t[:, ::1] out = quantised
    cdef Py_ssize_t row, at, width = rows.shape[1]
    cdef const float* values
    cdef int8_t* levels
    cdef float peak, factor
    with nogil:
        for row in range(rows.shape[0] if width else 0):
            values, levels, peak = &rows[row, 0], &out[row, 0], 1e-20
            for at in range(width):
                peak = max(peak, fabsf(values[at]))
            factor = <float>127 / peak
            for at in range(width):
                levels[at] = <int8_t>lrintf(values[at] * factor)
    return quantised
