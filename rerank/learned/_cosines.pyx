"""The compiled twins of the kernels in cosines.py."""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from index.base.loops cimport dot
from index.base.simd cimport add_product

cdef enum:
    POINTS_AT_ONCE = 32  # Their sums stay in the first-level cache.
    SLOTS_PER_TERM = 16  # In so empty a table, most probes end at the first slot.


cdef inline Py_ssize_t hashed(int64_t term, int bits) noexcept nogil:
    return (<uint64_t>term * 0x9E3779B97F4A7C15ULL) >> (64 - bits)  # Fibonacci hashing


cdef inline int bits_for(Py_ssize_t terms) noexcept nogil:
    cdef int bits = 1
    while (<Py_ssize_t>1 << bits) < SLOTS_PER_TERM * terms:
        bits += 1
    return bits


def dense_products(
    const float[:, ::1] ours,
    const float[:, ::1] theirs,
    const int64_t[:] lefts,
    const int64_t[:] rights,
):
    if ours.shape[1] != theirs.shape[1]:
        raise ValueError("the vectors differ in length")
    products = np.empty(lefts.shape[0], np.float32)
    cdef float[::1] out = products
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(lefts.shape[0]):
            out[pair] = dot(&ours[lefts[pair], 0], &theirs[rights[pair], 0], ours.shape[1])
    return products


def nearness(const float[:, ::1] points, const float[:, ::1] centroid_columns, float min_length):
    cdef Py_ssize_t depth = points.shape[1], width = centroid_columns.shape[1], row, at
    if depth != centroid_columns.shape[0]:
        raise ValueError("the vectors differ in length")
    shares = np.zeros((points.shape[0], width), np.float32)
    cdef float[:, ::1] out = shares
    cdef float *own
    cdef float length
    with nogil:
        for row in range(points.shape[0]):
            own = &out[row, 0]
            if row % POINTS_AT_ONCE == 0:
                add_product(
                    &points[row, 0], min(points.shape[0] - row, POINTS_AT_ONCE), depth,
                    &centroid_columns[0, 0], width, own,
                )
            for at in range(width):
                own[at] = max(own[at], 0) * sqrtf(max(own[at], 0))
            length = max(sqrtf(dot(own, own, width)), min_length)
            for at in range(width):
                own[at] /= length
    return shares


def sparse_cosines(ours, theirs, const int64_t[:] lefts, const int64_t[:] rights):
    """Join each right row with a hash table of its left row."""
    cdef const int64_t[::1] our_offsets = ours.bags.offsets, their_offsets = theirs.bags.offsets
    cdef const int64_t[::1] our_terms = ours.bags.terms.astype(np.int64, copy=False)
    cdef const int64_t[::1] their_terms = theirs.bags.terms.astype(np.int64, copy=False)
    cdef const float[::1] a = ours.values, b = theirs.values
    cdef const float[:] our_norms = ours.norms, their_norms = theirs.norms
    cdef Py_ssize_t pair, first = 0, size = 0, entry, slot, longest = 0
    for pair in range(lefts.shape[0]):
        size = our_offsets[lefts[pair] + 1] - our_offsets[lefts[pair]]
        if not 0 <= size <= our_terms.shape[0]:
            raise IndexError("a row lies outside its bags")
        longest = max(longest, size)
    # A slot holds 1 + a place in the left row. Probing runs on past the table's end, not round it.
    cdef Py_ssize_t most_slots = (<Py_ssize_t>1 << bits_for(longest)) + longest + 1
    cdef int32_t[::1] slots = np.empty(most_slots, np.int32)
    cosines = np.empty(lefts.shape[0], np.float32)
    cdef float[::1] out = cosines
    cdef int64_t[::1] sifted = np.empty(their_terms.shape[0] + 1, np.int64)
    cdef const int64_t *terms = &their_terms[0] if their_terms.shape[0] else NULL
    cdef const int32_t *table = &slots[0]
    cdef Py_ssize_t start, end, count, at
    cdef double total
    cdef int bits = 1
    with nogil:
        for pair in range(lefts.shape[0]):
            if pair == 0 or lefts[pair] != lefts[pair - 1]:
                first = our_offsets[lefts[pair]]
                size = our_offsets[lefts[pair] + 1] - first
                bits = bits_for(size)
                memset(&slots[0], 0, ((<Py_ssize_t>1 << bits) + size + 1) * sizeof(int32_t))
                for entry in range(size):
                    slot = hashed(our_terms[first + entry], bits)
                    while slots[slot]:
                        slot += 1
                    slots[slot] = entry + 1
            # Most probes find an empty slot. Sifting those out without a branch is far quicker.
            start, end = their_offsets[rights[pair]], their_offsets[rights[pair] + 1]
            if not 0 <= start <= end <= their_terms.shape[0]:
                raise IndexError("a row lies outside its bags")
            total, count = 0, 0
            for entry in range(start, end):
                sifted[count] = entry
                count += table[hashed(terms[entry], bits)] != 0
            for at in range(count):
                entry = sifted[at]
                slot = hashed(terms[entry], bits)
                while table[slot]:
                    if our_terms[first + table[slot] - 1] == terms[entry]:
                        total += a[first + table[slot] - 1] * b[entry]
                        break
                    slot += 1
            out[pair] = total / max(our_norms[lefts[pair]] * their_norms[rights[pair]], 1e-20)
    return cosines
