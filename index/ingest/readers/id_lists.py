"""Lists of ids: one a line, or the `id` column of a table."""

from pathlib import Path

from index.base.errors import SearcherError
from index.ingest.readers.ids import escape
from index.ingest.readers.records.tables.headers import MissingColumnsError
from index.ingest.readers.rows import read_table
from index.ingest.readers.skips import failures_as_reasons
from index.ingest.readers.streams import as_text, open_bytes


def read_ids(path: Path) -> list[str]:
    try:
        cells = [row.cells["id"] for row in read_table(path, ["id"])]
    except SearcherError as error:
        if not isinstance(error.__cause__, MissingColumnsError):
            raise
        with failures_as_reasons(), open_bytes(path) as stream:
            cells = [_only_cell(line) for line in as_text(stream)]
    if ids := [cell for cell in cells if cell]:
        return ids
    raise SearcherError(f"{escape(path)} has no ids. Write one a line")


def _only_cell(line: str) -> str:
    """Without the quotes and the empty cells that a spreadsheet adds. An id may hold a comma."""
    cell = line.strip().strip(",;").strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
