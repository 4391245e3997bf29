"""SQLite: the truth. Everything else in an index can be derived from it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from index.backends.collection import Entry
from index.backends.embedded.failures import STORE, EmptyStoreError, busy, damaged_store, unusable
from index.backends.embedded.manifest import Manifest
from index.base.errors import DamagedFileError
from index.base.files import require_format
from index.text.documents import LABEL_STATUS, SUGGESTED, Document

FORMAT = 2
"""Format 1 lacks some tables, its settings lack the language, and its manifest the profile."""
WAIT_SECONDS = 10  # for another writer: a small update ends within this, and of a long run we tell

_NO_ROOM = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (root TEXT PRIMARY KEY, source TEXT NOT NULL);
CREATE TABLE files (
    id TEXT PRIMARY KEY, root TEXT NOT NULL, signature TEXT NOT NULL, skips TEXT NOT NULL,
    tolerated INTEGER NOT NULL
);
CREATE INDEX files_by_root ON files (root);
-- A row never changes: an edit is a new row with a new number. The text comes last, so that
-- reading the rest never has to step over it.
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, file TEXT NOT NULL,
    fingerprint INTEGER NOT NULL, title TEXT, label TEXT, path TEXT, modified REAL,
    metadata TEXT NOT NULL, page_starts TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX documents_by_file ON documents (file);
CREATE TABLE ratings (
    number INTEGER PRIMARY KEY, id_a TEXT NOT NULL, id_b TEXT NOT NULL, score REAL NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_ADDED_TABLES = {
    "queries": "id TEXT PRIMARY KEY, text TEXT NOT NULL",
    "labels": (
        "id TEXT NOT NULL, change INTEGER NOT NULL, label TEXT, origin TEXT NOT NULL, "
        "confidence REAL, PRIMARY KEY (id, change)"
    ),
}
"""Those that format 1 lacks. The first write makes them, so a reader may find none."""
_DOCUMENT = "id, text, title, label, path, metadata, modified, page_starts"
_INSERT = f"INSERT INTO documents ({_DOCUMENT}, file, fingerprint) VALUES (?{', ?' * 9})"
_ENTRY = (
    "documents.id, title, label, documents.path, page_starts != '[]', "
    f"label IS NOT NULL AND instr(metadata, '{json.dumps({LABEL_STATUS: SUGGESTED})[1:-1]}')"
)
_AMONG = "FROM json_each(?) AS wanted JOIN documents ON number = wanted.value ORDER BY wanted.key"


class Store:
    """One connection, for one thread at a time. Its owner begins and ends the transactions.

    Every failure of SQLite leaves here as a `SearcherError`.
    """

    def __init__(self, folder: Path, create: bool = False) -> None:
        self._folder, self._path = folder, folder / STORE
        self._identity = _identity_of(self._path)
        try:
            found = self._connect(create)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            require_format(found, FORMAT, f"the index at {folder}")
            if not found:
                self._lay_out(create)
        except BaseException:
            self.close()
            raise

    @property
    def is_current(self) -> bool:
        """Whether it still sees new commits. The index may have been deleted and made anew."""
        return self._identity is not None and self._identity == _identity_of(self._path)

    def close(self) -> None:
        self._sql.close()

    def end_reading(self) -> None:
        self._sql.rollback()

    def begin_writing(self) -> None:
        self.run("BEGIN IMMEDIATE")
        for name, columns in _ADDED_TABLES.items():
            self.run(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")

    def commit(self) -> None:
        self.run("COMMIT")

    def tables(self) -> list[str]:
        return self.column("SELECT name FROM sqlite_master WHERE type = 'table'")

    def run(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        try:
            return self._sql.execute(statement, parameters)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._sql.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def stream(self, query: str) -> Iterator[Any]:
        try:
            # Not the cursor itself, which `yield from` would close after its connection.
            yield from iter(self._sql.execute(query).fetchone, None)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def manifest_text(self) -> str:
        """Before the first commit, that of an empty generation."""
        if (text := self.setting("manifest")) is not None:
            return text
        if self.value("SELECT 1 FROM documents LIMIT 1"):
            raise DamagedFileError("the manifest is missing")
        return Manifest().text()

    def setting(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM settings WHERE name = ?", name)
        return value

    def set_setting(self, name: str, value: str | None) -> None:
        if value is None:
            self.run("DELETE FROM settings WHERE name = ?", name)
        else:
            self.run("REPLACE INTO settings VALUES (?, ?)", name, value)

    def insert(self, document: Document, file: str) -> int:
        """Returns its `DocId`."""
        row = (
            document.id,
            document.text,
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

    def doc_id_of(self, id: str) -> int | None:
        doc_id: int | None = self.value_for_id("number", id)
        return doc_id

    def value_for_id(self, column: str, id: str) -> Any:
        try:
            return self.value(f"SELECT {column} FROM documents WHERE id = ?", id)
        except UnicodeEncodeError:  # no stored id has a lone surrogate
            return None

    def doc_ids_under(self, root: str) -> list[int]:
        """Of the documents from files at or below a path, or reached from it by a link."""
        return self.column(
            "SELECT number FROM documents WHERE file = ?1 OR (file >= ?2 AND file < ?3) "
            "OR file IN (SELECT id FROM files WHERE root = ?1)",
            root,
            *range_below(root),
        )

    def entries(self, doc_ids: Sequence[int]) -> list[Entry]:
        rows = self.rows(f"SELECT {_ENTRY} {_AMONG}", json.dumps(doc_ids))
        return [
            Entry(id, title, label, path, bool(paged), bool(suggested))
            for id, title, label, path, paged, suggested in rows
        ]

    def documents(self, doc_ids: Sequence[int]) -> list[Document]:
        columns = ", ".join(f"documents.{column}" for column in _DOCUMENT.split(", "))
        rows = self.rows(f"SELECT {columns} {_AMONG}", json.dumps(doc_ids))
        return [self._document(*row) for row in rows]

    def every_document(self) -> Iterator[tuple[int, Document]]:
        rows = self.stream(f"SELECT number, {_DOCUMENT} FROM documents ORDER BY number")
        return ((doc_id, self._document(*rest)) for doc_id, *rest in rows)

    def texts(self) -> Iterator[str]:
        return (text for (text,) in self.stream("SELECT text FROM documents ORDER BY number"))

    def mark_format(self) -> None:
        """So that an earlier release refuses what this one has written."""
        self.run(f"PRAGMA user_version = {FORMAT}")

    def _document(self, *row: Any) -> Document:
        id, text, title, label, path, metadata, modified, page_starts = row
        try:
            metadata, page_starts = json.loads(metadata), tuple(json.loads(page_starts))
        except (ValueError, TypeError) as error:
            raise damaged_store(self._folder, f"in the document {id!r}") from error
        return Document(id, text, title, label, path, metadata, modified, page_starts)

    def _connect(self, create: bool) -> int:
        """Returns the format."""
        try:
            return self._connect_as("mode=rwc" if create else "mode=rw")
        except sqlite3.OperationalError as error:
            log = self._path.with_name(f"{STORE}-wal")
            if create or _code_of(error) not in _NO_ROOM or (log.exists() and log.stat().st_size):
                raise
        # A read-only or full disk has no room for the files through which SQLite's readers and
        # writers take turns. With nothing in the log, the main file is the whole store.
        self._identity = None
        return self._connect_as("mode=ro&immutable=1")

    def _connect_as(self, mode: str) -> int:
        self._sql = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?{mode}",
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            self._sql.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL;")
            return int(self._sql.execute("PRAGMA user_version").fetchone()[0])
        except sqlite3.Error:
            self.close()
            raise

    def _lay_out(self, create: bool) -> None:
        if not create:
            raise EmptyStoreError(
                f"no index at {self._folder}: its {STORE} is empty. Restore that file from a "
                "backup, or create the index with: searcher index FOLDER"
            )
        try:
            # With a write-ahead log, readers keep their snapshot while a writer works.
            self._sql.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.Error) -> Exception:
        code = _code_of(error)
        if code == sqlite3.SQLITE_BUSY:
            return busy(self._folder)
        if code in _NO_ROOM:
            return unusable(self._folder, str(error))
        if isinstance(error, sqlite3.ProgrammingError):
            return error  # a fault of ours, which no message should disguise
        return damaged_store(self._folder, str(error))


def range_below(root: str) -> tuple[str, str]:
    """The ids below a folder are those from the first string up to, but without, the second."""
    folder = root.rstrip(os.sep)
    return folder + os.sep, folder + chr(ord(os.sep) + 1)


def _code_of(error: sqlite3.Error) -> int:
    """The primary result code, without the detail in its upper bits."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def _identity_of(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_dev, facts.st_ino
