"""The one writer of an embedded index.

A commit writes and syncs new derived files, then commits the documents and the manifest that
names those files in one SQLite transaction. Killed at any step, it leaves the old generation or
the new one, whole, and at worst some files that the next writer sweeps away.
"""

import json
import logging
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields, replace
from functools import partial
from itertools import chain
from pathlib import Path

from index.analysis.analyser import Analyser
from index.analysis.analysis import Text, passages_of
from index.analysis.profile import Profile
from index.base.errors import DamagedFileError
from index.base.files import delete_files
from index.base.progress import Progress
from index.readers import TextCache
from index.store.cluster_names import prune_cluster_names
from index.store.collection import Settings, default_language
from index.store.embedded.backlog import Backlog
from index.store.embedded.cache import CACHE, cached_files
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import explaining_failures
from index.store.embedded.generation import Generation
from index.store.embedded.integrity import MISREADINGS, open_generation, require_same_documents
from index.store.embedded.manifest import Manifest
from index.store.embedded.segment_writer import SegmentWriter
from index.store.embedded.sync_state import SyncState
from index.store.embedded.whoosh_index import WhooshIndex
from index.sync.signatures import Signature
from index.text.boilerplate import Boilerplate
from index.text.descriptors import Descriptors
from index.text.documents import Document

BATCH_CHARACTERS = 40_000_000  # about 30,000 news stories, and 600 MB of memory
BATCH_DOCUMENTS = 50_000
BATCH_SECONDS = 30  # An interruption loses at most this much reading, and its analysis.
VACUUM_BYTES = 16_000_000  # One deletion justifies rewriting this much of the store.


