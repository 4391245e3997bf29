"""The store's SQLite file: its schema, connections and transactions, and its failures."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from index.base.errors import SearcherError
from index.base.files import require_format
from index.base.mounts import is_on_network
from index.store.embedded.failures import (
    STORE,
    DamagedStoreError,
    EmptyStoreError,
    busy,
    read_only,
    unusable,
)

FORMAT = 3
"""The store's format. Format 2 has no removals, and names a record without an id by its text alone.

Format 1 also lacks `_ADDED_TABLES`, the language and the profile, and compresses no text.
"""
PAGE_BYTES = 16_384  # With the usual 4,096, a tenth of the store is the unused ends of pages.
CACHE_KB = 16_000  # Hits and new ids lie all over the file, whose pages should stay in memory.
WAIT_SECONDS = 10  # A small update by another writer ends within this. A long one is reported.
IDENTITY = "identity"
"""The setting that tells this index from every other."""

# A message or a column name may quote damaged bytes, which Python then fails to decode.
_FAILURES = sqlite3.Error, UnicodeDecodeError
_CANNOT_WRITE = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('{IDENTITY}', lower(hex(randomblob(16))));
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
    """removals (
        id TEXT PRIMARY KEY, file TEXT NOT NULL, text_key INTEGER NOT NULL,
        record_key INTEGER NOT NULL
    )""",
    """labels (
        id TEXT NOT NULL, change INTEGER NOT NULL, label TEXT, origin TEXT NOT NULL,
        confidence REAL, PRIMARY KEY (id, change)
    ) WITHOUT ROWID""",
)
"""An older format may lack these tables. The first write makes them, so a reader may find none."""
_ADDED_COLUMNS = (
    ("files", "columns", "TEXT"),
    ("files", "shadowed_ids", "TEXT"),
    ("traces", "record_key", "INTEGER NOT NULL DEFAULT 0"),
    ("traces", "sketch", "TEXT NOT NULL DEFAULT ''"),
    ("traces", "file", "TEXT NOT NULL DEFAULT ''"),
    ("traces", "with_file", "INTEGER NOT NULL DEFAULT 0"),
    ("removals", "details", "TEXT NOT NULL DEFAULT '{}'"),
)
"""The first write adds these columns too, in this order."""


class Database:
    """One connection, for one thread at a time. Its owner begins and ends the transactions.

    Every failure of SQLite leaves here as a `SearcherError`.
    """

    def __init__(self, folder: Path, create: bool = False, name: str = STORE) -> None:
        self.folder, self._shown, self._path = folder, folder, folder / name
        self._identity = _inode(self._path)
        try:
            found = self._connect(create)
        except _FAILURES as error:
            raise self._explain(error) from error
        try:
            require_format(found, FORMAT, f"the index at {folder}")
            if not found:
                self._create_schema(create)
        except BaseException:
            self.close()
            raise

    @property
    def is_current(self) -> bool:
        """Whether the connection still sees new commits. The index may have been made anew."""
        return self._identity is not None and self._identity == _inode(self._path)

    def close(self) -> None:
        self._sql.close()

    def end_reading(self) -> None:
        """End the transaction. A reader that held up the emptying of the log now empties it."""
        if self._sql.in_transaction:
            self._sql.rollback()
            if self._has_log("wal"):
                self.empty_log()

    def begin_reading(self) -> None:
        if not self._sql.in_transaction:
            self.run("BEGIN")

    def begin_writing(self) -> None:
        if not self._sql.in_transaction:
            self.run("BEGIN IMMEDIATE")
        for table in _ADDED_TABLES:
            self.run(f"CREATE TABLE IF NOT EXISTS {table}")
        for table, column, definition in _ADDED_COLUMNS:
            if column not in self.columns(table):
                self.run(f"ALTER TABLE {table} ADD COLUMN {column} {definition}")

    def commit(self) -> None:
        self.run("COMMIT")
        self.empty_log()

    def empty_log(self) -> None:
        """Move the write-ahead log into the main file, unless a reader is still using it."""
        self.run("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.Error):
            self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self.run(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")

    def refuse_writes(self, folder: Path) -> None:
        """Make this private copy refuse writes, with messages that name the original `folder`."""
        self.run("PRAGMA query_only = ON")
        self._shown = folder

    def verify(self, *, quickly: bool = False) -> None:
        """Raise an error if the file is damaged. `quickly` skips checking the tables' indexes."""
        fault = self.value(f"PRAGMA {'quick' if quickly else 'integrity'}_check(1)")
        if fault != "ok":
            raise self.damaged(fault.rpartition("\n")[2])

    def damaged(self, cause: str) -> DamagedStoreError:
        return DamagedStoreError(self._shown, cause)

    def copy_to(self, path: Path, shown: Path | None = None) -> None:
        """Write a consistent copy of the database to `path`.

        If writing fails, the error names `shown`, or by default the folder of `path`.
        """
        try:
            self._sql.execute("VACUUM INTO ?", (_to_uri(path.absolute()),))
        except _FAILURES as error:
            if _result_code(error) not in _CANNOT_WRITE:
                raise self._explain(error) from error
            raise cannot_write(shown or path.parent, str(error).partition(":")[0]) from error

    def shrink(self) -> None:
        """Rewrite the file without its unused space, if the disk has room for that."""
        try:
            with suppress(sqlite3.OperationalError):
                self._sql.execute("VACUUM")
        except _FAILURES as error:
            raise self._explain(error) from error
        self.empty_log()

    @property
    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @property
    def size(self) -> int:
        """The store's size in bytes."""
        return int(self.value("PRAGMA page_count") * self.value("PRAGMA page_size"))

    def tables(self) -> list[str]:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        return self.column(query)

    def columns(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_info(?)", table)

    def run(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        try:
            return self._sql.execute(statement, parameters)
        except _FAILURES as error:
            raise self._explain(error) from error

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._sql.execute(query, parameters).fetchall()
        except _FAILURES as error:
            raise self._explain(error) from error

    def stream(self, query: str) -> Iterator[Any]:
        try:
            # Not the cursor itself, which `yield from` would close after its connection.
            yield from iter(self._sql.execute(query).fetchone, None)
        except _FAILURES as error:
            raise self._explain(error) from error

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def mark_format(self) -> None:
        """Store the current format, so that an earlier release refuses the index."""
        self.run(f"PRAGMA user_version = {FORMAT}")

    def _connect(self, create: bool) -> int:
        """Open the connection, and return the store's format."""
        try:
            return self._connect_as("mode=rwc" if create else "mode=rw")
        except sqlite3.OperationalError as error:
            has_log = self._has_log("wal") or self._has_log("journal")
            if create or _result_code(error) not in _CANNOT_WRITE or has_log:
                raise
        # A read-only or full disk has no room for the files through which SQLite's readers and
        # writers take turns. With nothing in the log, the main file is the whole store.
        self._identity = None
        return self._connect_as("mode=ro&immutable=1")

    def _connect_as(self, mode: str) -> int:
        self._sql = sqlite3.connect(
            f"{_to_uri(self._path.absolute())}?{mode}",
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            self._sql.executescript(
                "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                f"PRAGMA cache_size = -{CACHE_KB};"
            )
            found = int(self._sql.execute("PRAGMA user_version").fetchone()[0])
            if found <= FORMAT and self._path.name == STORE and "immutable" not in mode:
                self._choose_journal(is_new=mode == "mode=rwc" and not found)
            return found
        except _FAILURES:
            self.close()
            raise

    def _choose_journal(self, is_new: bool) -> None:
        """Use a write-ahead log where it is safe, so that readers and a writer never wait.

        The log needs shared memory, which machines on a network share do not have. A store never
        returns to it, since the machine that serves the share takes the folder for a local one.
        """
        if is_new:
            self._sql.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # A log would fix the size.
        if is_on_network(self.folder):
            # A spill would lock readers out for the rest of the transaction.
            self._sql.executescript("PRAGMA journal_mode = DELETE; PRAGMA cache_spill = OFF;")
        elif is_new:
            self._sql.executescript("PRAGMA journal_mode = WAL")

    def _has_log(self, kind: str) -> bool:
        try:
            return os.path.getsize(f"{self._path}-{kind}") > 0  # noqa: PTH202 (a Path is slow)
        except OSError:
            return False

    def _create_schema(self, create: bool) -> None:
        if not create:
            raise EmptyStoreError(
                f"no index at {self._shown}: its {STORE} is empty",
                "Run: searcher restore BACKUP, or create the index with: searcher index FOLDER",
            )
        try:
            self._sql.executescript(_SCHEMA)
        except _FAILURES as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> Exception:
        code = _result_code(error)
        if code == sqlite3.SQLITE_BUSY:
            return busy(self._shown)
        if code == sqlite3.SQLITE_READONLY:
            return read_only(self._shown)
        if code in _CANNOT_WRITE:
            return unusable(self._shown, str(error))
        if isinstance(error, sqlite3.ProgrammingError):
            return error  # a fault of ours, which no message should disguise
        return self.damaged(str(error))


def cannot_write(folder: Path, cause: str) -> SearcherError:
    return SearcherError(
        f"cannot write in {folder} ({cause})", "Check the free space and the permissions"
    )


def _to_uri(path: PurePath) -> str:
    """Return a path's URI. SQLite takes no host, so a Windows share's host goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _result_code(error: Exception) -> int:
    """Return the primary result code, without the detail in its upper bits."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_dev, facts.st_ino
