"""The part of a writer through which ratings and labels follow their texts."""

from collections.abc import Mapping
from dataclasses import astuple

from index.store.opensearch.client import Json
from index.store.opensearch.labels import OpenSearchLabels
from index.store.opensearch.ratings import renaming
from index.store.opensearch.state import State
from index.sync.writer import Removal, Trace


class Annotations:
    def __init__(self, state: State) -> None:
        self._state = state
        self._new: dict[str, Trace] = {}
        self._deleted: set[str] = set()
        """Both are changes to the traces that are not written yet."""
        self._removals: dict[str, Removal | None] = {}
        """Changes to the removals that are not written yet. None deletes one."""

    def annotated_ids(self) -> set[str]:
        rated = {row[side] for row in self._state.values("rating") for side in ("id_a", "id_b")}
        return rated | set(self._labels().history())

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        """Ratings and traces go in one request, since repeating a swap would undo it."""
        actions = [self._state.deleting("trace", name) for name in self._deleted]
        self._write([*actions, *(renaming(self._state, new_ids) if new_ids else ())])
        self._deleted.clear()
        if new_ids:
            self._labels().rename(new_ids)

    def traces(self) -> list[Trace]:
        stored = {_name_of(Trace(*row)): Trace(*row) for row in self._state.values("trace")}
        return [trace for name, trace in (stored | self._new).items() if name not in self._deleted]

    def put_trace(self, trace: Trace) -> None:
        self._new[_name_of(trace)] = trace
        self._deleted.discard(_name_of(trace))

    def delete_trace(self, trace: Trace) -> None:
        self._deleted.add(_name_of(trace))

    def removals(self) -> list[Removal]:
        stored = {removal.id: removal for removal in read_removals(self._state)}
        return [removal for removal in (stored | self._removals).values() if removal]

    def put_removal(self, removal: Removal) -> None:
        self._removals[removal.id] = removal

    def delete_removal(self, id: str) -> None:
        self._removals[id] = None

    def _write_traces_and_removals(self) -> None:
        """These are written before the changes to documents that they record."""
        state, removals = self._state, self._removals.items()
        self._write(
            [
                state.putting("removal", id, astuple(each))
                if each
                else state.deleting("removal", id)
                for id, each in removals
            ]
        )
        self._removals.clear()
        new = (each for each in self._new.items() if each[0] not in self._deleted)
        self._write([self._state.putting("trace", name, astuple(trace)) for name, trace in new])
        self._new.clear()

    def _write(self, actions: list[Json]) -> None:
        if actions:
            self._state.client.write(actions)
            self._state.client.refresh(self._state.index)

    def _labels(self) -> OpenSearchLabels:
        return OpenSearchLabels(self._state, self._state.header())


def read_removals(state: State) -> list[Removal]:
    return sorted((Removal(*row) for row in state.values("removal")), key=lambda each: each.id)


def _name_of(trace: Trace) -> str:
    return f"{trace.event} {trace.id}"
