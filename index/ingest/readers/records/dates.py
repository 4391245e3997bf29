"""The `modified` field of a record."""

import re
from datetime import UTC, datetime

_EPOCH_SECONDS = range(10**8, 10**10)  # 1973 to 2286
_EPOCH_NUMBER = re.compile(r"\d{9,13}(\.\d+)?")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # a spreadsheet's count of days, 1954 to 2091
_SERIAL_OF_EPOCH = 25569
_SECONDS_A_DAY = 86400
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")  # whoever writes dots puts the day first
_LONGEST_DATE = 64


def seconds_of(value: object) -> float | None:
    """Seconds since the epoch, or None unless this is one date beyond doubt. No zone means UTC."""
    text = str(value).strip()
    if _EPOCH_NUMBER.fullmatch(text):
        readings = (float(text), float(text) / 1000)
        return next((seconds for seconds in readings if int(seconds) in _EPOCH_SECONDS), None)
    if _SERIAL.fullmatch(text):
        return (float(text) - _SERIAL_OF_EPOCH) * _SECONDS_A_DAY
    try:
        date = _parse(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date else None
    except (ValueError, OverflowError):
        return None


def _parse(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _LONGEST_DATE or not _YEAR.search(text):
            return None
    from dateutil.parser import parse

    orders = [False] if _YEAR.match(text) else [True] if _DOTTED.match(text) else [False, True]
    readings = {
        parse(
            text,
            default=datetime(2000, 1, 1),
            dayfirst=order,
            tzinfos=lambda _, offset: offset or 0,
        )
        for order in orders
    }
    return readings.pop() if len(readings) == 1 else None
