"""The one writer of an embedded index.

A commit writes and syncs new derived files, then commits the documents and the manifest that
names those files in one SQLite transaction. Killed at any step, it leaves the old generation or
the new one, whole, and at worst some files that the next writer sweeps away.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path

from index.analysis.analyser import Analyser
from index.analysis.profile import Profile
from index.backends.collection import Settings, unchosen_language
from index.backends.embedded.cache import CACHE, cached_files
from index.backends.embedded.failures import explaining_failures
from index.backends.embedded.generation import Generation
from index.backends.embedded.integrity import open_generation
from index.backends.embedded.labels import EmbeddedLabels
from index.backends.embedded.manifest import Manifest
from index.backends.embedded.segment_writer import SegmentWriter
from index.backends.embedded.store import Store
from index.backends.embedded.whoosh_index import WhooshIndex
from index.base.errors import DamagedFileError
from index.base.hashing import key_of
from index.base.progress import Progress
from index.ingest.readers import Skipped
from index.ingest.writer import FileState, Source, Stored
from index.text.documents import Document

BATCH_CHARACTERS = 40_000_000  # about 30,000 news stories, and 600 MB of memory
BATCH_DOCUMENTS = 50_000
BATCH_SECONDS = 30  # of reading; the most that an interruption loses, with their analysis


class EmbeddedWriter:
    """An `IndexWriter`. Whoever makes one holds the index's lock, and calls `finish`."""

    def __init__(self, folder: Path, store: Store, settings: Settings, progress: Progress) -> None:
        self._folder, self._store, self._progress = folder, store, progress
        self.cache_folder: Path | None = folder / CACHE
        self._begin()
        self._published = _published_in(store)
        remembered = json.loads(store.setting("analysis") or "{}")
        chosen = {name: value for name, value in vars(settings).items() if value is not None}
        remembered.setdefault("language", unchosen_language(store.setting("measure")))
        manifest = replace(self._published, **remembered | chosen)
        self._analyser = Analyser.open(manifest.knowledge, manifest.encoder, folder / CACHE)
        self._manifest = replace(manifest, knowledge=self._analyser.knowledge.name)
        self._is_derived_afresh = False
        if not self._is_current() or self._changes_language():
            self.derive_all()

    def sources(self) -> list[Source]:
        rows = self._store.column("SELECT source FROM sources ORDER BY root")
        return [Source.read(json.loads(row)) for row in rows]

    def put_source(self, source: Source) -> None:
        text = json.dumps(asdict(source))
        # A run that finds nothing new writes nothing.
        if text != self._store.value("SELECT source FROM sources WHERE root = ?", source.root):
            self._store.run("REPLACE INTO sources VALUES (?, ?)", source.root, text)

    def delete_source(self, root: str) -> None:
        self._store.run("DELETE FROM sources WHERE root = ?", root)

    def files(self, root: str) -> list[FileState]:
        query = "SELECT id, signature, skips, tolerated FROM files WHERE root = ?"
        rows = self._store.rows(query, root)
        return [
            FileState(id, root, signature, _skips_of(id, skips), tolerated)
            for id, signature, skips, tolerated in rows
        ]

    def put_file(self, state: FileState) -> None:
        skips = json.dumps([(skip.reason, skip.line, skip.kind) for skip in state.skips])
        row = (state.id, state.root, state.signature, skips, state.tolerated)
        self._store.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", *row)

    def delete_file(self, file: str) -> None:
        self._store.run("DELETE FROM files WHERE id = ?", file)

    def mark_unread(self, file: str) -> None:
        self._store.run("UPDATE files SET signature = '' WHERE id = ?", file)

    def expect_files(self, files: Sequence[str]) -> None:
        """The store is near enough to be asked one at a time."""

    def expect_documents(self, ids: Sequence[str]) -> None:
        """Likewise."""

    def documents_from(self, file: str) -> dict[str, Stored]:
        rows = self._store.rows(
            "SELECT id, fingerprint, modified FROM documents WHERE file = ?", file
        )
        return {id: Stored(fingerprint, modified) for id, fingerprint, modified in rows}

    def holder(self, id: str) -> str | None:
        file: str | None = self._store.value_for_id("file", id)
        return file

    def put(self, document: Document, file: str) -> None:
        self.delete(document.id)
        self._added[self._store.insert(document, file)] = document
        self._characters += len(document.text)

    def delete(self, id: str) -> None:
        doc_id = self._store.doc_id_of(id)
        if doc_id is not None:
            self._store.run("DELETE FROM documents WHERE number = ?", doc_id)
            if self._added.pop(doc_id, None) is None:
                self._deleted.append(doc_id)

    def text_key(self, id: str) -> int:
        return key_of(self._store.value("SELECT text FROM documents WHERE id = ?", id))

    def rename_in_ratings(self, old: str, new: str) -> None:
        self._store.run("UPDATE ratings SET id_a = ? WHERE id_a = ?", new, old)
        self._store.run("UPDATE ratings SET id_b = ? WHERE id_b = ?", new, old)
        EmbeddedLabels(self._store).rename({old: new})

    def checkpoint(self) -> None:
        is_late = time.monotonic() - self._begun > BATCH_SECONDS
        if self._is_full() or (is_late and self._added):
            self._commit(is_last=False)
            self._begin()

    def finish(self) -> None:
        self._commit(is_last=True)

    def take_refusals(self) -> list[Skipped]:
        return []

    def derive_all(self) -> None:
        """Start the derived files afresh from the store. Readers keep the old ones until then."""
        if not self._is_derived_afresh:
            self._derive_all(self._profile())

    def _derive_all(self, profile: Profile) -> None:
        self._is_derived_afresh = True
        old = self._manifest
        blank = Manifest(old.generation, old.knowledge, old.encoder, old.language, str(profile))
        with explaining_failures(self._folder):
            writer = self._segment_writer(blank)
            self._forget_batch()
            for doc_id, document in self._store.every_document():
                self._added[doc_id] = document
                self._characters += len(document.text)
                if self._is_full():
                    writer.add_documents(self._added)
                    self._forget_batch()
            writer.add_documents(self._added)
            self._manifest = writer.commit(refit=False)
        self._forget_batch()

    def _is_current(self) -> bool:
        try:
            open_generation(self._folder, self._manifest, self._analyser)
        except DamagedFileError:
            return False
        return self._manifest.fingerprint == self._analyser.fingerprint

    def _changes_language(self) -> bool:
        """Whether the user has just chosen another one than the documents were analysed in."""
        if self._manifest.language == self._published.language:
            return False
        return self._profile().language != Profile.parse(self._manifest.profile).language

    def _profile(self) -> Profile:
        return Profile.of(self._store.texts(), self._manifest.language)

    def _is_full(self) -> bool:
        return self._characters >= BATCH_CHARACTERS or len(self._added) >= BATCH_DOCUMENTS

    def _begin(self) -> None:
        self._store.run("BEGIN IMMEDIATE")
        self._forget_batch()
        self._begun = time.monotonic()

    def _forget_batch(self) -> None:
        self._added: dict[int, Document] = {}
        self._deleted: list[int] = []
        self._characters = 0

    def _commit(self, is_last: bool) -> None:
        try:
            manifest = self._derive_batch(is_last)
        except DamagedFileError:  # found by a merge, which reads every byte
            self._derive_all(self._profile())
            manifest = self._derive_batch(is_last)
        stale = []
        if replace(manifest, generation=self._published.generation) != self._published:
            self._published = self._manifest = replace(manifest, stamp=os.urandom(8).hex())
            self._store.set_setting("manifest", self._published.text())
            # The user's choices, kept apart so that they outlive a damaged manifest.
            analysis = {each.name: getattr(manifest, each.name) for each in fields(Settings)}
            self._store.set_setting("analysis", json.dumps(analysis))
            self._store.mark_format()
            stale = cached_files(self._folder)
        self._store.run("COMMIT")
        for path in stale + self._published.unnamed_files(self._folder):
            with suppress(OSError):  # Windows keeps a file that a reader has mapped
                path.unlink()

    def _derive_batch(self, is_last: bool) -> Manifest:
        """The profile is taken with the first batch, and again with each new fit."""
        profile = before = Profile.parse(self._manifest.profile)
        changes = len(self._added) + len(self._deleted)
        with explaining_failures(self._folder):
            writer = self._segment_writer(self._manifest)
            if (changes and not self._manifest.segments) or (is_last and writer.is_stale(changes)):
                profile = self._profile()
            if profile.language != before.language:
                self._derive_all(profile)
                writer = self._segment_writer(self._manifest)
            writer.delete_documents(self._deleted)
            writer.change_profile(profile, self._indexed_documents())
            writer.add_documents(self._added)
            return writer.commit(refit=is_last)

    def _indexed_documents(self) -> Iterator[tuple[int, Document]]:
        if self._manifest.segments:
            yield from (pair for pair in self._store.every_document() if pair[0] not in self._added)

    def _segment_writer(self, manifest: Manifest) -> SegmentWriter:
        current = partial(Generation, self._folder, manifest, self._analyser)
        return WhooshIndex(current).writer(self._progress)


def _published_in(store: Store) -> Manifest:
    """A damaged manifest counts as a blank one, whose fingerprint matches no analyser."""
    try:
        return Manifest.parse(store.manifest_text())
    except DamagedFileError:
        return Manifest()


def _skips_of(file: str, text: str) -> tuple[Skipped, ...]:
    return (
        () if text == "[]" else tuple(Skipped.from_stored(file, *skip) for skip in json.loads(text))
    )
