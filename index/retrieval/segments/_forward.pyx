"""The compiled twin of the kernel in `forward.py`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef inline uint64_t load(const uint8_t* at) noexcept nogil:
    """Return eight bytes, low byte first. Compilers make one load of this."""
    return (
        <uint64_t>at[0] | <uint64_t>at[1] << 8 | <uint64_t>at[2] << 16 | <uint64_t>at[3] << 24
        | <uint64_t>at[4] << 32 | <uint64_t>at[5] << 40 | <uint64_t>at[6] << 48
        | <uint64_t>at[7] << 56
    )


def unpack_bags(
    const int64_t[::1] offsets,
    const uint8_t[::1] entries,
    const int64_t[::1] layout,
    const int64_t[::1] terms,
    const int32_t[::1] counts,
    const uint8_t[::1] firsts,
    const int64_t[::1] rows,
):
    cdef int64_t width = layout[0], mark_bits = layout[1], lowest = layout[2]
    if not 0 <= mark_bits <= width <= 57 or not width or entries.shape[0] < 8:
        raise ValueError("the layout of some packed bags is impossible")
    cdef int64_t room = ((entries.shape[0] - 8) * 8 + 7) // width, first, end, bit, size = 0
    cdef Py_ssize_t row, at
    gathered = np.zeros(rows.shape[0] + 1, np.int64)
    cdef int64_t[::1] bound = gathered
    for row in range(rows.shape[0]):
        first, end = offsets[rows[row]], offsets[rows[row] + 1]
        if not 0 <= first <= end <= room:
            raise IndexError("a packed bag is out of bounds")
        size += end - first
        bound[row + 1] = size

    found = gathered, np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.uint8)
    cdef int64_t[::1] own_terms = found[1]
    cdef int32_t[::1] own_counts = found[2]
    cdef uint8_t[::1] own_firsts = found[3]
    cdef const uint8_t* packed = &entries[0]
    cdef uint64_t mask = (<uint64_t>1 << width) - 1, mark_mask = (<uint64_t>1 << mark_bits) - 1
    cdef uint64_t entry, column
    with nogil:
        for row in range(rows.shape[0]):
            bit = offsets[rows[row]] * width
            for at in range(bound[row], bound[row + 1]):
                entry = load(packed + (bit >> 3)) >> (bit & 7) & mask
                column = entry >> mark_bits
                own_terms[at] = terms[column] if terms.shape[0] else <int64_t>(column + lowest)
                own_counts[at] = counts[entry & mark_mask]
                own_firsts[at] = firsts[entry & mark_mask]
                bit += width
    return found
