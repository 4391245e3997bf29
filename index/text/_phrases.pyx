"""The compiled twins of the kernels in `phrases.py`."""

from libc.stdint cimport int64_t, uint64_t

from index.base.loops cimport search

from numpy import arange, array, asarray, ascontiguousarray, concatenate, dtype, empty, full

cdef object INT64 = dtype("int64")
cdef uint64_t MULTIPLIER = 0x2545F4914F6CDD1D
cdef int64_t FREE = -1, COVERED = -2


def find_phrases(keys, phrases, prefixes, Py_ssize_t max_length):
    cdef const int64_t[:] tokens = asarray(keys, INT64)
    cdef const int64_t[::1] whole = ascontiguousarray(phrases, INT64)
    cdef const int64_t[::1] opening = ascontiguousarray(prefixes, INT64)
    cdef Py_ssize_t at, length, kept, growing = tokens.shape[0]
    cdef int64_t[::1] starts = arange(growing), hashes = array(keys, INT64)
    cdef int64_t[::1] places = empty(growing, INT64)
    cdef int64_t[:, ::1] out
    found = [empty((3, 0), INT64)]
    for length in range(1, max_length + 1):
        if not (growing and whole.shape[0]):
            break
        matches = empty((3, growing), INT64)
        out, kept = matches, 0
        with nogil:
            search(&whole[0], whole.shape[0], &hashes[0], growing, &places[0])
            for at in range(growing):
                out[0, kept], out[1, kept], out[2, kept] = starts[at], starts[at] + length, places[at]
                kept += places[at] >= 0
        found.append(matches[:, :kept])
        if not opening.shape[0]:
            break
        with nogil:
            search(&opening[0], opening.shape[0], &hashes[0], growing, &places[0])
            kept = 0
            for at in range(growing):
                if places[at] >= 0:
                    hashes[kept] = <uint64_t>hashes[at] * MULTIPLIER + tokens[starts[at] + length]
                    starts[kept] = starts[at]
                    kept += 1
            growing = kept
    return concatenate(found, axis=1)


def choose_longest(starts, ends):
    cdef const int64_t[:] firsts = asarray(starts, INT64), lasts = asarray(ends, INT64)
    cdef const int64_t[:] order = ((starts - ends).astype(INT64) << 40 | starts).argsort(kind="stable")
    cdef Py_ssize_t at, match, token, size = 0, kept = 0
    for at in range(lasts.shape[0]):
        size = max(size, lasts[at])
    winners = full(size, FREE)
    cdef int64_t[::1] owners = winners
    with nogil:
        for at in range(order.shape[0]):
            match = order[at]
            if owners[firsts[match]] == FREE and owners[lasts[match] - 1] == FREE:
                for token in range(firsts[match], lasts[match]):
                    owners[token] = COVERED
                owners[firsts[match]] = match
        for token in range(size):
            owners[kept] = owners[token]
            kept += owners[token] >= 0
    return winners[:kept]
