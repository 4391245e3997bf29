"""The compiled twins of the kernels in `packing.py`."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

ctypedef fused Value:
    int64_t
    uint32_t

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15


def number_values(const Value[::1] values):
    cdef Py_ssize_t at = 0, count = 0, size = values.shape[0], known
    cdef int bits = 8
    cdef uint64_t slot, mask
    places = np.empty(size, np.uint32)
    found = np.empty(size, np.asarray(values).dtype)  # Pages that stay untouched cost nothing.
    cdef uint32_t[::1] place = places, slots, rank
    cdef Value[::1] seen = found
    while at < size:
        # An open hash table of places in `seen`, plus one. It grows when it is a quarter full.
        bits += 2
        mask = (<uint64_t>1 << bits) - 1
        slots = np.zeros(mask + 1, np.uint32)
        with nogil:
            for known in range(count):
                slot = <uint64_t>seen[known] * GOLDEN >> (64 - bits)
                while slots[slot]:
                    slot = (slot + 1) & mask
                slots[slot] = known + 1
            while at < size and <uint64_t>count * 4 <= mask:
                slot = <uint64_t>values[at] * GOLDEN >> (64 - bits)
                while slots[slot] and seen[slots[slot] - 1] != values[at]:
                    slot = (slot + 1) & mask
                if not slots[slot]:
                    seen[count] = values[at]
                    count += 1
                    slots[slot] = count
                place[at] = slots[slot] - 1
                at += 1
    order = found[:count].argsort()
    ranks = np.empty(count, np.uint32)
    ranks[order] = np.arange(count)
    rank = ranks
    with nogil:
        for at in range(size):
            place[at] = rank[place[at]]
    return found[order], places


def encode_varints(const int64_t[::1] offsets, const uint32_t[::1] numbers):
    starts, encoded = np.zeros(offsets.shape[0], np.int64), np.empty(5 * numbers.shape[0], np.uint8)
    cdef int64_t[::1] start = starts
    cdef uint8_t[::1] out = encoded
    cdef Py_ssize_t row, at, written = 0
    cdef uint32_t number
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for at in range(offsets[row], offsets[row + 1]):
                number = numbers[at]
                while number > 127:
                    out[written] = <uint8_t>number | 128
                    written, number = written + 1, number >> 7
                out[written] = <uint8_t>number
                written += 1
            start[row + 1] = written
    return starts, encoded[:written]


def decode_varints(
    const uint32_t[::1] offsets,
    const uint8_t[::1] encoded,
    const uint32_t[::1] table,
    const int64_t[::1] rows,
):
    cdef Py_ssize_t row, at, first, end, count = 0
    gathered = np.zeros(rows.shape[0] + 1, np.int64)
    cdef int64_t[::1] bound = gathered
    cdef const uint8_t* byte = &encoded[0] if encoded.shape[0] else NULL
    with nogil:
        for row in range(rows.shape[0]):
            first, end = offsets[rows[row]], offsets[rows[row] + 1]
            if not 0 <= first <= end <= encoded.shape[0] or (first < end and byte[end - 1] > 127):
                raise IndexError("a row of varints is out of bounds")
            for at in range(first, end):
                count += byte[at] < 128
            bound[row + 1] = count
    values = np.empty(count, np.uint32)
    cdef uint32_t[::1] out = values
    cdef uint64_t number = 0, goes_on
    cdef unsigned int shift = 0
    count = 0
    with nogil:
        for row in range(rows.shape[0]):
            # Each byte stores a value, and a number's last moves on. A branch would often miss.
            for at in range(offsets[rows[row]], offsets[rows[row] + 1]):
                number |= <uint64_t>(encoded[at] & 127) << (shift & 31)
                out[count] = table[number]
                goes_on = encoded[at] >> 7
                count += 1 - goes_on
                number, shift = number * goes_on, (shift + 7) * goes_on
    return gathered, values
