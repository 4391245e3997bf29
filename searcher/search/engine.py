"""The engine, which opens a collection with a measure, and spreads batches over the cores."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial, wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from index.analysis.statistics import Statistics
from index.base.arrays import DocId
from index.base.parallel import MIN_JOBS, in_parallel
from index.base.progress import Progress, silently, stop_if_cancelled
from index.store.collection import (
    Collection,
    KeyPhraseSource,
    RemovedMeanwhileError,
    Snapshot,
    refuse_key_phrases,
)
from index.store.locations import open_collection
from index.text.documents import Document
from rerank.common.measure import Measure
from rerank.common.model_files import read_model
from rerank.measures import load_measure, load_model, names_a_measure
from searcher.search.ranking import Queries, Ranker, find_doc_ids


class MeasureCache:
    """The measures that were loaded for one version of the collection.

    A measure outlives the snapshot that it was loaded in, whose connection is then closed or used
    by another thread. So it reads through whichever snapshot the calling thread has open.
    """

    def __init__(self, version: str) -> None:
        self.version = version
        self._measures: dict[str, Measure] = {}
        self._current = _CurrentSnapshot()

    @contextmanager
    def using(
        self, snapshot: Snapshot, key: str, load: Callable[[Statistics], Measure]
    ) -> Iterator[Measure]:
        """Yield the measure, loading it if need be. Use it only in this block and thread."""
        outer, self._current.snapshot = self._current.snapshot, snapshot
        try:
            if key not in self._measures:
                self._measures[key] = load(cast(Statistics, self._current))
            yield self._measures[key]
        finally:
            self._current.snapshot = outer


class _CurrentSnapshot(threading.local):
    """Forwards `Statistics` to the calling thread's snapshot."""

    snapshot: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.snapshot, name)

    def __len__(self) -> int:
        return len(self.snapshot)


Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Ranker, Sequence[Item]], Sequence[Result]]
"""A function that returns a result for each item of a block."""

DOCUMENTS_AT_ONCE = 200
DEFAULT_MEASURE = "learned"
QUERIES_PER_JOB = 150  # enough to repay opening the index in a worker
QUERIES_PER_SNAPSHOT = 75  # without workers: repays opening a snapshot, yet results come soon
READ_RETRIES = 12
RETRY_PAUSE = 0.03  # seconds, times the retries so far: 2 in all, to outlast a cluster's refresh


