"""SQLite: the truth. Everything else in an index can be derived from it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import zstandard

from index.backends.collection import Entry
from index.backends.embedded.failures import (
    OTHER_DOCUMENTS,
    STORE,
    DamagedStoreError,
    EmptyStoreError,
    busy,
    read_only,
    unusable,
)
from index.backends.embedded.manifest import Manifest
from index.base.errors import DamagedFileError, SearcherError
from index.base.files import require_format
from index.text.documents import LABEL_STATUS, SUGGESTED, Document

FORMAT = 2
"""Format 1 lacks `_ADDED_TABLES`, the language and the profile, and compresses no text."""
WAIT_SECONDS = 10  # for another writer: a small update ends within this, and of a long run we tell
MIN_COMPRESSED = 200  # characters; a shorter text gains too little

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
-- An edit is a new row with a new number; only a move changes a row. The text comes last, so that
-- reading the rest never has to step over it. It is a string, or a blob that Zstandard compressed.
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
_ADDED_TABLES = (
    "queries (id TEXT PRIMARY KEY, text TEXT NOT NULL)",
    "traces (event TEXT, id TEXT, text_key INTEGER NOT NULL, PRIMARY KEY (event, id))",
    """labels (
        id TEXT NOT NULL, change INTEGER NOT NULL, label TEXT, origin TEXT NOT NULL,
        confidence REAL, PRIMARY KEY (id, change)
    ) WITHOUT ROWID""",
)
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

    def __init__(self, folder: Path, create: bool = False, name: str = STORE) -> None:
        self.folder, self._shown, self._path = folder, folder, folder / name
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

    def begin_reading(self) -> None:
        if not self._sql.in_transaction:
            self.run("BEGIN")

    def begin_writing(self) -> None:
        if not self._sql.in_transaction:
            self.run("BEGIN IMMEDIATE")
        for table in _ADDED_TABLES:
            self.run(f"CREATE TABLE IF NOT EXISTS {table}")

    def commit(self) -> None:
        self.run("COMMIT")
        self.empty_log()

    def empty_log(self) -> None:
        """So that the main file is the whole store, even after a kill. A reader may put it off."""
        self.run("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.Error):
            self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self.run(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")

    def refuse_writes(self, folder: Path) -> None:
        """For a private copy of the index in this folder, which messages then name."""
        self.run("PRAGMA query_only = ON")
        self._shown = folder

    def verify(self, *, quickly: bool = False) -> None:
        """`quickly` leaves out comparing each table with its indexes."""
        fault = self.value(f"PRAGMA {'quick' if quickly else 'integrity'}_check(1)")
        if fault != "ok":
            raise self.damaged(fault.rpartition("\n")[2])

    def damaged(self, cause: str) -> DamagedStoreError:
        return DamagedStoreError(self._shown, cause)

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, whatever is written meanwhile."""
        try:
            self._sql.execute("VACUUM INTO ?", (_uri_of(path.absolute()),))
        except sqlite3.Error as error:
            if _code_of(error) not in _NO_ROOM:
                raise self._explained(error) from error
            raise SearcherError(
                f"cannot write in {path.parent} ({str(error).partition(':')[0]}). "
                "Check the free space and the permissions"
            ) from error

    def compress_texts(self) -> None:
        """Those that format 1 stored."""
        query = "SELECT number FROM documents WHERE typeof(text) = 'text' AND length(text) >= ?"
        for doc_id in self.column(query, MIN_COMPRESSED):
            text = self.value("SELECT text FROM documents WHERE number = ?", doc_id)
            self.run("UPDATE documents SET text = ? WHERE number = ?", self._packed(text), doc_id)

    def shrink(self) -> None:
        """Give free pages back to the disk, if there is room to rewrite the file."""
        with suppress(sqlite3.OperationalError):
            self._sql.execute("VACUUM")
        self.empty_log()

    def tables(self) -> list[str]:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        return self.column(query)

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

    def manifest_or_blank(self) -> Manifest:
        """A damaged manifest counts as a blank one, whose fingerprint matches no analyser."""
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
        """Returns its `DocId`."""
        row = (
            document.id,
            self._packed(document.text),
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
        change = "(id, path, file, fingerprint) = (?, ?, ?, ?)"
        row = (document.id, document.path, file, document.fingerprint)
        self.run(f"UPDATE documents SET {change} WHERE number = ?", *row, doc_id)

    def text_of(self, id: str) -> str | None:
        stored = self.value_for_id("text", id)
        return None if stored is None else self._unpacked(stored)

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
        rows = self._rows_of(_ENTRY, doc_ids)
        return [
            Entry(id, title, label, path, bool(paged), bool(suggested))
            for id, title, label, path, paged, suggested in rows
        ]

    def documents(self, doc_ids: Sequence[int]) -> list[Document]:
        columns = ", ".join(f"documents.{column}" for column in _DOCUMENT.split(", "))
        return [self._document(*row) for row in self._rows_of(columns, doc_ids)]

    def every_document(self) -> Iterator[tuple[int, Document]]:
        rows = self.stream(f"SELECT number, {_DOCUMENT} FROM documents ORDER BY number")
        return ((doc_id, self._document(*rest)) for doc_id, *rest in rows)

    def texts(self) -> Iterator[str]:
        rows = self.stream("SELECT text FROM documents ORDER BY number")
        return (self._unpacked(text) for (text,) in rows)

    def mark_format(self) -> None:
        """So that an earlier release refuses what this one has written."""
        self.run(f"PRAGMA user_version = {FORMAT}")

    def _rows_of(self, columns: str, doc_ids: Sequence[int]) -> list[Any]:
        rows = self.rows(f"SELECT {columns} {_AMONG}", json.dumps(doc_ids))
        if len(rows) != len(doc_ids):
            raise SearcherError(f"{OTHER_DOCUMENTS}. Repair the index with: searcher rebuild")
        return rows

    @cached_property
    def _compressor(self) -> zstandard.ZstdCompressor:
        return zstandard.ZstdCompressor(write_checksum=True)

    @cached_property
    def _decompressor(self) -> zstandard.ZstdDecompressor:
        return zstandard.ZstdDecompressor()

    def _packed(self, text: str) -> str | bytes:
        return text if len(text) < MIN_COMPRESSED else self._compressor.compress(text.encode())

    def _unpacked(self, text: str | bytes) -> str:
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
        text = self._unpacked(text)
        return Document(id, text, title, label, path, metadata, modified, page_starts)

    def _connect(self, create: bool) -> int:
        """Returns the format."""
        try:
            return self._connect_as("mode=rwc" if create else "mode=rw")
        except sqlite3.OperationalError as error:
            log = self._path.with_name(f"{self._path.name}-wal")
            if create or _code_of(error) not in _NO_ROOM or (log.exists() and log.stat().st_size):
                raise
        # A read-only or full disk has no room for the files through which SQLite's readers and
        # writers take turns. With nothing in the log, the main file is the whole store.
        self._identity = None
        return self._connect_as("mode=ro&immutable=1")

    def _connect_as(self, mode: str) -> int:
        self._sql = sqlite3.connect(
            f"{_uri_of(self._path.absolute())}?{mode}",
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
                f"no index at {self._shown}: its {STORE} is empty. Run: searcher restore "
                "BACKUP, or create the index with: searcher index FOLDER"
            )
        try:
            # With a write-ahead log, readers keep their snapshot while a writer works.
            self._sql.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.Error) -> Exception:
        code = _code_of(error)
        if code == sqlite3.SQLITE_BUSY:
            return busy(self._shown)
        if code == sqlite3.SQLITE_READONLY:
            return read_only(self._shown)
        if code in _NO_ROOM:
            return unusable(self._shown, str(error))
        if isinstance(error, sqlite3.ProgrammingError):
            return error  # a fault of ours, which no message should disguise
        return self.damaged(str(error))


def range_below(root: str) -> tuple[str, str]:
    """The ids below a folder are those from the first string up to, but without, the second."""
    folder = root.rstrip(os.sep)
    return folder + os.sep, folder + chr(ord(os.sep) + 1)


def _uri_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows UNC path goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _code_of(error: sqlite3.Error) -> int:
    """The primary result code, without the detail in its upper bits."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def _identity_of(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_dev, facts.st_ino
