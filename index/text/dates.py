"""Parses dates as trackers, spreadsheets and people write them. A date with no zone is in UTC."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from index.text.words import normalise

DAY_FIRST, MONTH_FIRST = "day first", "month first"
MAX_DATE_LENGTH = 80

_EPOCH_SECONDS = range(10**8, 2**32)  # 1973 to 2106
_EPOCH = re.compile(r"\d{9,19}(\.\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})[-_ ]?(\d{4}|\d{6})?")
_SERIAL = re.compile(r"[2-6]\d{4}([.,]\d+)?")  # a spreadsheet's count of days, 1954 to 2091
_SERIAL_OF_EPOCH = 25569
_SECONDS_A_DAY = 86400

_MONTH_NAMES = {
    "Jan": "january januar janner janvier janv enero ene gennaio gen janeiro januari",
    "Feb": "february februar fevrier fevr fev febrero febbraio fevereiro februari",
    "Mar": "march marz mrz mars marzo marco maart mrt marts",
    "Apr": "april avril avr abril abr aprile",
    "May": "mai mayo maggio mag maio mei maj",
    "Jun": "june juni juin junio giugno giu junho",
    "Jul": "july juli juillet juil julio luglio lug julho",
    "Aug": "august aout agosto ago augustus augusti",
    "Sep": "september sept septembre septiembre settembre set setembro",
    "Oct": "october oktober okt octobre octubre ottobre ott outubro out",
    "Nov": "november novembre noviembre novembro",
    "Dec": "december dezember dez decembre diciembre dic dicembre dezembro",
}
_MONTHS = {
    name: month for month, names in _MONTH_NAMES.items() for name in (month.lower(), *names.split())
}
_IN_ENGLISH = _MONTHS | dict.fromkeys(("de", "um", "uhr"), " ")

_WORD = re.compile(r"([^\W\d_]{2,})\.?")
_ORDERED = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/]|[.-]\d+[.-])")
_MONTH = f"(?:{'|'.join(_MONTH_NAMES)})"
_SHORT_YEAR = re.compile(  # as in 21/Oct/26 and 21.10.26, but not in the version 1.2.26
    rf"(\d\d?([/-])\d\d?\2|\d\d\.\d\d\.|\d\d?([/ -]){_MONTH}\3|{_MONTH} \d\d?, )(\d\d)(?![\d:])"
)
_YEAR = re.compile(r"(?<![\d+])[12]\d{3}(?!\d)")
_DATE_SHAPE = re.compile(rf"\d([/.-]) ?\d\d?\1 ?\d|\b{_MONTH}\b|\d{_MONTH}\d|^\d\d/\d{{4}}$")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# dateutil reads GMT+2 as POSIX does, two hours behind. JavaScript adds the zone's name in brackets.
_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=[+-]\d{4}) \(\D+\)$")
_REGION = re.compile(r" ?[ \[(]([A-Z][A-Za-z]+/[A-Za-z][\w/+-]+)[\])]?$")
_ANY_OFFSET = frozenset({-12 * 3600, 0, 14 * 3600})


def read_date(text: str, order: str | None = None) -> set[float]:
    """Return each time that a written date may mean, in seconds since the epoch.

    There are several if the day and month may be swapped and `order` does not settle it, or if the
    zone's abbreviation is ambiguous or unknown. There are none if the text is no date.
    """
    if not 6 <= len(text) <= MAX_DATE_LENGTH or not re.search(r"\d\d", text) or text.isdigit():
        return set()
    try:
        return {date.timestamp() for date in _parse(" ".join(text.split()), order)}
    except (ValueError, ArithmeticError, KeyError, OSError):  # the last two for an unknown region
        return set()


def read_stamp(text: str) -> float | None:
    """Return the time that a compact stamp (`202103041200`) or a count since the epoch stands for.

    The count may be of seconds, milliseconds, microseconds or nanoseconds.
    """
    if compact := _COMPACT.fullmatch(text.removesuffix(".0")):  # pandas adds .0 beside a gap
        with suppress(ValueError):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}Z").timestamp()
    elif _EPOCH.fullmatch(text):
        counts = (float(text) / 1000**power for power in range(4))
        return next((seconds for seconds in counts if int(seconds) in _EPOCH_SECONDS), None)
    return None


def read_serial(text: str) -> float | None:
    """Return the time that a spreadsheet's count of days stands for."""
    if not _SERIAL.fullmatch(text):
        return None
    return round((float(text.replace(",", ".")) - _SERIAL_OF_EPOCH) * _SECONDS_A_DAY, 3)


