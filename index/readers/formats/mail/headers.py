"""Reads the headers of an e-mail so that a malformed one cannot lose the message."""

import csv
import re
from contextlib import suppress
from datetime import UTC, datetime
from email import policy
from email.message import Message
from email.utils import parsedate_to_datetime

from index.readers.cleaning import one_line
from index.readers.skips import UnreadableError
from index.readers.streams import decode, legacy_codec

MAX_HEADER_CHARACTERS = 20_000
"""The length at which a header is cut: about 500 addresses. Decoding takes quadratic time."""

_CHARSET_OF_WORD = re.compile(r"(?<==\?)([\w.:-]+)(?:\*[\w-]*)?(?=\?[bq]\?)", re.IGNORECASE)


class _Lenient(policy.Compat32):
    """A parsing policy that accepts what mailers really write, such as an unquoted boundary."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return _unfolded(value)


LENIENT = _Lenient()


def header(message: Message, name: str) -> str:
    """Return a header as text. Raw bytes in it are in the charset of the message's body."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    charset = None if raw.isascii() else next(filter(None, message.get_charsets()), None)
    return decoded_words(_unfolded(raw, charset))


def _unfolded(value: str, charset: str | None = None) -> str:
    if not value.isascii():
        with suppress(UnreadableError):
            value = decode(value.encode("utf-8", "surrogateescape"), charset)
    return value.replace("\r", "").replace("\n", "").strip()


def gmail_labels(message: Message) -> list[str]:
    """Return the labels that Google Takeout lists. It quotes those that hold a comma."""
    listed = header(message, "x-gmail-labels")
    labels = next(csv.reader([listed], skipinitialspace=True)) if listed else []
    return [*dict.fromkeys(filter(None, map(str.strip, labels)))]


def file_name(part: Message) -> str:
    try:
        name = part.get_param("filename", header="content-disposition") or part.get_param("name")
        if isinstance(name, tuple) and name[0]:  # RFC 2231 gives the charset, a language and bytes
            return one_line(decode(name[2].encode("raw-unicode-escape"), name[0].lower()))
        return decoded_words(part.get_filename(""))
    except (TypeError, ValueError, UnreadableError):  # Its pieces are misnumbered, or not text.
        return ""


def decoded_words(value: str) -> str:
    """Return a header's value with encoded words such as `=?utf-8?q?caf=C3=A9?=` decoded."""
    value = one_line(value[:MAX_HEADER_CHARACTERS])
    if "=?" in value:
        # Python lacks labels such as windows-874 and iso-8859-8-i, and reads gb2312 too narrowly.
        value = _CHARSET_OF_WORD.sub(lambda word: legacy_codec(word[1].lower()) or word[1], value)
        with suppress(ValueError):
            return one_line(str(policy.default.header_factory("subject", value)))
    return value


def parse_date(value: str) -> datetime | None:
    """Parse a Date header, or return None. A date without a zone is in UTC."""
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            date = parse(value)
            return date.replace(tzinfo=date.tzinfo or UTC)
    return None
