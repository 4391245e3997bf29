"""Reads the files attached to an e-mail, as they would be read on disk."""

import mimetypes
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, NamedTuple

from index.readers import credentials, limits
from index.readers.documents import read_bytes
from index.readers.formats.mail.headers import file_name
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import BLOCK_BYTES, decode
from index.text.documents import Document

MIN_EMBEDDED_PAGE_LENGTH = 40_000
"""A picture in the body whose encoding is shorter is a logo. Phones embed photos of pages too."""

_RECORDINGS = ("audio/", "video/")
_NOT_DOCUMENTS = ("font/", "text/css", "text/calendar")
_NOT_DOCUMENT_SUFFIXES = (".asc", ".sig", ".p7s", ".vcf", ".ics", ".svg")

_depth = ContextVar("depth", default=0)  # a message can come back here through another reader


class _Reading(NamedTuple):
    text: str
    skips: Set[SkipKind]
    """Why any of it was skipped."""
    is_recognised: bool = False


_UNREAD = _Reading("", {SkipKind.UNREADABLE})


@dataclass
class Attachments:
    """The texts of a message's attachments, and the names of those that were left out."""

    texts: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """The names of the attachments that could not be read, or only in part."""
    secret: list[str] = field(default_factory=list)
    recognised: list[str] = field(default_factory=list)
    """The names of the attachments with text from OCR."""


def read_attachments(parts: Sequence[Message]) -> Attachments:
    found, room = Attachments(), limits.MAX_TEXT_BYTES
    token = _depth.set(_depth.get() + 1)
    try:
        counts = Counter[bool]()  # Photos are counted apart, so that they crowd out no document.
        for part in filter(_is_content, parts):
            is_picture = part.get_content_maintype() == "image"
            is_readable = not part.get_content_type().startswith(_RECORDINGS)
            counts[is_picture] += is_readable
            is_allowed = counts[is_picture] <= limits.MAX_ATTACHMENTS and room > 0
            is_readable &= is_allowed and _depth.get() <= limits.MAX_ATTACHMENT_DEPTH
            text, skips, is_recognised = _read(part, room) if is_readable else _UNREAD
            found.texts.append(text)
            room -= len(text)
            if is_recognised:
                found.recognised.append(_name(part))
            if SkipKind.SECRET in skips:
                found.secret.append(file_name(part) or _name(part))
            is_decoration = is_picture and _is_embedded(part) and not text
            if skips - {SkipKind.SECRET, SkipKind.EMPTY} and not is_decoration:
                found.unread.append(_name(part))
    finally:
        _depth.reset(token)
    return found


def is_secret(part: Message) -> bool:
    """Return whether the part's name or the start of its text marks a file of credentials."""
    if not (name := file_name(part)):
        return False
    content: Any = part.get_payload(decode=True)
    try:
        credentials.refuse_by_name(name)
        if part.get_content_type() == "text/plain":
            credentials.refuse_by_content(content[:BLOCK_BYTES], name, is_document=True)
    except UnreadableError:
        return True
    return False


def _is_content(part: Message) -> bool:
    """Return whether the part is content, and not a signature, card, invitation or inline logo."""
    kind = part.get_content_type()
    is_small = kind.startswith("image/") and len(part.get_payload()) < MIN_EMBEDDED_PAGE_LENGTH
    return not (
        kind.startswith(_NOT_DOCUMENTS)
        or (_is_embedded(part) and (is_small or kind.startswith(_RECORDINGS)))
        or kind.endswith(("-signature", "-keys", "vcard"))
        or file_name(part).lower().endswith(_NOT_DOCUMENT_SUFFIXES)
    )


def _is_embedded(part: Message) -> bool:
    """Return whether the message's body shows the part."""
    is_referenced = "Content-ID" in part or "Content-Location" in part
    return is_referenced and part.get_content_disposition() != "attachment"


def _name(part: Message) -> str:
    """Return the attachment's name with an extension, which decides its format."""
    name = file_name(part) or "attachment"
    return (
        name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")
    )


def _read(part: Message, room: int) -> _Reading:
    """Return the part's text, if it has at most `room` characters."""
    if is_secret(part):
        return _Reading("", {SkipKind.SECRET})
    content: Any = part.get_payload(decode=True)
    if "X-Apple-Content-Length" in part and not content.strip():  # It is in a file of its own.
        return _UNREAD
    if charset := part.get_content_maintype() == "text" and part.get_content_charset():
        with suppress(UnreadableError):  # the file's own reader would not know the charset
            content = decode(content, charset).encode()
    reading = _collect(read_bytes(_name(part), content), room)
    if reading == _Reading("", {SkipKind.MISSING_FIELD}):  # a table with no column of text
        return _collect(read_bytes("attachment.txt", content), room)
    return reading


def _collect(outcomes: Iterable[Document | Skipped], room: int) -> _Reading:
    texts, skips, is_recognised = [], set(), False
    for outcome in outcomes:
        if isinstance(outcome, Skipped):
            skips.add(outcome.kind)
        elif (room := room - len(outcome.text)) < 0:
            return _UNREAD
        else:
            texts.append(outcome.text)
            is_recognised |= outcome.recognised
    return _Reading("\n\n".join(texts), skips, is_recognised)
