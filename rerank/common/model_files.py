"""Model files: JSON that holds a format, the name of a measure, and that measure's numbers."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from index.base.arrays import Array
from index.base.errors import DamagedFileError, SearcherError
from index.base.files import require_format, write_atomically

FORMAT = 2
"""The newest format that this release reads. A model is written in the oldest that holds it."""
_REPLACEABLE = re.compile(rb'\s*(\Z|\{\s*"format":\s*\d+,\s*"measure":)')  # nothing, or a model
_REMEDY = "Make one with: searcher train --out FILE"


def write_model(path: Path, measure: str, content: Mapping[str, Any], format: int = 1) -> None:
    """Write a model file atomically. On failure, `path` is unchanged."""
    model = json.dumps({"format": format, "measure": measure, **content}, allow_nan=False)
    try:
        if path.is_file() and not _REPLACEABLE.match(path.read_bytes()):
            raise SearcherError(
                f"cannot write {path}: it is not a model", "Choose another name, or delete the file"
            )
        write_atomically(path, [model.encode(), b"\n"], private=True)
    except OSError as error:
        raise SearcherError(
            f"cannot write {path} ({error.strerror})",
            "Name a file in a folder that you can write to",
        ) from error


def read_model(path: Path) -> dict[str, Any]:
    """Return a model file's `format`, `measure`, and the content that `write_model` was given."""
    try:
        model = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except OSError as error:
        raise SearcherError(f"cannot read the model {path} ({error.strerror})", _REMEDY) from error
    except (ValueError, RecursionError) as error:
        raise DamagedFileError(
            f"{path} is damaged, or is not a model ({error})", _REMEDY
        ) from error
    if not isinstance(model, dict) or not isinstance(model.get("measure"), str):
        raise SearcherError(f"{path} is not a model: it names no measure", _REMEDY)
    if not isinstance(model.get("format"), int):
        raise SearcherError(f"{path} is not a model: it has no format number", _REMEDY)
    require_format(model["format"], FORMAT, f"the model {path}")
    return model


@contextmanager
def interpreting(path: Path) -> Iterator[None]:
    """Report a missing or malformed part of a model, met within the block, as a damaged file."""
    try:
        yield
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedFileError(f"the model {path} is damaged ({cause})", _REMEDY) from error


def to_numbers(values: Array) -> Any:
    """Return nested lists with the fewest digits that restore the single-precision values."""
    return values.astype(np.float32).astype(str).astype(float).tolist()


def from_numbers(numbers: object, *shape: int) -> Array:
    """Undo `to_numbers`. Raise ValueError unless the numbers are finite and fill the shape."""
    with np.errstate(over="ignore"):
        values = np.array(numbers, np.float32).reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("a number is missing or infinite")
    return values


def _refuse_constant(name: str) -> float:
    raise ValueError(f"it holds {name}")
