"""A collection with its measures: what the public `Index` and the commands work through."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from index.analysis.statistics import Statistics
from index.backends.collection import Collection, Snapshot
from index.backends.locations import open_collection
from index.base.parallel import MIN_JOBS, in_parallel
from index.base.progress import Progress, silently
from rerank.catalogue import load_measure, load_model, names_a_measure
from rerank.common.measure import Measure
from rerank.common.model_files import read_model
from searcher.pipeline.ranking import Ranker

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_MEASURE = "learned"
QUERIES_PER_JOB = 150  # enough to repay opening the index in a worker


class Engine:
    def __init__(self, location: str | None, progress: Progress = silently) -> None:
        self.collection: Collection = open_collection(location, progress)
        self.progress = progress
        self._measures: tuple[str, dict[str, Measure]] = ("", {})

    @contextmanager
    def ranker(self, measure: str | None = None) -> Iterator[Ranker]:
        """The collection as it is now, with this measure or the index's default."""
        choice = measure or self.collection.default_measure() or DEFAULT_MEASURE
        with self.collection.snapshot() as snapshot:
            scorer = self._measure(choice, measure is None, snapshot)
            is_file = measure is not None and not names_a_measure(measure)
            yield Ranker(snapshot, scorer, Path(choice).read_text("utf-8") if is_file else choice)

    def each(
        self,
        work: Callable[[Ranker, Item], Result],
        items: Sequence[Item],
        measure: str | None = None,
        per_job: int = QUERIES_PER_JOB,
    ) -> Iterator[Result]:
        """`work` for every item in order, on all cores if they are many. It must be picklable."""
        if len(items) < MIN_JOBS * per_job:
            with self.ranker(measure) as ranker:
                yield from map(partial(work, ranker), items)
            return
        if measure and not names_a_measure(measure):
            measure = str(Path(measure).absolute())  # a worker may have started somewhere else
        jobs = (items[at : at + per_job] for at in range(0, len(items), per_job))
        in_worker = partial(_work_through, self.collection.location, measure, work)
        yield from chain.from_iterable(in_parallel(in_worker, jobs))

    def use_by_default(self, measure: str) -> None:
        """A model is copied into the index, so its file may go."""
        with self.ranker(measure) as ranker:
            trial = ranker.snapshot.analyse(["a trial"])
            ranker.measure.score(trial, trial)  # one that cannot score must not become the default
        choice = measure if names_a_measure(measure) else json.dumps(read_model(Path(measure)))
        self.collection.set_default_measure(None if choice == DEFAULT_MEASURE else choice)

    def default_name(self) -> str:
        choice = self.collection.default_measure() or DEFAULT_MEASURE
        return choice if names_a_measure(choice) else f"{json.loads(choice)['measure']} (trained)"

    def _measure(self, choice: str, is_default: bool, snapshot: Snapshot) -> Measure:
        if not is_default and not names_a_measure(choice):
            return load_measure(choice, snapshot)  # the file may have been trained again
        version, measures = self._measures
        if version != snapshot.version:
            _, measures = self._measures = (snapshot.version, {})
        if choice not in measures:
            measures[choice] = _load_default(choice, snapshot, self.collection.location)
        return measures[choice]


def _load_default(choice: str, statistics: Statistics, location: str) -> Measure:
    if names_a_measure(choice):
        return load_measure(choice, statistics)
    return load_model(json.loads(choice), Path(location), statistics)


def _work_through(
    location: str,
    measure: str | None,
    work: Callable[[Ranker, Item], Result],
    items: Iterable[Item],
) -> list[Result]:
    with _engine_of_worker(location).ranker(measure) as ranker:
        return [work(ranker, item) for item in items]


@lru_cache(maxsize=1)
def _engine_of_worker(location: str) -> Engine:
    """Kept from job to job, so that the index is opened and its measure loaded once."""
    return Engine(location)
