"""Lines of bounded length."""

from collections.abc import Iterator
from typing import IO

from index.readers import limits
from index.readers.skips import UnreadableError, too_large

Record = tuple[int, object]
"""The line on which a record starts, and its parsed value or the `UnreadableError` that it gave."""


def record_too_large() -> UnreadableError:
    return too_large("a record", limits.MAX_RECORD_CHARACTERS)


def bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """Yield each line, or None for a line past the limit, which is never held whole."""
    limit = limits.MAX_RECORD_CHARACTERS
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(limit)
        yield None
