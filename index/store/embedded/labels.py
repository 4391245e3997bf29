"""The log of labels in SQLite."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from index.store.collection import Entry, Label
from index.store.embedded.store import Store
from index.store.labels import History, LabelLog, by_id

_LABEL = "id, label, origin, confidence"
_AMONG = "id IN (SELECT value FROM json_each(?))"


class EmbeddedLabels(LabelLog):
    def __init__(self, store: Store) -> None:
        self._store = store
        self.stamp = int(store.setting("labels") or "0", 16)
        """Drawn at each change; 0 until the first, when there may be no table either."""
        self.version = f"{self.stamp:016x}"

    def history(self, ids: Sequence[str] | None = None) -> History:
        if not self.stamp:
            return {}
        among, parameters = ("", []) if ids is None else (f"WHERE {_AMONG}", [json.dumps(ids)])
        query = f"SELECT {_LABEL} FROM labels {among} ORDER BY id, change"
        return by_id(Label(*row) for row in self._store.rows(query, *parameters))

    def stored_entries(self, ids: Sequence[str]) -> Mapping[int, Entry]:
        query = f"SELECT number FROM documents WHERE {_AMONG}"
        doc_ids = self._store.column(query, json.dumps(ids))
        return dict(zip(doc_ids, self._store.entries(doc_ids), strict=True))

    def changes(self) -> list[list[Label]]:
        """Oldest first."""
        query = f"SELECT change, {_LABEL} FROM labels ORDER BY change, id"
        changes = groupby(self._store.rows(query) if self.stamp else [], itemgetter(0))
        return [[Label(*row[1:]) for row in rows] for _, rows in changes]

    def add(self, labels: Sequence[Label]) -> None:
        self._store.begin_writing()
        change = (self._store.value("SELECT max(change) FROM labels") or 0) + 1
        for label in labels:
            self._insert(change, label.id, label.label, label.origin, label.confidence)
        self._restamp()
        self._store.commit()

    def undo(self) -> list[Label]:
        if not self.stamp:
            return []
        self._store.begin_writing()
        rows = self._store.rows(
            f"DELETE FROM labels WHERE change = (SELECT max(change) FROM labels) RETURNING {_LABEL}"
        )
        self._restamp()
        self._store.commit()
        return [Label(*row) for row in rows]

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """All at once, so that ids may swap, and within the writer's transaction."""
        if not self.stamp:
            return
        rows = self._store.rows(
            f"DELETE FROM labels WHERE {_AMONG} RETURNING change, {_LABEL}",
            json.dumps([*new_ids]),
        )
        for change, id, *rest in rows:
            self._insert(change, new_ids[id], *rest)
        if rows:
            self._restamp()

    def _insert(self, *row: object) -> None:
        self._store.run(f"REPLACE INTO labels (change, {_LABEL}) VALUES (?, ?, ?, ?, ?)", *row)

    def _restamp(self) -> None:
        self._store.set_setting("labels", os.urandom(8).hex())
        self._store.mark_format()
