"""The compiled twins of the kernels in `phrases.py`."""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from index.base.loops cimport search

from numpy import asarray, ascontiguousarray, concatenate, dtype, empty, full

cdef object INT64 = dtype("int64")
cdef uint64_t MULTIPLIER = 0x2545F4914F6CDD1D
cdef int64_t FREE = -1, COVERED = -2

cdef enum:
    RECENT = 8192


def find_phrases(keys, phrases, prefixes, Py_ssize_t max_length):
    cdef const int64_t[:] tokens = asarray(keys, INT64)
    cdef const int64_t[::1] whole = ascontiguousarray(phrases, INT64)
    cdef const int64_t[::1] opening = ascontiguousarray(prefixes, INT64)
    cdef Py_ssize_t at, length, kept, matched, count, start, place, growing = tokens.shape[0]
    if not (growing and whole.shape[0]):
        return empty((3, 0), INT64)
    cdef int64_t[:, ::1] out, space = empty((6, growing), INT64)
    cdef int64_t* starts = &space[0, 0]
    cdef int64_t* hashes = &space[1, 0]
    cdef int64_t* distinct = &space[2, 0]
    cdef int64_t* same = &space[3, 0]
    cdef int64_t* as_phrase = &space[4, 0]
    cdef int64_t* as_prefix = &space[5, 0]
    for at in range(growing):
        starts[at], hashes[at], as_prefix[at] = at, tokens[at], -1
    found = []
    for length in range(1, max_length + 1):
        matches = empty((3, growing), INT64)
        out, kept, matched = matches, 0, 0
        with nogil:
            count = _drop_repeats(hashes, growing, distinct, same)
            search(&whole[0], whole.shape[0], distinct, count, as_phrase)
            if opening.shape[0]:
                search(&opening[0], opening.shape[0], distinct, count, as_prefix)
            for at in range(growing):
                start, place = starts[at], as_phrase[same[at]]
                out[0, matched], out[1, matched], out[2, matched] = start, start + length, place
                matched += place >= 0
                if as_prefix[same[at]] >= 0:
                    hashes[kept] = <uint64_t>hashes[at] * MULTIPLIER + tokens[start + length]
                    starts[kept] = start
                    kept += 1
        found.append(matches[:, :matched])
        if not (growing := kept):
            break
    return concatenate(found, axis=1)


cdef Py_ssize_t _drop_repeats(
    const int64_t* hashes, Py_ssize_t count, int64_t* distinct, int64_t* places
) noexcept nogil:
    """List the hashes without most of their repeats, note the place of each, and count them."""
    cdef uint32_t latest[RECENT]
    cdef Py_ssize_t at, slot, kept = 0, mask = RECENT - 1
    while mask > 4 * count:
        mask >>= 1
    memset(latest, 0, (mask + 1) * sizeof(uint32_t))
    for at in range(count):
        slot = hashes[at] >> 20 & mask
        if not kept or distinct[latest[slot]] != hashes[at]:
            distinct[kept], latest[slot] = hashes[at], kept
            kept += 1
        places[at] = latest[slot]
    return kept


def choose_longest(starts, ends):
    cdef const int64_t[:] firsts = asarray(starts, INT64), lasts = asarray(ends, INT64)
    longest_first = (starts - ends).astype(INT64) << 40 | starts
    cdef const int64_t[:] order = longest_first.argsort(kind="stable")
    cdef Py_ssize_t at, match, token, size = 0, kept = 0
    for at in range(lasts.shape[0]):
        size = max(size, lasts[at])
    winners = full(size, FREE)
    cdef int64_t[::1] owners = winners  # A chosen match is noted at its first token.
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
