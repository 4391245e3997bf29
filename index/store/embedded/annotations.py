"""Labels, ratings, removals and measures as rows in SQLite."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from index.store.annotations import Log, Setting
from index.store.collection import Entry, Label, Rating
from index.store.embedded.document_store import DocumentStore
from index.store.labels import GivenLabels, History, group_by_id
from index.sync.writer import Removal, Trace

_LABEL = "id, label, origin, confidence"
_AMONG = "IN (SELECT value FROM json_each(?))"
_SETTINGS = {"default": "measure", "earlier": "earlier measure", "imports": "imports"}
_NUMBER_COLUMNS = {"labels": "change", "ratings": "number"}


class EmbeddedAnnotations:
    """An `AnnotationStore` that works within its caller's transaction."""

    def __init__(self, store: DocumentStore) -> None:
        self._store = store

    def read_labels(self, *, latest_only: bool = False) -> dict[int, list[Label]]:
        where = "WHERE change = (SELECT max(change) FROM labels)" if latest_only else ""
        rows = self._select(f"change, {_LABEL}", "labels", f"{where} ORDER BY change, id")
        changes = groupby(rows, itemgetter(0))
        return {number: [Label(*row[1:]) for row in own] for number, own in changes}

    def write_labels(self, changes: Mapping[int, Sequence[Label]]) -> None:
        if not changes:
            return
        self._store.run(f"DELETE FROM labels WHERE change {_AMONG}", json.dumps([*changes]))
        insert = f"REPLACE INTO labels (change, {_LABEL}) VALUES (?, ?, ?, ?, ?)"
        for number, labels in changes.items():
            for each in labels:
                self._store.run(insert, number, each.id, each.label, each.origin, each.confidence)
        self._store.set_setting("labels", os.urandom(8).hex())
        self._store.mark_format()

    def read_ratings(self, about: Sequence[str] | None = None) -> dict[int, Rating]:
        where = "" if about is None else f"WHERE id_a {_AMONG} OR id_b {_AMONG}"
        query = f"SELECT number, id_a, id_b, score FROM ratings {where} ORDER BY number"
        rows = self._store.rows(query, *[json.dumps(about)] * where.count("?"))
        return {number: Rating(id_a, id_b, float(score)) for number, id_a, id_b, score in rows}

    def write_ratings(self, ratings: Mapping[int, Rating | None]) -> None:
        for number, each in ratings.items():
            if each is None:
                self._store.run("DELETE FROM ratings WHERE number = ?", number)
            else:
                row = number, each.id_a, each.id_b, each.score
                self._store.run("REPLACE INTO ratings VALUES (?, ?, ?, ?)", *row)

    def read_queries(self) -> dict[str, str]:
        return dict(self._select("id, text", "queries"))

    def write_queries(self, texts: Mapping[str, str | None]) -> None:
        for id, text in texts.items():
            if text is None:
                self._store.run("DELETE FROM queries WHERE id = ?", id)
            else:
                self._store.run("REPLACE INTO queries VALUES (?, ?)", id, text)

    def read_setting(self, slot: Setting) -> str | None:
        return self._store.setting(_SETTINGS[slot])

    def write_setting(self, slot: Setting, value: str | None) -> None:
        self._store.set_setting(_SETTINGS[slot], value)

    def read_removals(self) -> list[Removal]:
        return [Removal.from_row(*row) for row in self._select("*", "removals", "ORDER BY id")]

    def read_traces(self) -> list[Trace]:
        return [Trace(*row) for row in self._select("*", "traces")]

    def next_number(self, log: Log) -> int:
        return int(self._store.value(f"SELECT max({_NUMBER_COLUMNS[log]}) FROM {log}") or 0) + 1

    def find_missing(self, ids: Sequence[str]) -> list[str]:
        return [id for id in ids if self._store.doc_id_of(id) is None]

    def _select(self, columns: str, table: str, rest: str = "") -> list[Any]:
        """Return a query's rows, or none if the store is of a format that lacks the table."""
        if table not in self._store.tables():
            return []
        return self._store.rows(f"SELECT {columns} FROM {table} {rest}")


class EmbeddedLabels(GivenLabels):
    """The labels that one read transaction sees. Only those that are asked for are read."""

    def __init__(self, store: DocumentStore) -> None:
        self._store = store
        stamp = store.setting("labels")
        self._has_labels, self.version = stamp is not None, stamp or "0" * 16

    def read_history(self, ids: Sequence[str] | None = None) -> History:
        if not self._has_labels:  # and there may be no table either
            return {}
        where, parameters = ("", []) if ids is None else (f"WHERE id {_AMONG}", [json.dumps(ids)])
        query = f"SELECT {_LABEL} FROM labels {where} ORDER BY id, change"
        return group_by_id(Label(*row) for row in self._store.rows(query, *parameters))

    def read_entries(self, ids: Sequence[str]) -> Mapping[int, Entry]:
        query = f"SELECT number FROM documents WHERE id {_AMONG}"
        doc_ids = self._store.column(query, json.dumps(ids))
        return dict(zip(doc_ids, self._store.entries(doc_ids), strict=True))
