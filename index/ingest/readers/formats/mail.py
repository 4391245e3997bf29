"""An e-mail: its subject and decoded body. Attachments are named, not read."""

import codecs
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from typing import IO, Any

from index.ingest.readers import limits
from index.ingest.readers.cleaning import clean_text, one_line, with_title
from index.ingest.readers.formats import html
from index.ingest.readers.formats.content import Content
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.ingest.readers.streams import decode, read_whole

_HEADERS = ("from", "to", "cc", "date")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read(stream: IO[bytes]) -> Content:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = decode(content).encode()  # it has been through an editor
    message = message_from_bytes(content.lstrip(), policy=policy.default)
    if message.get_content_type() in _ENCRYPTED:
        raise UnreadableError(SkipKind.ENCRYPTED, "the e-mail needs its recipient's key")
    metadata: dict[str, Any] = {
        name: value for name in _HEADERS if (value := _header(message, name))
    }
    if names := [one_line(name) for part in message.walk() if (name := part.get_filename())]:
        metadata["attachments"] = names
    subject = _header(message, "subject")
    body = "\n\n".join(filter(None, _texts(message)))
    return Content(with_title(subject, body), subject or None, metadata)


def _header(message: Message, name: str) -> str:
    """Read as free text, so that a malformed address or date cannot lose the message."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    unfolded = one_line(decode(raw.encode("utf-8", "surrogateescape")))
    return one_line(str(policy.default.header_factory("subject", unfolded)))


def _texts(part: Message) -> Iterator[str]:
    """Every part that a mail reader shows, forwarded messages included."""
    payload: Any = part.get_payload()
    if part.get_content_type() == "multipart/alternative" and part.is_multipart():
        versions = ("\n\n".join(filter(None, _texts(version))) for version in payload)
        yield max(versions, key=len, default="")  # the plain one may only say "view this online"
    elif part.is_multipart():
        for child in payload:
            yield from _texts(child)
    elif part.get_content_disposition() != "attachment":
        if part.get_content_type() == "text/html":
            yield html.joined(html.fragment_paragraphs(_decoded(part)))
        elif part.get_content_type() == "text/plain":
            yield clean_text(_decoded(part)).strip()


def _decoded(part: Message) -> str:
    content: Any = part.get_payload(decode=True)
    declared = html.as_browsers_read(part.get_content_charset(""))
    if declared and content.isascii():  # ISO-2022-JP looks like ASCII
        return str(content.decode(declared, "replace"))
    return decode(content, declared)
