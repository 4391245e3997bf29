"""Labels, ratings, removals, traces and measures as records in the state index.

A change of labels is one record, so that it is stored or undone whole. Only a very large change
takes several.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter

from index.base.arrays import hash64
from index.store.annotations import (
    Log,
    Setting,
    find_annotated_ids,
    find_manual_labels,
    hand_down_labels,
    rename_ids,
)
from index.store.collection import Entry, Label, Rating
from index.store.labels import GivenLabels, History, group_by_id
from index.store.opensearch.client import ConflictError, Json
from index.store.opensearch.records import decode_entry
from index.store.opensearch.state import Header, State
from index.sync.writer import Removal, Trace

LABELS_PER_RECORD = 50_000  # about 5 MB
_SETTINGS = {
    "default": ("measure", ""),
    "earlier": ("measure", "earlier"),
    "imports": ("imports", ""),
}
"""The kind and the name of each setting's record."""


class OpenSearchAnnotations:
    """An `AnnotationStore` without transactions: each write is visible when it returns."""

    def __init__(self, state: State, header: Header, deferred: Sequence[Json] = ()) -> None:
        """The `deferred` actions are sent in the same request as the first write."""
        self._state, self._deferred = state, [*deferred]
        self._has_labels = header.has_labels

    def read_labels(self, *, latest_only: bool = False) -> dict[int, list[Label]]:
        groups = groupby(self._label_records(), itemgetter("change"))
        changes = [(number, [*records]) for number, records in groups]
        return {
            number: [Label(*row) for record in records for row in record["rows"]]
            for number, records in (changes[-1:] if latest_only else changes)
        }

    def write_labels(self, changes: Mapping[int, Sequence[Label]]) -> None:
        if not changes:
            return None
        state = self._state
        old = [record["key"] for record in self._label_records() if record["change"] in changes]
        actions = {key: state.delete_action("labels", str(key)) for key in old}
        for record in _split_into_records(changes):
            key = record["key"]
            actions[key] = state.put_action("labels", str(key), record, key=key)
        self.send(actions.values())
        self._has_labels = True
        while True:  # the header's new stamp tells every client to read the labels again
            with suppress(ConflictError):
                return state.replace_header(replace(state.header(), has_labels=True))

    def read_ratings(self, about: Sequence[str] | None = None) -> dict[int, Rating]:
        rows = self._state.values("rating")
        if about is not None:
            rows = (row for row in rows if row["id_a"] in about or row["id_b"] in about)
        return {row["at"]: Rating(row["id_a"], row["id_b"], row["score"]) for row in rows}

    def write_ratings(self, ratings: Mapping[int, Rating | None]) -> None:
        def action(at: int, rating: Rating | None) -> Json:
            if rating is None:
                return self._state.delete_action("rating", str(at))
            row = {"id_a": rating.id_a, "id_b": rating.id_b, "score": rating.score, "at": at}
            return self._state.put_action("rating", str(at), row, key=at)

        self.send(map(action, ratings, ratings.values()))

    def read_queries(self) -> dict[str, str]:
        return dict(self._state.values("query"))

    def write_queries(self, texts: Mapping[str, str | None]) -> None:
        self.send(
            self._state.delete_action("query", id)
            if text is None
            else self._state.put_action("query", id, [id, text])
            for id, text in texts.items()
        )

    def read_setting(self, slot: Setting) -> str | None:
        value: str | None = self._state.get(*_SETTINGS[slot])
        return value

    def write_setting(self, slot: Setting, value: str | None) -> None:
        self._state.put(*_SETTINGS[slot], value)

    def read_removals(self) -> list[Removal]:
        return [Removal.from_row(*row) for row in sorted(self._state.values("removal"))]

    def read_traces(self) -> list[Trace]:
        return [Trace(*row) for row in self._state.values("trace")]

    def next_number(self, log: Log) -> int:
        """Return the time, so that clients need no shared counter.

        If another client's clock is ahead, return the number after that client's last.
        """
        last = self._state.last_key("labels" if log == "labels" else "rating")
        return max(time.time_ns(), last + 1)

    def find_missing(self, ids: Sequence[str]) -> list[str]:
        records = self._state.client.fetch(self._state.documents, [*map(hash64, ids)], ["file"])
        return [id for id, record in zip(ids, records, strict=True) if not record]

    def send(self, actions: Iterable[Json] = ()) -> None:
        """Write these actions and any deferred ones, and make them visible to searches."""
        if every := [*self._deferred, *actions]:
            self._state.client.write(every)
            self._state.client.refresh(self._state.index)
            self._deferred = []

    def _label_records(self) -> list[Json]:
        return list(self._state.values("labels")) if self._has_labels else []


