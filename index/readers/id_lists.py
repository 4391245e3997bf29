"""Reads a list of ids, given one per line or as the `id` column of a table."""

import os
from pathlib import Path

from index.base.errors import SearcherError
from index.readers.identity import escape
from index.readers.rows import SHEET_SUFFIXES, read_table
from index.readers.skips import failures_as_reasons
from index.readers.streams import as_text, format_suffix, open_bytes
from index.readers.tables.headers import MissingColumnsError


def read_ids(path: str | os.PathLike[str]) -> list[str]:
    """Return the ids that a file lists.

    Args:
        path: A file with one id on each line, or a table with an `id` column.

    Raises:
        SearcherError: The file cannot be read, or has no ids.
    """
    path = Path(path)
    try:
        cells = [row.cells["id"] for row in read_table(path, ["id"])]
    except SearcherError as error:
        if not _is_bare_list(path, error.__cause__):
            raise
        with failures_as_reasons(), open_bytes(path) as stream:
            cells = [_only_cell(line) for line in as_text(stream)]
    if ids := [cell for cell in cells if cell]:
        return ids
    raise SearcherError(f"{escape(path)} has no ids", "Write one per line")


def _is_bare_list(path: Path, failure: BaseException | None) -> bool:
    """Return whether the file is a list with no header. A wider table must name its id column."""
    if not isinstance(failure, MissingColumnsError) or format_suffix(path) in SHEET_SUFFIXES:
        return False
    return format_suffix(path) not in (".csv", ".tsv") or sum(map(bool, failure.found)) <= 1


def _only_cell(line: str) -> str:
    """Return the line without the quotes and empty cells that a spreadsheet adds.

    Inner commas stay, since an id may hold one.
    """
    cell = line.strip().strip(",;").strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
