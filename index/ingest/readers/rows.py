"""Small tables that are needed whole: pairs, ratings and relevance judgements."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import IO

from index.base.errors import SearcherError
from index.ingest.readers.ids import escape
from index.ingest.readers.records.names import listed
from index.ingest.readers.records.tables.delimited import Rows, table_rows
from index.ingest.readers.records.tables.headers import Cells, MissingColumnsError
from index.ingest.readers.skips import SkipKind, UnreadableError, failures_as_reasons
from index.ingest.readers.streams import as_text, open_bytes, suffix_of

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".ods")

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


@dataclass(frozen=True)
class TableRow:
    """A row of a table, and the line on which it starts."""

    line: int
    cells: Mapping[str, str]
    """By lower-case header. The columns that were asked for are spelt as they were asked for."""
    source: str = field(default="", compare=False)
    """The file, for messages."""

    def number(self, column: str) -> float:
        """A comma is a decimal mark, since scores never run to thousands. 50% is 0.5."""
        cell = self.cells.get(column, "")
        if match := _NUMBER.fullmatch(cell.replace("\N{MINUS SIGN}", "-")):
            value = float(match[1].replace(",", "."))
            if isfinite(value):
                return value / 100 if match[2] else value
        where = f"{self.source}, line {self.line}" if self.source else f"line {self.line}"
        raise SearcherError(f"{where}: {column} is {cell!r}, not a number. Write one such as 0.75")


def read_table(path: Path, columns: Sequence[str]) -> list[TableRow]:
    """Every row of a table that has at least these columns. JSON Lines count as a table."""
    source = escape(path)
    try:
        with failures_as_reasons(), open_bytes(path) as stream:
            parsed = list(_rows(stream, columns, suffix_of(path)))
    except MissingColumnsError as error:
        raise SearcherError(
            f"{source} has {error.cause}. Give it a header row with {listed(columns)}"
        ) from error
    except UnreadableError as error:
        raise SearcherError(
            f"cannot read {source}: {error}. Give a CSV or TSV file with {listed(columns)}"
        ) from error
    rows = []
    for line, cells in parsed:
        if isinstance(cells, UnreadableError):
            raise SearcherError(f"{source}, line {line}: {cells}")
        firsts = {
            key: cell if isinstance(cell, str) else "".join(cell[:1]) for key, cell in cells.items()
        }
        rows.append(TableRow(line, firsts, source))
    return rows


def _rows(stream: IO[bytes], columns: Sequence[str], suffix: str) -> Rows:
    if suffix in SHEET_SUFFIXES:
        from index.ingest.readers.records.tables import sheets

        return sheets.table_rows(stream, columns)
    if suffix in (".jsonl", ".ndjson"):
        return _json_rows(as_text(stream), columns)
    return table_rows(as_text(stream), columns, suffix)


def _json_rows(lines: Iterable[str], columns: Sequence[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                cells: Cells = {
                    name.lower(): "" if value is None else str(value)
                    for name, value in json.loads(line).items()
                }
            except (ValueError, AttributeError, RecursionError):
                cells = {}
            is_whole = cells.keys() >= set(columns)
            yield (
                number,
                cells
                if is_whole
                else UnreadableError(SkipKind.MALFORMED, f"give an object with {listed(columns)}"),
            )
