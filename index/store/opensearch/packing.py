"""Arrays in a binary field: an array file, in base64."""

import base64
from collections.abc import Mapping

from index.base.arrays import Array
from index.base.files import decode_arrays, encode_arrays

ALIGNMENT = 8  # a record has many small arrays, and is never memory-mapped


def pack(arrays: Mapping[str, Array]) -> str:
    pieces, _ = encode_arrays(arrays, alignment=ALIGNMENT)
    return base64.b64encode(b"".join(pieces)).decode()


def unpack(text: str) -> dict[str, Array]:
    return decode_arrays(memoryview(base64.b64decode(text)))[0]
