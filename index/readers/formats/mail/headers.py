"""Reads the headers of an e-mail so that a malformed one cannot lose the message."""

from contextlib import suppress
from datetime import UTC, datetime
from email import policy
from email.message import Message
from email.utils import parsedate_to_datetime

from index.readers.cleaning import one_line
from index.readers.skips import UnreadableError
from index.readers.streams import decode

MAX_HEADER_CHARACTERS = 20_000
"""The length at which a header is cut: about 500 addresses. Decoding takes quadratic time."""


class _Lenient(policy.Compat32):
    """A parsing policy that accepts what mailers really write, such as an unquoted boundary."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if not value.isascii():
            with suppress(UnreadableError):
                value = decode(value.encode("utf-8", "surrogateescape"))
        return value.replace("\r", "").replace("\n", "")


LENIENT = _Lenient()


def header(message: Message, name: str) -> str:
    return decoded_words(message.get(name, ""))


def file_name(part: Message) -> str:
    try:
        return decoded_words(part.get_filename(""))
    except (TypeError, ValueError):  # its pieces are numbered wrongly, or in no known charset
        return ""


def decoded_words(value: str) -> str:
    """Return a header's value with encoded words such as `=?utf-8?q?caf=C3=A9?=` decoded."""
    value = one_line(value[:MAX_HEADER_CHARACTERS])
    if "=?" in value:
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
