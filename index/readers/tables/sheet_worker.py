"""A program that reads a workbook on standard input, and prints its sheets as JSON.

calamine allocates a sheet's whole rectangle, so one stray cell in a far corner can take gigabytes,
and it aborts if memory runs out. In a process of its own it can be given limits. It imports
nothing of ours, which would take longer than most workbooks do.
"""

import io
import json
import posixpath
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

ENCRYPTED, TOO_LARGE = 10, 11  # exit codes

BYTES_A_CELL = 150
"""The memory allowed for a cell: twice calamine's 32 bytes, plus Python's copy."""

BASE_BYTES = 1_000_000_000

Cell = tuple[str, int, int]
"""The name of a sheet, then a row and a column that count from 0."""

_LITERAL = r'"[^"0]*"|\\[^0]|[- ()/]'
_PADDED_FORMAT = re.compile(rf"(?:\[\$-\w+\])?((?:{_LITERAL})*0(?:0|{_LITERAL})*)(?:;.*)?")
_PADDED_TEXT = re.compile(r"\D{0,20}0\d[\d -]*")
_ODS_PADDING = re.compile(rb'min-integer-digits="(?:[2-9]|\d\d)')
_MAX_REPEATS = 1000  # An ODS cell may claim any number of copies.


def main(max_cells: int, max_bytes: int, with_hidden: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit
        import resource

        memory = BASE_BYTES + BYTES_A_CELL * max_cells
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        PasswordError,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    content = sys.stdin.buffer.read()
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        sys.exit(ENCRYPTED)
    patterns = {}
    with suppress(Exception):  # Damaged styles must not cost a workbook its values.
        patterns = _find_patterns(content)
    for facts in workbook.sheets_metadata:
        is_hidden = facts.visible != SheetVisibleEnum.Visible
        if facts.typ == SheetTypeEnum.WorkSheet and is_hidden and not with_hidden:
            print(json.dumps([facts.name, [], [], is_hidden]))
        elif facts.typ == SheetTypeEnum.WorkSheet:
            try:
                sheet = workbook.get_sheet_by_name(facts.name)
            except CalamineError as error:  # it has no class for its own limit
                sys.exit(TOO_LARGE if "limit exceeded" in str(error) else str(error))
            if (max_cells := max_cells - sheet.height * sheet.width) < 0:
                sys.exit(TOO_LARGE)
            top, left = sheet.start or (0, 0)
            rows, unpadded = [], []
            for number, values in enumerate(sheet.to_python(), top + 1):
                cells = plain = [*map(_text, values)]
                if patterns:
                    cells = [
                        _pad(cell, pattern)
                        if (pattern := patterns.get((facts.name, number - 1, column)))
                        and not isinstance(values[column - left], str)
                        and cell.isdigit()
                        else cell
                        for column, cell in enumerate(plain, left)
                    ]
                rows += [(number, cells)] if any(cells) else []
                unpadded += [(number, plain)] if cells != plain else []
            line = json.dumps([facts.name, rows, unpadded, is_hidden])
            if (max_bytes := max_bytes - len(line)) < 0:
                sys.exit(TOO_LARGE)
            print(line)


def _text(cell: object) -> str:
    """Return a cell as a CSV export would spell it, with dates in ISO 8601."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()


def _find_patterns(content: bytes) -> dict[Cell, str]:
    """Return the pattern, such as INV-0000, of each cell whose format pads it with zeros.

    calamine gives a cell's value but not its format, and so 7 for an id that is shown as 007.
    """
    if not content.startswith(b"PK"):
        return dict(_in_xls(content))
    with ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "xl/styles.xml" in names:
            return dict(_in_xlsx(archive))
        return dict(_in_ods(archive)) if "content.xml" in names else {}


def _pad(digits: str, pattern: str) -> str:
    """Put the digits in the place of the pattern's zeros, from the right."""
    places = pattern.count("0")
    digits = digits.zfill(places)
    first = len(digits) - places + 1
    filling = iter([digits[:first], *digits[first:]])
    return re.sub("0", lambda _: next(filling), pattern).strip()


def _pattern(format: str) -> str | None:
    match = _PADDED_FORMAT.fullmatch(format)
    return re.sub(r'["\\]', "", match[1]) if match and match[1].count("0") > 1 else None


def _elements(archive: ZipFile, part: str, *names: str) -> Iterator[Any]:
    from lxml import etree

    tags = [f"{{*}}{name}" for name in names]
    for _, element in etree.iterparse(archive.open(part), tag=tags, resolve_entities=False):
        yield element
        element.clear()


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _in_xlsx(archive: ZipFile) -> Iterator[tuple[Cell, str]]:
    formats = _elements(archive, "xl/styles.xml", "numFmt")
    patterns = {each.get("numFmtId"): _pattern(each.get("formatCode", "")) for each in formats}
    if not any(patterns.values()):
        return
    by_style = {
        str(number): patterns.get(style.get("numFmtId"))
        for styles in _elements(archive, "xl/styles.xml", "cellXfs")
        for number, style in enumerate(styles)
    }
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target"))[1:] for link in links}
    for sheet in _elements(archive, "xl/workbook.xml", "sheet"):
        number = 0
        for row in _elements(archive, parts[_attribute(sheet, "id")], "row"):
            number = int(row.get("r", number + 1))
            for place, cell in enumerate(row):
                if pattern := by_style.get(cell.get("s")):
                    yield (sheet.get("name"), number - 1, _column(cell.get("r"), place)), pattern


def _column(reference: str | None, place: int) -> int:
    letters = reversed((reference or "").rstrip("0123456789"))
    number = sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(letters))
    return number - 1 if number else place


def _in_ods(archive: ZipFile) -> Iterator[tuple[Cell, str]]:
    """An ODS cell holds its shown text beside its value, so no style is looked up."""
    parts = {"content.xml", "styles.xml"}.intersection(archive.namelist())
    if not any(_ODS_PADDING.search(archive.read(part)) for part in parts):
        return
    sheet, number = None, 0
    for row in _elements(archive, "content.xml", "table-row"):
        name = _attribute(next(row.iterancestors("{*}table"), row), "name")
        sheet, number, column = name, number if name == sheet else 0, 0
        for cell in row:
            copies = int(_attribute(cell, "number-columns-repeated") or 1)
            shown = "".join(cell.itertext()).strip()
            if _PADDED_TEXT.fullmatch(shown) and _attribute(cell, "value-type") == "float":
                for copy in range(min(copies, _MAX_REPEATS)):
                    yield (name, number, column + copy), re.sub(r"\d", "0", shown)
            column += copies
        number += int(_attribute(row, "number-rows-repeated") or 1)


def _in_xls(content: bytes) -> Iterator[tuple[Cell, str]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    patterns = {key: _pattern(each.format_str or "") for key, each in book.format_map.items()}
    by_style = [patterns.get(style.format_key) for style in book.xf_list]
    for sheet in book.sheets() if any(by_style) else ():
        for row in range(sheet.nrows):
            for column in range(sheet.ncols):
                if pattern := by_style[sheet.cell_xf_index(row, column)]:
                    yield (sheet.name, row, column), pattern


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except MemoryError:
        sys.exit(TOO_LARGE)
