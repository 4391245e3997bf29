"""Clusters a neighbour graph by where random walks lead: Coifman and Lafon's diffusion map."""

from dataclasses import dataclass
from functools import partial
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from index.base.arrays import (
    Ints,
    Matrix,
    Vector,
    entry_rows,
    reduce_rows,
    row_sizes,
    run_starts,
    unit_rows,
)
from index.base.parallel import in_threads, on_one_thread
from searcher.clustering.eigenvectors import leading_eigenvectors
from searcher.clustering.k_means import k_means

REFINING_ROUNDS = 20


def modularity(graph: Any, labels: Ints) -> float:
    """Return the share of the edge weight within groups, less the share expected by chance.

    networkx gives the same, but takes 30 times as long on 20,000 nodes, and we need it 25 times.
    """
    total = max(graph.data.sum(), 1e-12)
    within = graph.data @ (labels.repeat(row_sizes(graph.indptr)) == labels[graph.indices]) / total
    return float(within - np.square(np.bincount(labels, graph.sum(axis=1)) / total).sum())


def refined(graph: Any, labels: Ints, seed: int) -> Ints:
    """Move documents to a neighbour's group where that raises modularity. No group is emptied."""
    random, groups = np.random.default_rng(seed), np.unique(labels)
    degrees = graph.sum(axis=1)
    for _ in range(REFINING_ROUNDS):
        # Move a random half of the documents, or two neighbours could keep swapping groups.
        moved, rows = labels.copy(), (random.random(len(labels)) < 0.5).nonzero()[0]
        moved[rows] = _best_moves(graph, degrees, labels, rows)
        while len(emptied := groups[np.bincount(moved, minlength=groups[-1] + 1)[groups] == 0]):
            moved = np.where(np.isin(labels, emptied), labels, moved)
        labels = moved
    return labels


def _best_moves(graph: Any, degrees: Vector, labels: Ints, rows: Ints) -> Ints:
    """Return the group in which each of these rows would add most modularity, if it alone moved."""
    members = csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    links = graph[rows] @ members + 1e-12 * members[rows]  # so that staying is always a choice
    places, groups = entry_rows(links.indptr), links.indices
    own = degrees[rows][places]
    others = np.bincount(labels, degrees)[groups] - own * (labels[rows][places] == groups)
    gains = links.data - own * others / max(degrees.sum(), 1e-12)
    is_best = gains == reduce_rows(np.maximum, gains, links.indptr)[places]
    best: Ints = groups[is_best][run_starts(places[is_best])]
    return best


CHOICES_OF_K = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 26, 30, 36)
STEPS = 28  # The length of the lazy random walk. From 24 to 48 did equally well in development.
MIN_WEIGHT = 0.02  # The walk stops while k eigenvectors keep this weight, or groups would merge.
SPARE_VECTORS = 20  # Eigenvectors beyond k add finer structure, and replace those of outliers.
OUTLIER_SHARE = 0.05  # A tight group under this share of the mean size gets no cluster of its own.
RESTARTS = 10
MODULARITY_NOISE = 0.005  # Two runs may differ by this, so the largest k this near the best wins.


@on_one_thread()
def spectral(graph: Any, k: int | None, seed: int) -> Ints:
    """Return a label for each node. Without `k`, modularity chooses the number of clusters."""
    size = graph.shape[0]
    if not graph.data.any():  # no two documents are alike, and the eigensolver would fail
        return np.arange(size) % (k or 1)
    choices = [k] if k else [each for each in CHOICES_OF_K if each**2 <= 2 * size] or [1]
    walk = Walk.on(graph, min(choices[-1] + SPARE_VECTORS, size), seed)
    seeds = np.random.SeedSequence(seed).generate_state(RESTARTS).tolist()
    if not k:
        found = in_threads(lambda each: _scored(graph, walk.map_for(each), each, seed), choices)
        qualities = np.array([quality for quality, _ in found])
        k = max(compress(choices, qualities >= qualities.max() - MODULARITY_NOISE))
    found = in_threads(partial(_scored, graph, walk.map_for(k), k), seeds)
    return refined(graph, max(found, key=itemgetter(0))[1], seed)


@dataclass(frozen=True)
class Walk:
    """The leading eigenvectors of a lazy random walk on the graph, largest eigenvalue first."""

    vectors: Matrix
    eigenvalues: Vector
    stationary: Vector
    """The eigenvector of the stationary distribution. It separates no documents."""
    reach: Vector
    """Roughly how many documents each vector covers."""

    @classmethod
    def on(cls, graph: Any, count: int, seed: int) -> "Walk":
        roots = np.sqrt(graph.sum(axis=1).clip(1e-12))
        normalised = (graph / roots / roots[:, None]).tocsr().astype(np.float32)
        values, vectors = leading_eigenvectors(normalised, count, seed)
        stationary = (roots / np.linalg.norm(roots)).astype(np.float32)
        reach = 1 / np.square(np.square(vectors)).sum(axis=0)
        return cls(vectors, (1 + values.astype(float)).clip(0) / 2, stationary, reach)

    def map_for(self, k: int) -> Matrix:
        """Return the diffusion map in which to look for `k` clusters: a point per document."""
        is_outlying = self.reach < OUTLIER_SHARE * len(self.vectors) / k
        count = np.clip(np.count_nonzero(~is_outlying), k, k + SPARE_VECTORS)
        chosen = np.argsort(is_outlying, kind="stable")[:count]
        vectors, eigenvalues = self.vectors.take(chosen, axis=1), self.eigenvalues[chosen]
        vectors -= np.outer(self.stationary, self.stationary @ vectors)
        decay = -np.log(eigenvalues[:k].min().clip(1e-9, 1 - 1e-9))
        vectors *= (eigenvalues ** min(STEPS, -np.log(MIN_WEIGHT) / decay)).astype(np.float32)
        return unit_rows(vectors)


def _scored(graph: Any, points: Matrix, k: int, seed: int) -> tuple[float, Ints]:
    """Run k-means once, and return the modularity of its labels and the labels."""
    labels = k_means(points, k, seed)
    return modularity(graph, labels), labels
