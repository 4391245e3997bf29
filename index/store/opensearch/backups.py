"""Backups of a cluster's index. They are the embedded backend's, so either can restore them."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from index.base.progress import Progress
from index.base.scratch import draft_folder
from index.store.annotations import copy_annotations
from index.store.collection import Collection, Settings
from index.store.embedded.annotations import EmbeddedAnnotations
from index.store.embedded.backups import Origin, write_backup
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.sync_state import SyncState
from index.store.opensearch import queries
from index.store.opensearch.annotations import OpenSearchAnnotations
from index.store.opensearch.records import decode_document
from index.store.opensearch.state import State
from index.sync.writer import FileState, IndexWriter


def back_up(state: State, cluster: IndexWriter, path: Path) -> None:
    """Write a backup. Reads are not isolated, so the files' states go before their documents.

    A file that a writer changes meanwhile is then read again by the next refresh.
    """
    header = state.header()
    with (
        draft_folder(path.parent) as scratch,
        closing(DocumentStore(scratch, create=True)) as store,
    ):
        sync_state = SyncState(store)
        store.begin_writing()
        for source in cluster.sources():
            sync_state.put_source(source)
            for file in cluster.files(source.root):
                sync_state.put_file(file)
        fields = ["entry", "content", "file"]
        for record in state.client.scan(state.documents, queries.EVERYTHING, fields):
            store.insert(decode_document(record), record["file"])
        for trace in cluster.traces():
            sync_state.put_trace(trace)
        for removal in cluster.removals():
            sync_state.put_removal(removal)
        settings = Settings(header.knowledge, header.encoder, header.language, header.stop_words)
        store.set_setting("analysis", json.dumps(vars(settings)))
        copy_annotations(OpenSearchAnnotations(state, state.header()), EmbeddedAnnotations(store))
        store.commit()
        client = state.client
        (found,) = client.call(client.api.indices.get_settings, index=state.index).values()
        write_backup(store, path, Origin(found["settings"]["index"]["uuid"]))


def restore(
    collection: Collection, state: State, backup: DocumentStore, progress: Progress
) -> None:
    sync_state, manifest = SyncState(backup), backup.manifest_or_blank()
    chosen = json.loads(backup.setting("analysis") or "{}")
    settings = replace(Settings(manifest.knowledge, manifest.encoder), **chosen)
    with collection.writing(settings, progress) as writer:
        copy_annotations(EmbeddedAnnotations(backup), OpenSearchAnnotations(state, state.header()))
        for trace in sync_state.traces():
            writer.put_trace(trace)
        for removal in sync_state.removals():
            writer.put_removal(removal)
        files: dict[str, FileState] = {}
        for source in sync_state.sources():
            writer.put_source(replace(source, home=None))
            files |= {file.id: file for file in sync_state.files(source.root)}
        for _, document in backup.every_document():
            file = sync_state.source_file(document.id) or ""
            if file in files:  # as unread, until all its documents are there
                writer.put_file(replace(files[file], signature=""))
            writer.put(document, file)
            writer.checkpoint()
        for finished in files.values():
            writer.put_file(finished)
