"""Reports the parts of a file that its text lacks: unread pages, attachments and secrets."""

from collections.abc import Iterable, Iterator

from index.readers.credentials import KEY_MARK
from index.readers.ocr.tesseract import explain_absence
from index.readers.registry import FORMATS
from index.readers.skips import SkipKind, Skipped
from index.text.documents import Document

UNREAD_PAGES, UNREAD_PICTURES = "unread_pages", "unread_pictures"
UNREAD_ATTACHMENTS, SECRET_ATTACHMENTS = "unread_attachments", "secret_attachments"
"""The metadata keys under which a reader lists what it left out."""

MAX_NAMED_PARTS = 10  # in one reason

_SCANS = (".pdf", *FORMATS["picture"].suffixes.split())
_REASONS = {
    UNREAD_PAGES: (SkipKind.PARTLY_READ, "no text in the pictures on page {}"),
    UNREAD_PICTURES: (SkipKind.PARTLY_READ, "no text in page-sized picture {}"),
    UNREAD_ATTACHMENTS: (SkipKind.PARTLY_READ, "could not read all of the attachment {}"),
    SECRET_ATTACHMENTS: (SkipKind.SECRET, "left out the attachment {}"),
}


def is_whole(document: Document) -> bool:
    """Return whether the text covers the whole document. Only then can it prove a copy."""
    return KEY_MARK not in document.text and not any(map(document.metadata.get, _REASONS))


def report_omissions(document: Document, file: str) -> Iterator[Skipped]:
    """Yield a skip for each kind of part that was left out of a document from this file."""
    causes = [
        (kind, cause.format(_listed(parts)) + _advise(key, parts, file))
        for key, (kind, cause) in _REASONS.items()
        if isinstance(parts := document.metadata.get(key), list) and parts
    ]
    if KEY_MARK in document.text:
        causes.append((SkipKind.SECRET, "cut a private key or a token out of the text"))
    for kind, cause in causes:
        where = "" if document.id == file else f"in {document.title or document.id!r}, "
        yield Skipped.because(file, kind, where + cause, 0)


def is_omission(outcome: Document | Skipped) -> bool:
    """Return whether the outcome only reports a part or a secret that was left out."""
    return isinstance(outcome, Skipped) and outcome.is_omission


def without_omissions(outcomes: Iterable[Document | Skipped]) -> Iterator[Document | Skipped]:
    """Drop the reports of parts that were left out, unless no document came at all."""
    omissions, is_empty = [], True
    for outcome in outcomes:
        if is_omission(outcome):
            omissions.append(outcome)
        else:
            is_empty = False
            yield outcome
    if is_empty:
        yield from omissions[:1]


def _advise(key: str, parts: list[object], file: str) -> str:
    """Return how to get OCR, if it is missing and could read some of these parts."""
    if key == UNREAD_PAGES:
        may_help = not file.lower().endswith(tuple(FORMATS["office"].suffixes.split()))
    elif key == UNREAD_ATTACHMENTS:
        may_help = any(str(name).lower().endswith(_SCANS) for name in parts)
    else:
        may_help = key == UNREAD_PICTURES
    return f". {absence}" if may_help and (absence := explain_absence()) else ""


def _listed(parts: list[object]) -> str:
    more = len(parts) - MAX_NAMED_PARTS
    return ", ".join(map(str, parts[:MAX_NAMED_PARTS])) + (f" and {more} more" if more > 0 else "")
