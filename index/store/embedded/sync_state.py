"""The part of a writer that needs only the store: sources, files, traces, and looking things up."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple

from index.base.arrays import hash64
from index.readers import Fields, Skipped
from index.store.annotations import (
    find_annotated_ids,
    find_manual_labels,
    hand_down_labels,
    rename_ids,
)
from index.store.embedded.annotations import EmbeddedAnnotations
from index.store.embedded.document_store import DocumentStore
from index.sync.writer import FileState, Removal, Source, Stored, Trace
from index.text.documents import Document


class SyncState:
    """Reads and writes what a refresh remembers, within its caller's transaction."""

    def __init__(self, store: DocumentStore, home: str | None = None) -> None:
        self._store, self.home = store, home
        self._annotations = EmbeddedAnnotations(store)

    def sources(self) -> list[Source]:
        return [*map(self._source, self._store.column("SELECT source FROM sources ORDER BY root"))]

    def has_other_homes(self) -> bool:
        """Return whether a source was last read while the index lay elsewhere."""
        query = "SELECT 1 FROM sources WHERE json_extract(source, '$.home') != ? LIMIT 1"
        return bool(self._store.value(query, self.home))

    def put_source(self, source: Source) -> None:
        text = json.dumps(asdict(source))
        # A run that finds nothing new writes nothing.
        if text != self._store.value("SELECT source FROM sources WHERE root = ?", source.root):
            self._store.run("REPLACE INTO sources VALUES (?, ?)", source.root, text)

    def delete_source(self, root: str) -> None:
        self._store.run("DELETE FROM sources WHERE root = ?", root)

    def files(self, root: str) -> list[FileState]:
        return [
            _parse_file(*row)
            for row in self._store.rows("SELECT * FROM files WHERE root = ?", root)
        ]

    def put_file(self, state: FileState) -> None:
        skips = json.dumps([(skip.reason, skip.line, skip.kind) for skip in state.skips])
        columns = json.dumps(asdict(state.columns)) if state.columns else None
        shadowed = json.dumps(state.shadowed_ids) if state.shadowed_ids else None
        row = (state.id, state.root, state.signature, skips, state.tolerated, columns, shadowed)
        self._store.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def delete_file(self, file: str) -> None:
        self._store.run("DELETE FROM files WHERE id = ?", file)

    def mark_unread(self, file: str) -> None:
        self._store.run("UPDATE files SET signature = '' WHERE id = ?", file)

    def prefetch_files(self, files: Sequence[str]) -> None:
        """Do nothing, since a look-up in SQLite needs no round trip."""

    def prefetch_ids(self, ids: Sequence[str]) -> None:
        """Do nothing, since a look-up in SQLite needs no round trip."""

    def take_refusals(self) -> list[Skipped]:
        return []

    def documents_from(self, file: str) -> dict[str, Stored]:
        rows = self._store.rows(
            "SELECT id, fingerprint, modified FROM documents WHERE file = ?", file
        )
        return {id: Stored(fingerprint, modified) for id, fingerprint, modified in rows}

    def source_file(self, id: str) -> str | None:
        file: str | None = self._store.value_for_id("file", id)
        return file

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        for doc_id in map(self._store.doc_id_of, ids):
            if doc_id is not None:
                yield from self._store.documents([doc_id])

    def text_keys(self, ids: Sequence[str]) -> dict[str, int]:
        return {id: hash64(text) for id in ids if (text := self._store.text_of(id)) is not None}

    def annotated_ids(self) -> set[str]:
        return find_annotated_ids(self._annotations)

    def manual_labels(self) -> dict[str, str | None]:
        return find_manual_labels(self._annotations)

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        rename_ids(self._annotations, new_ids)

    def hand_down_labels(self, id: str, heirs: Sequence[str]) -> None:
        hand_down_labels(self._annotations, id, heirs)

    def traces(self) -> list[Trace]:
        return self._annotations.read_traces()

    def put_trace(self, trace: Trace) -> None:
        self._store.run("REPLACE INTO traces VALUES (?, ?, ?, ?, ?, ?, ?)", *astuple(trace))

    def delete_trace(self, trace: Trace) -> None:
        self._store.run("DELETE FROM traces WHERE event = ? AND id = ?", trace.event, trace.id)

    def removals(self) -> list[Removal]:
        return self._annotations.read_removals()

    def put_removal(self, removal: Removal) -> None:
        self._store.run("REPLACE INTO removals VALUES (?, ?, ?, ?, ?)", *removal.to_row())
        self._store.mark_format()

    def delete_removal(self, id: str) -> None:
        self._store.run("DELETE FROM removals WHERE id = ?", id)

    def verify(self) -> None:
        self._store.verify(quickly=True)

    def _source(self, text: str) -> Source:
        try:
            return Source.from_json(json.loads(text))
        except (ValueError, KeyError, TypeError) as error:
            raise self._store.damaged("in its sources") from error


def _parse_file(
    id: str,
    root: str,
    signature: str,
    skips: str,
    tolerated: int,
    columns: str | None = None,
    shadowed: str | None = None,
) -> FileState:
    rows = () if skips == "[]" else json.loads(skips)
    parsed = tuple(Skipped.from_stored(id, *row) for row in rows)
    fields = Fields(**json.loads(columns)) if columns else None
    return FileState(
        id,
        root,
        signature,
        parsed,
        tolerated,
        fields,
        tuple(json.loads(shadowed) if shadowed else ()),
    )
