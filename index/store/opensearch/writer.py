"""Writes to a cluster, beside any number of other writers.

A file is marked as read only once the cluster has acknowledged its documents. Cut off at any
point, a writer leaves each document old or new, whole, and the next run completes the rest.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain, islice
from pathlib import Path

from index.analysis.analyser import Analyser
from index.analysis.analysis import grouped
from index.analysis.fit import MAX_SAMPLED, is_stale
from index.analysis.profile import Profile
from index.base.arrays import hash64
from index.base.progress import Progress
from index.readers import Fields, SkipKind, Skipped
from index.retrieval.keywords import language_keyword
from index.store.cluster_names import prune_cluster_names
from index.store.opensearch import queries
from index.store.opensearch.annotations import AnnotationWriter
from index.store.opensearch.cache import clear_cache
from index.store.opensearch.client import ConflictError, Json
from index.store.opensearch.records import decode_analysis, decode_document, encode_records, pack
from index.store.opensearch.sample import Sample
from index.store.opensearch.state import Header, State
from index.sync.writer import FileState, Source, Stored
from index.text.documents import Document
from index.text.language import NAMES, Language

BATCH_DOCUMENTS = 2_000
BATCH_CHARACTERS = 5_000_000
MAX_SHOWN_ID = 200


class OpenSearchWriter(AnnotationWriter):
    """The cluster's `IndexWriter`. Its owner calls `finish` last."""

    cache_folder: Path | None = None
    home: str | None = None

    def __init__(self, state: State, analyser: Analyser, progress: Progress) -> None:
        super().__init__(state)
        self._client, self._index = state.client, state.documents
        self._analyser, self._progress = analyser, progress
        self._changes = self._characters = 0
        self._documents: dict[str, tuple[Document, str, str] | None] = {}
        self._files: dict[str, FileState | None] = {}
        self._by_file: dict[str, dict[str, Stored]] = {}
        """What this writer has stored or deleted, which a search may not show yet."""
        self._gone: set[str] = set()
        self._changed_ids: set[str] = set()
        self._source_files: dict[str, str | None] = {}
        self._without_documents: set[str] = set()
        """Prefetched values. Each entry is removed when it is read."""
        self._deleted_sources: list[str] = []
        self._refused: list[Skipped] = []
        """The cluster's refusals. `finish` raises an error for any that were not taken."""
        self._refresh()

    def verify(self) -> None:
        """Do nothing, since the cluster verifies its own files."""

    def sources(self) -> list[Source]:
        return sorted(map(Source.from_json, self._state.values("source")), key=lambda s: s.root)

    def put_source(self, source: Source) -> None:
        self._state.put("source", source.root, asdict(source), refresh="true")
        self._deleted_sources = [root for root in self._deleted_sources if root != source.root]

    def delete_source(self, root: str) -> None:
        self._deleted_sources.append(root)

    def files(self, root: str) -> list[FileState]:
        stored = {
            each.id: each for each in map(decode_file_state, self._state.values("file", root))
        }
        return [each for each in (stored | self._files).values() if each and each.root == root]

    def put_file(self, state: FileState) -> None:
        self._files[state.id] = state

    def delete_file(self, file: str) -> None:
        self._files[file] = None

    def mark_unread(self, file: str) -> None:
        if state := self._file(file):
            self.put_file(replace(state, signature=""))

    def prefetch_files(self, files: Sequence[str]) -> None:
        if not files:
            return
        by_file = {"files": {"terms": {"field": "file", "size": len(files)}}}
        query = {"terms": {"file": files}}
        found = self._client.search(self._index, query=query, size=0, aggs=by_file)
        holding = {bucket["key"] for bucket in found["aggregations"]["files"]["buckets"]}
        self._without_documents = set(files) - holding
        self.prefetch_ids(files)

    def prefetch_ids(self, ids: Sequence[str]) -> None:
        asked = [id for id in ids if id not in self._documents and id not in self._source_files]
        records = self._client.fetch(self._index, [*map(hash64, asked)], ["file"])
        for id, record in zip(asked, records, strict=True):
            self._source_files[id] = record["file"] if record else None

    def documents_from(self, file: str) -> dict[str, Stored]:
        if file in self._without_documents:
            self._without_documents.remove(file)
            return {}
        found = self._client.scan(self._index, {"term": {"file": file}}, ["entry"])
        entries = (record["entry"] for record in found)
        stored = {entry["id"]: Stored(entry["fingerprint"], entry["modified"]) for entry in entries}
        stored = {id: each for id, each in stored.items() if id not in self._gone}
        return stored | self._by_file.get(file, {})

    def source_file(self, id: str) -> str | None:
        if id in self._documents:
            pending = self._documents[id]
            return pending[1] if pending else None
        self.prefetch_ids([id])
        return self._source_files.pop(id)

    def put(self, document: Document, file: str) -> None:
        state = self._file(file) if file else None
        self._documents[document.id] = document, file, state.root if state else ""
        self._source_files.pop(document.id, None)
        self._by_file.setdefault(file, {})[document.id] = Stored(
            document.fingerprint, document.modified
        )
        self._characters += len(document.text)
        self._changed_ids.add(document.id)

    def delete(self, id: str) -> None:
        self._changed_ids.add(id)
        if pending := self._documents.get(id):
            self._by_file[pending[1]].pop(id, None)
        self._documents[id] = None
        self._source_files.pop(id, None)
        self._gone.add(id)

    def move(self, id: str, document: Document, file: str) -> None:
        self.delete(id)
        self.put(document, file)

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        pending, records = self._look_up(ids, ["entry", "content"])
        return chain(pending, map(decode_document, records))

    def text_keys(self, ids: Sequence[str]) -> dict[str, int]:
        pending, records = self._look_up(ids, ["entry.id", "digest"])
        stored = {record["entry"]["id"]: record["digest"] for record in records}
        return stored | {document.id: hash64(document.text) for document in pending}

    def rename_annotations(self, new_ids: Mapping[str, str]) -> None:
        """Move the annotations once the documents are written, since their traces go with this."""
        self._flush()
        super().rename_annotations(new_ids)

    def checkpoint(self) -> None:
        if len(self._documents) >= BATCH_DOCUMENTS or self._characters >= BATCH_CHARACTERS:
            self._flush()

    def take_refusals(self) -> list[Skipped]:
        self._flush()
        refused, self._refused = self._refused, []
        return refused

    def derive_all(self) -> None:
        profile = self._sampled_profile(self._state.header())
        self._analyser = self._analyser.with_profile(profile)
        self._analyse_again(lambda text: True)

    def finish(self) -> None:
        """Make the changes visible, and fit the collection again if it has changed enough."""
        self._flush()
        prune_cluster_names(self._annotations(), self._changed_ids, self.documents)
        self._client.write(
            self._state.delete_action("source", root) for root in self._deleted_sources
        )
        self._publish()
        if self._refused:
            causes = [f"{skip.source}: {skip}".removeprefix(": ") for skip in self._refused]
            raise self._client.refused(causes)

    def _publish(self) -> None:
        while True:
            self._refresh()
            old, size = self._state.header(), self._client.count(self._index, queries.EVERYTHING)
            # A writer that was cut off counted none of its changes.
            changes = max(old.changes_since_fit + self._changes, abs(size - old.fitted_documents))
            new = replace(old, fingerprint=self._analyser.fingerprint, changes_since_fit=changes)
            if is_stale(changes, old.fitted_documents):
                profile = self._adopt(self._sampled_profile(old), old)
                new = replace(new, fit=self._refit(size))
                new = replace(new, fitted_documents=size, changes_since_fit=0)
            else:  # another writer may have changed the profile meanwhile
                profile = self._adopt(Profile.parse(old.profile), old)
            if old.profile or size:
                new = replace(new, profile=str(profile.including(self._find_languages())))
            try:
                if new != old:
                    self._state.replace_header(new)
            except ConflictError:  # another writer finished meanwhile
                self._state.delete_unused_fits(old.fit, new.fit)
            else:
                self._state.delete_unused_fits(old.fit)
                return

    def _look_up(
        self, ids: Sequence[str], fields: list[str]
    ) -> tuple[list[Document], Iterator[Json]]:
        """Return the documents that this writer has yet to send, and the records of the others."""
        pending = [each[0] for id in ids if (each := self._documents.get(id))]
        keys = [hash64(id) for id in ids if id not in self._documents]
        return pending, filter(None, self._client.fetch(self._index, keys, fields))

    def _file(self, file: str) -> FileState | None:
        if file not in self._files and (stored := self._state.get("file", file)):
            self._files[file] = decode_file_state(stored)
        return self._files.get(file)

    def _flush(self) -> None:
        self._write_traces_and_removals()
        added = [pending for pending in self._documents.values() if pending]
        if added and not self._changes:
            self._agree_on_profile([document.text for document, *_ in added])
        actions = self._index_actions(added)
        deletions = [
            {"_op_type": "delete", "_index": self._index, "_id": str(hash64(id))}
            for id, pending in self._documents.items()
            if pending is None
        ]
        # Store the files as unread first, so that a run that resumes knows their documents.
        touched = (self._files.get(file) for file in {file for _, file, _ in added})
        self._client.write(
            self._save_action(replace(state, signature="")) for state in touched if state
        )
        if actions or deletions:
            clear_cache(self._state)
        self._offer(actions)
        self._client.write(deletions)
        for file in self._files.keys() & {skip.source for skip in self._refused}:
            self.mark_unread(file)
        self._client.write(
            self._save_action(state) if state else self._state.delete_action("file", file)
            for file, state in self._files.items()
        )
        self._changes += len(actions) + len(deletions)
        has_written = bool(actions or deletions or self._files)
        self._documents, self._files, self._characters = {}, {}, 0
        if has_written:
            self._refresh()
        if actions or deletions:
            clear_cache(self._state)
        self._by_file, self._gone = {}, set()

    def _offer(self, actions: Sequence[Json]) -> None:
        """Send documents. One that the cluster refuses is noted, and does not stop the run."""
        by_id = {action["_id"]: action for action in actions}
        for refusal in self._client.offer(actions):
            record = by_id[refusal.id]["_source"]
            id, file = record["entry"]["id"], record["file"]
            kind = SkipKind.TOO_LARGE if refusal.is_too_large else SkipKind.MALFORMED
            cause = refusal.cause if id == file else f"{id[:MAX_SHOWN_ID]!r}: {refusal.cause}"
            self._refused.append(Skipped.because(file, kind, cause, None if id == file else 0))

    def _index_actions(self, documents: Sequence[tuple[Document, str, str]]) -> list[Json]:
        analysis = self._analyser.analyse([each for each, *_ in documents], self._progress)
        return [
            {"_index": self._index, "_id": str(record["key"]), "_source": record}
            for record in encode_records(documents, analysis)
        ]

    def _agree_on_profile(self, texts: Sequence[str]) -> None:
        """Adopt the shared profile, which the first batch of any writer sets."""
        while not (header := self._state.header()).profile:
            with suppress(ConflictError):
                profile = Profile.of(texts, header.language)
                self._state.replace_header(replace(header, profile=str(profile)))
        self._analyser = self._analyser.with_profile(Profile.parse(header.profile))

    def _sampled_profile(self, header: Header) -> Profile:
        found = self._client.scan(self._index, queries.EVERYTHING, ["entry", "content"])
        texts = (decode_document(record).text for record in islice(found, MAX_SAMPLED))
        return Profile.of(texts, header.language)

    def _find_languages(self) -> list[int]:
        """Return the number of each language that a document has."""
        each = {code: {"term": {"keywords": language_keyword(Language(code))}} for code in NAMES}
        found = self._client.search(
            self._index, size=0, aggs={"by": {"filters": {"filters": each}}}
        )
        buckets = found["aggregations"]["by"]["buckets"]
        return [Language(code).number for code in NAMES if buckets[code]["doc_count"]]

    def _adopt(self, profile: Profile, header: Header) -> Profile:
        """Switch to a profile, and analyse again the documents for which that matters."""
        earlier = {self._analyser.profile, *map(Profile.parse, filter(None, [header.profile]))} - {
            profile
        }
        self._analyser = self._analyser.with_profile(profile)
        if earlier:
            self._analyse_again(lambda text: any(profile.differs_on(text, e) for e in earlier))
        return profile

    def _analyse_again(self, is_affected: Callable[[str], bool]) -> None:
        """Analyse the affected documents again, but for any that another writer changes first."""
        found = self._client.scan(
            self._index, queries.EVERYTHING, ["entry", "content", "file", "root"]
        )
        stored = ((decode_document(record), record) for record in found)
        affected = (pair for pair in stored if is_affected(pair[0].text))
        for batch in grouped(affected, BATCH_CHARACTERS, lambda pair: len(pair[0].text)):
            actions = self._index_actions([(each, r["file"], r["root"]) for each, r in batch])
            self._offer([a | r["unchanged"] for a, (_, r) in zip(actions, batch, strict=True)])
            self._changes += len(actions)
        self._refresh()

    def _save_action(self, state: FileState) -> Json:
        return self._state.put_action("file", state.id, asdict(state), state.root)

    def _refresh(self) -> None:
        self._client.refresh(f"{self._index},{self._state.index}")

    def _refit(self, size: int) -> str:
        """Fit on the documents with the lowest keys, which are an even sample. Return its name."""
        self._progress("Tuning to the collection", 0, None)
        found = self._client.scan(self._index, queries.EVERYTHING, ["digest", "analysis"])
        sample = list(islice(found, MAX_SAMPLED))
        analysis = decode_analysis(sample) if sample else self._analyser.analyse([])
        name = os.urandom(8).hex()
        self._state.put("fit", name, pack(Sample.from_analysis(analysis, size).arrays()))
        return name


def decode_file_state(content: Json) -> FileState:
    skips = tuple(Skipped.from_stored(**skip) for skip in content.pop("skips"))
    columns = content.pop("columns", None)
    content["shadowed_ids"] = tuple(content.get("shadowed_ids", ()))
    return FileState(**content, skips=skips, columns=Fields(**columns) if columns else None)