def retry_on_removal(read: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function start again if a document is removed while it reads.

    Every function that opens a snapshot or a ranker has this decorator. So it must be safe to
    repeat up to its last read: it neither yields nor uses up an iterator that it was given.
    """

    @wraps(read)
    def retrying(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        for retries in range(READ_RETRIES):
            with suppress(RemovedMeanwhileError):
                return read(*arguments, **options)
            stop_if_cancelled()
            time.sleep(RETRY_PAUSE * retries)
        return read(*arguments, **options)

    return retrying


class Engine:
    """Opens a `Ranker` for each piece of work, and caches the loaded measures."""

    def __init__(
        self,
        location: str | None,
        progress: Progress = silently,
        *,
        exact_ids: bool = False,
        key_phrases: KeyPhraseSource = refuse_key_phrases,
    ) -> None:
        """Open nothing yet. If `exact_ids`, never try an id as a path: callers may be remote."""
        self.collection: Collection = open_collection(location, progress, key_phrases)
        self.progress, self.exact_ids, self._key_phrases = progress, exact_ids, key_phrases
        self._measures: MeasureCache | None = None

    @contextmanager
    def ranker(self, measure: str | None = None) -> Iterator[Ranker]:
        """Yield a ranker for the collection as it is now, with this measure or the default."""
        choice = measure or self.collection.annotations.default_measure() or DEFAULT_MEASURE
        with self.collection.snapshot() as snapshot:
            if measure and not names_a_measure(measure):  # A file may change, so do not cache it.
                scorer = load_measure(measure, snapshot)
                model = Path(measure).read_text("utf-8")
                yield Ranker(snapshot, scorer, model, self.exact_ids)
                return
            measures = self._measures
            if measures is None or measures.version != snapshot.version:
                measures = self._measures = MeasureCache(snapshot.version)
            load = partial(_load, choice, self.collection.location)
            with measures.using(snapshot, choice, load) as scorer:
                yield Ranker(snapshot, scorer, choice, self.exact_ids)

    @retry_on_removal
    def ranking(self, work: Callable[[Ranker], Result], measure: str | None = None) -> Result:
        """Call `work` with a ranker, and again if a document is removed while it reads."""
        stop_if_cancelled()
        with self.ranker(measure) as ranker:
            return work(ranker)

    def each(
        self,
        work: Work[Item, Result],
        items: Iterable[Item],
        measure: str | None = None,
        per_job: int = QUERIES_PER_JOB,
    ) -> Iterator[Result]:
        """Yield each item's result: lazily, in order, and on all cores if the items are many.

        `work` must be picklable. No snapshot stays open while the caller holds a result.
        """
        items = iter(items)
        first = list(islice(items, MIN_JOBS * per_job))
        if len(first) < MIN_JOBS * per_job:
            for chunk in _chunks(first, QUERIES_PER_SNAPSHOT):
                yield from _run_block(self, work, measure, chunk)
            return
        if measure and not names_a_measure(measure):
            measure = str(Path(measure).absolute())  # a worker may have another working directory
        opening = self.collection.location, self.exact_ids, self._key_phrases
        in_worker = partial(_run_in_worker, *opening, work, measure)
        yield from chain.from_iterable(
            in_parallel(in_worker, _chunks(chain(first, items), per_job))
        )

    def each_stored(
        self,
        work: Callable[[Ranker, Queries], Sequence[Result]],
        ids: Iterable[str],
        measure: str | None = None,
    ) -> Iterator[tuple[str, Result]]:
        """Yield each id with its result, as `each` does. Skip a document that has been removed."""
        return chain.from_iterable(self.each(partial(answer_stored, work), ids, measure))

    @retry_on_removal
    def documents(self, ids: Sequence[str]) -> list[Document]:
        with self.collection.snapshot() as snapshot:
            return snapshot.documents(find_doc_ids(snapshot, ids, exact=self.exact_ids))

    @retry_on_removal
    def stored_ids(self, ids: Sequence[str] | None) -> list[str]:
        """Return these ids as the index spells them or, given None, all its ids in order."""
        with self.collection.snapshot() as snapshot:
            if ids is None:
                return sorted(entry.id for entry in snapshot.entries(snapshot.doc_ids()))
            doc_ids = find_doc_ids(snapshot, ids, exact=self.exact_ids)
            return [entry.id for entry in snapshot.entries(doc_ids)]

    def require_index(self) -> None:
        self.collection.annotations.default_measure()  # a cheap read that needs an index

    @retry_on_removal
    def use_by_default(self, measure: str) -> None:
        """Make a measure the default. A model file is copied into the index, so it may then go."""
        with self.ranker(measure) as ranker:
            trial = ranker.snapshot.analyse(["a trial"])
            ranker.measure.score(trial, trial)  # one that cannot score must not become the default
        choice = measure if names_a_measure(measure) else json.dumps(read_model(Path(measure)))
        self.collection.annotations.set_default_measure(
            None if choice == DEFAULT_MEASURE else choice
        )

    def default_name(self) -> str:
        return name_of(self.collection.annotations.default_measure())

    def close(self) -> None:
        self._measures = None
        self.collection.close()


def read_documents(engine: Engine, ids: Sequence[str]) -> Iterator[Document]:
    """Yield the documents in order, holding only a few at a time."""
    for first in range(0, len(ids), DOCUMENTS_AT_ONCE):
        yield from engine.documents(ids[first : first + DOCUMENTS_AT_ONCE])


def answer_stored(
    work: Callable[[Ranker, Queries], Sequence[Result]], ranker: Ranker, ids: Sequence[str]
) -> list[list[tuple[str, Result]]]:
    """Return a list for each id: `[(id, result)]`, or `[]` if its document has been removed."""
    doc_ids = ranker.snapshot.doc_ids_of(ids)
    stored = np.array([each for each in doc_ids if each is not None], DocId)
    results = iter(work(ranker, Queries.stored(ranker.snapshot, stored)) if len(stored) else [])
    return [
        [] if at is None else [(id, next(results))] for id, at in zip(ids, doc_ids, strict=True)
    ]


def name_of(stored: str | None) -> str:
    """Return the name to show for a default measure, given what the collection stores."""
    choice = stored or DEFAULT_MEASURE
    return choice if names_a_measure(choice) else f"{json.loads(choice)['measure']} (trained)"


def _load(choice: str, location: str, statistics: Statistics) -> Measure:
    """Load a measure from its name, or from the text of the model that the index stores."""
    if names_a_measure(choice):
        return load_measure(choice, statistics)
    return load_model(json.loads(choice), Path(location), statistics)


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk


def _run_block(
    engine: Engine, work: Work[Item, Result], measure: str | None, items: Sequence[Item]
) -> Sequence[Result]:
    return engine.ranking(lambda ranker: work(ranker, items), measure)


def _run_in_worker(
    location: str,
    exact_ids: bool,
    key_phrases: KeyPhraseSource,
    work: Work[Item, Result],
    measure: str | None,
    items: Sequence[Item],
) -> Sequence[Result]:
    return _run_block(_open_in_worker(location, exact_ids, key_phrases), work, measure, items)


@lru_cache(maxsize=1)
def _open_in_worker(location: str, exact_ids: bool, key_phrases: KeyPhraseSource) -> Engine:
    """Return the worker's engine, which is cached so that each job need not open the index."""
    return Engine(location, exact_ids=exact_ids, key_phrases=key_phrases)
