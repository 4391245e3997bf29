"""The compiled twin of the kernel in alignment.py."""

import numpy as np

from index.analysis.summaries import WEIGHT_BITS

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from index.base.simd cimport CACHE_LINE, prefetch, raise_to

cdef extern from "alignment.h" nogil:
    enum: TILE_TERMS, TILE_DEPTH, TILES_TOGETHER
    void copy_vector(const int8_t *vector, Py_ssize_t width, int8_t *copy, int32_t *square)
    void multiply(
        const int8_t *tiles, Py_ssize_t count, const int32_t *totals, const int8_t *vector,
        int32_t *products,
    )
    void scale_products(
        const int32_t *products, const float *scales, float scale, Py_ssize_t count,
        float *cosines, float *highest,
    )

cdef int SHIFT = WEIGHT_BITS
cdef uint32_t WEIGHT = 2**WEIGHT_BITS - 1
cdef enum:
    SLOTS = 2048  # A query's candidates have about a thousand distinct key terms.


@cython.final
cdef class Matcher:
    """One text's key terms, with a direct-mapped cache of how other terms match them."""

    cdef const int8_t[:, ::1] directions
    cdef Py_ssize_t count, groups
    cdef uint32_t[::1] terms, cached
    cdef uint8_t[::1] is_own  # whether one of the text's own terms maps to each slot
    cdef int8_t[:, :, :, ::1] tiles  # by group of terms, step, term and dimension
    cdef int8_t[::1] vector
    cdef int32_t[::1] totals, products
    cdef float[::1] scales, shares, forward, best
    cdef float[:, ::1] matches

    def __init__(self, const int8_t[:, ::1] directions, Py_ssize_t most):
        groups = groups_of(max(most, 1), TILE_TERMS)
        steps = TILES_TOGETHER * groups_of(max(directions.shape[1], 1), TILES_TOGETHER * TILE_DEPTH)
        most, self.directions = groups * TILE_TERMS, directions
        self.terms, self.cached = np.empty(most, np.uint32), np.empty(SLOTS, np.uint32)
        self.is_own, self.vector = np.empty(SLOTS, np.uint8), np.zeros(steps * TILE_DEPTH, np.int8)
        self.tiles = aligned(most * steps * TILE_DEPTH).reshape(groups, steps, TILE_TERMS, -1)
        self.totals, self.products = np.zeros((2, most), np.int32)
        self.scales, self.shares, self.forward = np.empty((3, most), np.float32)
        self.matches = aligned(SLOTS * most * sizeof(float)).view(np.float32).reshape(SLOTS, most)
        self.best = np.empty(SLOTS, np.float32)

    cdef float read(self, uint32_t term) noexcept nogil:
        """Copy a term's direction to `vector`, and return 1 over its length; 0 if it has none."""
        cdef Py_ssize_t width = self.directions.shape[1]
        cdef int32_t square
        if not (0 < term <= self.directions.shape[0] and width):
            return 0
        copy_vector(&self.directions[term - 1, 0], width, &self.vector[0], &square)
        return 1 / sqrtf(max(square, 1))

    cdef int start(self, const uint32_t[:] key_terms) except -1 nogil:
        cdef Py_ssize_t at, own = 0
        cdef float total = total_weight(key_terms)
        self.cached[:] = 0
        self.is_own[:] = False
        self.scales[:] = 0
        for at in range(key_terms.shape[0]):
            if key_terms[at] >> SHIFT:
                self.terms[own] = key_terms[at] >> SHIFT
                self.shares[own] = weight_of(key_terms[at]) / total
                self.scales[own] = self.read(self.terms[own])
                self.is_own[self.terms[own] % SLOTS] = True
                self.interleave(own)
                own += 1
        self.count, self.groups = own, groups_of(own, TILE_TERMS)
        return 0

    cdef int interleave(self, Py_ssize_t own) except -1 nogil:
        """Put `vector` into the tiles, as one of the text's own terms."""
        cdef int8_t *tiled = &self.tiles[own // TILE_TERMS, 0, own % TILE_TERMS, 0]
        cdef const int8_t *vector = &self.vector[0]
        cdef Py_ssize_t at
        cdef int32_t total = 0
        for at in range(self.tiles.shape[1]):
            memcpy(tiled + at * TILE_TERMS * TILE_DEPTH, vector + at * TILE_DEPTH, TILE_DEPTH)
        for at in range(self.vector.shape[0]):
            total += vector[at]
        self.totals[own] = total
        return 0

    cdef Py_ssize_t slot_of(self, uint32_t term) except -1 nogil:
        """Return the row of `matches` that has the term's cosines, which are at least 0."""
        cdef Py_ssize_t group, slot = term % SLOTS
        if self.cached[slot] == term:
            return slot
        cdef float scale = self.read(term)
        for group in range(self.groups if scale else 0):
            multiply(
                &self.tiles[group, 0, 0, 0], self.tiles.shape[1], &self.totals[group * TILE_TERMS],
                &self.vector[0], &self.products[group * TILE_TERMS],
            )
        scale_products(
            &self.products[0], &self.scales[0], scale, self.groups * TILE_TERMS,
            &self.matches[slot, 0], &self.best[slot],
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

    cdef float align(
        self, const uint32_t[:] key_terms, const uint32_t[:] following
    ) except -1 nogil:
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
                raise_to(forward, &self.matches[slot, 0], self.groups * TILE_TERMS)
        for own in range(self.count):
            ours += self.shares[own] * forward[own] * forward[own]
        return (ours + theirs / total_weight(key_terms)) / 2

    cdef void fetch(self, uint32_t term) noexcept nogil:
        """Start loading a term's vector, since the table is far larger than the caches."""
        cdef Py_ssize_t line
        if 0 < term <= self.directions.shape[0] and self.cached[term % SLOTS] != term:
            for line in range(self.directions.shape[1] // CACHE_LINE):
                prefetch(&self.directions[term - 1, line * CACHE_LINE])


cdef aligned(Py_ssize_t size):
    """Return bytes that start on a cache line, since a load across two takes twice as long."""
    cdef int8_t[::1] spare = np.empty(size + CACHE_LINE, np.int8)
    cdef Py_ssize_t skipped = -<size_t>&spare[0] % CACHE_LINE
    return spare.base[skipped : skipped + size]


cdef inline Py_ssize_t groups_of(Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    return (count + size - 1) // size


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
