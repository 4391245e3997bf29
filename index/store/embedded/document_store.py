"""The documents in SQLite. Everything else in an index can be derived from this store."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import zstandard

from index.base.errors import DamagedFileError
from index.store.collection import Entry
from index.store.embedded.database import Database
from index.store.embedded.failures import OTHER_DOCUMENTS, needs_rebuild
from index.store.embedded.manifest import Manifest
from index.text.documents import (
    LABEL_STATUS,
    RECOGNISED,
    SUGGESTED,
    Document,
)

MIN_COMPRESSED = 200  # characters; a shorter text gains too little
MAX_PARAMETERS = 999  # of one statement, in the oldest SQLite
_DOCUMENT = "id, text, title, label, path, metadata, modified, page_starts"
_INSERT = f"INSERT INTO documents ({_DOCUMENT}, file, fingerprint) VALUES (?{', ?' * 9})"
_ENTRY = (
    "documents.id, title, label, documents.path, page_starts != '[]', "
    f"label IS NOT NULL AND instr(metadata, '{json.dumps({LABEL_STATUS: SUGGESTED})[1:-1]}'), "
    + " OR ".join(f"""instr(metadata, '"{key}": [')""" for key in RECOGNISED)
)
_AMONG = "FROM json_each(?) AS wanted JOIN documents ON number = wanted.value ORDER BY wanted.key"


class DocumentStore(Database):
    """The settings and the documents."""

    def manifest_text(self) -> str:
        """Return the stored manifest or, before the first commit, that of an empty generation."""
        if (text := self.setting("manifest")) is not None:
            return text
        if self.value("SELECT 1 FROM documents LIMIT 1"):
            raise DamagedFileError("the manifest is missing")
        return Manifest().text()

    def manifest_or_blank(self) -> Manifest:
        """Return the manifest. A damaged one counts as blank, so everything is derived again."""
        try:
            return Manifest.parse(self.manifest_text())
        except DamagedFileError:
            return Manifest()

    def setting(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM settings WHERE name = ?", name)
        return value

    def set_setting(self, name: str, value: str | None) -> None:
        if value is None:
            self.run("DELETE FROM settings WHERE name = ?", name)
        else:
            self.run("REPLACE INTO settings VALUES (?, ?)", name, value)

    def insert(self, document: Document, file: str) -> int:
        """Store a document, and return its `DocId`."""
        self._absent.discard(document.id)
        row = (
            document.id,
            self._compress(document.text),
            document.title,
            document.label,
            document.path,
            json.dumps(dict(document.metadata)) if document.metadata else "{}",
            document.modified,
            json.dumps(document.page_starts) if document.page_starts else "[]",
            file,
            document.fingerprint,
        )
        return self.run(_INSERT, *row).lastrowid or 0

    def relocate(self, doc_id: int, document: Document, file: str) -> None:
        self._absent.discard(document.id)
        change = "(id, path, file, fingerprint) = (?, ?, ?, ?)"
        row = (document.id, document.path, file, document.fingerprint)
        self.run(f"UPDATE documents SET {change} WHERE number = ?", *row, doc_id)

    def text_of(self, id: str) -> str | None:
        stored = self.value_for_id("text", id)
        return None if stored is None else self._decompress(stored)

    def doc_id_of(self, id: str) -> int | None:
        doc_id: int | None = self.value_for_id("number", id)
        return doc_id

    def note_absent(self, ids: Sequence[str]) -> None:
        """Find in one query which ids no document has, so that looking them up takes none.

        Only the index's one writer may call this, since no other can store them meanwhile.
        """
        wanted = set(ids[:MAX_PARAMETERS])
        unknown, self._absent = wanted - self._absent, wanted & self._absent
        query = f"SELECT id FROM documents WHERE id IN ({', '.join('?' * len(unknown))})"
        with suppress(UnicodeEncodeError):
            self._absent |= unknown.difference(self.column(query, *unknown))

    def value_for_id(self, column: str, id: str) -> Any:
        if id in self._absent:
            return None
        try:
            return self.value(f"SELECT {column} FROM documents WHERE id = ?", id)
        except UnicodeEncodeError:  # no stored id has a lone surrogate
            return None

    def doc_ids_under(self, root: str) -> list[int]:
        """Return the documents from files at or below a path, or reached from it by a link."""
        return self.column(
            "SELECT number FROM documents WHERE file = ?1 OR (file >= ?2 AND file < ?3) "
            "OR file IN (SELECT id FROM files WHERE root = ?1)",
            root,
            *range_below(root),
        )

    def entries(self, doc_ids: Sequence[int]) -> list[Entry]:
        rows = self._select(_ENTRY, doc_ids)
        return [
            Entry(id, title, label, path, *map(bool, flags))
            for id, title, label, path, *flags in rows
        ]

    def documents(self, doc_ids: Sequence[int]) -> list[Document]:
        columns = ", ".join(f"documents.{column}" for column in _DOCUMENT.split(", "))
        return [self._document(*row) for row in self._select(columns, doc_ids)]

    def every_document(self) -> Iterator[tuple[int, Document]]:
        rows = self.stream(f"SELECT number, {_DOCUMENT} FROM documents ORDER BY number")
        return ((doc_id, self._document(*rest)) for doc_id, *rest in rows)

    def texts(self, below: int | None = None) -> Iterator[str]:
        """Yield every text, or those of the documents whose `DocId` is below this one."""
        where = "" if below is None else f"WHERE number < {below:d}"
        rows = self.stream(f"SELECT text FROM documents {where} ORDER BY number")
        return (self._decompress(text) for (text,) in rows)

    def compress_texts(self) -> None:
        """Compress the texts that format 1 stored uncompressed."""
        query = "SELECT number FROM documents WHERE typeof(text) = 'text' AND length(text) >= ?"
        for doc_id in self.column(query, MIN_COMPRESSED):
            text = self.value("SELECT text FROM documents WHERE number = ?", doc_id)
            self.run("UPDATE documents SET text = ? WHERE number = ?", self._compress(text), doc_id)

    def _select(self, columns: str, doc_ids: Sequence[int]) -> list[Any]:
        rows = self.rows(f"SELECT {columns} {_AMONG}", json.dumps(doc_ids))
        if len(rows) != len(doc_ids):
            raise needs_rebuild(OTHER_DOCUMENTS)
        return rows

    @cached_property
    def _absent(self) -> set[str]:
        return set()

    @cached_property
    def _compressor(self) -> zstandard.ZstdCompressor:
        return zstandard.ZstdCompressor(write_checksum=True)

    @cached_property
    def _decompressor(self) -> zstandard.ZstdDecompressor:
        return zstandard.ZstdDecompressor()

    def _compress(self, text: str) -> str | bytes:
        return text if len(text) < MIN_COMPRESSED else self._compressor.compress(text.encode())

    def _decompress(self, text: str | bytes) -> str:
        try:
            return text if isinstance(text, str) else self._decompressor.decompress(text).decode()
        except (zstandard.ZstdError, ValueError, TypeError, MemoryError) as error:
            raise self.damaged("in a document's text") from error

    def _document(self, *row: Any) -> Document:
        id, text, title, label, path, metadata, modified, page_starts = row
        try:
            metadata, page_starts = json.loads(metadata), tuple(json.loads(page_starts))
        except (ValueError, TypeError) as error:
            raise self.damaged(f"in the document {id!r}") from error
        text = self._decompress(text)
        return Document(id, text, title, label, path, metadata, modified, page_starts)


def range_below(root: str) -> tuple[str, str]:
    """Return the half-open range of strings that holds the ids below a folder."""
    folder = root.rstrip(os.sep)
    return folder + os.sep, folder + chr(ord(os.sep) + 1)
