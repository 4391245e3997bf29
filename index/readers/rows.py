"""Reads small tables that are needed whole: pairs, ratings and relevance judgements."""

import codecs
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import isfinite
from pathlib import Path
from typing import IO

from index.base.errors import SearcherError
from index.readers.identity import escape
from index.readers.records.names import find_name, listed
from index.readers.skips import SkipKind, UnreadableError, failures_as_reasons
from index.readers.streams import as_text, format_suffix, open_bytes, peek, unpacked
from index.readers.tables.delimited import Rows, table_rows
from index.readers.tables.headers import Cells, MissingColumnsError

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".ods")

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


Layouts = Sequence[Sequence[str]]
"""The sets of columns that a table may have. The first set that it has is used."""


@dataclass(frozen=True)
class TableRow:
    """A row of a table, and the line on which it starts."""

    line: int
    cells: Mapping[str, str]
    """The cells by lower-case header. Requested columns keep the caller's spelling."""
    source: str = field(default="", compare=False)
    """The file's name, for use in messages."""
    sheet: str = field(default="", compare=False)
    """The sheet's name, in a workbook that has several."""
    repeated: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """The filled cells of the columns that share a name."""
    nulls: frozenset[str] = field(default=frozenset(), compare=False)
    """The keys whose JSON value is null, and not merely empty."""

    @property
    def place(self) -> str:
        return f"sheet {self.sheet!r}, line {self.line}" if self.sheet else f"line {self.line}"

    def has(self, column: str) -> bool:
        return self._key(column) in self.cells

    def cell(self, column: str) -> str:
        """Return the cell under any spelling of this header, or "" if there is no such column."""
        return self.cells.get(self._key(column), "")

    def all_cells(self, column: str) -> tuple[str, ...]:
        return self.repeated.get(self._key(column), (self.cell(column),))

    def number(self, column: str) -> float:
        """Return a cell as a number.

        A comma is a decimal mark, and 50% is 0.5. Scores never run to thousands, so a comma cannot
        be a thousands separator.
        """
        cell = self.cell(column)
        if match := _NUMBER.fullmatch(cell.replace("\N{MINUS SIGN}", "-")):
            value = float(match[1].replace(",", "."))
            if isfinite(value):
                return value / 100 if match[2] else value
        where = f"{self.source}, {self.place}" if self.source else self.place
        raise SearcherError(
            f"{where}: {column} is {cell!r}, not a number", "Write one such as 0.75"
        )

    def _key(self, column: str) -> str:
        return column if column in self.cells else _spelling(column, tuple(self.cells))


@dataclass(frozen=True)
class Workbook:
    rows: list[TableRow]
    other_sheets: list[str]
    """The names of the filled sheets that lack the columns."""


def read_table(path: Path, columns: Sequence[str]) -> list[TableRow]:
    """Return every row of a table that has at least these columns, from all of its sheets."""
    return read_workbook(path, [columns]).rows


def read_workbook(path: Path, layouts: Layouts) -> Workbook:
    """Read a workbook, a CSV or TSV file, or JSON Lines. The path - is standard input."""
    source, columns = escape(path), layouts[0]
    try:
        with failures_as_reasons(), _opened(path) as stream:
            return _workbook(stream, layouts, format_suffix(path), source)
    except _RowError as error:
        raise SearcherError(f"{source}, {error.cause}") from error
    except MissingColumnsError as error:
        raise SearcherError(
            f"{source} has {error.cause}", f"Give it a header row with {listed(columns)}"
        ) from error
    except UnreadableError as error:
        raise SearcherError(
            f"cannot read {source}: {error}", f"Give a CSV or TSV file with {listed(columns)}"
        ) from error


class _RowError(UnreadableError):
    """One row cannot be read. The cause starts with its line."""


@lru_cache(maxsize=1024)
def _spelling(column: str, names: tuple[str, ...]) -> str:
    return find_name(column, names) or column


def _opened(path: Path) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(unpacked(sys.stdin.buffer)) if str(path) == "-" else open_bytes(path)


def _workbook(stream: IO[bytes], layouts: Layouts, suffix: str, source: str) -> Workbook:
    start = peek(stream, 8).removeprefix(codecs.BOM_UTF8)
    if suffix in SHEET_SUFFIXES or start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _from_sheets(stream, layouts, source)
    text = as_text(stream)
    if suffix in (".jsonl", ".ndjson") or start.startswith(b'{"'):
        return Workbook([*_json_rows(text, layouts, source)], [])
    rows = _first_fitting(layouts, partial(table_rows, text, suffix=suffix))
    return Workbook([_row(line, cells, source) for line, cells in rows], [])


def _from_sheets(stream: IO[bytes], layouts: Layouts, source: str) -> Workbook:
    from index.readers.tables.workbooks import filled_sheets

    sheets, rows, errors = filled_sheets(stream), list[TableRow](), {}
    for sheet in sheets:
        name = sheet.name if len(sheets) > 1 else ""
        try:
            rows += [_row(*row, source, name) for row in _first_fitting(layouts, sheet.table_rows)]
        except MissingColumnsError as error:
            errors[sheet.name] = error
    if len(errors) == len(sheets):
        raise errors[sheets[0].name]
    return Workbook(rows, [*errors])


def _first_fitting(layouts: Layouts, read: Callable[[Sequence[str]], Rows]) -> Rows:
    errors = []
    for columns in layouts:
        try:
            return read(columns)
        except MissingColumnsError as error:
            errors.append(error)
    raise errors[0]


def _row(line: int, cells: Cells | UnreadableError, source: str, sheet: str = "") -> TableRow:
    if isinstance(cells, UnreadableError):
        raise _RowError(cells.kind, f"line {line}: {cells}")
    repeated = {key: cell for key, cell in cells.items() if not isinstance(cell, str)}
    firsts = {
        key: cell if isinstance(cell, str) else "".join(cell[:1]) for key, cell in cells.items()
    }
    return TableRow(line, firsts, source, sheet, repeated)


def _json_rows(lines: Iterable[str], layouts: Layouts, source: str) -> Iterator[TableRow]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            values = {name.lower(): value for name, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            values = {}
        if not any(values.keys() >= set(columns) for columns in layouts):
            kind = SkipKind.MISSING_FIELD if values else SkipKind.MALFORMED
            cause = f"{SkipKind.MALFORMED}: give an object with {listed(layouts[0])}"
            raise _RowError(kind, f"line {number}: {cause}")
        cells = {name: "" if value is None else str(value) for name, value in values.items()}
        nulls = frozenset(name for name, value in values.items() if value is None)
        yield TableRow(number, cells, source, nulls=nulls)
