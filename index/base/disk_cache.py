"""A disk cache, built on sqlitedict, for results that are slow to compute.

Values are plain bytes, never pickles. A cache that is damaged, locked or read-only costs only time.
"""

import json
import logging
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

logging.getLogger("sqlitedict").addHandler(logging.NullHandler())  # it logs what it also raises


class DiskCache:
    """A cache of bytes that opens its file on first use. Without a path, it stores nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._table: Any = None

    def get(self, key: str) -> bytes | None:
        with self._recovering(), suppress(KeyError, TypeError, zlib.error):
            if (table := self._opened()) is not None:
                return zlib.decompress(table[key])  # which verifies a checksum
        return None

    def put(self, key: str, value: bytes) -> None:
        with self._recovering():
            if (table := self._opened()) is not None:
                table[key] = zlib.compress(value, 1)

    def retain(self, keys: Collection[str]) -> None:
        """Erase every entry whose key is not in `keys`."""
        self._delete_where("key NOT IN", keys)

    def discard(self, keys: Collection[str]) -> None:
        """Erase these entries."""
        self._delete_where("key IN", keys)

    @property
    def exists(self) -> bool:
        return self._path is not None and self._path.is_file()

    def close(self) -> None:
        table, self._table = self._table, None
        if table is not None:
            with suppress(sqlite3.Error):
                table.close()

    def _delete_where(self, test: str, keys: Collection[str]) -> None:
        with self._recovering():
            if self.exists and (table := self._opened()) is not None:
                statement = f"DELETE FROM unnamed WHERE {test} (SELECT value FROM json_each(?))"
                table.conn.execute(statement, (json.dumps([*keys]),))
                table.commit()

    def _opened(self) -> Any:
        if self._table is None and self._path is not None:
            from sqlitedict import SqliteDict

            self._path.parent.mkdir(exist_ok=True)
            # sqlitedict opens the file in a thread, where a failure would print a traceback.
            with closing(sqlite3.connect(self._path)) as trial:
                if not trial.execute("SELECT 1 FROM sqlite_master").fetchall():
                    trial.execute("PRAGMA auto_vacuum = FULL")
            self._table = SqliteDict(
                str(self._path), autocommit=True, encode=bytes, decode=bytes, outer_stack=False
            )
            self._table.conn.execute("PRAGMA secure_delete = ON")
        return self._table

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        """Stop using the cache after a failure, and delete its file unless it was only locked."""
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            self.close()
            path, self._path = self._path, None
            if path and getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    path.unlink()
