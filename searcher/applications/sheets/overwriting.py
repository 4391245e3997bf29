"""Refusing to overwrite a table that holds work which is nowhere else."""

from collections.abc import Sequence
from pathlib import Path

from index.base.errors import SearcherError
from index.ingest.readers.own_output import is_own_output
from index.ingest.readers.records.names import bare, listed
from index.ingest.readers.rows import TableRow, Workbook, read_workbook
from index.ingest.readers.skips import SkipKind, UnreadableError
from searcher.applications.sheets import labels, ratings
from searcher.applications.sheets.rows import stamp_of
from searcher.applications.sheets.stamps import columns_key
from searcher.pipeline.engine import Engine

_OTHERWISE = "choose another name, or delete the file"


def require_saved(engine: Engine, path: Path, columns: Sequence[str] | None = None) -> None:
    """Raise if the file holds decisions, or added columns or sheets, that the index lacks.

    `columns` are those of the table that is to replace it, once they are known.
    """
    if not path.is_file() or not (workbook := _read(path)):
        return
    rows = workbook.rows
    pairs = [row for row in rows if row.has("id_a") and row.has("id_b")]
    try:
        if count := labels.plan_labels(engine, rows).unsaved:
            raise _refusal(path, _unsaved(count, "label", f"label --from {path}"))
        if pairs and (count := ratings.plan_ratings(engine, pairs).unsaved):
            raise _refusal(path, _unsaved(count, "rating", f"judge --pairs {path}"))
    except _RefusalError:
        raise
    except SearcherError as error:
        raise _refusal(path, f"it may hold decisions ({error}). Mend it, {_OTHERWISE}") from error
    if workbook.other_sheets and is_own_output(path):
        raise _refusal(
            path, f"the sheet {workbook.other_sheets[0]!r} was added. Move it, {_OTHERWISE}"
        )
    if columns is not None and (added := _added_columns(rows, columns)):
        raise _refusal(path, f"the column {listed(added)} would be lost. Delete it, {_OTHERWISE}")


class _RefusalError(SearcherError):
    pass


def _read(path: Path) -> Workbook | None:
    """Return the file's rows, or None if it is not a table that can hold decisions."""
    try:
        return read_workbook(path, [*labels.LAYOUTS, *ratings.LAYOUTS, ("id",), ("id_a",)])
    except SearcherError as error:
        cause = error.__cause__
        kind = cause.kind if isinstance(cause, UnreadableError) else None
        is_broken = kind in (SkipKind.MALFORMED, SkipKind.UNREADABLE) and is_own_output(path)
        if is_broken or kind in (SkipKind.ENCRYPTED, SkipKind.TOO_LARGE):
            raise _refusal(
                path, f"it may hold decisions ({error}). Mend it, {_OTHERWISE}"
            ) from error
        return None


def _added_columns(rows: Sequence[TableRow], new_columns: Sequence[str]) -> list[str]:
    """Return the filled columns that the new table lacks, if the old one's columns were changed."""
    kept, added = {*map(bare, new_columns), "rating"}, dict[str, None]()
    for row in rows:
        if (stamp := stamp_of(row)) and stamp.columns_key != columns_key(row.cells):
            added |= {
                name: None for name, cell in row.cells.items() if cell and bare(name) not in kept
            }
    return [*added]


def _unsaved(count: int, noun: str, command: str) -> str:
    what = f"{count:,} {noun}s that are" if count > 1 else f"a {noun} that is"
    return f"it holds {what} not in the index. Run `searcher {command}` first, {_OTHERWISE}"


def _refusal(path: Path, cause: str) -> _RefusalError:
    return _RefusalError(f"cannot write {path}: {cause}")
