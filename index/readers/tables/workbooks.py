"""Reads the cells of a workbook, whichever program saved it."""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from index.readers import limits
from index.readers.cleaning import one_line
from index.readers.skips import SkipKind, UnreadableError, too_large
from index.readers.streams import decode, read_whole
from index.readers.tables import sheet_worker
from index.readers.tables.headers import Cells, Header, RowNamer, header_with

_BINARY_STARTS = (b"PK", b"\xd0\xcf")
_TIME_ALLOWANCE_SECONDS = 30
_MIN_BYTES_A_SECOND = 100_000  # far slower than a sound workbook is read


Row = tuple[int, list[str]]
"""A row's number and its cells."""


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    """The rows that are not empty."""
    unpadded: Mapping[int, list[str]] = field(default_factory=dict)
    """The rows that show a number with leading zeros, by their number, without those zeros."""
    is_hidden: bool = False

    def table_rows(self, columns: Sequence[str]) -> Iterator[tuple[int, Cells]]:
        """Return the rows under the header, which must have these columns."""
        top = [Header.from_cells(*row) for row in self.rows[: limits.MAX_TITLE_ROWS]]
        header = header_with(columns, top)
        namer, body = RowNamer(header, columns), (row for row in self.rows if row[0] > header.line)
        return ((line, namer(cells)) for line, cells in body if not header.is_repeated_by(cells))


def read_sheets(stream: IO[bytes]) -> list[Sheet]:
    """Return a workbook's sheets. A hidden one comes without its rows."""
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    parse = _workbook_sheets if content.startswith(_BINARY_STARTS) else _markup_sheets
    return [sheet for sheet in parse(content) if sheet.rows or sheet.is_hidden]


def filled_sheets(stream: IO[bytes]) -> list[Sheet]:
    """Return a workbook's sheets that have rows. Hidden ones count, since they may hold work."""
    sheets = _workbook_sheets(read_whole(stream, limits.MAX_FILE_BYTES), with_hidden=True)
    if filled := [sheet for sheet in sheets if sheet.rows]:
        return filled
    raise UnreadableError(SkipKind.EMPTY, "the workbook has no rows")


def _workbook_sheets(content: bytes, with_hidden: bool = False) -> list[Sheet]:
    command = [
        sys.executable,
        "-P",
        sheet_worker.__file__,
        str(limits.MAX_SHEET_CELLS),
        str(limits.MAX_FILE_BYTES),
        str(int(with_hidden)),
    ]
    seconds = _TIME_ALLOWANCE_SECONDS + len(content) / _MIN_BYTES_A_SECOND
    try:
        worker = subprocess.run(command, input=content, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        cause = f"reading it took over {seconds:.0f} seconds. Save it as CSV"
        raise UnreadableError(SkipKind.TOO_LARGE, cause) from error
    if worker.returncode == sheet_worker.ENCRYPTED:
        raise UnreadableError(SkipKind.ENCRYPTED, "the workbook needs a password")
    if worker.returncode in (sheet_worker.TOO_LARGE, -signal.SIGABRT):
        cause = (
            f"its sheets span over {limits.MAX_SHEET_CELLS:,} cells, or hold over "
            f"{limits.MAX_FILE_BYTES // limits.MB} MB of text. Save them as CSV"
        )
        raise UnreadableError(SkipKind.TOO_LARGE, cause)
    if worker.returncode:
        detail = one_line(worker.stderr.decode(errors="replace").strip().rpartition(": ")[2])
        raise UnreadableError(SkipKind.UNREADABLE, f"the workbook is damaged ({detail[:200]})")
    return [
        Sheet(one_line(name), rows, dict(unpadded), is_hidden)
        for name, rows, unpadded, is_hidden in map(json.loads, worker.stdout.splitlines())
    ]


def _markup_sheets(content: bytes) -> list[Sheet]:
    """Read an HTML table or Excel 2003's XML, which web applications export under the name .xls."""
    from lxml import html

    if len(content) > limits.MAX_TEXT_BYTES:
        raise too_large("the file", limits.MAX_TEXT_BYTES)
    page = html.fromstring(decode(content).encode(), parser=html.HTMLParser(encoding="utf-8"))
    for element in page.iter("br", "p", "div"):
        element.tail = f"\n{element.tail or ''}"
    sheets = []
    for number, table in enumerate(page.xpath("//table[not(ancestor::table)]"), 1):
        rows = [_markup_cells(row) for row in table.xpath("tr | */tr | row")]
        name = table.getparent().get("ss:name", f"Table {number}")
        sheets.append(Sheet(name, [row for row in enumerate(rows, 1) if any(row[1])]))
    return sheets


def _markup_cells(row: Any) -> list[str]:
    cells: list[str] = []
    for cell in row.xpath("td | th | cell"):
        index = cell.get("ss:index", "")  # given after empty cells
        column = int(index) if re.fullmatch(r"[0-9]{1,3}", index) else 0
        cells += [""] * (column - 1 - len(cells)) + [cell.text_content().strip()]
    return cells
