"""The compiled twins of the kernels in `bags.py`."""

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free, malloc

from index.base.loops cimport Entry, sort_entries

from numpy import arange, asarray, dtype, empty, log, zeros

cdef object UINT8 = dtype("uint8"), INT32 = dtype("int32"), INT64 = dtype("int64")
cdef object FLOAT32 = dtype("float32")
cdef const float[::1] DAMPED = 1 + log(arange(256).clip(1), dtype=FLOAT32)


def weigh_terms(counts, firsts, const float[::1] bonuses, const float[::1] scales):
    cdef const int64_t[:] times = asarray(counts, INT64)
    cdef const uint8_t[:] places = asarray(firsts, UINT8)
    weights = empty(times.shape[0], FLOAT32)
    cdef float[::1] out = weights
    cdef Py_ssize_t at
    cdef int64_t count
    cdef float damped
    with nogil:
        for at in range(times.shape[0]):
            count = max(times[at], 0)
            damped = DAMPED[count] if count < DAMPED.shape[0] else 1 + logf(count)
            out[at] = (damped + bonuses[places[at]]) * scales[places[at]]
    return weights


def count_terms(Py_ssize_t rows, owners, terms, counts, positions):
    cdef const int64_t[:] row_of = asarray(owners, INT64), keys = asarray(terms, INT64)
    cdef const int32_t[:] times = None if counts is None else asarray(counts, INT32)
    cdef const uint8_t[:] places = asarray(positions, UINT8)
    cdef Py_ssize_t row, at, start = 0, end, kept = 0, longest = 0, size = keys.shape[0]
    offsets = zeros(rows + 1, INT64)
    cdef int64_t[::1] bounds = offsets
    cdef int64_t[::1] out_terms
    cdef int32_t[::1] out_counts
    cdef uint8_t[::1] out_firsts
    cdef int32_t count
    cdef Entry* entries = NULL
    with nogil:
        for at in range(size):
            if not 0 <= row_of[at] < rows:
                raise IndexError("a term's row is out of range")
            bounds[row_of[at] + 1] += 1
        for row in range(rows):  # Each row's bound becomes its start, and later its end.
            end = start + bounds[row + 1]
            longest = max(longest, end - start)
            bounds[row + 1], start = start, end
        entries = <Entry*>malloc((size + longest + 1) * sizeof(Entry))
        if entries == NULL:
            raise MemoryError
    try:
        with nogil:
            for at in range(size):
                row, count = row_of[at] + 1, 1 if times is None else times[at]
                entries[bounds[row]] = Entry(keys[at], count, places[at])
                bounds[row] += 1
            start = 0
            for row in range(rows):
                end = bounds[row + 1]
                sort_entries(entries + start, entries + size, end - start)
                kept += _merge(entries + start, end - start, entries + kept)
                bounds[row + 1], start = kept, end
        columns = empty(kept, INT64), empty(kept, INT32), empty(kept, UINT8)
        out_terms, out_counts, out_firsts = columns
        with nogil:
            for at in range(kept):
                out_terms[at], out_counts[at] = entries[at].key, entries[at].value
                out_firsts[at] = entries[at].position
        return (offsets, *columns)
    finally:
        free(entries)


cdef Py_ssize_t _merge(Entry* entries, Py_ssize_t count, Entry* merged) noexcept nogil:
    """Add up each run of equal keys, and return the number of runs."""
    cdef Py_ssize_t at, kept = 0
    for at in range(count):
        if kept and merged[kept - 1].key == entries[at].key:
            merged[kept - 1].value += <unsigned int>entries[at].value
            merged[kept - 1].position = min(merged[kept - 1].position, entries[at].position)
        else:
            merged[kept] = entries[at]
            kept += 1
    return kept
