"""Backups of a cluster's index. They are the embedded backend's, so either can restore them."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from index.base.progress import Progress
from index.base.scratch import draft_folder
from index.store.collection import Collection, Settings
from index.store.embedded import ratings as stored_ratings
from index.store.embedded.backups import Origin, write_backup
from index.store.embedded.catalogue import Catalogue
from index.store.embedded.labels import EmbeddedLabels
from index.store.embedded.store import Store
from index.store.opensearch import queries
from index.store.opensearch.labels import OpenSearchLabels
from index.store.opensearch.ratings import read_ratings
from index.store.opensearch.records import document_of
from index.store.opensearch.state import State
from index.sync.writer import FileState, IndexWriter


def back_up(state: State, cluster: IndexWriter, path: Path) -> None:
    """The cluster has no snapshots, so files are copied before their documents.

    A file that a writer changes meanwhile is then read again by the next refresh.
    """
    header = state.header()
    with (
        draft_folder(path.parent) as scratch,
        closing(Store(scratch, create=True)) as store,
    ):
        catalogue = Catalogue(store)
        store.begin_writing()
        for source in cluster.sources():
            catalogue.put_source(source)
            for file in cluster.files(source.root):
                catalogue.put_file(file)
        fields = ["entry", "content", "file"]
        for record in state.client.scan(state.documents, queries.EVERYTHING, fields):
            store.insert(document_of(record), record["file"])
        for trace in cluster.traces():
            catalogue.put_trace(trace)
        for removal in cluster.removals():
            catalogue.put_removal(removal)
        settings = Settings(header.knowledge, header.encoder, header.language)
        store.set_setting("analysis", json.dumps(vars(settings)))
        store.set_setting("measure", state.get("measure", ""))
        store.commit()
        stored_ratings.add_ratings(store, read_ratings(state))
        for change in OpenSearchLabels(state, state.header()).changes():
            EmbeddedLabels(store).add(change)
        client = state.client
        (found,) = client.call(client.api.indices.get_settings, index=state.index).values()
        write_backup(store, path, Origin(found["settings"]["index"]["uuid"]))


def restore(collection: Collection, state: State, backup: Store, progress: Progress) -> None:
    catalogue, manifest = Catalogue(backup), backup.manifest_or_blank()
    chosen = json.loads(backup.setting("analysis") or "{}")
    settings = replace(Settings(manifest.knowledge, manifest.encoder), **chosen)
    with collection.writing(settings, progress) as writer:
        collection.add_ratings(stored_ratings.read_ratings(backup))
        for change in EmbeddedLabels(backup).changes():
            OpenSearchLabels(state, state.header()).add(change)
        collection.set_default_measure(backup.setting("measure"))
        for trace in catalogue.traces():
            writer.put_trace(trace)
        for removal in catalogue.removals():
            writer.put_removal(removal)
        files: dict[str, FileState] = {}
        for source in catalogue.sources():
            writer.put_source(replace(source, home=None))
            files |= {file.id: file for file in catalogue.files(source.root)}
        for _, document in backup.every_document():
            file = catalogue.holder(document.id) or ""
            if file in files:  # as unread, until all its documents are there
                writer.put_file(replace(files[file], signature=""))
            writer.put(document, file)
            writer.checkpoint()
        for finished in files.values():
            writer.put_file(finished)
