"""Numbers and dates, spelt so that the order of the strings is the order of the values."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)
_DATE = re.compile(
    r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)"
    r"(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?)?)?",
    re.ASCII | re.IGNORECASE,
)
_COMPLEMENT = str.maketrans("0123456789", "9876543210")
_EXPONENT_BIAS = 5_000  # makes every exponent that `_NUMBER` lets through four digits long
_SECONDS_BIAS = 10**11  # reaches back past the year 1
_DAY = 86_400
_SECONDS_OF_PART = {3: _DAY, 4: 3_600, 5: 60, 6: 1}  # by the number of parts that a date gives


def sortable_number(text: str) -> str | None:
    """Return a number as a string that sorts by value, or None if the text is not a number.

    The string holds the sign, exponent and digits. It is exact at any size, where a float would
    confuse two long ids.
    """
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    if not number:
        return "1"
    digits = text.lower().partition("e")[0].replace(".", "").strip("+-0")
    size = f"{number.adjusted() + _EXPONENT_BIAS:04d}{digits}"
    return f"2{size}" if number > 0 else f"0{size.translate(_COMPLEMENT)}~"


def is_zero_padded(text: str) -> bool:
    """Return whether the text is a code such as 007, which is not the same code as 7."""
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def sortable_time(seconds: float) -> str:
    """Return a time as a string that sorts by value, to the second."""
    return f"{max(int(seconds // 1) + _SECONDS_BIAS, 0):012d}"


def period_of(text: str) -> tuple[float, float] | None:
    """Return the first second of a whole or partial ISO date, and the first second after it.

    A date without a zone is in UTC. Return None if the text is not such a date.
    """
    if not (match := _DATE.fullmatch(text)):
        return None
    *given, zone = match.groups()
    parts = [int(part) for part in given if part]
    year, month, day, hour, minute, second = *parts, *(1, 1, 1, 0, 0, 0)[len(parts) :]
    try:
        tzinfo = datetime.fromisoformat(f"2000-01-01T00{zone.upper()}").tzinfo if zone else UTC
        start = datetime(year, month, day, hour, minute, second, tzinfo=tzinfo)
    except ValueError:
        return None
    if len(parts) in _SECONDS_OF_PART:
        return start.timestamp(), start.timestamp() + _SECONDS_OF_PART[len(parts)]
    if len(parts) == 1 or month == 12:
        last_day = start.replace(month=12, day=31)
    else:
        last_day = start.replace(month=month + 1) - timedelta(days=1)
    return start.timestamp(), last_day.timestamp() + _DAY
