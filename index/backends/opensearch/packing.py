"""Arrays as the base64 of a binary field: a line of JSON that lays them out, then their bytes."""

import base64
import json
from collections.abc import Mapping

import numpy as np

from index.base.arrays import Array


def pack(arrays: Mapping[str, Array]) -> str:
    layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    pieces = [json.dumps(layout, separators=(",", ":")).encode(), b"\n"]
    return base64.b64encode(b"".join(pieces + [a.tobytes() for a in arrays.values()])).decode()


def unpack(text: str) -> dict[str, Array]:
    layout, _, content = base64.b64decode(text).partition(b"\n")
    arrays, offset = {}, 0
    for name, (dtype, shape) in json.loads(layout).items():
        size = shape[0] * shape[1] if len(shape) == 2 else shape[0]
        arrays[name] = np.frombuffer(content, dtype, size, offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
