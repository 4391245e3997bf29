"""The reasons why a file or a record was not read."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from index.readers.limits import MB


class SkipKind(StrEnum):
    """The kind of reason for a skip.

    The values are stored and printed as JSON: never change one.
    """

    EMPTY = "empty"
    SCANNED = "scanned"
    ENCRYPTED = "encrypted"
    BINARY = "binary"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"
    HIDDEN = "hidden"
    ASSET = "asset"
    DUPLICATE = "duplicate"
    LINK_LOOP = "link loop"
    OUTSIDE_LINK = "outside link"
    """A link that leads out of its source."""
    SECRET = "secret"
    """A private key or a file of credentials."""
    OWN_OUTPUT = "written by searcher"
    PARTLY_READ = "partly read"
    """The document is indexed, but some of its pages or attachments gave no text."""
    NOT_REGULAR = "not a regular file"
    MISSING_FIELD = "missing field"
    MALFORMED = "malformed record"
    REPEATED_ID = "repeated id"
    """An earlier record of the same file has the id."""
    DUPLICATE_ID = "duplicate id"
    """A document from elsewhere has the id."""


WITHOUT_DOCUMENTS = (SkipKind.EMPTY, SkipKind.SCANNED, SkipKind.ASSET, SkipKind.SECRET)
"""A file that is skipped for one of these reasons loses the documents that it gave before."""

DELIBERATE = (SkipKind.HIDDEN, SkipKind.ASSET, SkipKind.SECRET, SkipKind.OWN_OUTPUT)
"""These skips leave out nothing that belongs in an index, so they are not faults."""

ILLEGIBLE = "OCR found nothing legible. If it is print, install Tesseract's data for its language"

_HEADINGS = {SkipKind.SCANNED: "scanned PDF with no text"}

_FORMAT_1_KINDS = {
    "scanned PDF with no text": SkipKind.SCANNED,
    **{f"no {role} field": SkipKind.MISSING_FIELD for role in ("text", "id", "label")},
    **{kind.value: kind for kind in SkipKind},
}
"""The first release stored no kind, only a reason that starts with one of these and a colon."""


@dataclass(frozen=True)
class Skipped:
    """A file, folder or record that gave no document."""

    source: str
    """The id of the file or folder."""
    kind: SkipKind
    reason: str
    """The reason, worded for the user."""
    line: int | None = None
    """The line on which a bad record starts, or 0 if it has none.

    It is None if the whole file failed, even part of the way through.
    """

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}" if self.line else self.reason

    @property
    def is_omission(self) -> bool:
        """Whether it only reports a part of a document, or a secret, that was left out."""
        return self.line == 0 and self.kind in (SkipKind.PARTLY_READ, SkipKind.SECRET)

    @classmethod
    def because(cls, source: str, kind: SkipKind, cause: str, line: int | None = None) -> "Skipped":
        return UnreadableError(kind, cause).skipped(source, line)

    @classmethod
    def from_stored(
        cls, source: str, reason: str, line: int | None, kind: str | None = None
    ) -> "Skipped":
        """Rebuild a stored skip. An unknown kind counts as unreadable, which deletes nothing."""
        known = _FORMAT_1_KINDS.get(kind or reason.partition(":")[0], SkipKind.UNREADABLE)
        return cls(source, known, reason, line)


class UnreadableError(Exception):
    """A reader's failure on a file or record. Its message becomes the reason of a `Skipped`."""

    def __init__(self, kind: SkipKind, cause: str, heading: str | None = None) -> None:
        super().__init__(f"{heading or _HEADINGS.get(kind, kind)}: {cause}")
        self.kind, self.cause = kind, cause

    def skipped(self, source: str, line: int | None = None) -> Skipped:
        return Skipped(source, self.kind, str(self), line)


def too_large(what: str, limit: int) -> UnreadableError:
    return UnreadableError(SkipKind.TOO_LARGE, f"{what} is over {limit // MB} MB. Split it up")


def inaccessible(error: OSError) -> UnreadableError:
    return UnreadableError(SkipKind.UNREADABLE, (error.strerror or str(error)).lower())


@contextmanager
def failures_as_reasons() -> Iterator[None]:
    """Turn whatever reading a file may raise into an `UnreadableError`."""
    try:
        yield
    except UnreadableError:
        raise
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = f"the compressed data is truncated or damaged ({error})"
        raise UnreadableError(SkipKind.UNREADABLE, cause) from error
    except OSError as error:
        raise inaccessible(error) from error
    except RecursionError as error:
        raise UnreadableError(SkipKind.UNREADABLE, "it is nested too deeply") from error
    except ImportError:
        raise  # the installation is at fault, not the file
    except Exception as error:  # parsers promise no list of what damaged input makes them raise
        cause = " ".join(
            f"{type(error).__name__}: {error}".encode(errors="replace").decode().split()
        )
        raise UnreadableError(SkipKind.UNREADABLE, cause) from error
