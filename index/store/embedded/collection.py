"""The embedded backend: a folder with a SQLite store and the files derived from it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from index.analysis.analyser import Analyser
from index.base.errors import DamagedFileError, SearcherError
from index.base.progress import Progress, silently
from index.knowledge.knowledge import WIKIPEDIA
from index.readers import id_of
from index.retrieval.quiet_whoosh import searching
from index.store.annotations import Annotations
from index.store.collection import (
    KeyPhraseSource,
    Settings,
    refuse_key_phrases,
)
from index.store.embedded.annotations import EmbeddedAnnotations, EmbeddedLabels
from index.store.embedded.backups import (
    backup_path,
    load_backup,
    open_backup,
    set_store_aside,
    write_backup,
)
from index.store.embedded.cache import CACHE
from index.store.embedded.database import FORMAT
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import STORE, explaining_failures, needs_rebuild
from index.store.embedded.folder import claim_folder, open_for_writing
from index.store.embedded.generation import Generation
from index.store.embedded.integrity import (
    MISREADINGS,
    find_faults,
    open_generation,
    require_same_documents,
    require_sound_files,
)
from index.store.embedded.manifest import DERIVED, Manifest
from index.store.embedded.read_only import (
    ReadOnlyWriter,
    is_read_only,
    make_private_copy,
    private_copy,
)
from index.store.embedded.snapshot import EmbeddedSnapshot, SharedGeneration
from index.store.embedded.sync_state import SyncState
from index.store.embedded.whoosh_index import WhooshIndex
from index.store.labels import apply_history
from index.sync.summaries import SourceSummary, summarise
from index.sync.writer import IndexWriter
from index.text.documents import Document

if TYPE_CHECKING:
    from index.store.embedded.writer import EmbeddedWriter


class EmbeddedCollection:
    def __init__(
        self,
        folder: Path,
        progress: Progress = silently,
        key_phrases: KeyPhraseSource = refuse_key_phrases,
    ) -> None:
        """Open nothing yet. `progress` is told if the documents must be analysed again."""
        self._folder, self._progress = folder.absolute(), progress
        self._shown, self._key_phrases = folder, key_phrases
        self._idle: list[DocumentStore] = []
        self._published: SharedGeneration | None = None

    @property
    def location(self) -> str:
        return str(self._read_folder)

    @property
    def annotations(self) -> Annotations:
        return Annotations(self._reading_annotations, self._writing_annotations)

    @property
    def exists(self) -> bool:
        return (self._folder / STORE).exists()

    @contextmanager
    def snapshot(self) -> Iterator[EmbeddedSnapshot]:
        with self._published_store() as (published, store):
            try:
                yield EmbeddedSnapshot(published, store, self._key_phrases)
            except MISREADINGS:
                require_sound_files(published.generation)
                raise

    @contextmanager
    def writing(self, settings: Settings, progress: Progress) -> Iterator[IndexWriter]:
        if settings == Settings() and is_read_only(self._folder):
            with self._published_store() as (_, store):
                yield ReadOnlyWriter(store, id_of(self._folder), self._shown)
            return
        if not self.exists:  # so that a slip in a setting leaves no empty index behind
            Analyser.open(
                settings.knowledge or WIKIPEDIA, settings.encoder or "", self._folder / CACHE
            )
        with claim_folder(self._folder, self._shown), open_for_writing(self._folder) as store:
            writer = self._writer(store, settings, progress)
            yield writer
            writer.finish()

    def whoosh(self) -> searching.Searcher:
        return WhooshIndex(self._latest_generation).searcher()

    def rebuild(self, progress: Progress) -> None:
        self._require_index()  # so that a mistyped folder does not become an empty one
        DocumentStore(self._folder).close()
        with claim_folder(self._folder, self._shown), open_for_writing(self._folder) as store:
            writer = self._writer(store, Settings(), progress)
            writer.derive_all()
            writer.finish()
            store.shrink()

    def back_up(self, path: Path) -> Path:
        self._require_index()
        with closing(DocumentStore(self._folder)) as store:
            write_backup(store, path := backup_path(path))
        return path

    def restore(self, path: Path, progress: Progress) -> Path | None:
        """Load a backup in one transaction, so that readers never see a mixture."""
        with (
            open_backup(path) as backup,
            claim_folder(self._folder, self._shown, is_restoring=True),
        ):
            with explaining_failures(self._folder):
                kept = set_store_aside(self._folder)
            is_replacing = self.exists
            with open_for_writing(self._folder) as store:
                store.begin_writing()  # first, so that no rating slips in after the copy
                if is_replacing:
                    self.back_up(kept)
                load_backup(store, backup)
                self._writer(store, Settings(), progress).finish()
        return kept if kept.exists() else None

    def export(self) -> Iterator[Document]:
        with self._store() as store:
            history = EmbeddedLabels(store).read_history()
            yield from (apply_history(document, history) for _, document in store.every_document())

    def has_read(self, file: str) -> bool:
        with self._store() as store:
            return bool(store.value("SELECT 1 FROM files WHERE id = ?", file))

    def source_files(self, ids: Sequence[str]) -> list[str | None]:
        with self._store() as store:
            return [store.value_for_id("file", id) or None for id in ids]

    def facts(self) -> Mapping[str, Any]:
        with self._published_store() as (published, store):
            generation = published.generation
            manifest = generation.manifest
            labels = store.rows(
                "SELECT label, count(*) FROM documents WHERE label IS NOT NULL GROUP BY label"
            )
            paths = [generation.folder / STORE]
            paths += [generation.folder / DERIVED / file.name for file in manifest.files()]
            return {
                "documents": len(generation),
                "format": FORMAT,
                "labels": EmbeddedLabels(store).adjust_counts(dict(labels)),
                "sources": store.column("SELECT root FROM sources ORDER BY root"),
                **generation.analyser.knowledge.languages.facts(),
                "knowledge": manifest.knowledge,
                "encoder": manifest.encoder or None,
                "fingerprint": manifest.fingerprint,
                "generation": manifest.generation,
                "segments": len(manifest.segments),
                "bytes": sum(_file_size(path) for path in paths),
            }

    def sources(self) -> list[SourceSummary]:
        with self._store() as store:
            store.begin_reading()
            state = SyncState(store)
            counts = dict(store.rows("SELECT file, count(*) FROM documents GROUP BY file"))
            return [summarise(each, state.files(each.root), counts) for each in state.sources()]

    def check(self) -> list[str]:
        with self._store() as store:
            return find_faults(self._read_folder, store)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._published = None

    @property
    def _read_folder(self) -> Path:
        return private_copy(self._folder) or self._folder

    def _latest_generation(self) -> Generation:
        with self._published_store() as (published, _):
            return published.generation

    @contextmanager
    def _published_store(self) -> Iterator[tuple[SharedGeneration, DocumentStore]]:
        """Yield the latest generation, and the store in a read transaction that matches it."""
        failed = None
        while True:
            with self._store() as store:
                store.begin_reading()
                text = ""
                try:
                    published = self._open(text := store.manifest_text(), store)
                except DamagedFileError as error:
                    if text == failed:
                        raise needs_rebuild(error) from error
                    failed = text  # a writer may just have swept this generation away
                    continue
                if published:
                    yield published, store
                    return
            self._catch_up("the release or the knowledge base has changed")

    def _open(self, text: str, store: DocumentStore) -> SharedGeneration | None:
        """Open a manifest's generation. Return None if it must be derived again."""
        if (published := self._published) and published.manifest_text == text:
            return published
        manifest = Manifest.parse(text).at(id_of(self._folder))
        try:
            analyser = Analyser.open(manifest.knowledge, manifest.encoder, store.folder / CACHE)
        except SearcherError as error:  # `rebuild` cannot mend a damaged knowledge base
            raise SearcherError(f"the index at {self._shown} cannot be read: {error}") from error
        if manifest.segments and not manifest.is_derived_with(analyser.fingerprint):
            return None
        generation = open_generation(store.folder, manifest, analyser)
        require_same_documents(generation, store, quickly=True)
        published = self._published = SharedGeneration(text, generation)
        return published

    def _catch_up(self, cause: str) -> None:
        """Run an empty write, which derives what is out of date and follows moved sources."""

        def write(folder: Path) -> None:
            with closing(DocumentStore(folder)) as store:
                self._writer(store, Settings(), self._progress).finish()

        try:
            if is_read_only(self._folder):
                make_private_copy(self._folder, write)
            else:
                with self.writing(Settings(), self._progress):
                    pass
        except SearcherError as error:
            raise SearcherError(
                f"{cause}, so the index must be brought up to date, but: {error.cause}",
                error.remedy,
            ) from error

    def _writer(
        self, store: DocumentStore, settings: Settings, progress: Progress
    ) -> "EmbeddedWriter":
        from index.store.embedded.writer import EmbeddedWriter
        from index.sync.moves import follow_index

        writer = EmbeddedWriter(store.folder, store, id_of(self._folder), settings, progress)
        follow_index(writer)
        return writer

    @contextmanager
    def _store(self) -> Iterator[DocumentStore]:
        store = self._idle_store() or self._new_store()
        try:
            yield store
        finally:
            store.end_reading()
            self._idle.append(store)

    @contextmanager
    def _reading_annotations(self) -> Iterator[EmbeddedAnnotations]:
        with self._store() as store:
            store.begin_reading()
            yield EmbeddedAnnotations(store)

    @contextmanager
    def _writing_annotations(self) -> Iterator[EmbeddedAnnotations]:
        with self._store() as store:
            store.begin_writing()
            yield EmbeddedAnnotations(store)
            store.commit()

    def _idle_store(self) -> DocumentStore | None:
        folder = self._read_folder
        with suppress(IndexError):  # asking first would race with other threads
            while not ((store := self._idle.pop()).is_current and store.folder == folder):
                store.close()
            return store
        return None

    def _new_store(self) -> DocumentStore:
        self._require_index()
        if copy := private_copy(self._folder):
            store = DocumentStore(copy)
            store.refuse_writes(self._shown)
            return store
        with ExitStack() as opened:
            store = opened.enter_context(closing(DocumentStore(self._folder)))
            sync_state = SyncState(store, id_of(self._folder))
            if not _has_moved(sync_state):
                opened.pop_all()
                return store
        self._catch_up("its folder has moved")
        return self._new_store()

    def _require_index(self) -> None:
        with explaining_failures(self._folder):
            if not self.exists:
                raise SearcherError(
                    f"no index at {self._shown}", "Create one with: searcher index FOLDER"
                )


def _has_moved(state: SyncState) -> bool:
    if not state.has_other_homes():
        return False
    from index.sync.moves import find_move

    return bool(find_move(state))


def _file_size(path: Path) -> int:
    with suppress(FileNotFoundError):  # swept by a writer meanwhile
        return path.stat().st_size
    return 0
