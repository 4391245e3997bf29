"""The log of labels in the state index. A client reads it whole, and again when the header changes.

A change is kept in one record, so that it is stored or taken back whole. Only a very large one
takes several.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from index.base.arrays import key_of
from index.store.collection import Entry, Label
from index.store.labels import History, LabelLog, by_id
from index.store.opensearch.client import ConflictError, Json
from index.store.opensearch.records import entry_of
from index.store.opensearch.state import Header, State

LABELS_PER_RECORD = 50_000  # about 5 MB


class OpenSearchLabels(LabelLog):
    def __init__(self, state: State, header: Header) -> None:
        self._state, self.header, self.version = state, header, header.stamp

    def history(self, ids: Sequence[str] | None = None) -> History:
        return self._history

    def stored_entries(self, ids: Sequence[str]) -> Mapping[int, Entry]:
        keys = [*map(key_of, ids)]
        records = self._state.client.fetch(self._state.documents, keys, ["entry"])
        return {key: entry_of(record) for key, record in zip(keys, records, strict=True) if record}

    def changes(self) -> list[list[Label]]:
        """Oldest first."""
        changes = groupby(self._records(), itemgetter("change"))
        return [[Label(*row) for each in records for row in each["rows"]] for _, records in changes]

    def add(self, labels: Sequence[Label]) -> None:
        rows = [*map(astuple, labels)]
        # Later than the last, even if this client's clock is behind another's.
        change = max([time.time_ns(), *(record["key"] + 1 for record in self._records())])
        self._write(
            self._putting({"key": key, "change": change, "rows": rows[at : at + LABELS_PER_RECORD]})
            for key, at in enumerate(range(0, len(rows), LABELS_PER_RECORD), change)
        )

    def undo(self) -> list[Label]:
        if not (records := self._records()):
            return []
        latest = [record for record in records if record["change"] == records[-1]["change"]]
        self._write(map(self._deleting, latest))
        return [Label(*row) for record in latest for row in record["rows"]]

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """All at once, so that ids may swap."""
        actions = []
        for record in self._records():
            rows = [[new_ids.get(id, id), *rest] for id, *rest in record["rows"]]
            if rows != record["rows"]:
                actions.append(self._putting(record | {"rows": rows}))
        if actions:
            self._write(actions)

    @cached_property
    def _history(self) -> History:
        return by_id(Label(*row) for record in self._records() for row in record["rows"])

    def _records(self) -> list[Json]:
        return list(self._state.values("labels")) if self.header.has_labels else []

    def _putting(self, record: Json) -> Json:
        return self._state.putting("labels", str(record["key"]), record, key=record["key"])

    def _deleting(self, record: Json) -> Json:
        return self._state.deleting("labels", str(record["key"]))

    def _write(self, actions: Iterable[Json]) -> None:
        self._state.client.write(actions)
        self._state.client.refresh(self._state.index)
        while True:  # the header's new stamp tells every client
            with suppress(ConflictError):
                return self._state.replace_header(replace(self._state.header(), has_labels=True))
