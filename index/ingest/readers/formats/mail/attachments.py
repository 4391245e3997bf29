"""The text of attached files, read as they would be on disk."""

import mimetypes
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from email.message import Message
from typing import Any

from index.ingest.readers import limits
from index.ingest.readers.documents import read_bytes
from index.ingest.readers.formats.mail.headers import file_name
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.ingest.readers.streams import decode
from index.text.documents import Document

_NOT_DOCUMENTS = ("image/", "audio/", "video/", "font/", "text/css", "text/calendar")
_NOT_DOCUMENT_SUFFIXES = (".asc", ".sig", ".p7s", ".vcf", ".ics", ".svg")
_NOTHING_TO_READ = (SkipKind.BINARY, SkipKind.EMPTY)

_depth = ContextVar("depth", default=0)  # a message can come back here through another reader


def read_attachments(parts: Sequence[Message]) -> tuple[list[str], list[str]]:
    """The texts, and the names of the documents that could not be read."""
    texts: list[str] = []
    unread: list[str] = []
    room = limits.MAX_TEXT_BYTES
    token = _depth.set(_depth.get() + 1)
    try:
        for count, part in enumerate(filter(_may_be_a_document, parts)):
            is_allowed = (
                count < limits.MAX_ATTACHMENTS and _depth.get() <= limits.MAX_ATTACHMENT_DEPTH
            )
            text = _text(part, room) if is_allowed and room > 0 else None
            if text is None:
                unread.append(_name(part))
            else:
                texts.append(text)
                room -= len(text)
    finally:
        _depth.reset(token)
    return texts, unread


def _may_be_a_document(part: Message) -> bool:
    kind = part.get_content_type()
    return not (
        kind.startswith(_NOT_DOCUMENTS)
        or kind.endswith(("-signature", "-keys", "vcard"))
        or file_name(part).lower().endswith(_NOT_DOCUMENT_SUFFIXES)
    )


def _name(part: Message) -> str:
    """With an extension, which decides the format."""
    name = file_name(part) or "attachment"
    return (
        name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")
    )


def _text(part: Message, room: int) -> str | None:
    """None if it is damaged, locked or scanned, or has more than `room` characters."""
    content: Any = part.get_payload(decode=True)
    if charset := part.get_content_maintype() == "text" and part.get_content_charset():
        with suppress(UnreadableError):  # the file's own reader would not know the charset
            content = decode(content, charset).encode()
    texts, kinds = [], set()
    for outcome in read_bytes(_name(part), content):
        if not isinstance(outcome, Document):
            kinds.add(outcome.kind)
        elif (room := room - len(outcome.text)) < 0:
            return None
        else:
            texts.append(outcome.text)
    if not texts and SkipKind.MISSING_FIELD in kinds:  # a table with no column of text
        return _plain(content)
    return "\n\n".join(texts) if texts or kinds.issubset(_NOTHING_TO_READ) else None


def _plain(content: bytes) -> str | None:
    (outcome,) = read_bytes("attachment.txt", content)
    return outcome.text if isinstance(outcome, Document) else None
