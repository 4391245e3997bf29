"""Encodes a table as CSV, TSV, XLSX or JSON Lines. No cell is ever written as a formula."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from index.base.errors import SearcherError
from index.readers.own_output import escape_formula
from searcher.export.table import SIDES, Table

Note = Callable[[str], None]
"""A callback that receives what the user should know about the file."""

MAX_SHEET_ROWS, MAX_SHEET_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
MAX_COLUMN_WIDTH = 60  # characters

_NAMES = {*SIDES, "query", "label", "filed", "title", "text"}  # These are never numbers.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)-?[1-9][0-9]{0,10}(\.[0-9]*[1-9])?|0(\.[0-9]{0,12}[1-9])?")
"""A number that a spreadsheet shows as it is spelt, with no zero dropped or digit rounded.

From twelve digits on, as in an ISBN, it would show an exponent.
"""
_NOT_IN_TEXT_FILES = re.compile("[\0\ud800-\udfff]")


def _delimited(separator: str, table: Table, note: Note) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Without it, Excel reads the file in a legacy code page.
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator)
    for cells in chain([table.columns], table):
        writer.writerow([escape_formula(cell_text(cell)) for cell in cells])
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _json_lines(table: Table, note: Note) -> Iterator[bytes]:
    columns = table.columns
    for cells in table:
        yield json.dumps(dict(zip(columns, cells, strict=True))).encode() + b"\n"


def _workbook(table: Table, note: Note) -> Iterator[bytes]:
    import xlsxwriter

    columns = table.columns
    if len(table.rows) >= MAX_SHEET_ROWS or len(columns) > MAX_SHEET_COLUMNS:
        raise SearcherError(
            f"{len(table.rows):,} rows of {len(columns):,} columns are more than a sheet holds",
            "Write a .csv file, or ask for fewer",
        )
    content, cut, widths = io.BytesIO(), 0, [0] * len(columns)
    with xlsxwriter.Workbook(content, {"in_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("Results")
        grey = workbook.add_format({"font_color": "#808080"})  # The stamp is not for reading.
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        for row, cells in enumerate(chain([columns], table)):
            for column, cell in enumerate(cells):
                text = cell_text(cell)
                widths[column] = max(widths[column], len(text))
                if row and _is_number(cell, columns[column]):
                    sheet.write_number(row, column, float(cell))
                elif text:
                    fitted = _fitted(text)
                    cut += fitted != text
                    _write_text(sheet, row, column, fitted)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width + 3, MAX_COLUMN_WIDTH))
        sheet.set_column(len(columns) - 1, len(columns) - 1, len(columns[-1]) + 3, grey)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), len(columns) - 1)
    if cut:
        note(
            f"cut {cut:,} of the cells to Excel's limit of {MAX_CELL_LENGTH:,} characters. "
            "A .csv or .jsonl file keeps them whole"
        )
    yield content.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _is_number(cell: object, column: str) -> bool:
    if isinstance(cell, float):
        return abs(cell) < 1e11
    is_plain = isinstance(cell, str | int) and bool(_PLAIN_NUMBER.fullmatch(str(cell)))
    return is_plain and column not in _NAMES


def _fitted(text: str) -> str:
    """Cut a text to the length that an Excel cell holds, which is counted in UTF-16 units."""
    units = text[: MAX_CELL_LENGTH + 1].encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * MAX_CELL_LENGTH - 2].decode("utf-16-le", "ignore") + "…"


def cell_text(cell: object) -> str:
    """Return a value as a spreadsheet shows it. A list is joined with semicolons."""
    items = cell if isinstance(cell, list | tuple) else () if cell is None else (cell,)
    texts = (x if isinstance(x, str) else json.dumps(x, ensure_ascii=False) for x in items)
    return _NOT_IN_TEXT_FILES.sub("\ufffd", "; ".join(texts))


TABLE_FORMATS: dict[str, Callable[[Table, Note], Iterator[bytes]]] = {
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "xlsx": _workbook,
    "jsonl": _json_lines,
}