class EmbeddedWriter(SyncState):
    """The embedded `IndexWriter`. Its owner holds the index's lock, and calls `finish` last."""

    def __init__(
        self, folder: Path, store: DocumentStore, home: str, settings: Settings, progress: Progress
    ) -> None:
        super().__init__(store, home)
        self._folder, self._progress = folder, progress
        self.cache_folder: Path | None = folder / CACHE
        store.begin_writing()
        self._published = store.manifest_or_blank()
        remembered = json.loads(store.setting("analysis") or "{}")
        chosen = {name: value for name, value in vars(settings).items() if value is not None}
        remembered.setdefault("language", default_language(store.setting("measure")))
        manifest = replace(self._published, **remembered | chosen).at(home)
        self._analyser = Analyser.open(manifest.knowledge, manifest.encoder, folder / CACHE)
        self._manifest = replace(manifest, knowledge=self._analyser.knowledge.name)
        if _model_names(self._manifest) != _model_names(self._published) or not manifest.home:
            self._manifest = replace(self._manifest, home=home)
        self._is_derived_afresh, self._deletions = False, 0
        self._format, self._changed_ids = store.format, set[str]()
        self._begin()
        if not self._is_current() or self._changes_language():
            self.derive_all()

    def prefetch_ids(self, ids: Sequence[str]) -> None:
        self._store.note_absent(ids)

    def put(self, document: Document, file: str) -> None:
        self.delete(document.id)
        self._added.add(self._store.insert(document, file), document)

    def delete(self, id: str) -> None:
        doc_id = self._store.doc_id_of(id)
        if doc_id is not None:
            if self._analyser.encoder:
                self._to_forget += self._store.documents([doc_id])
            self._store.run("DELETE FROM documents WHERE number = ?", doc_id)
            self._deletions += 1
            self._changed_ids.add(id)
            if not self._added.discard(doc_id):
                self._deleted.append(doc_id)

    def move(self, id: str, document: Document, file: str) -> None:
        """Move a document. It is analysed again only if its file's own name has changed."""
        (old,), doc_id = self.documents([id]), self._store.doc_id_of(id)
        if (
            doc_id is None
            or doc_id in self._added.documents
            or Descriptors.from_document(old) != Descriptors.from_document(document)
        ):
            self.delete(id)
            self.put(document, file)
            return
        if document.id != id:
            self.delete(document.id)
        self._store.relocate(doc_id, document, file)
        self._moved.append(doc_id)

    def checkpoint(self) -> None:
        is_late = time.monotonic() - self._begun > BATCH_SECONDS
        if self._is_full() or (is_late and self._added.documents):
            self._commit(is_last=False)
            self._begin()

    def finish(self) -> None:
        prune_cluster_names(self._annotations, self._changed_ids, self.documents)
        self._commit(is_last=True)
        has_upgraded = self._format < self._store.format
        # SQLite zeroes a deleted row, but not the copies that it left when it moved the row.
        # Earlier formats did not even zero it.
        if has_upgraded or self._deletions * VACUUM_BYTES >= self._store.size:
            self._store.shrink()

    def derive_all(self) -> None:
        """Start the derived files afresh from the store. Readers keep the old ones until then."""
        if not self._is_derived_afresh:
            self._derive_all(self._profile())

    def _derive_all(self, profile: Profile) -> None:
        self._store.verify()
        self._store.compress_texts()
        self._is_derived_afresh = True
        old = self._manifest
        blank = Manifest(old.generation, old.knowledge, old.encoder, old.language, str(profile))
        with explaining_failures(self._folder):
            writer = self._segment_writer(replace(blank, home=old.home, stop_words=old.stop_words))
            self._forget_batch(profile)
            for doc_id, document in self._store.every_document():
                self._added.add(doc_id, document)
                if self._is_full():
                    writer.add_documents(self._added)
                    self._forget_batch(profile)
            writer.add_documents(self._added)
            self._manifest = writer.commit(refit=False)
        self._forget_batch()

    def _is_current(self) -> bool:
        if not self._manifest.is_derived_with(self._analyser.fingerprint):
            return False
        try:
            generation = open_generation(self._folder, self._manifest, self._analyser)
            require_same_documents(generation, self._store, quickly=False)
        except DamagedFileError as error:
            self._store.verify()
            _report_repair(error)
            return False
        return True

    def _changes_language(self) -> bool:
        """Return whether the user has chosen a language that the documents were not analysed in."""
        if self._manifest.language == self._published.language:
            return False
        return self._profile().languages != Profile.parse(self._manifest.profile).languages

    def _profile(self) -> Profile:
        added = self._added.documents
        older = self._store.texts(below=next(iter(added), None))
        texts = chain(older, (document.text for document in added.values()))
        return Profile.of(texts, self._manifest.language)

    def _is_full(self) -> bool:
        added = self._added
        return added.characters >= BATCH_CHARACTERS or len(added.documents) >= BATCH_DOCUMENTS

    def _begin(self) -> None:
        self._store.begin_writing()
        self._forget_batch()
        self._begun = time.monotonic()

    def _forget_batch(self, profile: Profile | None = None) -> None:
        manifest = self._manifest

        def guess(texts: Iterable[str]) -> Profile:
            if profile or manifest.segments:
                return profile or Profile.parse(manifest.profile)
            return Profile.of(texts, manifest.language)

        self._added = Backlog(self._analyser, guess)
        self._deleted: list[int] = []
        self._moved: list[int] = []
        self._to_forget: list[Document] = []  # deleted, and still in the encoder's cache

    def _commit(self, is_last: bool) -> None:
        analyser = self._analyser.with_profile(Profile.parse(self._manifest.profile))
        erase_cached_vectors(analyser, self._to_forget, self._added.documents.values())
        try:
            manifest = self._derive_batch(is_last)
        except (DamagedFileError, *MISREADINGS) as error:
            if not (damage := self._find_damage(error)):
                raise
            _report_repair(damage)
            self._derive_all(self._profile())
            manifest = self._derive_batch(is_last)
        is_new = replace(manifest, generation=self._published.generation) != self._published
        if is_new:
            self._published = self._manifest = replace(manifest, stamp=os.urandom(8).hex())
            self._store.set_setting("manifest", self._published.text())
            # The user's choices, kept apart so that they outlive a damaged manifest.
            analysis = {each.name: getattr(manifest, each.name) for each in fields(Settings)}
            self._store.set_setting("analysis", json.dumps(analysis))
            self._store.mark_format()
            delete_files(cached_files(self._folder))  # early too, in case the process is killed
        if is_last:  # not earlier, so that a moved file still finds its text
            erase_cached_texts(self._folder, self._store)
        self._store.commit()
        delete_files(self._published.orphan_files(self._folder))
        if is_new:  # last, since a reader that finds its derived files gone caches nothing more
            delete_files(cached_files(self._folder))

    def _find_damage(self, error: Exception) -> DamagedFileError | None:
        """Return the damage to a derived file that would explain an error, if there is any."""
        if isinstance(error, DamagedFileError):  # found by a merge or a fit, which verify first
            return error
        try:
            for entry in self._manifest.files():
                entry.open(self._folder).verify()
        except DamagedFileError as damage:
            return damage
        return None

    def _derive_batch(self, is_last: bool) -> Manifest:
        """Analyse the batch into segments.

        The first batch, and each new fit, renews the profile.
        """
        profile = before = Profile.parse(self._manifest.profile)
        changes = len(self._added.documents) + len(self._deleted)
        with explaining_failures(self._folder):
            writer = self._segment_writer(self._manifest)
            if (changes and not self._manifest.segments) or (is_last and writer.is_stale(changes)):
                profile = self._profile()
            if profile.languages != before.languages and self._manifest.segments:
                self._derive_all(profile)
                writer = self._segment_writer(self._manifest)
            writer.delete_documents(self._deleted)
            writer.change_keywords(self._moved, self._store.documents)
            writer.change_profile(profile, self._indexed_documents(), self._store.documents)
            writer.add_documents(self._added, refit=is_last)
            return writer.commit(refit=is_last)

    def _indexed_documents(self) -> Iterator[tuple[int, Document]]:
        if self._manifest.segments:
            added = self._added.documents
            yield from (pair for pair in self._store.every_document() if pair[0] not in added)

    def _segment_writer(self, manifest: Manifest) -> SegmentWriter:
        current = partial(Generation, self._folder, manifest, self._analyser)
        return WhooshIndex(current).writer(self._progress)


