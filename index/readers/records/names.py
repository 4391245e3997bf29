"""Matches the names of fields and columns, however people spell them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from index.readers.cleaning import folded, one_line

MAX_NAME_LENGTH = 500  # Only this many characters are compared. A longer cell is prose.
LISTED_NAMES = 40
LISTED_NAME_LENGTH = 40


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """Return the name that equals `wanted`, ignoring case, spaces, hyphens and underscores."""
    if wanted in names:
        return wanted
    plain = bare(wanted)
    return next((name for name in names if bare(name) == plain), None)


def bare(name: str) -> str:
    return _bare(name[:MAX_NAME_LENGTH])


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    return "".join(folded(name).replace("_", " ").replace("-", " ").split())


def listed(names: Iterable[str]) -> str:
    """Return the names as a short list for a message."""
    shown = [one_line(name[:LISTED_NAME_LENGTH]) for name in names if name]
    more = ", ..." if len(shown) > LISTED_NAMES else ""
    return ", ".join(shown[:LISTED_NAMES]) + more or "none"
