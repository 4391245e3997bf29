"""Reads an Outlook .msg file by converting it to an ordinary e-mail."""

import io
import mimetypes
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.parser import HeaderParser
from email.policy import compat32
from email.utils import format_datetime
from typing import IO, Any

import olefile

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.content import Content
from index.readers.formats import mail
from index.readers.skips import SkipKind, UnreadableError, too_large
from index.readers.streams import decode, read_whole

# The properties of [MS-OXPROPS].
_CLASS, _SUBJECT, _HEADERS, _BODY, _RTF, _HTML = 0x001A, 0x0037, 0x007D, 0x1000, 0x1009, 0x1013
_SENT, _DELIVERED, _CODE_PAGE, _INTERNET_CODE_PAGE = 0x0039, 0x0E06, 0x3FFD, 0x3FDE
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F, 0x0065)
_RECIPIENT_TYPE, _NAME, _ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
_ATTACHED, _LONG_FILE_NAME, _FILE_NAME, _CONTENT_ID = 0x3701, 0x3707, 0x3704, 0x3712

_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_RECIPIENT_TYPES = {"To": 1, "Cc": 2}
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_CHARSETS = {
    866: "ibm866",
    932: "shift_jis",
    936: "gbk",
    950: "big5",
    10000: "macintosh",
    20866: "koi8-r",
    21866: "koi8-u",
    38598: "iso-8859-8",
    51932: "euc-jp",
    54936: "gb18030",
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    51949: "euc-kr",
}
"""The labels of the code pages that are not called windows-N."""


def read(stream: IO[bytes]) -> Content:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        claimed = file.root.size + file.num_mini_fat_sectors * file.sector_size
        claimed += sum(file.get_size(path) for path in file.listdir())
        if claimed > 3 * len(content):  # olefile would follow a looping chain that far
            raise UnreadableError(SkipKind.UNREADABLE, "the message is damaged")
        message = _message(_Storage(file, file.root, [], header_bytes=32), 0)
    return mail.read_message(message.as_bytes(policy=compat32.clone(max_line_length=None)))


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self,
        file: olefile.OleFileIO,
        entry: Any,
        path: list[str],
        header_bytes: int = 8,
        charset: str | None = None,
    ) -> None:
        self._file, self._path = file, path
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        table = self._stream("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = dict(rows)
        # Recipients and attachments have no code page but their message's.
        self._charset = self.charset(_CODE_PAGE) or self.charset(_INTERNET_CODE_PAGE) or charset

    def charset(self, property: int) -> str | None:
        page = self.numbers.get(property, 0) % 2**32
        return _CHARSETS.get(page, f"windows-{page}") if page else None

    def children(self, prefix: str, header_bytes: int = 8) -> list["_Storage"]:
        return [
            _Storage(self._file, entry, [*self._path, name], header_bytes, self._charset)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix.lower())
        ]

    def binary(self, property: int) -> bytes:
        return self._stream(f"__substg1.0_{property:04x}0102")

    def text(self, property: int, charset: str | None = None) -> str:
        if wide := self._stream(f"__substg1.0_{property:04x}001f"):
            return clean_text(wide.decode("utf-16-le", "replace"))
        narrow = self._stream(f"__substg1.0_{property:04x}001e") or self.binary(property)
        return clean_text(decode(narrow.rstrip(b"\0"), charset or self._charset))

    def _stream(self, name: str) -> bytes:
        if name not in self._entries:
            return b""
        try:
            return bytes(self._file.openstream([*self._path, name]).read())
        except OSError as error:
            raise UnreadableError(SkipKind.UNREADABLE, "the message is damaged") from error


def _message(storage: _Storage, depth: int) -> Message:
    if storage.text(_CLASS).upper() == "IPM.NOTE.SMIME":
        raise UnreadableError(SkipKind.ENCRYPTED, "the e-mail needs its recipient's key")
    message = MIMEMultipart(_subparts=[_body(storage)])
    for name, value in _headers(storage).items():
        message[name] = one_line(value)
    for attachment in storage.children("__attach_"):
        attached = attachment.children(_ATTACHED_MESSAGE, header_bytes=24)
        if attached and depth < limits.MAX_ATTACHMENT_DEPTH:
            message.attach(MIMEMessage(_message(attached[0], depth + 1)))
        elif content := attachment.binary(_ATTACHED):
            name = one_line(attachment.text(_LONG_FILE_NAME) or attachment.text(_FILE_NAME))
            if "MULTIPARTSIGNED" in storage.text(_CLASS).upper():  # it holds the whole message
                message.set_payload([message_from_bytes(content)])
                break
            part = MIMEApplication(content)
            kind = mimetypes.guess_type(name)[0]
            if kind and not kind.startswith(("message/", "multipart/")):  # These allow no Base64.
                part.set_type(kind)
            is_shown = part.get_content_maintype() == "image" and attachment.text(_CONTENT_ID)
            if is_shown:
                part["Content-ID"] = "<picture>"
            disposition = "inline" if is_shown else "attachment"
            part.add_header("Content-Disposition", disposition, filename=name)
            message.attach(part)
    return message


def _headers(storage: _Storage) -> dict[str, str]:
    headers = {"Subject": storage.text(_SUBJECT)}
    headers["From"] = _address(storage, _SENDER_NAME, _SENDER_ADDRESSES)
    recipients = storage.children("__recip_")
    for name, kind in _RECIPIENT_TYPES.items():
        chosen = (each for each in recipients if each.numbers.get(_RECIPIENT_TYPE, 1) % 16 == kind)
        headers[name] = ", ".join(_address(each, _NAME, _ADDRESSES) for each in chosen)
    if ticks := storage.numbers.get(_SENT) or storage.numbers.get(_DELIVERED):
        with suppress(OverflowError):
            headers["Date"] = format_datetime(_EPOCH + timedelta(microseconds=ticks // 10))
    original = HeaderParser().parsestr(storage.text(_HEADERS))
    return {name: headers.get(name) or str(original.get(name, "")) for name in (*headers, "Date")}


def _address(storage: _Storage, name: int, addresses: tuple[int, ...]) -> str:
    """Return a person's name and address. Exchange's internal directory paths are left out."""
    address = next((text for text in map(storage.text, addresses) if "@" in text), "")
    shown = storage.text(name)
    return f"{shown} <{address}>" if shown and address and shown != address else shown or address


def _body(storage: _Storage) -> Message:
    if plain := storage.text(_BODY).strip():
        return MIMEText(plain, "plain", "utf-8")
    if html := storage.text(_HTML, storage.charset(_INTERNET_CODE_PAGE)):
        return MIMEText(html, "html", "utf-8")
    text = ""
    if packed := storage.binary(_RTF):
        from compressed_rtf import decompress

        from index.readers.formats import office

        if len(packed) > limits.MAX_MSG_RTF_BYTES:
            raise too_large("the body of the message", limits.MAX_MSG_RTF_BYTES)
        text = office.read(io.BytesIO(decompress(packed))).text
    return MIMEText(text, "plain", "utf-8")
