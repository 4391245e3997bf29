"""Works out the ids under which formats 1 and 2 stored a file's records, and their decisions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from index.readers.cleaning import with_title
from index.readers.identity import RecordIds
from index.readers.records.columns import Columns
from index.readers.records.exports import NO_TEXT
from index.readers.records.lines import Revised
from index.readers.records.names import find_name
from index.readers.records.values import as_name, as_text
from index.readers.skips import UnreadableError


class FormerIds:
    """Tells `renamed` each id that a record of this file may have had."""

    def __init__(self, file: str, renamed: Callable[[str, str], None]) -> None:
        self._file, self._renamed = file, renamed
        self._hashed = RecordIds(file)
        self._given: set[str] = set()

    def report(self, record: Mapping[str, Any], columns: Columns, id: str) -> None:
        record = record.former if isinstance(record, Revised) else record
        columns, keys = columns.former or columns, tuple(record)

        def value(name: str) -> object:
            return record.get(find_name(name, keys) or "")

        given = as_name(value(columns.id))
        if given and given not in self._given:  # A second record with that id was skipped.
            self._given.add(given)
            if (former := f"{self._file}#{given}" if columns.is_id_local else given) != id:
                self._renamed(former, id)
        with suppress(UnreadableError):  # So was one whose text was an object.
            parts = (as_text(value(name)) for name in columns.text)
            text = "\n\n".join(part for part in parts if part not in ("", *NO_TEXT))
            written = with_title(as_name(value(columns.title)), text)
            self._renamed(self._hashed.format_2_id(written.encode()), id)
