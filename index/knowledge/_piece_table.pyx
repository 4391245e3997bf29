"""The compiled twin of `piece_table.py`: a hash table that looks up parts of a string in place."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

cdef enum:
    MAX_LENGTH = 64

cdef uint32_t EMPTY_HASH = 2166136261  # The hash is FNV-1a, which grows a character at a time.

cdef struct Slot:
    uint32_t hash
    int32_t number
    int32_t start
    int32_t end  # It is 0 in a free slot.

cdef struct Step:
    int64_t cost
    Py_ssize_t start
    Py_ssize_t number


@cython.final
cdef class PieceTable:
    cdef str lines
    cdef Slot* slots
    cdef uint32_t mask
    cdef uint8_t* openings  # A Bloom filter of the pieces' prefixes, with 32 bits for each slot.

    def __cinit__(self, str lines not None):
        if len(lines) >= 2**28:
            raise ValueError("the table of pieces is too large")
        self.lines, self.mask = lines + "\n", (1 << (2 * lines.count("\n") + 2).bit_length()) - 1
        self.slots = <Slot*>allocate(self.mask + 1, sizeof(Slot))
        self.openings = <uint8_t*>allocate(self.mask + 1, 4)
        cdef Py_ssize_t start = 0, end, number = 0
        cdef uint32_t hash = EMPTY_HASH
        for end in range(len(self.lines)):
            if self.lines[end] != "\n":
                hash = grown(hash, self.lines[end])
                self.openings[self.byte_of(hash)] |= 1 << (hash >> 29)
                continue
            self.slot(hash, "", self.lines, start, end)[0] = Slot(hash, number, start, end + 1)
            start, number, hash = end + 1, number + 1, EMPTY_HASH

    def __dealloc__(self):
        PyMem_Free(self.slots)
        PyMem_Free(self.openings)

    def __contains__(self, str piece not None):
        return self.slot(hash_of(piece), "", piece, 0, len(piece)).end != 0

    def cut_greedily(self, str word not None, str mark not None, Py_ssize_t max_length):
        if not 0 < max_length <= MAX_LENGTH:
            raise ValueError("the length of a piece is out of range")
        cdef uint32_t hashes[MAX_LENGTH + 1]
        cdef Py_ssize_t start = 0, length = 0, reach
        cdef Slot* slot
        pieces = []
        while start < len(word):
            reach, hashes[0] = min(max_length, len(word) - start), hash_of(mark if start else "")
            for length in range(reach):
                hashes[length + 1] = grown(hashes[length], word[start + length])
                if not self.may_open(hashes[length + 1]):
                    reach = length + 1
                    break
            for length in range(reach, 0, -1):
                slot = self.slot(hashes[length], mark if start else "", word, start, start + length)
                if slot.end:
                    pieces.append(slot.number)
                    break
            start += length
        return pieces

    def cut_cheaply(self, str run not None, bytes costs not None, int skip_cost, int max_length):
        cdef Py_ssize_t start, end, size = len(run)
        cdef uint32_t hash
        cdef Slot* slot
        cdef Step* best = <Step*>allocate(size + 1, sizeof(Step))
        try:
            for start in range(size):  # The earliest start wins a tie, and then skipping.
                improve(best + start + 1, Step(best[start].cost + skip_cost, start, -1))
                hash = EMPTY_HASH
                for end in range(start + 1, min(start + max_length, size) + 1):
                    hash = grown(hash, run[end - 1])
                    if not self.may_open(hash):
                        break
                    slot = self.slot(hash, "", run, start, end)
                    if slot.end:
                        cost = best[start].cost + <unsigned char>costs[slot.number]
                        improve(best + end, Step(cost, start, slot.number))
            pieces, end = [], size
            while end:
                if best[end].number > 0:
                    pieces.append(best[end].number - 1)
                end = best[end].start
            return pieces[::-1]
        finally:
            PyMem_Free(best)

    cdef inline bint may_open(self, uint32_t hash) noexcept:
        """Return whether some piece may start with the characters that have this hash."""
        return self.openings[self.byte_of(hash)] >> (hash >> 29) & 1

    cdef inline size_t byte_of(self, uint32_t hash) noexcept:
        return hash & (4 * <size_t>self.mask + 3)

    cdef Slot* slot(
        self, uint32_t hash, str mark, str text, Py_ssize_t start, Py_ssize_t end
    ) except NULL:
        """Return the slot that holds `mark + text[start:end]`, or the free one where it belongs."""
        cdef uint32_t place = (hash ^ hash >> 15) & self.mask
        cdef Slot* slot = self.slots + place
        while slot.end and not (slot.hash == hash and self.spells(slot, mark, text, start, end)):
            place = (place + 1) & self.mask
            slot = self.slots + place
        return slot

    cdef bint spells(
        self, Slot* slot, str mark, str text, Py_ssize_t start, Py_ssize_t end
    ) except -1:
        cdef Py_ssize_t at, marked = len(mark)
        if slot.end - 1 - slot.start != marked + end - start:
            return False
        for at in range(marked):
            if self.lines[slot.start + at] != mark[at]:
                return False
        for at in range(end - start):
            if self.lines[slot.start + marked + at] != text[start + at]:
                return False
        return True


cdef inline void improve(Step* best, Step step) noexcept:
    """Keep the cheaper step. Numbers are stored plus 1, and as -1 for a skip, so 0 means unset."""
    if not best.number or step.cost < best.cost:
        best[0] = Step(step.cost, step.start, step.number + (step.number >= 0))


cdef inline uint32_t grown(uint32_t hash, Py_UCS4 character) noexcept:
    return (hash ^ <uint32_t>character) * <uint32_t>16777619


cdef inline uint32_t hash_of(str text) noexcept:
    cdef uint32_t hash = EMPTY_HASH
    for character in text:
        hash = grown(hash, character)
    return hash


cdef void* allocate(size_t count, size_t size) except NULL:
    cdef void* memory = PyMem_Calloc(count, size)
    if memory == NULL:
        raise MemoryError
    return memory
