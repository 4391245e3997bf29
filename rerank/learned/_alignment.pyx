"""The compiled twin of the kernel in alignment.py."""

import numpy as np

from index.analysis.summaries import WEIGHT_BITS

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint32_t

from index.base.simd cimport ROWS_TOGETHER, multiply, prefetch, raise_to, widen

cdef int SHIFT = WEIGHT_BITS
cdef uint32_t WEIGHT = 2**WEIGHT_BITS - 1
cdef enum:
    SLOTS = 2048  # A query's candidates have about a thousand distinct key terms.
    CACHE_LINE = 64


@cython.final
cdef class Matcher:
    """One text's key terms, with a direct-mapped cache of how other terms match them."""

    cdef const int8_t[:, ::1] directions
    cdef Py_ssize_t count, width
    cdef uint32_t[::1] terms, cached
    cdef int16_t[:, ::1] vectors
    cdef int16_t[::1] other
    cdef int32_t[::1] products
    cdef float[::1] scales, shares, forward, best
    cdef float[:, ::1] matches

    def __init__(self, const int8_t[:, ::1] directions, Py_ssize_t most):
        most += ROWS_TOGETHER
        self.directions, self.width = directions, directions.shape[1]
        self.terms, self.cached = np.empty(most, np.uint32), np.empty(SLOTS, np.uint32)
        self.vectors = np.zeros((most, self.width + (not self.width)), np.int16)
        self.other, self.products = np.empty(self.width + 1, np.int16), np.zeros(most, np.int32)
        self.scales, self.shares, self.forward = np.empty((3, most), np.float32)
        self.matches, self.best = np.empty((SLOTS, most), np.float32), np.empty(SLOTS, np.float32)

    cdef float read(self, uint32_t term, int16_t *vector) noexcept nogil:
        """Read a term's vector, and return 1 over its length; 0 if the term has none."""
        cdef int32_t square
        if not (0 < term <= self.directions.shape[0] and self.width):
            return 0
        widen(&self.directions[term - 1, 0], self.width, vector, &square)
        return 1 / sqrtf(max(square, 1))

    cdef int start(self, const uint32_t[:] key_terms) except -1 nogil:
        cdef Py_ssize_t at, own = 0
        cdef float total = total_weight(key_terms)
        for at in range(key_terms.shape[0]):
            if key_terms[at] >> SHIFT:
                self.terms[own] = key_terms[at] >> SHIFT
                self.shares[own] = weight_of(key_terms[at]) / total
                self.scales[own] = self.read(self.terms[own], &self.vectors[own, 0])
                own += 1
        self.count = own
        self.cached[:] = 0
        return 0

    cdef Py_ssize_t slot_of(self, uint32_t term) except -1 nogil:
        """Return the row of `matches` that has the term's cosines, which are at least 0."""
        cdef Py_ssize_t own, slot = term % SLOTS
        if self.cached[slot] == term:
            return slot
        cdef float best = 0, scale = self.read(term, &self.other[0])
        cdef float *matches = &self.matches[slot, 0]
        cdef const float *scales = &self.scales[0]
        cdef const uint32_t *terms = &self.terms[0]
        cdef int32_t *products = &self.products[0]
        if scale:
            multiply(&self.vectors[0, 0], self.count, self.width, &self.other[0], products)
        for own in range(self.count):
            matches[own] = products[own] * scales[own] * scale
        for own in range(self.count):
            matches[own] = <float>1 if terms[own] == term else matches[own]
        for own in range(self.count):
            best = max(best, matches[own])
        self.cached[slot], self.best[slot] = term, best
        return slot

    cdef float align(self, const uint32_t[:] key_terms) except -1 nogil:
        cdef Py_ssize_t at, own, slot
        cdef float ours = 0, theirs = 0
        cdef float *forward = &self.forward[0]
        self.forward[:] = 0
        for at in range(key_terms.shape[0]):
            if at + 2 < key_terms.shape[0]:
                self.fetch(key_terms[at + 2] >> SHIFT)
            if key_terms[at] >> SHIFT:
                slot = self.slot_of(key_terms[at] >> SHIFT)
                theirs += weight_of(key_terms[at]) * self.best[slot] * self.best[slot]
                raise_to(forward, &self.matches[slot, 0], self.count)
        for own in range(self.count):
            ours += self.shares[own] * forward[own] * forward[own]
        return (ours + theirs / total_weight(key_terms)) / 2

    cdef void fetch(self, uint32_t term) noexcept nogil:
        """Start loading a term's vector, since the table is far larger than the caches."""
        cdef Py_ssize_t line
        if 0 < term <= self.directions.shape[0]:
            for line in range(self.width // CACHE_LINE):
                prefetch(&self.directions[term - 1, line * CACHE_LINE])


cdef inline float weight_of(uint32_t key_term) noexcept nogil:
    return (key_term & WEIGHT) * (key_term & WEIGHT)


cdef float total_weight(const uint32_t[:] key_terms) noexcept nogil:
    cdef Py_ssize_t at
    cdef float total = 0
    for at in range(key_terms.shape[0]):
        total += weight_of(key_terms[at])
    return max(total, 1)


def align(
    const uint32_t[:, :] ours,
    const uint32_t[:, :] theirs,
    const int64_t[:] lefts,
    const int64_t[:] rights,
    const int8_t[:, ::1] directions,
):
    both = np.empty(lefts.shape[0], np.float32)
    cdef float[::1] out = both
    cdef Matcher matcher = Matcher(directions, ours.shape[1])
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(lefts.shape[0]):
            if pair == 0 or lefts[pair] != lefts[pair - 1]:
                matcher.start(ours[lefts[pair]])
            out[pair] = matcher.align(theirs[rights[pair]])
    return both
