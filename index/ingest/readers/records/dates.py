"""The date of a record."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

SAMPLED_DATES = 1000
"""A column with no date like 3/4/2021 among its first so many values is not read to its end."""

_EPOCH_SECONDS = range(10**8, 10**10)  # 1973 to 2286
_EPOCH_NUMBER = re.compile(r"\d{9,13}(\.\d+)?")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # a spreadsheet's count of days, 1954 to 2091
_SERIAL_OF_EPOCH = 25569
_SECONDS_A_DAY = 86400
_MAX_DATE_LENGTH = 80

_YEAR = re.compile(r"(?<![\d+])\d{4}(?!\d)")
_SHORT_YEAR = re.compile(r"(\d\d?([/.-])(?:\d\d?|[A-Za-z]{3})\2)(\d\d)(?!\d)")  # as in 21/Oct/26
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")  # whoever writes dots puts the day first
_EITHER_ORDER = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-]\d\d")
# dateutil reads GMT+2 as POSIX does, two hours behind. JavaScript adds the zone's name in brackets.
_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \(\D+\)$")
_REGION = re.compile(r"[ \[]([A-Z][a-z]+/[A-Za-z_/]+)\]?$")
_HOURS_AHEAD = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}


def is_day_first(column: Iterable[object]) -> bool | None:
    """What a column's dates show of their order. None if they show nothing, or disagree."""
    orders, has_such_dates = set[bool](), False
    for count, value in enumerate(column):
        if isinstance(value, str) and (match := _EITHER_ORDER.match(value)):
            has_such_dates = True
            first, second = int(match[1]), int(match[2])
            if (first > 12) != (second > 12):
                orders.add(first > 12)
        elif count > SAMPLED_DATES and not has_such_dates:
            break
    return orders.pop() if len(orders) == 1 else None


def seconds_of(value: object, day_first: bool | None = None) -> float | None:
    """Seconds since the epoch, or None unless this is one date beyond doubt. No zone means UTC."""
    text = str(value).strip()
    if _EPOCH_NUMBER.fullmatch(text):
        readings = (float(text), float(text) / 1000)
        return next((seconds for seconds in readings if int(seconds) in _EPOCH_SECONDS), None)
    if _SERIAL.fullmatch(text):
        return (float(text) - _SERIAL_OF_EPOCH) * _SECONDS_A_DAY
    try:
        date = _parse(text, day_first)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date else None
    except (ValueError, ArithmeticError, KeyError, OSError):  # the last two for an unknown zone
        return None


def _parse(text: str, day_first: bool | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _MAX_DATE_LENGTH:
            return None
    if region := _REGION.search(text):
        from zoneinfo import ZoneInfo

        date = _parse(text[: region.start()], day_first)
        return date and date.replace(tzinfo=date.tzinfo or ZoneInfo(region[1]))
    if short := _SHORT_YEAR.match(text):
        text = f"{short[1]}{datetime.strptime(short[3], '%y').year}{text[short.end() :]}"
    if not _YEAR.search(text):
        return None
    from dateutil.parser import parse

    text = _BESIDE_OFFSET.sub("", text)
    order = False if _YEAR.match(text) else True if _DOTTED.match(text) else day_first
    readings = {
        parse(text, default=datetime(2000, 1, 1), dayfirst=each, tzinfos=_offset)
        for each in ([False, True] if order is None else [order])
    }
    return readings.pop() if len(readings) == 1 else None


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds if seconds is not None else 3600 * _HOURS_AHEAD[zone or "UTC"]
