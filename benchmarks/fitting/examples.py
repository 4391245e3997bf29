"""The evidence that `learned` is fitted to, gathered in collections of several sizes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.fitting.development import QUERIES, Task, ranking_tasks, read_records
from index.analysis.analyser import Analyser
from index.analysis.batch import Batch
from index.analysis.encoder import DEFAULT_MODEL
from index.analysis.statistics import Statistics
from index.backends.collection import Snapshot
from index.base.arrays import Array, Matrix, Vector
from index.knowledge.knowledge import WIKIPEDIA
from rerank.learned.evidence import Side, evidence
from searcher import Document, Index
from searcher.evaluation.datasets import open_index
from searcher.evaluation.pairs import read_pairs

SIZES = (0, 50, 300, 1500)
"""Of the collections. With 0, texts are compared without one."""
RANKED = 80  # for each query: about as many as the candidate stage brings
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


@dataclass(frozen=True)
class Rankings:
    """One task in collections of one size."""

    task: str
    size: int
    evidence: Array
    """Queries by candidates by kinds."""
    gains: Matrix
    ideal: Vector
    """Each query's best possible discounted gain, over the whole collection."""

    def ndcg(self, scores: Matrix) -> float:
        top = np.take_along_axis(self.gains, np.argsort(-scores)[:, : len(DISCOUNTS)], axis=1)
        return float(np.mean(top @ DISCOUNTS / self.ideal))


@dataclass(frozen=True)
class Ratings:
    size: int
    evidence: Matrix
    ratings: Vector


class Examples:
    """What is computed stays in `keep`, for the next run with the same knowledge base."""

    def __init__(self, data: Path, encoder: bool, keep: Path) -> None:
        self._data, self._encoder = data, encoder
        self._keep = keep / Analyser.open(WIKIPEDIA, DEFAULT_MODEL * encoder).fingerprint
        self._keep.mkdir(parents=True, exist_ok=True)
        self._location = self._keep / "index"  # one for all, so that its encodings are reused

    def rankings(self) -> list[Rankings]:
        found = []
        for task in ranking_tasks(self._data):
            for size in SIZES:
                path = self._keep / f"{task.name}-{size}.npz"
                if not path.exists():
                    parts = zip(*self._ranked(task, size), strict=True)
                    np.savez(path, *map(np.concatenate, parts))
                found.append(Rankings(task.name, size, *np.load(path).values()))
        return found

    def lee_ratings(self) -> Iterator[Ratings]:
        """Lee's 50 documents: by themselves, and among other news."""
        lee = self._data / "lee"
        pairs = read_pairs(lee / "pairs.tsv")
        by_id = {record["id"]: record["text"] for record in read_records(lee / "docs.jsonl.gz")}
        texts = [by_id[name] for name in pairs.names]
        others = [record["text"] for record in read_records(lee / "background.jsonl.gz")]
        others += next(ranking_tasks(self._data)).documents
        for size in SIZES:
            with self._collection([*texts, *others][:size]) as here:
                own = here.analyse(texts)
                found = _every_pair(own, own, here)[pairs.left, pairs.right]
            yield Ratings(size, found, pairs.ratings)

    def _ranked(self, task: Task, size: int) -> Iterator[tuple[Array, Matrix, Vector]]:
        step = size or QUERIES
        for start in range(0, QUERIES, step):
            part = slice(start, start + step)
            with self._collection(task.documents[part][:size]) as here:
                sides = here.analyse(task.queries[part]), here.analyse(task.documents[part])
                found = _every_pair(*sides, here)
            gains = task.gains[part, part]
            similarity = np.where(np.isnan(gains), -1, found.sum(axis=2))
            top = np.argsort(-similarity)[:, : min(RANKED, step - 1)]
            gains = np.nan_to_num(gains)
            ideal = -np.sort(-gains)[:, : len(DISCOUNTS)] @ DISCOUNTS
            asked = ideal.nonzero()[0]
            cells = asked[:, None], top[asked]
            yield found[cells], gains[cells], ideal[asked]

    @contextmanager
    def _collection(self, texts: Sequence[str]) -> Iterator[Snapshot]:
        with Index(self._location) as index:
            index.add([])
            index.update(encoder=self._encoder)
            index.remove(*[document.id for document in index.documents()])
            index.add(Document(str(number), text) for number, text in enumerate(texts))
            index.rebuild()
        with open_index(str(self._location)) as engine, engine.collection.snapshot() as snapshot:
            yield snapshot


def _every_pair(left: Batch, right: Batch, statistics: Statistics) -> Array:
    ours, theirs = Side(left, statistics), Side(right, statistics)
    return np.array([evidence(ours, row, theirs).T for row in range(len(left))])
