"""The input of an evaluation: a data set's folder, indexed temporarily, or the user's index."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from index.analysis.encoder import DEFAULT_MODEL
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.base.scratch import draft_folder
from index.readers import id_of
from index.store.collection import Settings, Snapshot
from index.sync.additions import add_documents
from index.sync.reconcile import Shard
from index.sync.refresh import synchronise
from index.sync.sources import ReadOptions
from index.text.documents import Document
from searcher.search.engine import Engine

DOCUMENTS = ("docs", "documents", "corpus")
"""The names under which a data set may keep its documents. The last is BEIR's."""
RECORD_SUFFIXES = (".jsonl.gz", ".jsonl", ".csv", ".tsv")


@dataclass(frozen=True)
class Dataset:
    """A data set to evaluate on, and how to index it.

    Attributes:
        folder: The data set's folder or table. None means the index at `location`.
        location: The index to use if the data set has no documents of its own.
        kb: The knowledge base to index the data set with.
        encoder: Whether to index it with the default sentence encoder.
        progress: A callback that is told each step's name and progress.
        warn: A callback that is given a message for whatever is left out.
    """

    folder: Path | None = None
    location: str | None = None
    kb: str | None = None
    encoder: bool = False
    progress: Progress = silently
    warn: Callable[[str], object] = lambda message: None

    def __post_init__(self) -> None:
        if self.folder and not self.folder.exists():
            raise SearcherError(f"no data set at {self.folder}", "Check the path")

    def find(self, *names: str) -> Path | None:
        """Return the first of these names that the folder has, as records or as a sub-folder."""
        paths = (
            self.folder / f"{name}{suffix}"
            for name in names
            for suffix in (*RECORD_SUFFIXES, "")
            if self.folder
        )
        return next(filter(Path.exists, paths), None)

    @cached_property
    def documents(self) -> Path | None:
        return self.find(*DOCUMENTS)

    def id_in(self, snapshot: Snapshot, name: str) -> str | None:
        """Return the id of the document that a table names by id or by relative path, or None."""
        if snapshot.doc_ids_of([name]) != [None]:
            return name
        bases = [
            base for base in (self.folder, self.documents, Path()) if base and "\0" not in name
        ]
        ids = (id_of(base / name) for base in bases)
        return next((id for id in ids if snapshot.doc_ids_of([id]) != [None]), None)


@contextmanager
def open_dataset(dataset: Dataset) -> Iterator[Engine]:
    """Open an index of the data set's documents, or of all its files if none is so named."""
    paths = [dataset.documents or dataset.folder] if dataset.folder else []
    with open_documents(dataset, paths) as engine:
        yield engine


@contextmanager
def open_documents(
    dataset: Dataset, paths: Sequence[Path], extra: Sequence[Document] = ()
) -> Iterator[Engine]:
    """Open a temporary index of these files and documents, or with neither the user's index."""
    if not paths and not extra:
        if dataset.kb or dataset.encoder:
            raise SearcherError(
                "--kb and --encoder say how to index a data set's documents, and there are none "
                "to index",
                "Leave them out, or change the index with `searcher index`",
            )
        with open_index(dataset.location, dataset.progress) as engine:
            yield engine
        return
    with draft_folder(Path(tempfile.gettempdir())) as location:
        build_index(location / "index", dataset, paths, extra)
        with open_index(str(location / "index"), dataset.progress) as engine:
            yield engine


@contextmanager
def open_index(location: str | None, progress: Progress = silently) -> Iterator[Engine]:
    with closing(Engine(location, progress)) as engine:
        yield engine


def build_index(
    location: Path, dataset: Dataset, paths: Sequence[Path], extra: Iterable[Document] = ()
) -> None:
    with open_index(str(location), dataset.progress) as engine:
        settings = Settings(dataset.kb, DEFAULT_MODEL if dataset.encoder else "")
        with engine.collection.writing(settings, dataset.progress) as writer:
            for outcome in synchronise(writer, paths, ReadOptions(), Shard(), dataset.progress):
                if outcome.reason:
                    dataset.warn(f"skipped in {outcome.source}: {outcome.reason}")
        if extra:
            with engine.collection.writing(Settings(), dataset.progress) as writer:
                add_documents(writer, extra)
        if not engine.collection.facts()["documents"]:
            raise SearcherError(
                f"no documents could be read from {dataset.folder}",
                "Give a folder with docs.jsonl, or one of text files",
            )
