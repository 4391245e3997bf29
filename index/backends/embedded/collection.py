"""The embedded backend: a folder with a SQLite store and the files derived from it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from index.analysis.analyser import Analyser
from index.backends.collection import Label, Rating, Settings
from index.backends.embedded.cache import CACHE, sweep_cache
from index.backends.embedded.failures import STORE, EmptyStoreError, explaining_failures
from index.backends.embedded.generation import Generation
from index.backends.embedded.integrity import find_faults, open_generation
from index.backends.embedded.labels import EmbeddedLabels
from index.backends.embedded.lock import LOCK, TURNSTILE, writer_lock
from index.backends.embedded.manifest import DERIVED, Manifest
from index.backends.embedded.ratings import add_ratings, read_ratings, replace_ratings, undo_rating
from index.backends.embedded.snapshot import EmbeddedSnapshot, Published
from index.backends.embedded.store import FORMAT, Store
from index.backends.embedded.whoosh_index import WhooshIndex
from index.backends.embedded.writer import EmbeddedWriter
from index.backends.labels import with_label
from index.base.errors import DamagedFileError, SearcherError
from index.base.progress import Progress, silently
from index.knowledge.knowledge import WIKIPEDIA
from index.retrieval.quiet_whoosh import searching
from index.text.documents import Document


class EmbeddedCollection:
    def __init__(self, folder: Path, progress: Progress = silently) -> None:
        """`progress` hears of the re-derivation that a new knowledge base sets off."""
        self._folder, self._progress = folder.absolute(), progress
        self._shown = folder
        self._idle: list[Store] = []
        self._published: Published | None = None

    @property
    def location(self) -> str:
        return str(self._folder)

    @property
    def exists(self) -> bool:
        return (self._folder / STORE).exists()

    @contextmanager
    def snapshot(self) -> Iterator[EmbeddedSnapshot]:
        with self._store() as store:
            yield EmbeddedSnapshot(self._begin_reading(store), store)

    @contextmanager
    def writing(self, settings: Settings, progress: Progress) -> Iterator[EmbeddedWriter]:
        if not self.exists:  # so that a slip in a setting leaves no empty index behind
            Analyser.open(
                settings.knowledge or WIKIPEDIA, settings.encoder or "", self._folder / CACHE
            )
        with ExitStack() as held:
            with explaining_failures(self._folder):
                self._claim_folder()
            held.enter_context(writer_lock(self._folder))
            store = held.enter_context(closing(Store(self._folder, create=True)))
            writer = EmbeddedWriter(self._folder, store, settings, progress)
            yield writer
            writer.finish()

    def whoosh(self) -> searching.Searcher:
        return WhooshIndex(self._latest_generation).searcher()

    def rebuild(self, progress: Progress) -> None:
        with self._store():  # so that a mistyped folder does not become an empty index
            pass
        with self.writing(Settings(), progress) as writer:
            writer.derive_all()

    def export(self) -> Iterator[Document]:
        with self._store() as store:
            history = EmbeddedLabels(store).history()
            yield from (with_label(document, history) for _, document in store.every_document())

    def has_read(self, file: str) -> bool:
        with self._store() as store:
            return bool(store.value("SELECT 1 FROM files WHERE id = ?", file))

    def ratings(self) -> list[Rating]:
        with self._store() as store:
            return read_ratings(store)

    def add_ratings(self, ratings: Sequence[Rating]) -> None:
        with self._store() as store:
            add_ratings(store, ratings)

    def replace_ratings(self, id_a: str, id_b: str, ratings: Sequence[Rating]) -> None:
        with self._store() as store:
            replace_ratings(store, id_a, id_b, ratings)

    def undo_rating(self) -> Rating | None:
        with self._store() as store:
            return undo_rating(store)

    def add_labels(self, labels: Sequence[Label]) -> None:
        with self._store() as store:
            EmbeddedLabels(store).add(labels)
        sweep_cache(self._folder)

    def undo_labels(self) -> list[Label]:
        with self._store() as store:
            undone = EmbeddedLabels(store).undo()
        sweep_cache(self._folder)
        return undone

    def default_measure(self) -> str | None:
        with self._store() as store:
            return store.setting("measure")

    def set_default_measure(self, measure: str | None) -> None:
        with self._store() as store:
            store.set_setting("measure", measure)

    def facts(self) -> Mapping[str, Any]:
        with self._store() as store:
            generation = self._begin_reading(store).generation
            manifest = generation.manifest
            labels = store.rows(
                "SELECT label, count(*) FROM documents WHERE label IS NOT NULL GROUP BY label"
            )
            paths = [self._folder / STORE]
            paths += [self._folder / DERIVED / file.name for file in manifest.files()]
            return {
                "documents": len(generation),
                "format": FORMAT,
                "labels": EmbeddedLabels(store).over_counts(dict(labels)),
                "sources": store.column("SELECT root FROM sources ORDER BY root"),
                "language": generation.analyser.knowledge.language.code,
                "knowledge": manifest.knowledge,
                "encoder": manifest.encoder or None,
                "fingerprint": manifest.fingerprint,
                "generation": manifest.generation,
                "segments": len(manifest.segments),
                "bytes": sum(_size_of(path) for path in paths),
            }

    def check(self) -> list[str]:
        with self._store() as store:
            return find_faults(self._folder, store)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._published = None

    def _latest_generation(self) -> Generation:
        with self._store() as store:
            return self._begin_reading(store).generation

    def _begin_reading(self, store: Store) -> Published:
        """Start a read transaction, and open the generation that it sees."""
        failed = None
        while True:
            store.run("BEGIN")
            text = ""
            try:
                text = store.manifest_text()
                if published := self._open(text):
                    return published
            except DamagedFileError as error:
                if text == failed:
                    raise SearcherError(
                        f"{error}. Repair the index with: searcher rebuild"
                    ) from error
                # A writer may just have published a newer generation, and swept this one away.
                failed = text
                store.end_reading()
            else:
                store.end_reading()
                self._derive_again()

    def _open(self, text: str) -> Published | None:
        """None if another knowledge base or release derived this generation."""
        if (published := self._published) and published.manifest_text == text:
            return published
        manifest = Manifest.parse(text)
        try:
            analyser = Analyser.open(manifest.knowledge, manifest.encoder, self._folder / CACHE)
        except SearcherError as error:  # not for `rebuild` to mend, even if a file is damaged
            raise SearcherError(f"the index at {self._shown} cannot be read: {error}") from error
        if manifest.segments and manifest.fingerprint != analyser.fingerprint:
            return None
        generation = open_generation(self._folder, manifest, analyser)
        published = self._published = Published(text, generation)
        return published

    def _derive_again(self) -> None:
        try:
            with self.writing(Settings(), self._progress):
                pass  # a writer does it as it starts
        except SearcherError as error:
            raise SearcherError(
                "the release or the knowledge base has changed, so the index must be derived "
                f"again, but: {error}"
            ) from error

    @contextmanager
    def _store(self) -> Iterator[Store]:
        store = self._idle_store()
        if store is None:
            with explaining_failures(self._folder):
                if not self.exists:
                    raise SearcherError(
                        f"no index at {self._shown}. Create one with: searcher index FOLDER"
                    )
            store = Store(self._folder)
        try:
            yield store
        finally:
            store.end_reading()
            self._idle.append(store)

    def _idle_store(self) -> Store | None:
        with suppress(IndexError):  # asking first would race with other threads
            while not (store := self._idle.pop()).is_current:
                store.close()
            return store
        return None

    def _claim_folder(self) -> None:
        names = {path.name for path in self._folder.iterdir()} if self._folder.is_dir() else set()
        if STORE in names:
            with suppress(EmptyStoreError):
                Store(self._folder).close()  # refuses a newer format before the lock is touched
        elif names - {LOCK, TURNSTILE} or self._folder.is_file():
            raise SearcherError(
                f"{self._shown} holds something other than an index (there is no {STORE} in it), "
                "and was left as it is. Give --index a new or empty folder"
            )
        self._folder.mkdir(parents=True, exist_ok=True)


def _size_of(path: Path) -> int:
    with suppress(FileNotFoundError):  # swept by a writer meanwhile
        return path.stat().st_size
    return 0
