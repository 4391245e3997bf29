"""The two clustering methods of Huang et al., which need the score of every pair."""

import numpy as np

from index.base.arrays import Ints, Matrix

MAX_DOCUMENTS = 5_000  # 12 million pairs: minutes to score, and 200 MB
RESTARTS = 5
MAX_ROUNDS = 50


def agglomerative(scores: Matrix, k: int, seed: int = 0) -> Ints:
    """Cluster by group-average linkage: merge the two groups that are most alike on average."""
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import squareform

    distances = squareform(scores.max() - scores, checks=False)
    labels: Ints = cut_tree(linkage(distances, "average"), k).ravel()
    return labels


def k_means_of_members(scores: Matrix, k: int, seed: int = 0) -> Ints:
    """Cluster by moving each document to the group whose other members it is most like."""
    random, others = np.random.default_rng(seed), scores.astype(np.float32)
    np.fill_diagonal(others, 0)
    runs = [
        _converge(others, random.choice(len(scores), k, replace=False)) for _ in range(RESTARTS)
    ]
    return max(runs, key=lambda run: run[0])[1]


def _converge(others: Matrix, seeds: Ints) -> tuple[float, Ints]:
    """Run k-means once.

    Return the documents' total similarity to their clusters, and the labels.
    """
    rows, labels = np.arange(len(others)), others[:, seeds].argmax(axis=1)
    labels[seeds] = np.arange(len(seeds))
    for _ in range(MAX_ROUNDS):
        members = np.eye(len(seeds), dtype=np.float32)[labels]
        similarity = others @ members / np.maximum(members.sum(axis=0) - members, 1)
        moved = similarity.argmax(axis=1)
        # Undo the moves that would empty a cluster, so that there are still k.
        while len(deserted := np.setdiff1d(labels, moved)):
            moved = np.where(np.isin(labels, deserted), labels, moved)
        if (moved == labels).all():
            break
        labels = moved
    return float(similarity[rows, labels].sum()), labels
