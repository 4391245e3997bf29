"""The inner loops that several kernels share. Callers check the ranges of their pointers."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

ctypedef fused Key:
    int32_t
    int64_t

cdef struct Entry:
    int64_t key
    int32_t value
    uint8_t position

cdef enum:
    SEARCHES_AT_ONCE = 32
    MIN_GUESSED = 8192  # A smaller table stays in the cache.
    GUESSED_RANGE = 64
    MAX_INSERTED = 24  # So few entries are quicker to sort by insertion.
    MAX_RADIX_BITS = 9
    PARTIAL_SUMS = 16  # A compiler may not reorder a sum of floats, so these are explicit.


cdef inline float dot(const float* left, const float* right, Py_ssize_t width) noexcept nogil:
    cdef float sums[PARTIAL_SUMS]
    cdef float total = 0
    cdef Py_ssize_t at = 0, lane
    for lane in range(PARTIAL_SUMS):
        sums[lane] = 0
    while at + PARTIAL_SUMS <= width:
        for lane in range(PARTIAL_SUMS):
            sums[lane] += left[at + lane] * right[at + lane]
        at += PARTIAL_SUMS
    for at in range(at, width):
        total += left[at] * right[at]
    for lane in range(PARTIAL_SUMS):
        total += sums[lane]
    return total


cdef inline void search(
    const Key* table, Py_ssize_t size, const Key* keys, Py_ssize_t count, int64_t* places
) noexcept nogil:
    """Find each key's first place in a sorted table that is not empty, or -1.

    Many binary searches advance in step and without branches, so their cache misses overlap.
    """
    cdef Py_ssize_t at, left, half, batch
    cdef bint is_guessable = size > MIN_GUESSED
    while count > 0:
        batch = min(count, SEARCHES_AT_ONCE)
        is_guessable = is_guessable and _guess(table, size, keys, batch, places)
        left = GUESSED_RANGE if is_guessable else size
        if not is_guessable:
            memset(places, 0, batch * sizeof(int64_t))
        while left > 1:
            half = left >> 1
            for at in range(batch):
                places[at] += half & -<Py_ssize_t>(table[places[at] + half - 1] < keys[at])
            left -= half
        for at in range(batch):
            places[at] |= -<int64_t>(table[places[at]] != keys[at])
        keys, places, count = keys + batch, places + batch, count - batch


cdef inline bint _guess(
    const Key* table, Py_ssize_t size, const Key* keys, Py_ssize_t count, int64_t* places
) noexcept nogil:
    """Find where a short range that holds each key starts, and return whether that worked.

    Hashes are spread evenly, so interpolation gets there with a third of the cache misses.
    """
    cdef double slope = size / (fabs(<double>table[size - 1] - <double>table[0]) + size)
    cdef double last = size - GUESSED_RANGE, place
    cdef Py_ssize_t at, _
    cdef bint is_found = True
    memset(places, 0, count * sizeof(int64_t))
    for _ in range(3):
        for at in range(count):
            place = <double>keys[at] - <double>table[places[at] + GUESSED_RANGE // 2]
            places[at] = <int64_t>min(max(places[at] + place * slope, 0), last)
    for at in range(count):
        is_found &= (places[at] == 0) | (table[places[at]] < keys[at])
        is_found &= (places[at] == last) | (keys[at] <= table[places[at] + GUESSED_RANGE - 1])
    return is_found


cdef inline void sort_entries(Entry* entries, Entry* spare, Py_ssize_t count) noexcept nogil:
    """Sort entries by key, stably. `spare` is working space of the same size."""
    cdef Py_ssize_t at, place
    cdef Entry entry
    _spread(entries, spare, count)
    for at in range(1, count):
        entry, place = entries[at], at
        while place and entries[place - 1].key > entry.key:
            entries[place] = entries[place - 1]
            place -= 1
        entries[place] = entry


cdef inline void _spread(Entry* entries, Entry* spare, Py_ssize_t count) noexcept nogil:
    """Bring each entry near its place, by a radix sort on the highest bits that differ."""
    if count <= MAX_INSERTED:
        return
    cdef Py_ssize_t ends[1 << MAX_RADIX_BITS]
    cdef Py_ssize_t at, bucket, size, start = 0, buckets = 32
    cdef int64_t lowest = entries[0].key, highest = lowest
    cdef int shift = 0
    for at in range(count):
        lowest, highest = min(lowest, entries[at].key), max(highest, entries[at].key)
    if lowest == highest:
        return
    while buckets < min(2 * count, 1 << MAX_RADIX_BITS):
        buckets *= 2
    while (<uint64_t>highest - <uint64_t>lowest) >> shift >= <uint64_t>buckets:
        shift += 1
    for bucket in range(buckets):
        ends[bucket] = 0
    for at in range(count):
        ends[(<uint64_t>entries[at].key - <uint64_t>lowest) >> shift] += 1
    for bucket in range(buckets):
        size = ends[bucket]
        ends[bucket] = start
        start += size
    memcpy(spare, entries, count * sizeof(Entry))
    for at in range(count):
        bucket = (<uint64_t>spare[at].key - <uint64_t>lowest) >> shift
        entries[ends[bucket]] = spare[at]
        ends[bucket] += 1
    start = 0
    for bucket in range(buckets):
        if ends[bucket] - start > MAX_INSERTED:
            _spread(entries + start, spare, ends[bucket] - start)
        start = ends[bucket]