def read_modified(value: object, order: str | None = None) -> float | None:
    """Return the time in a field that is known to hold one, or None if it is in doubt."""
    text = str(value).strip()
    for seconds in (read_stamp(text), read_serial(text)):
        if seconds is not None:
            return seconds
    if partial := re.fullmatch(r"([12]\d{3})(?:[-/](\d\d?))?", text):
        text = f"{partial[1]}-{partial[2] or 1:0>2}-01"
    times = read_date(text, order)
    return times.pop() if len(times) == 1 else None


def possible_orders(text: str) -> set[str]:
    """Return the orders in which a date such as `3/4/2021` is valid. Other texts have none.

    A date such as `4/4/2021` has none either, since the order does not matter to it.
    """
    if not (match := _ORDERED.search(text)) or (first := int(match[1])) == (
        second := int(match[3])
    ):
        return set()
    if match[2] == "." and len(match[0]) < len("dd.mm.yy"):  # It is a version.
        return set()
    parts = {DAY_FIRST: (first, second), MONTH_FIRST: (second, first)}
    return {order for order, (day, month) in parts.items() if 0 < day <= 31 and 0 < month <= 12}


def spell_month(text: str, order: str) -> str:
    """Return a date such as `3/4/2021` with its month as a name, so that it has one reading."""

    def respell(match: re.Match[str]) -> str:
        day, month = (match[1], match[3]) if order == DAY_FIRST else (match[3], match[1])
        return f"{day}/{[*_MONTH_NAMES][int(month) - 1]}/{match[4]}"

    return _ORDERED.sub(respell, text, 1)


def is_dotted(text: str) -> bool:
    """Return whether a date is written as `3.4.2021`, which by custom has the day first."""
    return bool((match := _ORDERED.search(text)) and match[2] == ".")


def _parse(text: str, order: str | None) -> list[datetime]:
    zone = None
    if region := _REGION.search(text):
        from zoneinfo import ZoneInfo

        text, zone = text[: region.start()], ZoneInfo(region[1])
    try:
        dates, abbreviation = [datetime.fromisoformat(text)], None
    except ValueError:
        dates, abbreviation = _parse_loosely(text, order)
    zones = [zone or UTC]
    if abbreviation and not zone:
        zones = [timezone(timedelta(seconds=offset)) for offset in _offsets(abbreviation)]
    return [date.replace(tzinfo=date.tzinfo or each) for date in dates for each in zones]


def _parse_loosely(text: str, order: str | None) -> tuple[list[datetime], str | None]:
    """Return the readings of a date that is not in ISO 8601, and its zone's abbreviation."""
    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", _BESIDE_OFFSET.sub("", text))
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(normalise(word[1]), word[0]), text)
    text = re.sub(r"(?<=\d)\. (?=\d+\.|\d{4})", ".", text)
    if short := _SHORT_YEAR.match(text):
        text = f"{short[1]}{datetime.strptime(short[4], '%y').year}{text[short.end() :]}"
    if not _YEAR.search(text) or not _DATE_SHAPE.search(text):
        return [], None
    from dateutil.parser import parse

    orders = possible_orders(text) or {MONTH_FIRST}
    if len(orders) > 1 and order in orders:
        orders = {order}
    elif len(orders) > 1 and is_dotted(text):
        orders = {DAY_FIRST}
    abbreviations: list[str | None] = [None]

    def note_zone(abbreviation: str | None, offset: int | None) -> int | None:
        abbreviations.append(abbreviation if offset is None else None)
        return offset

    dates = [
        parse(text, default=datetime(2000, 1, 1), dayfirst=each == DAY_FIRST, tzinfos=note_zone)
        for each in orders
    ]
    return dates, abbreviations[-1]


@cache
def _offsets(abbreviation: str) -> frozenset[int]:
    """Return the offsets from UTC that an abbreviation may stand for, in seconds."""
    from email.utils import parsedate_tz

    # RFC 5322 gives CST and PST to North America, although China and the Philippines use them too.
    if (in_mail := parsedate_tz(f"1 Jan 2000 00:00 {abbreviation}")) and in_mail[-1]:
        return frozenset({in_mail[-1]})
    return frozenset(_offsets_by_abbreviation().get(abbreviation, _ANY_OFFSET))


@cache
def _offsets_by_abbreviation() -> dict[str | None, set[int]]:
    from zoneinfo import ZoneInfo, available_timezones

    offsets: dict[str | None, set[int]] = defaultdict(set)
    # Java and trackers still write SGT, but the IANA database does not.
    offsets["SGT"].add(8 * 3600)
    for name in available_timezones():
        for month in (1, 7):  # winter and summer, in a fixed year so that the result is stable
            date = datetime(2024, month, 15, tzinfo=ZoneInfo(name))
            offsets[date.tzname()].add(int((date.utcoffset() or timedelta()).total_seconds()))
    return dict(offsets)
