"""Finds how each column of a file spells its dates and numbers.

`03/04/2024` and `1,234` cannot be read alone, but `15/03/2024` or `12,50` in the same column
settles them. Cells are never rewritten. A document that has such a cell carries its column's
convention in its metadata, where filters find it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from index.readers.cleaning import clean_text
from index.readers.records.columns import Columns
from index.readers.records.lines import Record
from index.readers.records.names import find_name
from index.readers.skips import UnreadableError
from index.text.dates import (
    DAY_FIRST,
    MAX_DATE_LENGTH,
    is_dotted,
    possible_orders,
    read_date,
    read_modified,
)
from index.text.documents import READ_AS
from index.text.numbers import DECIMAL_POINT, read_number


class Conventions:
    """The convention of each column that has ambiguous cells and shows how to read them."""

    def __init__(self, by_column: Mapping[str, str], note: Callable[[str], None]) -> None:
        self._by_column, self._note = by_column, note
        self._has_noted_date = False

    def read_date(self, column: str | None, value: str | None) -> float | None:
        """Return the time in a cell of the date column, or None if it is in doubt."""
        if not column or not value:
            return None
        seconds = read_modified(value, self._by_column.get(clean_text(column)))
        if seconds is None and not self._has_noted_date:
            self._has_noted_date = True
            self._note(
                f"{value[:MAX_DATE_LENGTH]!r} in the column {column!r} is not one certain date, so "
                "such records have the file's date. Save it as 2024-04-03T10:00+05:30"
            )
        return seconds

    def annotate(self, metadata: dict[str, Any]) -> dict[str, Any]:
        """Return the metadata with the conventions that its ambiguous cells need."""
        needed = {
            column: convention
            for column, convention in self._by_column.items()
            if any(_needs(cell, convention) for cell in _cells(metadata.get(column)))
        }
        return metadata | {READ_AS: needed} if needed and READ_AS not in metadata else metadata


@dataclass
class _Evidence:
    shown: set[str] = field(default_factory=set)
    """The conventions that some cell of the column requires."""
    ambiguous: tuple[int, str] | None = None
    """The line and text of its first ambiguous cell."""


def settle_conventions(
    records: Iterable[Record], columns: Columns, note: Callable[[str], None]
) -> Conventions:
    """Find each column's convention in one pass. Columns left in doubt are reported to `note`."""
    evidence = defaultdict[str, _Evidence](_Evidence)
    unfiltered = (*columns.text, columns.title, columns.id, columns.label)

    @lru_cache(maxsize=1024)
    def is_filtered(column: str) -> bool:
        return not any(find_name(name, [column]) for name in unfiltered)

    with suppress(UnreadableError, EOFError):  # The pass that builds the documents reports it.
        for line, column, cell in _unsettled_cells(records, is_filtered):
            if len(possible := _possible_conventions(cell)) == 1:
                evidence[column].shown |= possible
            elif (
                possible
                and not evidence[column].ambiguous
                and (read_number(cell) or read_date(cell))
            ):
                evidence[column].ambiguous = line, cell
    shown_in_file = {each for own in evidence.values() for each in own.shown}
    settled = {}
    for column, own in evidence.items():
        if not own.ambiguous:
            continue
        line, cell = own.ambiguous
        possible = _possible_conventions(cell)
        if len(shown := own.shown & possible) == 1:
            settled[clean_text(column)] = shown.pop()
        elif is_dotted(cell):
            continue
        elif len(elsewhere := shown_in_file & possible) == 1:
            settled[clean_text(column)] = convention = elsewhere.pop()
            note(f"read the ambiguous column {column!r} like the file's others ({convention})")
        else:
            cause = "has both spellings" if shown else "does not show which"
            note(_describe_doubt(cell, line, f"the column {column!r} {cause}"))
    return Conventions(settled, note)


def _describe_doubt(cell: str, line: int, cause: str) -> str:
    readings, remedy = "have the day or the month first", "Save the dates as year-month-day"
    if numbers := sorted(read_number(cell).values()):
        readings = f"be {' or '.join(numbers)}"
        remedy = "Save the column with two decimals, or without thousands separators"
        cause += f", so filters take it for {numbers[0]}" if _is_plain_number(cell) else ""
    return f"{cell!r} on line {line} is ambiguous: it may {readings}, and {cause}. {remedy}"


def _needs(cell: str, convention: str) -> bool:
    """Return whether filters would misread the cell, or doubt it, without this convention."""
    if len(_possible_conventions(cell)) < 2:
        return False
    usual = DAY_FIRST if is_dotted(cell) else DECIMAL_POINT if _is_plain_number(cell) else None
    return convention != usual


def _is_plain_number(cell: str) -> bool:
    return cell.lstrip("+-").replace(".", "", 1).isdigit()


def _unsettled_cells(
    records: Iterable[Record], is_filtered: Callable[[str], bool]
) -> Iterator[tuple[int, str, str]]:
    """Yield the line, column and text of each cell that does not come with its convention."""
    for line, record in records:
        if isinstance(record, dict):
            nested = record.get("metadata")  # as in BEIR, and in what `export` writes
            fields = nested | record if isinstance(nested, dict) else record
            known = fields.get(READ_AS)
            for column, value in fields.items():
                if (
                    value
                    and is_filtered(str(column))
                    and not (isinstance(known, dict) and column in known)
                ):
                    for cell in _cells(value):
                        yield line, str(column), cell


def _cells(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else (value,)
    return [
        each.strip() for each in values if isinstance(each, str) and len(each) <= MAX_DATE_LENGTH
    ]


def _possible_conventions(cell: str) -> set[str]:
    """Return the conventions under which a cell is valid, or none if they all read it alike."""
    if orders := possible_orders(cell):
        return orders
    numbers = read_number(cell) if "," in cell or "." in cell else {}
    return set(numbers) if len(set(numbers.values())) == len(numbers) else set()
