r"""The ids of files and records. docs/reference/sources.md states the whole rule.

A file's id is its path, in a form that SQLite and JSON can hold. Python holds a byte of a name that
is not UTF-8 as a lone surrogate, which an id spells out as `\udce9`. In a name that happens to
contain such a spelling, the backslash is spelt out too, so no two paths share an id.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import xxhash

from index.readers.cleaning import folded

_CODE = "u(d[89a-f][0-9a-f]{2}|005c)"
_NEEDS_ESCAPE = re.compile(rf"[\ud800-\udfff]|\\(?={_CODE})")
_ESCAPE = re.compile(rf"\\{_CODE}")


def id_of(path: Path) -> str:
    """Return the id of the file or folder at this path, which need not exist."""
    return escape(os.path.realpath(path))


def id_of_argument(argument: str) -> str | None:
    """Return the id of a path that a user typed, or None if it cannot be a path."""
    try:
        return id_of(Path(argument)) if argument else None
    except ValueError:  # a NUL, or a surrogate that stands for no byte
        return None


def path_of(identifier: str) -> Path:
    """Return the resolved path that has this id."""
    return Path(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), identifier))


def escape(name: str | Path) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", str(name))


_DOI = re.compile(r"10\.\d+/\S+")
_ROW_NUMBERS = re.compile(r"|unnamed: ?\d+")  # what pandas and R call their row index
_HASHED = re.compile(r"#([0-9a-f]{16})(-\d+)?$")


class RecordIds:
    """Names the records of one file. No id depends on a record's position.

    `natural_keys` are the DOIs with titles, or the Message-IDs, of all the file's records. A key
    that two records share names neither of them.
    """

    def __init__(self, file: str, natural_keys: Iterable[bytes | None] = ()) -> None:
        self._file = file
        self._key_counts = Counter(_digest(key) for key in natural_keys if key)
        self._copies = Counter[str]()
        self._format_2_copies = Counter[str]()

    def identify(self, natural_key: bytes | None, whole_record: bytes) -> str:
        """Return the id of a record that has no id column."""
        is_unique = natural_key and self._key_counts[_digest(natural_key)] == 1
        return self._number(
            natural_key if natural_key and is_unique else whole_record, self._copies
        )

    def format_2_id(self, text: bytes) -> str:
        """Return the id under which formats 1 and 2 stored the record's decisions."""
        return self._number(text, self._format_2_copies)

    def _number(self, content: bytes, copies: Counter[str]) -> str:
        """Records that are identical in every field can only be counted."""
        copies[digest := _digest(content)] += 1
        return f"{self._file}#{digest}" + (f"-{copies[digest]}" if copies[digest] > 1 else "")


def is_hashed(id: str) -> bool:
    """Return whether `RecordIds` made this id."""
    return _HASHED.search(id) is not None


def record_hash(id: str) -> int:
    """Return the part of a hashed id that is the same in every file, or 0 if it has none."""
    match = _HASHED.search(id)
    return int(match[1], 16) if match and not match[2] else 0


def publication_key(doi: object, title: object) -> bytes | None:
    """Join a DOI and a title, since a conference's abstracts may all share one DOI."""
    if not (isinstance(doi, str) and (match := _DOI.search(doi))):
        return None
    letters = "".join(filter(str.isalnum, folded(str(title or ""))))
    return f"{match[0].lower()} {letters}".encode(errors="replace")


def serialise_record(record: Mapping[str, object]) -> bytes:
    """Return a record's filled fields in a form that the order of its columns does not change."""
    fields = sorted(
        (folded(name), json.dumps(value, sort_keys=True, default=str))
        for name, value in record.items()
        if value not in ("", None, [], ()) and not _ROW_NUMBERS.fullmatch(folded(name))
    )
    return json.dumps(fields).encode()


def spellings(argument: str) -> list[str]:
    """Return the ids that a user may mean, since commands print an id below `.` as relative."""
    path = id_of_argument(argument)
    return [argument, path, os.path.join(id_of(Path()), argument)] if path else [argument]  # noqa: PTH118


def _digest(content: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(content)
