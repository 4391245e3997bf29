"""Reads the files attached to an e-mail, as they would be read on disk."""

import mimetypes
from collections.abc import Iterable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

from index.readers import credentials, limits
from index.readers.documents import read_bytes
from index.readers.formats.mail.headers import file_name
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import BLOCK_BYTES, decode
from index.text.documents import Document

_MEDIA = ("image/", "audio/", "video/")
_NOT_DOCUMENTS = ("font/", "text/css", "text/calendar")
_NOT_DOCUMENT_SUFFIXES = (".asc", ".sig", ".p7s", ".vcf", ".ics", ".svg")
_UNREAD = {SkipKind.UNREADABLE}

_depth = ContextVar("depth", default=0)  # a message can come back here through another reader


@dataclass
class Attachments:
    """The texts of a message's attachments, and the names of those that were left out."""

    texts: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """The names of the attachments that could not be read, or only in part."""
    secret: list[str] = field(default_factory=list)


def read_attachments(parts: Sequence[Message]) -> Attachments:
    found, room = Attachments(), limits.MAX_TEXT_BYTES
    token = _depth.set(_depth.get() + 1)
    try:
        count = 0
        for part in filter(_is_content, parts):
            is_media = part.get_content_type().startswith(_MEDIA)
            count += not is_media
            is_allowed = (
                count <= limits.MAX_ATTACHMENTS and _depth.get() <= limits.MAX_ATTACHMENT_DEPTH
            )
            is_readable = is_allowed and room > 0 and not is_media
            text, skips = _read(part, room) if is_readable else ("", _UNREAD)
            found.texts.append(text)
            room -= len(text)
            if SkipKind.SECRET in skips:
                found.secret.append(file_name(part) or _name(part))
            if skips - {SkipKind.SECRET, SkipKind.EMPTY}:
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
    is_embedded = part.get_content_disposition() != "attachment" and (
        "Content-ID" in part or "Content-Location" in part
    )
    return not (
        kind.startswith(_NOT_DOCUMENTS)
        or (is_embedded and kind.startswith(_MEDIA))
        or kind.endswith(("-signature", "-keys", "vcard"))
        or file_name(part).lower().endswith(_NOT_DOCUMENT_SUFFIXES)
    )


def _name(part: Message) -> str:
    """Return the attachment's name with an extension, which decides its format."""
    name = file_name(part) or "attachment"
    return (
        name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")
    )


def _read(part: Message, room: int) -> tuple[str, set[SkipKind]]:
    """Return the text, if it has at most `room` characters, and why any of it was skipped."""
    if is_secret(part):
        return "", {SkipKind.SECRET}
    content: Any = part.get_payload(decode=True)
    if "X-Apple-Content-Length" in part and not content.strip():  # It is in a file of its own.
        return "", _UNREAD
    if charset := part.get_content_maintype() == "text" and part.get_content_charset():
        with suppress(UnreadableError):  # the file's own reader would not know the charset
            content = decode(content, charset).encode()
    text, skips = _collect(read_bytes(_name(part), content), room)
    if not text and skips == {SkipKind.MISSING_FIELD}:  # a table with no column of text
        return _collect(read_bytes("attachment.txt", content), room)
    return text, skips


def _collect(outcomes: Iterable[Document | Skipped], room: int) -> tuple[str, set[SkipKind]]:
    texts, skips = [], set()
    for outcome in outcomes:
        if isinstance(outcome, Skipped):
            skips.add(outcome.kind)
        elif (room := room - len(outcome.text)) < 0:
            return "", _UNREAD
        else:
            texts.append(outcome.text)
    return "\n\n".join(texts), skips
