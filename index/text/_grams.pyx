"""The compiled twins of the kernels in `grams.py`."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from index.text.constants cimport PAIR_BITS, SENTENCE_END

from numpy import asarray, dtype, empty

cdef object UINT8 = dtype("uint8"), INT64 = dtype("int64")
cdef uint64_t MULTIPLIER = 0x2545F4914F6CDD1D


def hash_pairs(offsets, const int64_t[:] stems, shapes, const int64_t[:] positions):
    cdef const int64_t[:] bounds = asarray(offsets, INT64)
    cdef const uint8_t[:] kinds = asarray(shapes, UINT8)
    found = empty((3, stems.shape[0]), INT64)
    cdef int64_t[:, ::1] out = found
    cdef Py_ssize_t text, at, left = -1, kept = 0
    cdef int64_t key
    with nogil:
        for text in range(bounds.shape[0] - 1):
            for at in range(bounds[text], bounds[text + 1]):
                if kinds[at] == SENTENCE_END:
                    left = -1
                elif stems[at]:
                    if left >= 0:
                        out[0, kept], out[2, kept] = text, max(positions[left], positions[at])
                        key = (stems[left] * MULTIPLIER + stems[at]) * MULTIPLIER
                        out[1, kept] = key >> (64 - PAIR_BITS)
                        kept += 1
                    left = at
    return found[:, :kept]


def hash_grams(const int64_t[:] offsets, const uint32_t[:] characters, Py_ssize_t length):
    found = empty((2, characters.shape[0]), INT64)
    cdef int64_t[:, ::1] out = found
    cdef Py_ssize_t text, start, at, kept = 0
    cdef uint64_t key
    with nogil:
        for text in range(offsets.shape[0] - 1):
            for start in range(offsets[text], max(offsets[text + 1], 0) - length + 1):
                key = 0
                for at in range(start, start + length):
                    key = (key + characters[at]) * MULTIPLIER
                out[0, kept], out[1, kept] = text, key
                kept += 1
    return found[:, :kept]
