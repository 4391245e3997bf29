"""Why a file or a record was not read."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from index.ingest.readers.limits import MB


@dataclass(frozen=True)
class Skipped:
    """A file, folder or record that gave no document."""

    source: str
    """The id of the file or folder."""
    reason: str
    """The kind, a colon and the cause."""
    line: int | None = None
    """Where a bad record starts. None if the whole file failed, even part of the way through."""


class UnreadableError(Exception):
    """Raised inside the readers, with the reason for a `Skipped` as its message."""


def too_large(what: str, limit: int) -> UnreadableError:
    return UnreadableError(f"too large: {what} is over {limit // MB} MB. Split it up")


def reason_for(error: OSError) -> str:
    return f"unreadable: {(error.strerror or str(error)).lower()}"


@contextmanager
def failures_as_reasons() -> Iterator[None]:
    """Turn whatever reading a file may raise into an `UnreadableError`."""
    try:
        yield
    except UnreadableError:
        raise
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnreadableError(
            f"unreadable: the compressed data is truncated or damaged ({error})"
        ) from error
    except OSError as error:
        raise UnreadableError(reason_for(error)) from error
    except RecursionError as error:
        raise UnreadableError("unreadable: it is nested too deeply") from error
    except ImportError:
        raise  # the installation is at fault, not the file
    except Exception as error:  # parsers promise no list of what damaged input makes them raise
        raise UnreadableError(f"unreadable: {type(error).__name__}: {error}") from error
