"""The evidence that `learned` is fitted to, gathered in collections of several sizes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.fitting.development import Task, manual_task, ranking_tasks, read_records
from index.analysis.analyser import Analyser
from index.analysis.encoder import DEFAULT_MODEL
from index.base.arrays import Array, Ints, Matrix, Vector
from index.knowledge.knowledge import WIKIPEDIA
from index.store.collection import Filter, Snapshot
from rerank.learned.evidence import KINDS, evidence
from rerank.learned.measure import IDENTICAL, Learned
from rerank.learned.regimes import LENGTHS, size_shares
from searcher import Document, Index
from searcher.evaluation.datasets import open_index
from searcher.evaluation.pairs import PairSet, read_pairs

SMALL_COLLECTIONS = {15: 105, 100: 200}
"""Their size, and how many of a task's first documents are dealt into them."""
RATED_SIZES = (0, 50, 300, 1500)  # with 0, texts are compared without a collection
CANDIDATES, MAX_CANDIDATES = 30, 60
STS_PAIRS = 1_500
OPENING_WORDS = 15  # of a story, which then stands for a short query
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


@dataclass(frozen=True)
class Rankings:
    """One task in collections of one size."""

    task: str
    weight: float
    size: int
    evidence: Array
    """Queries by candidates by `KINDS` and then `LENGTHS`."""
    gains: Matrix
    """NaN where a query has no more candidates."""
    ideal: Vector
    """Each query's best possible discounted gain, over the whole collection."""

    @cached_property
    def inputs(self) -> Array:
        """What the weights for this size multiply."""
        kinds, lengths = np.split(self.evidence, [len(KINDS)], axis=2)
        terms = np.pad(kinds, [(0, 0), (0, 0), (0, 1)], constant_values=1)
        return (lengths[..., None] * terms[:, :, None]).reshape(*self.gains.shape, -1)

    def ranked(self, weights_for_size: Vector) -> Ints:
        return np.argsort(-np.where(np.isnan(self.gains), -1, self.inputs @ weights_for_size))

    def ndcg(self, weights: Vector) -> float:
        sizes = size_shares(self.size)
        top = self.ranked(sizes @ weights.reshape(len(sizes), -1))[:, : len(DISCOUNTS)]
        gains = np.nan_to_num(np.take_along_axis(self.gains, top, axis=1))
        return float(np.mean(gains @ DISCOUNTS / self.ideal))


@dataclass(frozen=True)
class Ratings:
    """One set of rated pairs in a collection of one size."""

    name: str
    size: int
    kinds: Matrix
    lengths: Matrix
    ratings: Vector


class Examples:
    """What is computed stays in `keep`, for the next run with the same analysis."""

    def __init__(self, data: Path, debian: Path, encoder: bool, keep: Path) -> None:
        self._data, self._debian, self._encoder = data, debian, encoder
        self._keep = keep / Analyser.open(WIKIPEDIA, DEFAULT_MODEL * encoder).fingerprint
        self._keep.mkdir(parents=True, exist_ok=True)
        self._location = self._keep / "index"  # one for all, so that its encodings are reused

    @cached_property
    def tasks(self) -> list[Task]:
        return [*ranking_tasks(self._data), manual_task(self._debian)]

    def rankings(self) -> list[Rankings]:
        found = []
        for task in self.tasks:
            whole = {len(task.documents): len(task.documents)}
            for size, dealt in (whole | SMALL_COLLECTIONS if task.is_divisible else whole).items():
                path = self._keep / f"{task.name}-{size}.npz"
                if not path.exists():
                    parts = (slice(first, first + size) for first in range(0, dealt, size))
                    rows = [row for part in parts for row in self._ranked(task, part)]
                    np.savez(path, *map(np.array, zip(*rows, strict=True)))
                found.append(Rankings(task.name, task.weight, size, *np.load(path).values()))
        return found

    def ratings(self) -> list[Ratings]:
        lee, sts = self._data / "lee", read_pairs(self._data / "stsb" / "pairs.tsv")
        pairs = read_pairs(lee / "pairs.tsv")
        by_id = {record["id"]: record["text"] for record in read_records(lee / "docs.jsonl.gz")}
        stories = [by_id[name] for name in pairs.names]
        news = stories + [record["text"] for record in read_records(lee / "background.jsonl.gz")]
        news += self.tasks[0].documents
        openings = [" ".join(story.split()[:OPENING_WORDS]) for story in stories]
        sts = sts.take(
            np.random.default_rng(0).permutation((sts.parts == "train").nonzero()[0])[:STS_PAIRS]
        )
        sets = {
            "lee": (pairs, stories, stories, news),
            "lee, by opening": (pairs, openings, stories, news),
            "stsb": (sts, sts.names, sts.names, sts.names),
        }
        return [self._rated(name, size, *own) for name, own in sets.items() for size in RATED_SIZES]

    def _rated(
        self,
        name: str,
        size: int,
        pairs: PairSet,
        left: Sequence[str],
        right: Sequence[str],
        collection: Sequence[str],
    ) -> Ratings:
        if not (path := self._keep / f"{name}-{size}.npy").exists():
            with self._collection(collection[:size]) as snapshot:
                texts, measure = snapshot.analyse([*left, *right]), Learned(snapshot, np.empty(0))
                np.save(path, measure.evidence(texts, pairs.left, len(left) + pairs.right))
        return Ratings(
            name, size, *np.hsplit(np.load(path)[:, :IDENTICAL], [len(KINDS)]), pairs.ratings
        )

    def _ranked(self, task: Task, part: slice) -> Iterator[tuple[Matrix, Vector, float]]:
        """For each query with a relevant document in this part: evidence, gains and ideal gain."""
        with self._collection(task.documents[part]) as snapshot:
            queries, every = snapshot.analyse(task.queries[part]), snapshot.doc_ids()
            for row, gains in enumerate(task.gains[part, part]):
                ideal = -np.sort(-np.nan_to_num(gains))[: len(DISCOUNTS)] @ DISCOUNTS
                query = queries.take(np.array([row]))
                found = snapshot.candidates(query, CANDIDATES, Filter())[0].doc_ids
                found = found[~np.isnan(gains[every.searchsorted(found)])]
                if ideal and len(found):
                    pairs = np.zeros(len(found), int), np.arange(len(found))
                    own = np.hstack(evidence(query, snapshot.batch(found), *pairs, snapshot))
                    best = np.argsort(-own[:, : len(KINDS)].sum(axis=1))[:MAX_CANDIDATES]
                    padded = np.zeros((MAX_CANDIDATES, len(KINDS) + len(LENGTHS)), np.float32)
                    padded[: len(best)], ranked = own[best], np.full(MAX_CANDIDATES, np.nan)
                    ranked[: len(best)] = gains[every.searchsorted(found[best])]
                    yield padded, ranked, ideal

    @contextmanager
    def _collection(self, texts: Sequence[str]) -> Iterator[Snapshot]:
        """Its `DocIds` ascend in the order of the texts."""
        with Index(self._location) as index:
            index.add([])
            index.update(encoder=self._encoder)
            index.remove(*[document.id for document in index.documents()])
            index.add(Document(str(number), text) for number, text in enumerate(texts))
        with open_index(str(self._location)) as engine, engine.collection.snapshot() as snapshot:
            yield snapshot
