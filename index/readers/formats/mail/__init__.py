"""Reads an e-mail's subject, its body and the text of its attachments."""

import codecs
import re
from email import message_from_bytes
from email.message import Message
from typing import IO, Any

from index.readers import limits
from index.readers.cleaning import with_title
from index.readers.content import Content
from index.readers.formats.mail.attachments import is_secret, read_attachments
from index.readers.formats.mail.bodies import body_text
from index.readers.formats.mail.headers import LENIENT, file_name, gmail_labels, header, parse_date
from index.readers.omissions import SECRET_ATTACHMENTS, UNREAD_ATTACHMENTS
from index.readers.skips import SkipKind, UnreadableError
from index.readers.streams import decode, read_whole
from index.text.documents import RECOGNISED_ATTACHMENTS

MIN_BODY_LENGTH = 100
"""A shorter version of a message may only say "view this online", or hold a picture."""

_HEADERS = ("from", "to", "cc", "date")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_BODIES = ("text/plain", "text/html")
_EMLX_LENGTH = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+[ \t]*[\r\n]")


def read(stream: IO[bytes]) -> Content:
    return read_message(_without_emlx_frame(read_whole(stream, limits.MAX_FILE_BYTES)))


def _without_emlx_frame(content: bytes) -> bytes:
    """Remove the length that Apple Mail puts before a message, and the property list after it.

    The length is not used, since it is wrong once the file's line ends have been converted.
    """
    if not (length := _EMLX_LENGTH.match(content)):
        return content
    end = content.rfind(b"<?xml")
    has_list = end >= 0 and b"<plist" in content[end : end + 300]
    return content[length.end() : end if has_list else None]


def read_message(content: bytes) -> Content:
    """Read one message, from its own file or from a mailbox."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = decode(content).encode()  # it has been through an editor
    message = message_from_bytes(content.lstrip(), policy=LENIENT)
    attachments: list[Message] = []
    body = _shown_text(message, attachments)
    if message.get_content_type() in _ENCRYPTED or body.startswith("-----BEGIN PGP MESSAGE"):
        raise UnreadableError(SkipKind.ENCRYPTED, "the e-mail needs its recipient's key")
    attached = read_attachments(attachments)

    metadata: dict[str, Any] = {name: header(message, name) for name in _HEADERS}
    if date := parse_date(metadata["date"]):
        metadata["date"] = date.isoformat()
    metadata["labels"] = gmail_labels(message)
    metadata["attachments"] = [name for part in message.walk() if (name := file_name(part))]
    metadata |= {UNREAD_ATTACHMENTS: attached.unread, SECRET_ATTACHMENTS: attached.secret}
    metadata[RECOGNISED_ATTACHMENTS] = attached.recognised
    subject = header(message, "subject")
    return Content(
        with_title(subject, _joined([body, *attached.texts])),
        subject or None,
        {name: value for name, value in metadata.items() if value},
        modified=date.timestamp() if date else None,
    )


def _shown_text(part: Message, attachments: list[Message]) -> str:
    """Return the text that a mail program shows, and add the other parts to `attachments`.

    Forwarded messages are included.
    """
    kind = part.get_content_type()
    if not part.is_multipart():
        is_body = kind in _BODIES or kind.startswith("multipart/")  # whose boundary is missing
        if is_body and part.get_content_disposition() != "attachment" and not is_secret(part):
            return body_text(part)
        if file_name(part) or part.get_content_disposition() or kind == "application/pdf":
            attachments.append(part)
        return ""
    children: Any = part.get_payload()
    texts = [_shown_text(child, attachments) for child in children]
    if kind == "multipart/alternative":
        return _best_version(texts)
    if kind == "message/rfc822" and children:
        return with_title(header(children[0], "subject"), _joined(texts))
    return _joined(texts)


def _best_version(versions: list[str]) -> str:
    """Choose among a message's alternative versions, preferring the last.

    The last is the sender's best, and is free of the links and styles that leak into plain text.
    """
    best = next(filter(None, reversed(versions)), "")
    if len(best) >= MIN_BODY_LENGTH:
        return best
    fuller = (text for text in versions if len(text) > len(best) and not _says_all(best, text))
    return next(fuller, best)


def _says_all(version: str, other: str) -> bool:
    """Return whether `other` is the same message, with something around it."""
    words = set(version.split())
    return 2 * len(words & set(other.split())) > len(words)


def _joined(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
