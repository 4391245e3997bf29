"""Ranges of numbers and dates, with bounds in any spelling that a cell may have."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from index.retrieval.filters.tree import (
    And,
    Between,
    Condition,
    FilterError,
    Keyword,
    Not,
    Or,
    leaves,
)
from index.retrieval.keyword_values import period_of, sortable_number, sortable_time
from index.retrieval.keywords import Kind, after_all, caseless, keyword
from index.text.dates import possible_orders, read_date, read_stamp, spell_month
from index.text.numbers import read_number

Extent = tuple[str, str]
"""The first stored value that a typed value covers, and the first one past it."""
Occurs = Callable[[Condition], bool]
"""A test of whether any document meets a condition."""

_PACKED_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)?")  # as Whoosh spells dates
_CLOCK = re.compile(r"\d:\d\d(:\d\d)?")
_HAS_NUMBER = re.compile(r"(^|\s)[^\w\s]*\d")  # as in "10x" and "Marhc 2024", but not in "T-10"
_NUMBERS, _TIMES = (Kind.NUMBER, Kind.POSSIBLE_NUMBER), (Kind.TIME, Kind.POSSIBLE_TIME)
_YEAR = re.compile(r"(19|20)\d\d")
_NAME_OF_A_DATE = re.compile(
    r"(^|_)(date|datetime|timestamp|created|updated|modified|opened|closed|resolved|published|due)"
    r"(_?(at|on|date|time|utc|ms))*$|_(at|on)$|^date_|^(time|ts|epoch|stamp)$"
)
_DOUBTS = {
    Kind.POSSIBLE_NUMBER: (
        "numbers such as 1,234, whose separator may mark decimals or thousands",
        "Save them with two decimals, or without thousands separators",
    ),
    Kind.POSSIBLE_TIME: (
        "dates such as 03/04/2024, which may have the day or the month first, or "
        "with a zone such as IST, which has several meanings",
        "Save them as 2024-04-03T10:00+05:30",
    ),
}


@dataclass(frozen=True)
class Range:
    """The bounds that were typed for a field. None leaves that end open."""

    field: str
    low: str | None
    high: str | None
    with_low: bool = True
    with_high: bool = True

    @property
    def bounds(self) -> list[str]:
        return [bound for bound in (self.low, self.high) if bound is not None]

    def over(self, extent_of: Callable[[str], Extent | None], *kinds: Kind) -> list[Condition]:
        """Return a condition for each kind, or none unless `extent_of` reads every bound."""
        first = None if self.low is None else extent_of(self.low)
        last = None if self.high is None else extent_of(self.high)
        if (self.low is not None and not first) or (self.high is not None and not last):
            return []
        return [
            Between(
                heading + first[0 if self.with_low else 1] if first else heading,
                heading + last[1 if self.with_high else 0] if last else after_all(heading),
            )
            for heading in (keyword(self.field, kind) for kind in kinds)
        ]


def modified_in(typed: Range) -> Condition:
    """Return the condition that a document was last changed within the range."""
    _refuse_ambiguous_bounds(typed)
    if dates := typed.over(_modified_extent, Kind.TIME):
        return dates[0]
    wrong = next(bound for bound in typed.bounds if not _modified_extent(bound))
    raise FilterError(f"{wrong!r} is not a date", "Write 2024, 2024-03 or 2024-03-15T09:30")


def metadata_in(typed: Range) -> list[Condition]:
    """Return the ways in which a number or a date can lie in the range, if its bounds are such.

    `2024` is a number and a year, so it bounds both. A stamp such as 1710496800 is both too. It
    counts as a date if the bounds can only be dates, or may be and the field is named as a date.
    """
    numbers, times = typed.over(_number_extent, *_NUMBERS), typed.over(_time_extent, *_TIMES)
    stamps = typed.over(_time_extent, Kind.STAMP)
    if not numbers:
        return times + stamps
    may_be_dates = all(_YEAR.fullmatch(each) or read_stamp(each) for each in typed.bounds)
    if may_be_dates and _NAME_OF_A_DATE.search(typed.field):
        is_no_stamp = Not(_having(typed.field, Kind.STAMP))
        return [And((Or(tuple(numbers)), is_no_stamp)), *times, *stamps]
    return numbers + times


def disambiguate(field: str, value: str, occurs: Occurs) -> str:
    """Respell a value such as `1.000` or `03/04/2024` as its field means it, if that is known."""
    numbers = read_number(value)
    orders = possible_orders(value) if not numbers and read_date(value) else ()
    spellings = numbers or {order: spell_month(value, order) for order in orders}
    if len({*spellings.values()}) < 2:
        return value
    shown = [each for each in spellings if occurs(Keyword(keyword(field, Kind.CONVENTION, each)))]
    return spellings[shown[0]] if len(shown) == 1 else value


def require_comparable(typed: Range, occurs: Occurs) -> None:
    """Raise if the field holds numbers or dates, and the bounds cannot be compared with them."""

    def holds(*kinds: Kind) -> bool:
        return occurs(_having(typed.field, *kinds))

    def fits(bounds: list[str]) -> bool:
        are_numbers, are_times = all(map(_number_extent, bounds)), all(map(_time_extent, bounds))
        return (are_numbers and holds(*_NUMBERS)) or (are_times and holds(*_TIMES, Kind.STAMP))

    _refuse_ambiguous_bounds(typed)
    if fits(typed.bounds) or not holds(*_NUMBERS, *_TIMES):
        return
    has_words = And(
        (_having(typed.field, Kind.TEXT), Not(_having(typed.field, *_NUMBERS, *_TIMES)))
    )
    if not any(map(_HAS_NUMBER.search, typed.bounds)) and occurs(has_words):
        return
    wrong = next((bound for bound in typed.bounds if not fits([bound])), typed.bounds[-1])
    kind, example = ("date", "2024-03-15") if holds(*_TIMES) else ("number", "12.5")
    raise FilterError(
        f"{typed.field} holds {kind}s, and {wrong!r} is not one",
        f"Write a {kind} such as {example}",
    )


def require_unambiguous(field: str, value: str, occurs: Occurs) -> None:
    """Raise if a value has two readings, and the field has numbers or dates for it to miss."""
    if not _time_extent(value) and not _number_extent(value):
        is_spelt_so = occurs(Keyword(keyword(field, Kind.TEXT, caseless(value))))
        if not is_spelt_so and occurs(_having(field, *_NUMBERS, *_TIMES)):
            _refuse_ambiguous_bounds(Range(field, value, value))


def _having(field: str, *kinds: Kind) -> Condition:
    headings = [keyword(field, kind) for kind in kinds]
    return Or(tuple(Between(heading, after_all(heading)) for heading in headings))


def drop_absent_readings(condition: Condition, occurs: Occurs) -> Condition:
    """Return the condition without its ranges over ambiguous values in fields that have none.

    Few fields have any, and a server limits the number of clauses.
    """

    def is_needed(part: Condition) -> bool:
        if not isinstance(part, Between):
            return True
        headings = [keyword(part.low.partition(":")[0], kind) for kind in _DOUBTS]
        own = [heading for heading in headings if part.low.startswith(heading)]
        return not own or occurs(Between(own[0], after_all(own[0])))

    match condition:
        case And(parts):
            return And(tuple(drop_absent_readings(part, occurs) for part in parts))
        case Or(parts):
            return Or(tuple(drop_absent_readings(p, occurs) for p in parts if is_needed(p)))
        case Not(part):
            return Not(drop_absent_readings(part, occurs))
    return condition


def find_doubts(condition: Condition) -> Iterator[tuple[Condition, FilterError]]:
    """Yield, for each range, the documents that only some of their readings put in it, and why."""
    for leaf in dict.fromkeys(leaves(condition)):
        if isinstance(leaf, Between):
            field = leaf.low.partition(":")[0]
            for kind, (doubt, remedy) in _DOUBTS.items():
                if leaf.low.startswith(heading := keyword(field, kind)):
                    outside = Between(heading, leaf.low), Between(leaf.high, after_all(heading))
                    yield (
                        And((leaf, Or(outside))),
                        FilterError(
                            f"the answer depends on ambiguous values: {field} has {doubt}",
                            f"{remedy}, and index the file again",
                        ),
                    )


def only(value: str) -> Extent:
    """Return the extent that covers exactly this value."""
    return value, f"{value}\0"


def _refuse_ambiguous_bounds(typed: Range) -> None:
    for bound in typed.bounds:
        if len(read_date(bound)) > 1:
            raise FilterError(f"the date {bound!r} is ambiguous", "Write it as year-month-day")
        if not sortable_number(bound) and len({*read_number(bound).values()}) > 1:
            raise FilterError(f"the number {bound!r} is ambiguous", "Write it as 1234 or 1.234")


def _number_extent(value: str) -> Extent | None:
    readings = {*read_number(value).values()}
    plain = readings.pop() if len(readings) == 1 else value.strip()
    number = sortable_number(plain)
    return only(number) if number else None


def _time_extent(value: str) -> Extent | None:
    period = period_of(value.strip()) or _written_period(value.strip())
    return (sortable_time(period[0]), sortable_time(period[1])) if period else None


def _written_period(value: str) -> tuple[float, float] | None:
    """Return the period of a date that is not in ISO 8601, which is as long as its last part."""
    if (stamp := read_stamp(value)) is not None:
        return stamp, stamp + {len("YYYYMMDD"): 86_400, len("YYYYMMDDhhmm"): 60}.get(len(value), 1)
    if len(times := read_date(value)) != 1:
        return None
    start = times.pop()
    if clock := _CLOCK.search(value):
        return start, start + (1 if clock[1] else 60)
    if re.fullmatch(r"(\D+|\d\d/)\d{4}", value):
        return period_of(f"{datetime.fromtimestamp(start, UTC):%Y-%m}")
    return start, start + 86_400


def _modified_extent(date: str) -> Extent | None:
    packed = _PACKED_DATE.fullmatch(date)
    return _time_extent("-".join(filter(None, packed.groups())) if packed else date)
