"""From a record's fields to a document."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import xxhash

from index.ingest.readers.cleaning import clean_text, clean_value, with_title
from index.ingest.readers.folders import FoundFile
from index.ingest.readers.records.dates import seconds_of
from index.ingest.readers.records.names import find_name, listed
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.text.documents import Document

_USUAL_ROLES = ["text", "id", "title", "label"]
_EXPORTED = {*_USUAL_ROLES, "path", "metadata"}
_EXPORTED_IN_FULL = _EXPORTED | {"modified", "page_starts"}


@dataclass(frozen=True)
class Fields:
    """The names of the fields to read in place of `text`, `id` and `label`."""

    text: str | None = None
    id: str | None = None
    label: str | None = None

    def required(self) -> dict[str, str]:
        """The name that a table's header must have for each role."""
        roles = {"text": self.text or "text", "id": self.id, "label": self.label}
        return {role: name for role, name in roles.items() if name}


class MissingFieldError(UnreadableError):
    def __init__(self, role: str, wanted: str, names: tuple[str, ...]) -> None:
        super().__init__(
            SkipKind.MISSING_FIELD,
            f"{wanted!r} is not among the fields ({listed(names)}). "
            f"Name the right one with --{role}-field",
            heading=f"no {role} field",
        )


@dataclass(frozen=True)
class _Layout:
    """Which key plays which role. The records of a file share a few layouts, so it is cached."""

    text: str | None
    id: str | None
    title: str | None
    label: str | None
    modified: str | None
    others: tuple[str, ...]
    exported: bool


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...], text: str | None, id: str | None, label: str | None) -> _Layout:
    wanted = (text or "text", id or "id", "title", label or "label", "modified")
    text_key, id_key, title_key, label_key, modified_key = roles = [
        find_name(name, keys) for name in wanted
    ]
    if id and id_key is None:
        raise MissingFieldError("id", id, keys)
    if text_key is None:
        raise MissingFieldError("text", wanted[0], keys)
    others = tuple(key for key in keys if key not in roles)
    exported = _EXPORTED <= set(keys) <= _EXPORTED_IN_FULL and roles[:4] == _USUAL_ROLES
    return _Layout(text_key, id_key, title_key, label_key, modified_key, others, exported)


class RecordReader:
    """Makes the documents of one file, and keeps their ids apart."""

    def __init__(self, file: FoundFile, fields: Fields) -> None:
        self._file = file
        self._overrides = (fields.text, fields.id, fields.label)
        self._line_by_id: dict[str, int] = {}
        self._copies: Counter[str] = Counter()

    def document(self, line: int, record: object) -> Document:
        """Raises `UnreadableError` for a bad record, which may be the parser's own error."""
        if not isinstance(record, dict):
            if isinstance(record, UnreadableError):
                raise record
            raise UnreadableError(SkipKind.MALFORMED, 'not an object such as {"text": "..."}')
        layout = _layout(tuple(record), *self._overrides)
        try:
            if layout.exported and isinstance(record["metadata"], dict):
                document = self._restored(record)
            else:
                document = self._built(record, layout)
        except RecursionError as error:
            raise UnreadableError(SkipKind.MALFORMED, "it is nested too deeply") from error
        if document.id in self._line_by_id:
            first = self._line_by_id[document.id]
            raise UnreadableError(
                SkipKind.REPEATED_ID, f"{document.id!r} is already on line {first}"
            )
        self._line_by_id[document.id] = line
        return document

    def _built(self, record: dict[Any, Any], layout: _Layout) -> Document:
        title, label = _name(record.get(layout.title)), _name(record.get(layout.label))
        stamp = record.get(layout.modified)
        modified = seconds_of(stamp) if stamp else None

        metadata = {}
        for key in layout.others:
            metadata[clean_text(key)] = clean_value(record[key])
        if isinstance(metadata.get("metadata"), dict):  # as in BEIR
            metadata = metadata.pop("metadata") | metadata
        for role, read in (layout.title, title), (layout.label, label), (layout.modified, modified):
            if read is None and role and record[role]:  # a value unfit for its role is not lost
                metadata[role] = clean_value(record[role])

        text = _checked(with_title(title, _text(record[layout.text])))
        return Document(
            self._id(record.get(layout.id), text),
            text,
            title,
            label or self._file.label,
            self._file.id,
            metadata,
            self._file.modified_ns / 1e9 if modified is None else modified,
        )

    def _restored(self, record: dict[str, Any]) -> Document:
        """What `export` wrote comes back as it was, whichever file now holds it."""
        text = _checked(_text(record["text"]))
        starts = record.get("page_starts") or []
        if not (isinstance(starts, list) and all(isinstance(start, int) for start in starts)):
            raise UnreadableError(SkipKind.MALFORMED, "page_starts is not a list of offsets")
        modified = clean_value(record.get("modified", self._file.modified_ns / 1e9))
        identifier, title, label, path = (
            clean_text(value) if isinstance(value := record[key], str) else _name(value)
            for key in ("id", "title", "label", "path")
        )
        return Document(
            identifier or self._id(None, text),
            text,
            title,
            label,
            path,
            clean_value(record["metadata"]),
            modified if isinstance(modified, int | float | None) else seconds_of(modified),
            tuple(starts),
        )

    def _id(self, given: object, text: str) -> str:
        """Without an id of its own a record is named by its text, which outlasts moving it."""
        if identifier := _name(given):
            return identifier
        if given and not isinstance(given, str):
            raise UnreadableError(SkipKind.MALFORMED, "its id is not a string or a number")
        digest = xxhash.xxh3_64_hexdigest(text.encode())
        self._copies[digest] += 1
        copy = self._copies[digest]
        return f"{self._file.id}#{digest}" + (f"-{copy}" if copy > 1 else "")


def _name(value: object) -> str | None:
    """An id, title or label as a string."""
    if isinstance(value, str):
        return clean_text(value).strip() or None
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():  # pandas writes 7 as 7.0 beside a gap
        return str(int(value))
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, dict) and list(value) == ["$oid"]:  # MongoDB
        return _name(value["$oid"])
    return _name(value[0]) if isinstance(value, list) and len(value) == 1 else None


def _text(value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, list):
        return "\n\n".join(map(_text, value))
    if isinstance(value, dict):
        raise UnreadableError(SkipKind.MALFORMED, "its text is an object, not a string")
    return _name(value) or ""


def _checked(text: str) -> str:
    if not text or text.isspace():
        raise UnreadableError(SkipKind.EMPTY, "the record has no text")
    return text
