"""Reads spreadsheets. A sheet with a column of text is a table, and any other is one document."""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.content import Content
from index.readers.context import ReadContext
from index.readers.documents import build_document, title_from_name
from index.readers.records.builder import DocumentBuilder, Records
from index.readers.records.columns import (
    AmbiguousTextError,
    Columns,
    MissingFieldError,
    choose_columns,
    is_prose,
)
from index.readers.records.markup import cell_text
from index.readers.skips import SkipKind, Skipped, UnreadableError, too_large
from index.readers.streams import decode, read_whole
from index.readers.tables import sheet_worker
from index.readers.tables.headers import Cells, Header, RowNamer, header_for, header_with
from index.text.documents import Document

_BINARY_STARTS = (b"PK", b"\xd0\xcf")
_TIME_ALLOWANCE_SECONDS = 30
_MIN_BYTES_A_SECOND = 100_000  # far slower than a sound workbook is read


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[tuple[int, list[str]]]
    """The number and the cells of each row that is not empty."""

    def table_rows(self, columns: Sequence[str]) -> Iterator[tuple[int, Cells]]:
        """Return the rows under the header, which must have these columns."""
        top = [Header.from_cells(*row) for row in self.rows[: limits.MAX_TITLE_ROWS]]
        header = header_with(columns, top)
        namer, body = RowNamer(header, columns), (row for row in self.rows if row[0] > header.line)
        return ((line, namer(cells)) for line, cells in body if not header.is_repeated_by(cells))


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    content = read_whole(stream, limits.MAX_FILE_BYTES)
    parse = _workbook_sheets if content.startswith(_BINARY_STARTS) else _markup_sheets
    sheets = [sheet for sheet in parse(content) if sheet.rows]
    tables = [_table(sheet, context) for sheet in sheets]
    if not any(tables):
        raise UnreadableError(SkipKind.EMPTY, "the workbook has no rows")
    errors = [table for table in tables if isinstance(table, MissingFieldError)]
    if context.fields.text and len(errors) == len(tables):
        raise errors[0]

    builder = DocumentBuilder(context, cell_text)
    for sheet, table in zip(sheets, tables, strict=True):
        name = sheet.name if len(sheets) > 1 else None
        outcomes: Iterator[Document | Skipped]
        if isinstance(table, MissingFieldError):
            context.note(_explain_whole_sheet(sheet, table))
            whole = _whole(sheet, name, context)
            outcomes = iter(
                [whole if sheet is sheets[0] else replace(whole, id=f"{whole.id}#{name}")]
            )
        else:
            outcomes = builder.documents(*table) if table else iter([])
        yield from (_in_sheet(outcome, name) if name else outcome for outcome in outcomes)


def filled_sheets(stream: IO[bytes]) -> list[Sheet]:
    """Return a workbook's sheets that have rows. Hidden ones count, since they may hold work."""
    sheets = _workbook_sheets(read_whole(stream, limits.MAX_FILE_BYTES), with_hidden=True)
    if filled := [sheet for sheet in sheets if sheet.rows]:
        return filled
    raise UnreadableError(SkipKind.EMPTY, "the workbook has no rows")


def _table(
    sheet: Sheet, context: ReadContext
) -> tuple[Records, Columns] | MissingFieldError | None:
    """Return the sheet's records and columns.

    The result is the error if the sheet has no text column, and None if it has only a header.
    """
    try:
        top = [Header.from_cells(*row) for row in sheet.rows[: limits.MAX_TITLE_ROWS]]
        header = header_for(context.fields, top)
        namer = RowNamer(header)
        body = [
            row for row in sheet.rows if row[0] > header.line and not header.is_repeated_by(row[1])
        ]
        if not body:
            if len(sheet.rows) == 1:
                return None
            raise MissingFieldError("text", "text", Header.from_cells(*sheet.rows[0]).names)

        def records() -> Iterator[tuple[int, object]]:
            return ((number, namer(cells)) for number, cells in body)

        columns, note = choose_columns(records(), context.fields)
    except MissingFieldError as error:
        return error
    if note:
        context.note(note)
    return records, columns


def _explain_whole_sheet(sheet: Sheet, error: MissingFieldError) -> str:
    """Return the note that says why a sheet was read as one document.

    It lists the columns only if the sheet may be a table of texts.
    """
    rows_with_prose = sum(any(map(is_prose, cells)) for _, cells in sheet.rows)
    if isinstance(error, AmbiguousTextError) or 2 * rows_with_prose >= len(sheet.rows):
        return f"read the sheet {sheet.name!r} as one document, for it has {error}"
    return "read each sheet with no text column as one document"


def _whole(sheet: Sheet, name: str | None, context: ReadContext) -> Document:
    text = "\n".join("\t".join(filter(None, cells)) for _, cells in sheet.rows)
    title = title_from_name(context.file.path) + (f": {name}" if name else "")
    return build_document(Content(clean_text(text), title), context.file)


def _in_sheet(outcome: Document | Skipped, name: str) -> Document | Skipped:
    if isinstance(outcome, Skipped):
        return replace(outcome, reason=f"{outcome.reason} (in the sheet {name!r})")
    return replace(outcome, metadata={"sheet": name, **outcome.metadata})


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
        Sheet(one_line(name), rows) for name, rows in map(json.loads, worker.stdout.splitlines())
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
