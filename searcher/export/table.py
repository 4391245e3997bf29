"""A table of results: their own columns, then those of the records that they name.

A row is a JSON object, as `--json` prints it. Only its keys `id`, `id_a` and `id_b` mean anything
here, so any list of results can be a table.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from index.base.errors import SearcherError
from index.readers.own_output import STAMP_COLUMN
from index.readers.records.names import bare
from index.text.documents import LABEL_STATUS, READ_AS, SUGGESTED, Document

Row = Mapping[str, Any]

SIDES = {"id": "", "id_a": "_a", "id_b": "_b"}
"""The keys that name a document, and the ending of that document's columns."""
OPENING = 1_000  # A whole file's text is cut to this many characters.

_SHARED = ("title", "label", LABEL_STATUS)  # A row's own value replaces the record's.
_ORDER = {"title": -2, "label": -3, LABEL_STATUS: -3, "text": -1, "path": 1, "modified": 1}
_OF_A_SUGGESTION = ("confidence", "words", "neighbors", "reason")
_CELL_BYTES = 20
_ALWAYS = ("id", "label")  # These stay even when empty, so that the user can fill them in.


@dataclass(frozen=True)
class Table:
    """Rows of results, joined with the records of the documents that they name."""

    rows: Sequence[Row]
    records: Mapping[str, Row]
    """The fields of each named document, by its id."""
    own: Sequence[str]
    """The columns of the rows."""
    joined: Mapping[str, tuple[str, str]]
    """The columns of the records: the key that names the record, and the record's field."""
    stamps: Sequence[str] = ()
    """The last cell of each row, which records what the row holds."""

    @classmethod
    def join(cls, rows: Sequence[Row], records: Mapping[str, Row]) -> "Table":
        """Join the rows with their records, leaving out the columns that have no value."""
        keys = dict.fromkeys(key for row in rows for key in row) or dict.fromkeys(_ALWAYS)
        filled = {key for row in rows for key, cell in row.items() if _is_filled(cell)}
        own = [key for key in keys if key in filled or key in _ALWAYS]
        fields = dict.fromkeys(field for record in records.values() for field in record)
        for field in "path", "modified":  # A value that all records share is only their file's.
            if len({record.get(field) for record in records.values()}) == 1:
                fields.pop(field, None)
        sides = [side for side in SIDES if side in keys]
        taken, joined = {bare(key) for key in (*own, STAMP_COLUMN)}, {}
        for field in sorted(fields, key=lambda field: _ORDER.get(field, 0)):
            for side in sides:
                name = field + SIDES[side]
                if field not in _SHARED or name not in own:
                    while bare(name) in taken:
                        name = f"record_{name}"
                    taken.add(bare(name))
                    joined[name] = side, field
        return cls(rows, records, own, joined)

    @property
    def columns(self) -> list[str]:
        return [*self.own, *self.joined, STAMP_COLUMN]

    @property
    def size(self) -> int:
        """A rough estimate of the file's size in bytes."""
        sizes = {id: len(str(record)) for id, record in self.records.items()}
        texts = sum(sizes.get(row.get(side, ""), 0) for row in self.rows for side in SIDES)
        return texts + _CELL_BYTES * len(self.rows) * len(self.columns)

    def cells(self, row: Row) -> list[Any]:
        """Return the row's cells, without its stamp."""
        joined = (
            self.records.get(row.get(side, ""), {}).get(field)
            for side, field in self.joined.values()
        )
        return [*map(row.get, self.own), *joined]

    def __iter__(self) -> Iterator[list[Any]]:
        for row, stamp in zip(self.rows, self.stamps, strict=True):
            yield [*self.cells(row), stamp]


def own_columns(row: Row) -> Row:
    """Flatten a result's row into cells that a person can read."""
    cells: dict[str, Any] = {}
    for key, value in row.items():
        if key in SIDES and not isinstance(value, str):
            raise SearcherError(f"a row's {key} is not a string", "Give the rows as they came")
        if key == "suggested":
            cells[LABEL_STATUS] = SUGGESTED if value else None
        elif isinstance(value, dict) and "text" in value:  # a passage or an excerpt
            cells[key] = value["text"]
            if key.startswith("passage"):
                cells[key.replace("passage", "page")] = value.get("page")
        elif isinstance(value, dict):  # an explanation
            cells |= {f"shared_{name}": part for name, part in value.items() if _are_texts(part)}
        elif key == "probabilities":
            cells[key] = [f"{each['label']} {each['probability']:.2f}" for each in value]
        elif isinstance(value, list):  # Neighbours are listed by id.
            cells[key] = [
                each.get("id", each) if isinstance(each, dict) else each for each in value
            ]
        elif key not in ("path", STAMP_COLUMN):  # The record has the path.
            cells[key] = value
        if key == "label":  # The status goes beside the label. A vote's label is a suggestion.
            cells[LABEL_STATUS] = SUGGESTED if value and "neighbors" in row else None
    return cells


def join_fields(rows: Sequence[Row]) -> list[Row]:
    """Return one row for each document, with columns for each field that was suggested for it.

    A suggestion gets a column beside the field's own. In that column, indexing the table again
    would learn from it, and in `label` it would come back as the document's label.
    """
    if not any("neighbors" in row and row.get("field") for row in rows):
        return [*rows]
    joined = defaultdict[str, dict[str, Any]](dict)
    for row in rows:
        cells = row
        if field := row.get("field"):
            cells = {"id": row["id"], f"suggested_{field}": row["label"]}
            cells |= {f"{field}_{key}": row[key] for key in _OF_A_SUGGESTION}
        joined[row["id"]].update(cells)
    return [*joined.values()]


def to_record(document: Document) -> Row:
    """Return a document's cells, under the column names by which `index` reads them back."""
    text, is_file = document.text, document.path == document.id
    text = text.removeprefix(f"{document.title}\n\n") if document.title else text
    record: dict[str, Any] = {
        "label": document.label,
        "title": document.title,
        "text": f"{text[:OPENING]}…" if is_file and len(text) > OPENING else text,
        "path": None if is_file else document.path,
        "modified": _date(document.modified),
    }
    reserved = {*record}
    for name, value in document.metadata.items():
        if name not in (READ_AS, STAMP_COLUMN):
            record[f"record_{name}" if name in reserved else str(name)] = value
    return {name: value for name, value in record.items() if name in _ALWAYS or _is_filled(value)}


def _date(seconds: float | None) -> str | None:
    if seconds is not None:
        with suppress(OverflowError, OSError, ValueError):  # past the year 9999
            return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
    return None


def _is_filled(value: object) -> bool:
    return value not in (None, "", [], {})


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
