"""From records to documents."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import xxhash

from index.ingest.readers.cleaning import clean_text, clean_value, with_title
from index.ingest.readers.context import ReadContext
from index.ingest.readers.records.columns import Columns, MissingFieldError, choose_columns
from index.ingest.readers.records.dates import is_day_first, seconds_of
from index.ingest.readers.records.exports import NO_TEXT
from index.ingest.readers.records.lines import Record
from index.ingest.readers.records.names import find_name
from index.ingest.readers.records.values import as_name, as_text, with_lists
from index.ingest.readers.skips import SkipKind, Skipped, UnreadableError
from index.text.documents import Document, is_date

Records = Callable[[], Iterator[Record]]
"""Starts a pass over the records of a file."""

_EXPORTED = {"text", "id", "title", "label", "path", "metadata"}
_EXPORTED_IN_FULL = _EXPORTED | {"modified", "page_starts"}


@dataclass(frozen=True)
class _Layout:
    """Which key plays which role. The records of a file share a few layouts, so it is cached."""

    text: tuple[str, ...]
    id: str | None
    title: str | None
    label: str | None
    modified: str | None
    others: tuple[str, ...]
    is_exported: bool


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...], columns: Columns) -> _Layout:
    texts = tuple(key for name in columns.text if (key := find_name(name, keys)))
    id, title, label, modified = (
        find_name(name, keys)
        for name in (columns.id, columns.title, columns.label, columns.modified)
    )
    if columns.is_id_required and id is None:
        raise MissingFieldError("id", columns.id, keys)
    if not texts and title is None:
        raise MissingFieldError("text", (*columns.text, columns.title)[0], keys)
    taken = {*texts, title, label}
    taken |= set() if columns.export and id != "id" else {id}  # so that pmid:123 works as a filter
    taken |= {modified} if columns.modified == "modified" else set()
    is_exported = _EXPORTED <= set(keys) <= _EXPORTED_IN_FULL
    is_exported &= (*texts, id, title, label) == ("text", "id", "title", "label")
    others = tuple(key for key in keys if key not in taken)
    return _Layout(texts, id, title, label, modified, others, is_exported)


class DocumentBuilder:
    """Makes the documents of one file, and keeps their ids apart.

    `unmarked` takes the markup out of a string.
    """

    def __init__(self, context: ReadContext, unmarked: Callable[[str], str]) -> None:
        self._context, self._file, self._unmarked = context, context.file, unmarked
        self._line_by_id: dict[str, int] = {}
        self._copies: Counter[str] = Counter()

    def documents(
        self, records: Records, columns: Columns | None = None
    ) -> Iterator[Document | Skipped]:
        """Without `columns`, they are chosen from the first records."""
        if columns is None:
            columns, note = choose_columns(records(), self._context.fields)
            if note:
                self._context.note(note)
        day_first = is_day_first(_dates(records, columns))
        is_empty = True
        for line, record in records():
            is_empty = False
            try:
                yield self._document(line, record, columns, day_first)
            except UnreadableError as error:
                yield error.skipped(self._file.id, line)
        if is_empty:
            raise UnreadableError(SkipKind.EMPTY, "the file has no records")

    def id_for(self, content: bytes) -> str:
        """For a record without an id. It holds while other records are added or moved."""
        digest = xxhash.xxh3_64_hexdigest(content)
        self._copies[digest] += 1
        copy = self._copies[digest]
        return f"{self._file.id}#{digest}" + (f"-{copy}" if copy > 1 else "")

    def _document(
        self, line: int, record: object, columns: Columns, day_first: bool | None
    ) -> Document:
        if isinstance(record, UnreadableError):
            raise record
        if not isinstance(record, dict):
            raise UnreadableError(SkipKind.MALFORMED, 'not an object such as {"text": "..."}')
        layout = _layout(tuple(record), columns)
        try:
            if layout.is_exported and isinstance(record["metadata"], dict):
                document = self._restored(record)
            else:
                document = self._built(record, layout, columns, day_first)
        except RecursionError as error:
            raise UnreadableError(SkipKind.MALFORMED, "it is nested too deeply") from error
        if document.id in self._line_by_id:
            cause = f"{document.id!r} is already on line {self._line_by_id[document.id]}"
            raise UnreadableError(SkipKind.REPEATED_ID, cause)
        self._line_by_id[document.id] = line
        return document

    def _built(
        self, record: dict[Any, Any], layout: _Layout, columns: Columns, day_first: bool | None
    ) -> Document:
        raw_title, label = as_name(record.get(layout.title)), as_name(record.get(layout.label))
        stamp = as_name(record.get(layout.modified))
        modified = seconds_of(stamp, day_first) if stamp else None

        metadata = {clean_text(key): self._plain(clean_value(record[key])) for key in layout.others}
        if isinstance(metadata.get("metadata"), dict):  # as in BEIR
            metadata = metadata.pop("metadata") | metadata
        if columns.export:
            metadata = with_lists(metadata, columns.export)
        for key, read in (
            (layout.title, raw_title),
            (layout.label, label),
            (layout.modified, modified),
        ):
            # A value that is unfit for its role, or has more parts than it needs, is not lost.
            if key and record[key] and (read is None or isinstance(record[key], tuple)):
                metadata[key] = clean_value(record[key])

        parts = [
            part for key in layout.text if (part := as_text(record[key])) not in ("", *NO_TEXT)
        ]
        title = (self._plain(raw_title) or None) if raw_title else None
        text = _checked(with_title(title, "\n\n".join(filter(None, map(self._plain, parts)))))
        given = record.get(layout.id)
        if id := as_name(given):
            id = f"{self._file.id}#{id}" if columns.is_id_local else id
        elif given and not isinstance(given, str):
            raise UnreadableError(SkipKind.MALFORMED, "its id is not a string or a number")
        else:  # from the text as written, so that the id and its ratings outlast a better reader
            id = self.id_for(with_title(raw_title, "\n\n".join(parts)).encode())
        return Document(
            id,
            text,
            title,
            label or self._file.label,
            self._file.id,
            metadata,
            self._file.modified_ns / 1e9 if modified is None else modified,
        )

    def _plain(self, value: Any) -> Any:
        if isinstance(value, str) and ("<" in value or "&" in value):
            with suppress(UnreadableError):  # nested past the limit
                return clean_text(self._unmarked(value))
        return [*map(self._plain, value)] if isinstance(value, list) else value

    def _restored(self, record: dict[str, Any]) -> Document:
        """What `export` wrote comes back as it was, whichever file now holds it."""
        text = _checked(as_text(record["text"]))
        starts = record.get("page_starts") or []
        if not (isinstance(starts, list) and all(isinstance(start, int) for start in starts)):
            raise UnreadableError(SkipKind.MALFORMED, "page_starts is not a list of offsets")
        modified = clean_value(record.get("modified", self._file.modified_ns / 1e9))
        id, title, label, path = (
            clean_text(value) if isinstance(value := record[key], str) else as_name(value)
            for key in ("id", "title", "label", "path")
        )
        return Document(
            id or self.id_for(text.encode()),
            text,
            title,
            label,
            path,
            clean_value(record["metadata"]),
            modified if modified is None or is_date(modified) else seconds_of(modified),
            tuple(starts),
        )


def _dates(records: Records, columns: Columns) -> Iterator[object]:
    with suppress(UnreadableError, EOFError):  # the pass that builds the documents reports it
        for _, record in records():
            key = None
            if isinstance(record, dict):
                with suppress(MissingFieldError):
                    key = _layout(tuple(record), columns).modified
            yield record[key] if key and isinstance(record, dict) else None


def _checked(text: str) -> str:
    if not text or text.isspace():
        raise UnreadableError(SkipKind.EMPTY, "the record has no text")
    return text
