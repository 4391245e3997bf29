"""Reads an mbox file, with one document for each message."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from index.readers import limits
from index.readers.context import ReadContext
from index.readers.documents import build_document
from index.readers.formats import mail
from index.readers.identity import RecordIds
from index.readers.skips import SkipKind, Skipped, UnreadableError, failures_as_reasons, too_large
from index.text.documents import Document

_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:-?\s*$|.{0,300}\d:\d\d)")
_HEADER = re.compile(rb">?[\w-]+:")
_QUOTED_FROM = re.compile(rb">+From ")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_IDENTIFYING = re.compile(rb"^(?:message-id|date|from|subject):\s*+(\S[^\r\n]*)", re.I | re.M)
_MESSAGE_ID = re.compile(rb"^message-id:\s*+(<[^>\s]+>)", re.I | re.M)
_DELETED = re.compile(rb"^X-Mozilla-Status: \w{3}[89a-f]", re.M)  # Thunderbird keeps it for now


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    file, is_empty = context.file, True
    ids = RecordIds(file.id, (_message_id(headers) for _, _, headers in _live_messages(stream)))
    for line, message, headers in _live_messages(stream):
        is_empty = False
        # Other headers are left out, because mail programs keep their flags in them.
        fixed = b"\n".join(_IDENTIFYING.findall(headers))
        body = (message or b"")[len(headers) :]
        id = ids.identify(_message_id(headers), b" ".join([fixed, *body.split()]))
        if context.renamed:
            context.renamed(ids.format_2_id(fixed or message or b""), id)
        try:
            if message is None:
                raise too_large("the message", limits.MAX_FILE_BYTES)
            with failures_as_reasons():
                content = mail.read_message(message)
            if not content.text.strip():
                raise UnreadableError(SkipKind.EMPTY, "the message has no text")
            yield replace(build_document(content, file), id=id)
        except UnreadableError as error:
            yield error.skipped(file.id, line)
    if is_empty:
        raise UnreadableError(SkipKind.EMPTY, "the mailbox has no messages")


def _message_id(headers: bytes) -> bytes | None:
    return match[1] if (match := _MESSAGE_ID.search(headers)) else None


def _live_messages(stream: IO[bytes]) -> Iterator[tuple[int, bytes | None, bytes]]:
    """Yield the line, bytes and headers of each message that is not marked as deleted."""
    stream.seek(0)
    for line, message in _messages(stream):
        headers = _END_OF_HEADERS.split(message or b"", 1)[0]
        if not _DELETED.search(headers):
            yield line, message, headers


def _messages(stream: IO[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Yield each message's first line number and its bytes, which are None past the size limit.

    Not every program quotes a line of prose that starts with "From ". So a separator must also
    have a time, or nothing, and a header must follow it.
    """
    message, start, separator = bytearray(), 1, b""
    for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_FILE_BYTES), b""), 1):
        if separator and _HEADER.match(line):
            yield from _finished(start, message)
            message, start, separator = bytearray(), number - 1, b""
        message += separator
        separator = line if _SEPARATOR.match(line) else b""
        if not separator and len(message) <= limits.MAX_FILE_BYTES:
            message += line[1:] if _QUOTED_FROM.match(line) else line
    yield from _finished(start, message + separator)


def _finished(start: int, message: bytearray) -> Iterator[tuple[int, bytes | None]]:
    if message and not message.isspace():
        yield start, bytes(message) if len(message) <= limits.MAX_FILE_BYTES else None
