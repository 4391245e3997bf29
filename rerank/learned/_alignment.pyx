"""The compiled twin of the kernel in alignment.py."""

import numpy as np

from index.analysis.summaries import WEIGHT_BITS

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t

from index.base.simd cimport ROWS_TOGETHER, multiply, prefetch, raise_to, scale_products, widen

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
    cdef uint8_t[::1] is_own  # whether one of the text's own terms maps to each slot
    cdef int16_t[:, ::1] vectors
    cdef int16_t[::1] other
    cdef int32_t[::1] products
    cdef float[::1] scales, shares, forward, best
    cdef float[:, ::1] matches

    def __init__(self, const int8_t[:, ::1] directions, Py_ssize_t most):
        most += ROWS_TOGETHER
        self.directions, self.width = directions, directions.shape[1]
        self.terms, self.cached = np.empty(most, np.uint32), np.empty(SLOTS, np.uint32)
        self.is_own, self.products = np.empty(SLOTS, np.uint8), np.zeros(most, np.int32)
        self.vectors = aligned_zeros(most + 1, max(self.width, 1))
        self.other = self.vectors[most]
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
        self.cached[:] = 0
        self.is_own[:] = False
        for at in range(key_terms.shape[0]):
            if key_terms[at] >> SHIFT:
                self.terms[own] = key_terms[at] >> SHIFT
                self.shares[own] = weight_of(key_terms[at]) / total
                self.scales[own] = self.read(self.terms[own], &self.vectors[own, 0])
                self.is_own[self.terms[own] % SLOTS] = True
                own += 1
        self.count = own
        return 0

    cdef Py_ssize_t slot_of(self, uint32_t term) except -1 nogil:
        """Return the row of `matches` that has the term's cosines, which are at least 0."""
        cdef Py_ssize_t slot = term % SLOTS
        if self.cached[slot] == term:
            return slot
        cdef float scale = self.read(term, &self.other[0])
        if scale:
            multiply(&self.vectors[0, 0], self.count, self.width, &self.other[0], &self.products[0])
        scale_products(
            &self.products[0], &self.scales[0], scale, self.count, &self.matches[slot, 0],
            &self.best[slot],
        )
        self.cached[slot] = term
        if self.is_own[slot]:
            self.match_itself(term, slot)
        return slot

    cdef int match_itself(self, uint32_t term, Py_ssize_t slot) except -1 nogil:
        cdef Py_ssize_t own
        for own in range(self.count):
            if self.terms[own] == term:
                self.matches[slot, own] = self.best[slot] = 1
        return 0

    cdef float align(self, const uint32_t[:] key_terms, const uint32_t[:] following) except -1 nogil:
        """Align another text's key terms, while the vectors of the `following` ones load."""
        cdef Py_ssize_t at, own, slot
        cdef float ours = 0, theirs = 0
        cdef float *forward = &self.forward[0]
        self.forward[:] = 0
        for at in range(key_terms.shape[0]):
            if at < following.shape[0]:
                self.fetch(following[at] >> SHIFT)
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
        if 0 < term <= self.directions.shape[0] and self.cached[term % SLOTS] != term:
            for line in range(self.width // CACHE_LINE):
                prefetch(&self.directions[term - 1, line * CACHE_LINE])


cdef aligned_zeros(Py_ssize_t height, Py_ssize_t width):
    """Return a matrix that starts on a cache line, since a load across two takes twice as long."""
    cdef int16_t[::1] spare = np.zeros(height * width + CACHE_LINE, np.int16)
    cdef Py_ssize_t skipped = -<size_t>&spare[0] % CACHE_LINE // sizeof(int16_t)
    return spare.base[skipped : skipped + height * width].reshape(height, width)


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
    cdef Py_ssize_t pair, following
    with nogil:
        for pair in range(lefts.shape[0]):
            if pair == 0 or lefts[pair] != lefts[pair - 1]:
                matcher.start(ours[lefts[pair]])
            following = min(pair + 1, lefts.shape[0] - 1)
            out[pair] = matcher.align(theirs[rights[pair]], theirs[rights[following]])
    return both
