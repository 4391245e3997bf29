"""The compiled twins of the kernels in `pieces.py`."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from index.text.constants cimport CAPITALISED, LOWER, NUMBER, UPPER

from numpy import dtype, empty
from xxhash import xxh3_64_intdigest

cdef object UINT8 = dtype("uint8"), UINT32 = dtype("uint32"), INT64 = dtype("int64")
cdef uint32_t NO_PIECE = 2**16 - 1

cdef packed struct Record:  # This is `PIECE_RECORD`.
    int64_t key
    int64_t stem
    uint8_t shape
    uint32_t word
    uint32_t piece
    uint8_t starts_token


def pack_english(stem, cut, pack_any, str token not None):
    cdef Py_ssize_t at, capitals = 0, small = 0
    cdef Py_UCS4 character
    for character in token:
        capitals += "A" <= character <= "Z"
        small += "a" <= character <= "z"
        if character > 127 or not character.isalnum():
            return pack_any(token)
    cdef Record record
    if "A" <= token[0] <= "Z":
        record.shape = UPPER if len(token) > 1 and not small else CAPITALISED
    else:
        record.shape = LOWER if capitals or small else NUMBER
    word = token.lower() if capitals else token
    root = stem(word)
    record.key = hash64(word)
    record.word, record.stem = <uint32_t>record.key, hash64(root) if root else 0
    cdef list pieces = cut(word) or [NO_PIECE]
    packed = PyBytes_FromStringAndSize(NULL, len(pieces) * sizeof(Record))
    for at in range(len(pieces)):
        record.piece, record.starts_token = pieces[at], not at
        memcpy(<char*>packed + at * sizeof(Record), &record, sizeof(Record))
    return packed


cdef int64_t hash64(str word) except? -1:
    return <int64_t>(<uint64_t>xxh3_64_intdigest(word.encode("ascii")) ^ <uint64_t>1 << 63)


def unpack_records(list packed not None):
    cdef bytes own
    cdef Py_ssize_t text = 0, at, size = 0, token = 0, piece = 0
    for own in packed:
        if len(own) % sizeof(Record):
            raise ValueError("the records are cut short")
        size += len(own) // sizeof(Record)
    offsets, starts = empty(len(packed) + 1, INT64), empty(size + 1, INT64)
    keys, stems, shapes = empty(size, INT64), empty(size, INT64), empty(size, UINT8)
    words, pieces = empty(size, UINT32), empty(size, UINT32)
    cdef int64_t[::1] bounds = offsets, start_of = starts, key_of = keys, stem_of = stems
    cdef uint8_t[::1] shape_of = shapes
    cdef uint32_t[::1] word_of = words, piece_of = pieces
    cdef const Record* records
    for own in packed:
        bounds[text], records = token, <const Record*><const char*>own
        for at in range(len(own) // <Py_ssize_t>sizeof(Record)):
            if records[at].starts_token:
                key_of[token], stem_of[token] = records[at].key, records[at].stem
                shape_of[token], word_of[token] = records[at].shape, records[at].word
                start_of[token] = piece
                token += 1
            piece_of[piece] = records[at].piece
            piece += 1
        text += 1
    bounds[text], start_of[token] = token, piece
    columns = keys[:token], stems[:token], shapes[:token], words[:token]
    return (starts[: token + 1], pieces, offsets, *columns)


def select_pieces(
    const int64_t[:] texts, const int64_t[:] tokens, const uint32_t[:] pieces, chosen
):
    cdef const uint8_t[:] is_chosen = chosen.view(UINT8)
    offsets, values = empty(texts.shape[0], INT64), empty(pieces.shape[0], UINT32)
    cdef int64_t[::1] bounds = offsets
    cdef uint32_t[::1] out = values
    cdef Py_ssize_t text, token, at, kept = 0
    with nogil:
        bounds[0] = 0
        for text in range(texts.shape[0] - 1):
            for token in range(texts[text], texts[text + 1]):
                for at in range(tokens[token], tokens[token + 1]):
                    out[kept] = pieces[at]
                    kept += is_chosen[token] & (pieces[at] != NO_PIECE)
            bounds[text + 1] = kept
    return offsets, values[:kept].copy()
