"""From records to documents."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from index.readers.cleaning import clean_text, clean_value, one_line, with_title
from index.readers.context import Fields, ReadContext
from index.readers.identity import RecordIds, publication_key, serialise_record
from index.readers.own_output import STAMP_COLUMN
from index.readers.records.columns import Columns, MissingFieldError, choose_columns
from index.readers.records.conventions import Conventions, settle_conventions
from index.readers.records.exports import DOIS, NO_TEXT, WIKI_FIELDS
from index.readers.records.former_ids import FormerIds
from index.readers.records.lines import Record
from index.readers.records.names import find_name
from index.readers.records.values import as_name, as_text, with_lists
from index.readers.records.wiki import wiki_text
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.text.dates import read_modified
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
    doi: str | None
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
    taken = {title, label, STAMP_COLUMN, *(() if columns.are_texts_fields else texts)}
    taken |= set() if columns.is_id_a_field and id != "id" else {id}  # so that pmid:123 filters
    taken |= {modified} if columns.modified == "modified" else set()
    is_exported = _EXPORTED <= set(keys) <= _EXPORTED_IN_FULL
    is_exported &= (*texts, id, title, label) == ("text", "id", "title", "label")
    others = tuple(key for key in keys if key not in taken)
    doi = next(filter(None, (find_name(name, keys) for name in DOIS)), None)
    return _Layout(texts, id, title, label, modified, doi, others, is_exported)


class DocumentBuilder:
    """Makes the documents of one file, and keeps their ids apart.

    `unmarked` takes the markup out of a string.
    """

    def __init__(self, context: ReadContext, unmarked: Callable[[str], str]) -> None:
        self._context, self._file, self._unmarked = context, context.file, unmarked
        self._line_by_id: dict[str, int] = {}
        self._labels: dict[str, str] = {}  # Each label is spelt as the file first spells it.
        self._ids = RecordIds(self._file.id)
        self._former_ids = context.renamed and FormerIds(self._file.id, context.renamed)

    def documents(
        self, records: Records, columns: Columns | None = None
    ) -> Iterator[Document | Skipped]:
        """Without `columns`, the records are a table's rows, and the first show its columns."""
        if columns is None:
            columns, note = choose_columns(records, self._context.fields, is_table=True)
            if note:
                self._context.note(note)
        conventions = settle_conventions(records(), columns, self._context.note)
        self._ids = RecordIds(self._file.id, _publication_keys(records, columns))
        is_empty = True
        for line, record in records():
            is_empty = False
            try:
                yield self._document(line, record, columns, conventions)
            except UnreadableError as error:
                yield error.skipped(self._file.id, line)
        if is_empty:
            raise UnreadableError(SkipKind.EMPTY, "the file has no records")

    def _document(
        self, line: int, record: object, columns: Columns, conventions: Conventions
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
                document = self._built(record, layout, columns, conventions)
        except RecursionError as error:
            raise UnreadableError(SkipKind.MALFORMED, "it is nested too deeply") from error
        if document.id in self._line_by_id:
            cause = f"{document.id!r} is already on line {self._line_by_id[document.id]}"
            raise UnreadableError(SkipKind.REPEATED_ID, cause)
        if not self._line_by_id:
            self._context.chose_columns(Fields(layout.text, layout.id, layout.label, layout.title))
        self._line_by_id[document.id] = line
        return document

    def _built(
        self, record: dict[Any, Any], layout: _Layout, columns: Columns, conventions: Conventions
    ) -> Document:
        raw_title, label = as_name(record.get(layout.title)), as_name(record.get(layout.label))
        modified = conventions.read_date(layout.modified, as_name(record.get(layout.modified)))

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
        if columns.is_wiki and not any(isinstance(record[key], dict) for key in layout.text):
            parts = [*map(wiki_text, parts)]
            metadata |= {key: _unwiki(metadata[key]) for key in WIKI_FIELDS if key in metadata}
        title = (self._plain(raw_title) or None) if raw_title else None
        title = one_line(title) if title and title != raw_title else title
        text = _checked(with_title(title, "\n\n".join(filter(None, map(self._plain, parts)))))
        given = record.get(layout.id)
        if id := as_name(given):
            id = f"{self._file.id}#{columns.id_prefix}{id}" if columns.is_id_local else id
        elif given and not isinstance(given, str):
            raise UnreadableError(SkipKind.MALFORMED, "its id is not a string or a number")
        else:  # from the record as written, so that the id outlasts a better reader
            id = self._ids.identify(_publication_key(record, layout), serialise_record(record))
        if self._former_ids:
            self._former_ids.report(record, columns, id)
        return Document(
            id,
            text,
            title,
            self._labels.setdefault(label.casefold(), label) if label else self._file.label,
            self._file.id,
            conventions.annotate(metadata),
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
            id or self._ids.identify(None, serialise_record(record)),
            text,
            title,
            label,
            path,
            clean_value(record["metadata"]),
            modified if modified is None or is_date(modified) else read_modified(modified),
            tuple(starts),
        )


def _publication_keys(records: Records, columns: Columns) -> Iterator[bytes | None]:
    with suppress(UnreadableError, EOFError):  # the pass that builds the documents reports it
        for _, record in records() if columns.has_dois else ():
            if isinstance(record, dict):
                with suppress(MissingFieldError):
                    yield _publication_key(record, _layout(tuple(record), columns))


def _publication_key(record: dict[Any, Any], layout: _Layout) -> bytes | None:
    return publication_key(record.get(layout.doi), record.get(layout.title))


def _unwiki(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_unwiki, value)]
    return wiki_text(value) if isinstance(value, str) else value


def _checked(text: str) -> str:
    if not text or text.isspace():
        raise UnreadableError(SkipKind.EMPTY, "the record has no text")
    return text
