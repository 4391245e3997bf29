"""Clustering a neighbour graph by where random walks lead: Coifman and Lafon's diffusion map."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans

from index.base.arrays import Ints, Matrix, Vector, unit_rows
from index.base.threads import on_one_thread
from searcher.applications.clustering.modularity import modularity, refined

CHOICES_OF_K = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 26, 30, 36)
STEPS = 28  # of a walk that rests at half of them; 24 to 48 did alike in development
FAINTEST = 0.02  # a walk is cut short so that k vectors keep this weight, or k groups would merge
SPARE_VECTORS = 20  # beyond k: finer structure, and stand-ins for those that outliers capture
OUTLIER_SHARE = 0.05  # of an even cluster's size: a tight group below it gets no cluster to itself
MAX_DENSE_DOCUMENTS = 600  # up to here a full decomposition is quick, and always converges
RESTARTS = 10


@on_one_thread()
def spectral(graph: Any, k: int | None, seed: int) -> Ints:
    """With no `k`, the one that gives the greatest modularity at a first try."""
    size = graph.shape[0]
    choices = [k] if k else [each for each in CHOICES_OF_K if each**2 <= 2 * size] or [1]
    walk = Walk.on(graph, min(choices[-1] + SPARE_VECTORS, size), seed)
    quality = partial(modularity, graph)
    k = k or max(choices, key=lambda each: quality(_k_means(walk.map_for(each), each, seed)))
    points, seeds = walk.map_for(k), np.random.SeedSequence(seed).generate_state(RESTARTS)
    return refined(graph, max((_k_means(points, k, each) for each in seeds), key=quality), seed)


@dataclass(frozen=True)
class Walk:
    """The patterns that a random walk on the graph is slowest to wear away, slowest first."""

    vectors: Matrix
    persistence: Vector
    """The share of each that outlasts a step."""
    resting: Vector
    """The pattern in which every walk ends, which tells no documents apart."""

    @classmethod
    def on(cls, graph: Any, count: int, seed: int) -> "Walk":
        roots = np.sqrt(graph.sum(axis=1).clip(1e-12))
        normalised = (graph / roots / roots[:, None]).tocsr()
        if len(roots) <= max(MAX_DENSE_DOCUMENTS, 2 * count):
            values, vectors = np.linalg.eigh(normalised.toarray())
        else:
            start = np.random.default_rng(seed).random(len(roots))
            values, vectors = eigsh(normalised, count, which="LA", tol=1e-4, v0=start)
        persistence = (1 + values[::-1][:count]).clip(0) / 2
        return cls(vectors[:, ::-1][:, :count], persistence, roots / np.linalg.norm(roots))

    def map_for(self, k: int) -> Matrix:
        reach = 1 / (self.vectors**4).sum(axis=0)  # about how many documents each is spread over
        is_outlying = reach < OUTLIER_SHARE * len(self.vectors) / k
        count = np.clip(np.count_nonzero(~is_outlying), k, k + SPARE_VECTORS)
        chosen = np.argsort(is_outlying, kind="stable")[:count]
        vectors, persistence = self.vectors[:, chosen], self.persistence[chosen]
        vectors -= np.outer(self.resting, self.resting @ vectors)
        fading = -np.log(persistence[:k].min().clip(1e-9, 1 - 1e-9))
        return unit_rows(vectors * persistence ** min(STEPS, -np.log(FAINTEST) / fading))


def _k_means(points: Matrix, k: int, seed: int) -> Ints:
    with warnings.catch_warnings(action="ignore"):  # of copies, which leave clusters empty
        labels: Ints = KMeans(k, n_init=1, random_state=seed).fit_predict(points)
    return labels
