"""Turns data frames and dicts into documents, by the rules that read a table's rows."""

import json
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from index.base.errors import SearcherError
from index.readers import Fields, Skipped, read_bytes
from index.text.documents import Document
from searcher.api.arguments import WrongTypeError

SOURCE = "added.json"  # A record without an id is named `added.json#HASH`.
MAX_NAMED_ROWS = 3
CALLER_LEVEL = 6  # the frames from a warning up to the line that called `add`

_FIELD_FLAG = re.compile(r"--(\w+)-field")
_EARLIER_LINE = re.compile(r"(?<=is already )on line (\d+)$")
_GIVE_RECORDS = 'Give a data frame, Documents, or dicts such as {"id": "1", "text": "..."}'


def to_documents(given: Any, fields: Fields) -> Iterator[Document]:
    """Return the documents in what `Index.add` was given.

    The first is read at once, so that a slip creates no empty index.
    """
    runs = groupby(enumerate(_list_items(given)), lambda pair: isinstance(pair[1], Document))
    documents = chain.from_iterable(
        (item for _, item in run) if are_documents else _read_records(run, fields)
        for are_documents, run in runs
    )
    first = next(documents, None)
    return chain([] if first is None else [first], documents)


def _list_items(given: Any) -> Iterable[Any]:
    if hasattr(given, "itertuples"):  # pandas
        return _list_rows(given)
    if hasattr(given, "iter_rows"):  # Polars
        return (row for row in given.iter_rows(named=True))
    if isinstance(given, Mapping) and given and all(isinstance(x, list) for x in given.values()):
        raise WrongTypeError("the dict holds columns, not one record", "Make a data frame of it")
    if isinstance(given, Document | Mapping):
        return [given]
    if isinstance(given, str | Path):
        raise WrongTypeError(
            "`add` takes no path or bare text", f"{_GIVE_RECORDS}, or use `update`"
        )
    if not isinstance(given, Iterable):
        raise WrongTypeError(f"cannot add {type(given).__name__} values", _GIVE_RECORDS)
    return given


def _list_rows(frame: Any) -> Iterator[dict[object, object]]:
    """Return a pandas frame's rows. Its index counts as a column if it has a name."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    if repeated := [*frame.columns[frame.columns.duplicated()]]:
        raise SearcherError(f"two columns are named {repeated[0]!r}", "Rename one of them")
    names = [*frame.columns]
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(False, None))


def _read_records(records: Iterable[tuple[int, Any]], fields: Fields) -> list[Document]:
    """Read numbered records as the lines of a JSON file, and warn of those that are skipped."""
    rows, lines = list[int](), list[bytes]()
    for row, record in records:
        if not isinstance(record, Mapping):
            raise WrongTypeError(f"cannot add {type(record).__name__} values", _GIVE_RECORDS)
        cells = _to_json(record)
        if any(cell not in (None, "") for cell in cells.values()):
            rows.append(row)
            lines.append(json.dumps(cells).encode())
    if not lines:
        return []
    documents, skips = [], []
    for outcome in read_bytes(SOURCE, b"[%b]" % b",\n".join(lines), fields):
        if not isinstance(outcome, Skipped):
            documents.append(outcome)
        elif outcome.line is None:
            cause, _, remedy = _FIELD_FLAG.sub(r"\1_field=", outcome.reason).partition(". ")
            raise SearcherError(f"cannot add the records: {cause}", remedy or None)
        else:
            place = f"row {rows[outcome.line - 1]}: " if outcome.line else ""
            reason = _EARLIER_LINE.sub(lambda at: f"in row {rows[int(at[1]) - 1]}", outcome.reason)
            skips.append(place + reason)
    reasons = "; ".join(skips[:MAX_NAMED_ROWS]) + "; ..." * (len(skips) > MAX_NAMED_ROWS)
    if not documents:
        raise SearcherError(f"no record could be added ({reasons})", _GIVE_RECORDS)
    if skips:
        message = f"added {len(documents):,} of {len(rows):,} records ({reasons})"
        warnings.warn(message, stacklevel=CALLER_LEVEL)
    return documents


def _to_json(value: Any) -> Any:
    """Return the value in JSON's types. Each library's mark for a gap becomes None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas
        return None
    if isinstance(value, Mapping):
        return {str(name): _to_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [*map(_to_json, sorted(value, key=str) if isinstance(value, set) else value)]
    if isinstance(value, date | time):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy, whose finest dates would become bare numbers
        is_date = getattr(getattr(value, "dtype", None), "kind", None) == "M"
        return _to_json((value.astype("datetime64[us]") if is_date else value).tolist())
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
