"""A program that reads a workbook on standard input, and prints its sheets as JSON.

calamine allocates a sheet's whole rectangle, so one stray cell in a far corner can take gigabytes,
and it aborts if memory runs out. In a process of its own it can be given limits.
"""

import io
import json
import sys
from contextlib import suppress

ENCRYPTED, TOO_LARGE = 10, 11  # exit codes

BYTES_A_CELL = 150
"""The memory allowed for a cell: twice calamine's 32 bytes, plus Python's copy."""

BASE_BYTES = 1_000_000_000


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

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    except PasswordError:
        sys.exit(ENCRYPTED)
    for facts in workbook.sheets_metadata:
        is_wanted = with_hidden or facts.visible == SheetVisibleEnum.Visible
        if facts.typ == SheetTypeEnum.WorkSheet and is_wanted:
            try:
                sheet = workbook.get_sheet_by_name(facts.name)
            except CalamineError as error:  # it has no class for its own limit
                sys.exit(TOO_LARGE if "limit exceeded" in str(error) else str(error))
            if (max_cells := max_cells - sheet.height * sheet.width) < 0:
                sys.exit(TOO_LARGE)
            numbered = enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0])
            rows = ((number, [*map(_text, row)]) for number, row in numbered)
            line = json.dumps([facts.name, [row for row in rows if any(row[1])]])
            if (max_bytes := max_bytes - len(line)) < 0:
                sys.exit(TOO_LARGE)
            print(line)


def _text(cell: object) -> str:
    """Return a cell as a CSV export would spell it, with dates in ISO 8601."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except MemoryError:
        sys.exit(TOO_LARGE)
