"""Refuses to overwrite a file that holds work which is nowhere else."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import id_of, path_of
from index.readers.own_output import is_own_output
from index.readers.records.names import bare, listed
from index.readers.rows import TableRow, Workbook, read_workbook
from index.readers.skips import SkipKind, UnreadableError
from index.store.collection import Collection
from index.sync.sources import is_under
from searcher.feedback.sheets import labels, ratings
from searcher.feedback.sheets.rows import row_stamp
from searcher.feedback.sheets.stamps import columns_key
from searcher.search.engine import Engine

_UNREAD = (SkipKind.MALFORMED, SkipKind.UNREADABLE, SkipKind.ENCRYPTED, SkipKind.TOO_LARGE)
_PLACEHOLDER_BYTES = 64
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
        if count := labels.plan_labels(engine, path, rows).unsaved:
            raise _refusal(path, *_unsaved(count, "label", f"label --from {path}"))
        if pairs and (count := ratings.plan_ratings(engine, pairs).unsaved):
            raise _refusal(path, *_unsaved(count, "rating", f"judge --pairs {path}"))
    except _RefusalError:
        raise
    except SearcherError as error:
        raise _refusal(
            path, f"it may hold decisions ({error.cause})", f"Mend it, {_OTHERWISE}"
        ) from error
    if workbook.other_sheets:
        raise _refusal(
            path, f"the sheet {workbook.other_sheets[0]!r} was added", f"Move it, {_OTHERWISE}"
        )
    if columns is not None and (added := _added_columns(rows, columns)):
        raise _refusal(
            path, f"the column {listed(added)} would be lost", f"Delete it, {_OTHERWISE}"
        )


class _RefusalError(SearcherError):
    pass


def _read(path: Path) -> Workbook | None:
    """Return the file's rows, or None if it is not a table that can hold decisions."""
    try:
        return read_workbook(path, [*labels.LAYOUTS, *ratings.LAYOUTS, ("id",), ("id_a",)])
    except SearcherError as error:
        cause = error.__cause__
        kind = cause.kind if isinstance(cause, UnreadableError) else None
        if kind in _UNREAD and is_own_output(path):
            raise _refusal(
                path, f"it may hold decisions ({error.cause})", f"Mend it, {_OTHERWISE}"
            ) from error
        return None


def _added_columns(rows: Sequence[TableRow], new_columns: Sequence[str]) -> list[str]:
    """Return the filled columns that the new table lacks, if the old one's columns were changed."""
    kept, added = {*map(bare, new_columns), "rating"}, dict[str, None]()
    for row in rows:
        if (stamp := row_stamp(row)) and stamp.columns_key != columns_key(row.cells):
            added |= {
                name: None for name, cell in row.cells.items() if cell and bare(name) not in kept
            }
    return [*added]


def _unsaved(count: int, noun: str, command: str) -> tuple[str, str]:
    what = f"{count:,} {noun}s that are" if count > 1 else f"a {noun} that is"
    return f"it holds {what} not in the index", f"Run `searcher {command}` first, {_OTHERWISE}"


def _refusal(path: Path, cause: str, remedy: str) -> _RefusalError:
    return _RefusalError(f"cannot write {path}: {cause}", remedy)


def choose_format(path: Path, formats: Sequence[str]) -> str:
    if (format := path.suffix.lower().removeprefix(".")) not in formats:
        endings = ", ".join(f".{each}" for each in formats)
        raise SearcherError(f"cannot write {path}: its name must end in one of {endings}")
    return format


def writable(path: Path, collection: Collection, inputs: Iterable[str] = ()) -> Path:
    """Return the file behind any link, or raise if it must stay. `inputs` are ids to spare."""
    target = _as_spelt_on_disk(path_of(id_of(path)))
    id, cause = id_of(target), None
    if not target.parent.is_dir():
        cause = f"there is no folder {path.parent}. Create it first"
    elif target.exists() and not target.is_file():
        cause = "it is not a plain file. Choose another name"
    elif not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        cause = "it or its folder is read-only. Choose another"
    elif "://" not in collection.location and is_under(id, id_of(Path(collection.location))):
        cause = "that folder is the index. Choose another"
    elif id in inputs:
        cause = "this command reads it. Choose another name"
    elif target.exists() and collection.exists and collection.has_read(id):
        cause = "it is a source of the index, and those are never changed. Choose another name"
    elif target.exists() and not _is_placeholder(target) and not is_own_output(target):
        cause = "it is not a file that searcher wrote. Choose another name, or delete the file"
    if cause:
        raise SearcherError(f"cannot write {path}: {cause}")
    return target


def _is_placeholder(path: Path) -> bool:
    """Return whether the file holds nothing, as does a temporary file or a site's first map."""
    is_small = path.stat().st_size <= _PLACEHOLDER_BYTES and os.access(path, os.R_OK)
    return is_small and b"".join(path.read_bytes().split()) in (b"", b"{}", b"[]")


def _as_spelt_on_disk(path: Path) -> Path:
    """On macOS, Tickets.csv and tickets.csv are one file, and resolving a path does not tell."""
    if path.parent == path or not path.exists() or not os.access(path.parent, os.R_OK):
        return path
    entries = [*path.parent.iterdir()]
    if path not in entries:
        path = next((each for each in entries if each.exists() and each.samefile(path)), path)
    return _as_spelt_on_disk(path.parent) / path.name
