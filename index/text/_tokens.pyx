"""The compiled twins of the kernels in `tokens.py`."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.unicode cimport Py_UNICODE_ISSPACE, PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from index.text.constants cimport (
    BOILERPLATE, CAPITALISED, FAR, LOWER, MAX_TOKEN_LENGTH, SENTENCE_END, UNTELLING, UPPER,
)

from os import urandom

from numpy import asarray, dtype, empty

cdef object UINT8 = dtype("uint8"), INT64 = dtype("int64")
cdef uint64_t MULTIPLIER = 0x2545F4914F6CDD1D

cdef enum:
    MAX_BYTES = 1 << 26

cdef struct Slot:
    uint32_t mark  # the high bits of the token's hash
    uint32_t end  # where its `Entry` ends, or 0 in a free slot

cdef struct Entry:
    uint16_t length
    uint16_t size

cdef struct Spelling:
    int kind
    void* data
    Py_ssize_t end


@cython.final
cdef class Packer:
    """A hash table from tokens to their bytes, which it reads without making a Python object."""

    cdef object cache
    cdef Py_ssize_t capacity, count
    cdef uint64_t seed  # It is random, so that no text can be written to make tokens collide.
    cdef Slot* slots
    cdef int bits
    cdef Buffer entries  # Each is an `Entry`, then the token's characters, and then its bytes.

    def __cinit__(self, cache, Py_ssize_t capacity):
        self.cache, self.capacity, self.seed = cache, capacity, int.from_bytes(urandom(8))
        self.clear()

    def __dealloc__(self):
        PyMem_Free(self.slots)

    def pack(self, str text not None):
        cdef Spelling spelling = Spelling(PyUnicode_KIND(text), PyUnicode_DATA(text), 0)
        cdef Py_ssize_t start = 0, end, at, size = len(text)
        cdef Py_UCS4 character
        cdef bint is_ascii
        cdef char token[MAX_TOKEN_LENGTH]
        cdef Buffer packed = Buffer()
        while start < size:
            end, is_ascii = start, True
            while end < size:
                character = PyUnicode_READ(spelling.kind, spelling.data, end)
                if Py_UNICODE_ISSPACE(character):
                    break
                is_ascii &= character < 128
                end += 1
            spelling.end = end
            if not is_ascii:
                known = <bytes?>self.cache[text[start:end]]
                packed.append(<char*>known, len(known))
            while is_ascii and start < spelling.end:
                end = _token_end(&spelling, start)
                if end - start > MAX_TOKEN_LENGTH:
                    known = <bytes?>self.cache.pack_token(text[start:end])
                    packed.append(<char*>known, len(known))
                elif end > start:
                    for at in range(start, end):
                        token[at - start] = _at(&spelling, at)
                    self.pack_token(token, end - start, packed)
                start = max(end, start + 1)
            start = spelling.end + 1
        return PyBytes_FromStringAndSize(packed.data, packed.size)

    cdef int pack_token(self, const char* token, Py_ssize_t length, Buffer packed) except -1:
        cdef uint64_t hash = self.seed
        cdef Py_ssize_t at
        for at in range(length):
            hash = (hash ^ hash >> 29 ^ token[at]) * MULTIPLIER
        cdef uint32_t mark = hash >> 32, place = mark >> (32 - self.bits)
        cdef Entry entry
        cdef const char* found
        while self.slots[place].end:
            if self.slots[place].mark == mark:
                found = self.entries.data + self.slots[place].end
                memcpy(&entry, found - sizeof(Entry), sizeof(Entry))
                if entry.length == length and not memcmp(found, token, length):
                    return packed.append(found + length, entry.size)
            place = (place + 1) & ((1 << self.bits) - 1)
        # Another thread may change the table during this call, so no pointer is kept across it.
        new = <bytes?>self.cache.pack_token(token[:length].decode("ascii"))
        if len(new) < 2**16:
            self.remember(mark, token, Entry(length, len(new)), new)
        return packed.append(<char*>new, len(new))

    cdef int remember(self, uint32_t mark, const char* token, Entry entry, char* value) except -1:
        if self.count >= self.capacity or self.entries.size >= MAX_BYTES:
            self.clear()
        if 2 * self.count >= 1 << self.bits:
            self.resize(self.bits + 1)
        cdef uint32_t end = self.entries.size + sizeof(Entry)
        self.entries.append(<char*>&entry, sizeof(Entry))
        self.entries.append(token, entry.length)
        self.entries.append(value, entry.size)
        self.insert(Slot(mark, end))
        self.count += 1
        return 0

    cdef void insert(self, Slot slot) noexcept:
        cdef uint32_t place = slot.mark >> (32 - self.bits)
        while self.slots[place].end:
            place = (place + 1) & ((1 << self.bits) - 1)
        self.slots[place] = slot

    cdef int resize(self, int bits) except -1:
        cdef Slot* old = self.slots
        cdef Slot* new = <Slot*>PyMem_Calloc(1 << bits, sizeof(Slot))
        cdef Py_ssize_t at, size = 1 << self.bits if self.count else 0
        if new == NULL:
            raise MemoryError
        self.slots, self.bits = new, bits
        for at in range(size):
            if old[at].end:
                self.insert(old[at])
        PyMem_Free(old)
        return 0

    cdef int clear(self) except -1:
        fresh = Buffer()
        self.count = 0
        self.resize(8)
        self.entries = fresh
        return 0


@cython.final
cdef class Buffer:
    """Bytes that grow at their end."""

    cdef char* data
    cdef Py_ssize_t size, capacity

    def __dealloc__(self):
        PyMem_Free(self.data)

    cdef inline int append(self, const char* data, Py_ssize_t size) except -1:
        cdef char* grown
        if self.size + size >= self.capacity:
            grown = <char*>PyMem_Realloc(self.data, 2 * (self.size + size) + 4096)
            if grown == NULL:
                raise MemoryError
            self.data, self.capacity = grown, 2 * (self.size + size) + 4096
        memcpy(self.data + self.size, data, size)
        self.size += size
        return 0


cdef Py_ssize_t _token_end(Spelling* text, Py_ssize_t start) noexcept:
    """Return where `TOKEN` ends if it is matched here, or `start`. The spelling must be ASCII."""
    # The tests follow the pattern's branches: initials, titles, versions, C++, numbers, marks.
    cdef char first = _at(text, start), second = _at(text, start + 1)
    cdef Py_ssize_t end = start, _
    if _is_letter(first):
        while end < start + 18 and _is_letter(_at(text, end)) and _at(text, end + 1) == b".":
            end += 2
        if end > start + 2 or (end > start and first <= b"Z"):
            return end
        if (first in b"SM" and second == b"t") or (first in b"MD" and second == b"r"):
            end = start + 2 + (first == b"M" and second == b"r" and _at(text, start + 2) == b"s")
            if _at(text, end) == b".":
                return end + 1
        if first in b"vV" and (end := _number_end(text, start + 1, b".")):
            return end
        if first in b"CcFf" and second == b"#":
            return start + 2
        if first in b"CcFf" and second == b"+" and _at(text, start + 2) == b"+":
            return start + 3
    elif _is_digit(first):
        if end := _number_end(text, start, b","):
            return end
    else:
        while _at(text, end) in b".!?":
            end += 1
        return end + (first in b',;:()[]"|')
    end = _run_end(text, start)
    for _ in range(3):
        if _at(text, end) not in b"'&" or _run_end(text, end + 1) == end + 1:
            break
        end = _run_end(text, end + 1)
    return end


cdef Py_ssize_t _number_end(Spelling* text, Py_ssize_t start, char separator) noexcept:
    """Return the end of two to ten groups of digits, parted by dots or the separator, or else 0."""
    cdef Py_ssize_t end = 0, at, group
    for group in range(10):
        at = start
        while at < start + 20 and _is_digit(_at(text, at)):
            at += 1
        if at == start:
            break
        end = at if group else 0
        if _at(text, at) != b"." and _at(text, at) != separator:
            break
        start = at + 1
    return end


cdef inline Py_ssize_t _run_end(Spelling* text, Py_ssize_t start) noexcept:
    cdef Py_ssize_t end = start
    while end < start + MAX_TOKEN_LENGTH:
        if not (_is_letter(_at(text, end)) or _is_digit(_at(text, end))):
            break
        end += 1
    return end


cdef inline char _at(Spelling* text, Py_ssize_t at) noexcept:
    return <char>PyUnicode_READ(text.kind, text.data, at) if at < text.end else 0


cdef inline bint _is_letter(char character) noexcept:
    return b"a" <= character | 32 <= b"z"


cdef inline bint _is_digit(char character) noexcept:
    return b"0" <= character <= b"9"


def find_positions(offsets, stems, is_boilerplate):
    cdef const int64_t[:] bounds = asarray(offsets, INT64), keys = stems
    cdef const uint8_t[:] is_shared = None if is_boilerplate is None else is_boilerplate.view(UINT8)
    positions = empty(keys.shape[0], INT64)
    cdef int64_t[::1] out = positions
    cdef Py_ssize_t text, at, before
    with nogil:
        for text in range(bounds.shape[0] - 1):
            before = 0
            for at in range(bounds[text], bounds[text + 1]):
                if is_shared is not None and is_shared[at]:
                    out[at] = BOILERPLATE
                else:
                    out[at] = min(before, FAR)
                    before += keys[at] != 0
    return positions


def find_cases(offsets, stems, shapes):
    cdef const int64_t[:] bounds = asarray(offsets, INT64), keys = stems
    cdef const uint8_t[:] kinds = asarray(shapes, UINT8)
    cases = empty(keys.shape[0], UINT8)
    cdef uint8_t[::1] out = cases
    cdef Py_ssize_t text, at, start, token
    cdef bint uses_capitals, is_prose, is_telling
    with nogil:
        for text in range(bounds.shape[0] - 1):
            start, uses_capitals, is_prose = bounds[text], False, False
            for at in range(start, bounds[text + 1]):
                uses_capitals |= kinds[at] == CAPITALISED or kinds[at] == UPPER
            for at in range(start, bounds[text + 1]):
                is_prose |= (kinds[at] == LOWER) & (keys[at] != 0)
                if kinds[at] == SENTENCE_END or at + 1 == bounds[text + 1]:
                    is_telling = is_prose and uses_capitals
                    for token in range(start, at + 1):
                        out[token] = min(kinds[token], UNTELLING) if is_telling else UNTELLING
                    if kinds[start] == CAPITALISED:
                        out[start] = UNTELLING
                    start, is_prose = at + 1, False
    return cases