def _report_repair(damage: DamagedFileError) -> None:
    logging.getLogger("searcher").warning("%s. Deriving the index again", damage)


def _model_names(manifest: Manifest) -> tuple[str, str]:
    return manifest.knowledge, manifest.encoder


def erase_cached_texts(folder: Path, store: DocumentStore) -> None:
    """Erase the parsed text of each file that has gone, has changed, or had a document removed."""
    with closing(TextCache(folder / CACHE)) as cache:
        if cache.exists:
            query = "SELECT signature FROM files WHERE id NOT IN (SELECT file FROM removals)"
            cache.retain(_cache_keys(store.column(query)))


def erase_cached_vectors(
    analyser: Analyser, deleted: Iterable[Document], added: Iterable[Document]
) -> None:
    """Erase the encoder's vectors of deleted passages, but for those that an edit has kept."""
    if analyser.encoder and (texts := _passage_texts(deleted, analyser.boilerplate)):
        analyser.encoder.forget(texts - _passage_texts(added, analyser.boilerplate))


def _passage_texts(documents: Iterable[Document], boilerplate: Boilerplate) -> set[str]:
    """Return each passage with and without its boilerplate, since either may have been encoded."""
    texts = (Text(each.text, Descriptors.from_document(each)) for each in documents)
    passages = (each for text in texts for each in passages_of(text, boilerplate))
    return {text for each in passages for text in (each.text, each.own_text.strip())}


def _cache_keys(signatures: Iterable[str]) -> set[str]:
    return {key for each in signatures for key in Signature.parse(each).cache_keys}
