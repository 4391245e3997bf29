"""Newman's modularity of a graph's partition, and local moves that raise it."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from index.base.arrays import Ints

REFINING_ROUNDS = 20


def modularity(graph: Any, labels: Ints) -> float:
    """The share of the weight that lies within groups, less the share expected by chance.

    networkx gives the same, but takes 30 times as long on 20,000 nodes, and we need it 25 times.
    """
    edges = graph.tocoo()
    total = max(edges.data.sum(), 1e-12)
    within = edges.data[labels[edges.row] == labels[edges.col]].sum() / total
    return float(within - np.square(np.bincount(labels, graph.sum(axis=1)) / total).sum())


def refined(graph: Any, labels: Ints, seed: int) -> Ints:
    """Documents move to a neighbour's group if that raises modularity. No group is emptied."""
    random, groups = np.random.default_rng(seed), np.unique(labels)
    for _ in range(REFINING_ROUNDS):
        # Move a random half of the documents, or two neighbours could keep swapping groups.
        moved = np.where(random.random(len(labels)) < 0.5, _best_moves(graph, labels), labels)
        while len(emptied := np.setdiff1d(groups, moved)):
            moved = np.where(np.isin(labels, emptied), labels, moved)
        labels = moved
    return labels


def _best_moves(graph: Any, labels: Ints) -> Ints:
    """Where each document would add the most modularity, if it alone moved."""
    size, degrees = len(labels), graph.sum(axis=1)
    members = csr_array((np.ones(size), labels, np.arange(size + 1)))
    links = (graph @ members + 1e-12 * members).tocoo()  # so that staying is always a choice
    own = degrees[links.row]
    others = np.bincount(labels, degrees)[links.col] - own * (labels[links.row] == links.col)
    gains = links.data - own * others / max(degrees.sum(), 1e-12)
    order = np.lexsort([-gains, links.row])
    best: Ints = links.col[order[np.searchsorted(links.row[order], np.arange(size))]]
    return best
