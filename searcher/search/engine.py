"""A collection with its measures: what the API works through."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial, wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from index.analysis.statistics import Statistics
from index.base.arrays import DocId
from index.base.parallel import MIN_JOBS, in_parallel, warm_up
from index.base.progress import Progress, silently, stop_if_cancelled
from index.store.collection import Collection, RemovedMeanwhileError, Snapshot
from index.store.locations import open_collection
from index.text.documents import Document
from rerank.common.measure import Measure
from rerank.common.model_files import read_model
from rerank.measures import load_measure, load_model, names_a_measure
from searcher.search.ranking import Queries, Ranker, find_doc_ids


class MeasureCache:
    """A measure outlives the snapshot that it was loaded in, and may read the collection later.

    By then that snapshot's connection is closed, or another thread has it. So a cached measure
    holds no snapshot: it reads through the one that the calling thread has open.
    """

    def __init__(self, version: str) -> None:
        self.version = version
        self._measures: dict[str, Measure] = {}
        self._current = _CurrentSnapshot()

    @contextmanager
    def using(
        self, snapshot: Snapshot, key: str, load: Callable[[Statistics], Measure]
    ) -> Iterator[Measure]:
        """The measure works only inside this block, and on this thread."""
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
"""From a block of items to a result for each."""

DEFAULT_MEASURE = "learned"
QUERIES_PER_JOB = 150  # enough to repay opening the index in a worker
QUERIES_PER_SNAPSHOT = 75  # without workers: enough to repay opening one, and results come soon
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
        self, location: str | None, progress: Progress = silently, *, exact_ids: bool = False
    ) -> None:
        """With `exact_ids`, an id is never tried as a path: for callers on other machines."""
        self.collection: Collection = open_collection(location, progress)
        self.progress, self.exact_ids = progress, exact_ids
        self._measures: MeasureCache | None = None

    @contextmanager
    def ranker(self, measure: str | None = None) -> Iterator[Ranker]:
        """The collection as it is now, with this measure or the index's default."""
        choice = measure or self.collection.default_measure() or DEFAULT_MEASURE
        with self.collection.snapshot() as snapshot:
            if measure and not names_a_measure(measure):  # not cached: it may be trained again
                scorer = load_measure(measure, snapshot)
                yield Ranker(snapshot, scorer, Path(measure).read_text("utf-8"), self.exact_ids)
                return
            measures = self._measures
            if measures is None or measures.version != snapshot.version:
                measures = self._measures = MeasureCache(snapshot.version)
            load = partial(_load, choice, self.collection.location)
            with measures.using(snapshot, choice, load) as scorer:
                yield Ranker(snapshot, scorer, choice, self.exact_ids)

    @retry_on_removal
    def ranking(self, work: Callable[[Ranker], Result], measure: str | None = None) -> Result:
        """Return what `work` makes of a ranker."""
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
        """Every item's result: lazily, in order, and on all cores if the items are many.

        `work` must be picklable. No snapshot stays open while the caller holds a result.
        """
        items = iter(items)
        first = list(islice(items, MIN_JOBS * per_job))
        if len(first) < MIN_JOBS * per_job:
            for chunk in _chunks(first, QUERIES_PER_SNAPSHOT):
                yield from self._map(work, measure, chunk)
            return
        if measure and not names_a_measure(measure):
            measure = str(Path(measure).absolute())  # a worker may have another working directory
        in_worker = partial(_map_in_worker, self.collection.location, self.exact_ids, work, measure)
        yield from chain.from_iterable(
            in_parallel(in_worker, _chunks(chain(first, items), per_job))
        )

    def each_stored(
        self,
        work: Callable[[Ranker, Queries], Sequence[Result]],
        ids: Iterable[str],
        measure: str | None = None,
    ) -> Iterator[tuple[str, Result]]:
        """As `each`, with the ids. A document that is removed meanwhile is left out."""
        return chain.from_iterable(self.each(partial(unless_removed, work), ids, measure))

    def prepare(self, work: Callable[[Snapshot], object]) -> None:
        """A worker does `work`, which fills the index's cache, while this process goes on."""
        warm_up(partial(_prepare_in_worker, self.collection.location, work))

    @retry_on_removal
    def documents(self, ids: Sequence[str]) -> list[Document]:
        with self.collection.snapshot() as snapshot:
            return snapshot.documents(find_doc_ids(snapshot, ids, exact=self.exact_ids))

    @retry_on_removal
    def stored_ids(self, ids: Sequence[str] | None) -> list[str]:
        """These ids as the index spells them. With None: all of its ids, sorted."""
        with self.collection.snapshot() as snapshot:
            if ids is None:
                return sorted(entry.id for entry in snapshot.entries(snapshot.doc_ids()))
            doc_ids = find_doc_ids(snapshot, ids, exact=self.exact_ids)
            return [entry.id for entry in snapshot.entries(doc_ids)]

    def require_index(self) -> None:
        self.collection.default_measure()  # the cheapest read, which fails if there is no index

    @retry_on_removal
    def use_by_default(self, measure: str) -> None:
        """A model file is copied into the index, so the file may then be deleted."""
        with self.ranker(measure) as ranker:
            trial = ranker.snapshot.analyse(["a trial"])
            ranker.measure.score(trial, trial)  # one that cannot score must not become the default
        choice = measure if names_a_measure(measure) else json.dumps(read_model(Path(measure)))
        self.collection.set_default_measure(None if choice == DEFAULT_MEASURE else choice)

    def default_name(self) -> str:
        return name_of(self.collection.default_measure())

    def close(self) -> None:
        self._measures = None
        self.collection.close()

    def _map(
        self, work: Work[Item, Result], measure: str | None, items: Sequence[Item]
    ) -> Sequence[Result]:
        return self.ranking(lambda ranker: work(ranker, items), measure)


def unless_removed(
    work: Callable[[Ranker, Queries], Sequence[Result]], ranker: Ranker, ids: Sequence[str]
) -> list[list[tuple[str, Result]]]:
    doc_ids = ranker.snapshot.doc_ids_of(ids)
    stored = np.array([each for each in doc_ids if each is not None], DocId)
    results = iter(work(ranker, Queries.stored(ranker.snapshot, stored)) if len(stored) else [])
    return [
        [] if at is None else [(id, next(results))] for id, at in zip(ids, doc_ids, strict=True)
    ]


def name_of(stored: str | None) -> str:
    """Of a default measure, as the collection stores it."""
    choice = stored or DEFAULT_MEASURE
    return choice if names_a_measure(choice) else f"{json.loads(choice)['measure']} (trained)"


def _load(choice: str, location: str, statistics: Statistics) -> Measure:
    """`choice` is a name, or the text of the model that the index stores as its default."""
    if names_a_measure(choice):
        return load_measure(choice, statistics)
    return load_model(json.loads(choice), Path(location), statistics)


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk


def _map_in_worker(
    location: str,
    exact_ids: bool,
    work: Work[Item, Result],
    measure: str | None,
    items: Sequence[Item],
) -> Sequence[Result]:
    return _engine_of_worker(location, exact_ids)._map(work, measure, items)


@retry_on_removal
def _prepare_in_worker(location: str, work: Callable[[Snapshot], object]) -> None:
    with closing(open_collection(location, silently)) as opened, opened.snapshot() as snapshot:
        work(snapshot)


@lru_cache(maxsize=1)
def _engine_of_worker(location: str, exact_ids: bool) -> Engine:
    """Kept from job to job, so that the index is opened and its measure loaded once."""
    return Engine(location, exact_ids=exact_ids)
