# cython: cdivision=True
"""The compiled twins of the kernels in `summaries.py`."""

from libc.math cimport ceilf, sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc

from index.base.loops cimport Entry, sort_entries
from index.text.constants cimport BOILERPLATE

from numpy import asarray, dtype, empty, zeros

cdef object UINT8 = dtype("uint8"), INT32 = dtype("int32"), UINT32 = dtype("uint32")
cdef object INT64 = dtype("int64"), FLOAT32 = dtype("float32")

cdef enum:
    WEIGHT_BITS = 8
    TIE_BITS = 18

cdef union Number:
    float value
    uint32_t bits


def own_lengths(words):
    cdef const int64_t[:] bounds = asarray(words.offsets, INT64)
    cdef const int32_t[:] counts = asarray(words.counts, INT32)
    cdef const uint8_t[:] firsts = asarray(words.firsts, UINT8)
    lengths = zeros(bounds.shape[0] - 1, INT64)
    cdef int64_t[::1] out = lengths
    cdef Py_ssize_t row, at
    with nogil:
        for row in range(out.shape[0]):
            for at in range(bounds[row], bounds[row + 1]):
                out[row] += max(counts[at], 1) * (firsts[at] < BOILERPLATE)
    return lengths


def tfidf_norms(bags, idf):
    cdef const int64_t[:] bounds = asarray(bags.offsets, INT64)
    cdef const float[:] weights = bags.term_weights, rarity = asarray(idf, FLOAT32)
    norms = empty(bounds.shape[0] - 1, FLOAT32)
    cdef float[::1] out = norms
    cdef Py_ssize_t row, at
    cdef double total
    with nogil:
        for row in range(out.shape[0]):
            total = 0
            for at in range(bounds[row], bounds[row + 1]):  # Twice `IDF_POWER` is 1.5.
                total += weights[at] * weights[at] * rarity[at] * sqrtf(rarity[at])
            out[row] = sqrt(total)
    return norms


def pack_key_terms(bags, idf, numbers, Py_ssize_t count):
    cdef const int64_t[:] bounds = asarray(bags.offsets, INT64), terms = asarray(bags.terms, INT64)
    cdef const int64_t[:] names = asarray(numbers, INT64)
    cdef const float[:] weights = bags.term_weights, rarity = asarray(idf, FLOAT32)
    packed = zeros((bounds.shape[0] - 1, count), UINT32)
    cdef uint32_t[:, ::1] out = packed
    cdef Py_ssize_t row, at, rank, size, longest = 1
    cdef Number weight
    cdef float top = 0, share, level
    for row in range(out.shape[0]):
        if not 0 <= bounds[row] <= bounds[row + 1] <= terms.shape[0]:
            raise ValueError("the offsets must ascend")
        longest = max(longest, bounds[row + 1] - bounds[row])
    cdef Entry* entries = <Entry*>malloc(2 * longest * sizeof(Entry))
    if entries == NULL:
        raise MemoryError
    try:
        with nogil:
            for row in range(out.shape[0]):
                size = bounds[row + 1] - bounds[row]
                for rank in range(size):
                    at = bounds[row] + rank
                    weight.value, entries[rank].value = weights[at] * rarity[at], rank
                    entries[rank].key = <int64_t>(~weight.bits >> 8) << TIE_BITS
                    entries[rank].key |= terms[at] & ((1 << TIE_BITS) - 1)
                sort_entries(entries, entries + longest, size)
                for rank in range(min(size, count)):
                    at = bounds[row] + entries[rank].value
                    if not rank:
                        top = max(weights[at] * rarity[at], <float>1e-20)
                    # The order ignores a weight's last bits, so a share may be just over 1.
                    share = min(weights[at] * rarity[at] / top, <float>1)
                    level = ceilf(share * ((1 << WEIGHT_BITS) - 1))
                    out[row, rank] = <uint32_t>names[at] << WEIGHT_BITS
                    out[row, rank] |= <uint32_t>level if level >= 0 else 0  # It may be NaN.
    finally:
        free(entries)
    return packed
