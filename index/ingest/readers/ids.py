r"""Paths as ids that SQLite and JSON can hold.

Python holds a byte of a name that is not UTF-8 as a lone surrogate, which an id spells out as
`\udce9`. In a name that happens to contain such a spelling, the backslash is spelt out too, so no
two paths share an id. Every other path is its own id.
"""

import os
import re
from pathlib import Path

_CODE = "u(d[89a-f][0-9a-f]{2}|005c)"
_NEEDS_ESCAPE = re.compile(rf"[\ud800-\udfff]|\\(?={_CODE})")
_ESCAPE = re.compile(rf"\\{_CODE}")


def id_of(path: Path) -> str:
    """The id of the file or folder at this path, which need not exist."""
    return escape(os.path.realpath(path))


def id_of_argument(argument: str) -> str | None:
    """As `id_of`, for what a user typed. None if no path can be spelt so."""
    try:
        return id_of(Path(argument)) if argument else None
    except ValueError:  # a NUL, or a surrogate that stands for no byte
        return None


def path_of(identifier: str) -> Path:
    """The resolved path that has this id."""
    return Path(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), identifier))


def escape(name: str | Path) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", str(name))
