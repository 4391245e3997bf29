"""The rivals of Huang et al.: ESA (Gabrilovich and Markovitch) and ESA-G (Yeh et al.)."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.preprocessing import normalize

from index.analysis.batch import Batch
from index.base.arrays import Matrix, Vector, largest
from index.knowledge.knowledge import Knowledge
from index.knowledge.wikipedia.articles import Articles
from rerank.common.measure import Measure
from rerank.common.memo import Memo

MAX_PAGES = 2_000  # kept in a text's vector; the rest are noise from common words
STARTING_PAGES = 625  # the top pages, from which ESA-G's random walk starts
DAMPING = 0.85
STEPS = 10
TEXTS_AT_ONCE = 32


class Esa(Measure):
    """The cosine of two texts' vectors over Wikipedia's pages."""

    def __init__(self, articles: Articles, walks: bool) -> None:
        self._articles, self._walks = articles, walks
        self._degrees = np.maximum(articles.links.sum(axis=1), 1)[:, None]
        self._vectors: Memo[Any] = Memo(self._interpret, lambda vector: 8 * vector.nnz)

    @classmethod
    def load(cls, knowledge: Knowledge, walks: bool) -> "Esa":
        return _loaded(knowledge.folder, knowledge.fingerprint, walks)

    def score(self, left: Batch, right: Batch) -> Matrix:
        ours, theirs = (normalize(vstack(self._vectors(side))) for side in (left, right))
        cosines: Matrix = (ours @ theirs.T).toarray().clip(0, 1)
        return cosines

    def _interpret(self, batch: Batch) -> Iterator[Any]:
        words, articles = batch.whole.words, self._articles
        texts = csr_array(words.sparse(words.damped, articles.stems) * articles.idf)
        for first in range(0, len(batch), TEXTS_AT_ONCE):
            affinities = (texts[first : first + TEXTS_AT_ONCE] @ articles.weights).toarray()
            for row in self._walked(affinities) if self._walks else affinities:
                yield csr_array(_strongest(row, MAX_PAGES)[None])

    def _walked(self, affinities: Matrix) -> Matrix:
        """Return personalised PageRank, divided by the root of each page's degree to damp hubs."""
        starts = normalize([_strongest(row, STARTING_PAGES) for row in affinities], "l1").T
        visits = starts = np.ascontiguousarray(starts, np.float32)
        for _ in range(STEPS):
            onward = self._articles.links @ (visits / self._degrees)
            visits = DAMPING * onward + (1 - DAMPING) * starts
        walked: Matrix = (visits / np.sqrt(self._degrees)).T
        return walked


@lru_cache(maxsize=2)
def _loaded(folder: Path, fingerprint: str, walks: bool) -> Esa:
    """Load ESA once. `fingerprint` renews the cached one when the folder is built again."""
    return Esa(Articles.open(folder), walks)


def _strongest(values: Vector, count: int) -> Vector:
    kept, best = np.zeros_like(values), largest(values, count)
    kept[best] = values[best]
    return kept