class OpenSearchLabels(GivenLabels):
    """The labels at one header. A client reads them whole, and again when the header changes."""

    def __init__(self, state: State, header: Header) -> None:
        self._state, self._header, self.version = state, header, header.stamp

    def read_history(self, ids: Sequence[str] | None = None) -> History:
        return self._history

    def read_entries(self, ids: Sequence[str]) -> Mapping[int, Entry]:
        keys = [*map(hash64, ids)]
        records = self._state.client.fetch(self._state.documents, keys, ["entry"])
        return {key: decode_entry(each) for key, each in zip(keys, records, strict=True) if each}

    @cached_property
    def _history(self) -> History:
        changes = OpenSearchAnnotations(self._state, self._header).read_labels()
        return group_by_id(chain.from_iterable(changes.values()))


class AnnotationWriter:
    """The part of an `IndexWriter` that makes ratings and labels follow their texts."""

    def __init__(self, state: State) -> None:
        self._state = state
        # These changes are not written yet. In `_removals`, None deletes a removal.
        self._new_traces: dict[str, Trace] = {}
        self._deleted_traces: set[str] = set()
        self._removals: dict[str, Removal | None] = {}

    def annotated_ids(self) -> set[str]:
        return find_annotated_ids(self._annotations())

    def manual_labels(self) -> dict[str, str | None]:
        return find_manual_labels(self._annotations())

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        # Ratings and traces go in one request, since repeating a swap would undo it.
        deletions = [self._state.delete_action("trace", name) for name in self._deleted_traces]
        if deletions or new_ids:
            store = self._annotations(deletions)
            rename_ids(store, new_ids)
            store.send()
            self._deleted_traces.clear()

    def hand_down_labels(self, id: str, heirs: Sequence[str]) -> None:
        store = self._annotations()
        hand_down_labels(store, id, heirs)
        store.send()

    def traces(self) -> list[Trace]:
        stored = {_trace_name(Trace(*row)): Trace(*row) for row in self._state.values("trace")}
        every = stored | self._new_traces
        return [trace for name, trace in every.items() if name not in self._deleted_traces]

    def put_trace(self, trace: Trace) -> None:
        self._new_traces[_trace_name(trace)] = trace
        self._deleted_traces.discard(_trace_name(trace))

    def delete_trace(self, trace: Trace) -> None:
        self._deleted_traces.add(_trace_name(trace))

    def removals(self) -> list[Removal]:
        stored = {removal.id: removal for removal in self._annotations().read_removals()}
        return [removal for removal in (stored | self._removals).values() if removal]

    def put_removal(self, removal: Removal) -> None:
        self._removals[removal.id] = removal

    def delete_removal(self, id: str) -> None:
        self._removals[id] = None

    def _write_traces_and_removals(self) -> None:
        """Write the pending ones. This must precede the changes to documents that they record."""
        state = self._state
        actions = [
            state.put_action("removal", id, each.to_row())
            if each
            else state.delete_action("removal", id)
            for id, each in self._removals.items()
        ]
        actions += [
            state.put_action("trace", name, astuple(trace))
            for name, trace in self._new_traces.items()
            if name not in self._deleted_traces
        ]
        if actions:
            self._annotations().send(actions)
        self._removals.clear()
        self._new_traces.clear()

    def _annotations(self, deferred: Sequence[Json] = ()) -> OpenSearchAnnotations:
        return OpenSearchAnnotations(self._state, self._state.header(), deferred)


def _split_into_records(changes: Mapping[int, Sequence[Label]]) -> Iterator[Json]:
    for number, labels in changes.items():
        for key, first in enumerate(range(0, len(labels), LABELS_PER_RECORD), number):
            rows = [*map(astuple, labels[first : first + LABELS_PER_RECORD])]
            yield {"key": key, "change": number, "rows": rows}


def _trace_name(trace: Trace) -> str:
    return f"{trace.event} {trace.id}"
