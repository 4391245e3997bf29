"""The compiled twins of the kernels in `forward.py`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from index.base.simd cimport CACHE_LINE, prefetch

cdef enum:
    MAX_PREFETCHED = 131072  # bytes. More would push the first ones out of the cache again.
    MAX_WIDTH = 56  # Eight bytes hold this many bits, wherever in the first byte they start.


cdef inline void store(uint8_t* at, uint64_t number) noexcept nogil:
    cdef int byte
    for byte in range(8):
        at[byte] = <uint8_t>(number >> 8 * byte)


cdef inline uint64_t load(const uint8_t* at) noexcept nogil:
    """Return eight bytes, low byte first. Compilers make one load of this."""
    return (
        <uint64_t>at[0] | <uint64_t>at[1] << 8 | <uint64_t>at[2] << 16 | <uint64_t>at[3] << 24
        | <uint64_t>at[4] << 32 | <uint64_t>at[5] << 40 | <uint64_t>at[6] << 48
        | <uint64_t>at[7] << 56
    )


cdef inline int bit_length(uint64_t number) noexcept nogil:
    cdef int bits = 0
    while number:
        bits, number = bits + 1, number >> 1
    return bits


def pack_bags(const int64_t[::1] offsets, const int64_t[::1] columns, const uint32_t[::1] marks):
    headers = np.zeros(offsets.shape[0], np.int64)
    entries = np.empty(8 * columns.shape[0] + 8, np.uint8)  # Untouched pages cost nothing.
    cdef int64_t[::1] header = headers
    cdef uint8_t[::1] out = entries
    cdef Py_ssize_t row, at, written = 0
    cdef uint64_t waiting = 0, previous, all_gaps, all_marks
    cdef int bits = 0, gap_bits, mark_bits
    with nogil:
        for row in range(offsets.shape[0] - 1):
            previous, all_gaps, all_marks = 0, 128, 0
            for at in range(offsets[row], offsets[row + 1]):
                all_gaps, all_marks = all_gaps | (columns[at] - previous), all_marks | marks[at]
                previous = columns[at]
            gap_bits, mark_bits, previous = bit_length(all_gaps), bit_length(all_marks), 0
            if gap_bits + mark_bits > MAX_WIDTH:
                raise ValueError("the columns of a bag do not ascend")
            header[row] = written << 12 | gap_bits << 6 | mark_bits
            for at in range(offsets[row], offsets[row + 1]):
                waiting |= ((columns[at] - previous) << mark_bits | marks[at]) << bits
                previous, bits = columns[at], bits + gap_bits + mark_bits
                if written + 8 > out.shape[0]:
                    raise IndexError("the rows of some bags overlap")
                store(&out[written], waiting)
                written, waiting, bits = written + (bits >> 3), waiting >> (bits & 56), bits & 7
            written, waiting, bits = written + (bits > 0), 0, 0
        header[offsets.shape[0] - 1] = written << 12
    entries[written : written + 8] = 0
    return headers, entries[: written + 8]


def unpack_bags(
    const int64_t[::1] headers,
    const uint8_t[::1] entries,
    const int64_t[::1] terms,
    const int32_t[::1] counts,
    const uint8_t[::1] firsts,
    const int64_t[::1] rows,
    int64_t lowest,
):
    cdef int64_t header, bit, first, end, width, size = 0, fetched = 0
    cdef Py_ssize_t row, at
    offsets = np.zeros(rows.shape[0] + 1, np.int64)
    cdef int64_t[::1] bound = offsets
    for row in range(rows.shape[0]):
        header = headers[rows[row]]
        first, end = header >> 12, headers[rows[row] + 1] >> 12
        width = (header >> 6 & 63) + (header & 63)
        if not (0 <= first <= end <= entries.shape[0] - 8 and 8 <= width <= MAX_WIDTH):
            raise IndexError("a packed bag is out of bounds")
        size += 8 * (end - first) // width
        bound[row + 1] = size
        while first < end and fetched < MAX_PREFETCHED:  # The rows lie far apart in a large file.
            prefetch(&entries[first])
            first, fetched = first + CACHE_LINE, fetched + CACHE_LINE

    found = offsets, np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.uint8)
    cdef int64_t[::1] own_terms = found[1]
    cdef int32_t[::1] own_counts = found[2]
    cdef uint8_t[::1] own_firsts = found[3]
    cdef const uint8_t* packed = &entries[0]
    cdef uint64_t mask, mark_mask, entry, column
    cdef int mark_bits
    with nogil:
        for row in range(rows.shape[0]):
            header = headers[rows[row]]
            bit, mark_bits, column = 8 * (header >> 12), header & 63, 0
            width = (header >> 6 & 63) + mark_bits
            mask, mark_mask = (<uint64_t>1 << width) - 1, (<uint64_t>1 << mark_bits) - 1
            for at in range(bound[row], bound[row + 1]):
                entry = load(packed + (bit >> 3)) >> (bit & 7) & mask
                column += entry >> mark_bits
                own_terms[at] = terms[column] if terms.shape[0] else <int64_t>(column + lowest)
                own_counts[at] = counts[entry & mark_mask]
                own_firsts[at] = firsts[entry & mark_mask]
                bit += width
    return found
