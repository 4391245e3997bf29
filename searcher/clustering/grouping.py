"""Clusters the documents of a snapshot, and names the clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from index.analysis.batch import Batch, Views
from index.base.arrays import DocIds, Ints, Matrix, Vector, hash64, unit_rows
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.store.collection import Filter, Snapshot
from index.text.language import Language
from rerank.common.measure import Approximable
from searcher.clustering import graph, quadratic
from searcher.clustering.naming import Group, distinctive, name_groups
from searcher.clustering.spectral import spectral
from searcher.clustering.terms import read_opening
from searcher.explanation.shown_concepts import ShownConcepts
from searcher.results import Cluster
from searcher.search.engine import Engine
from searcher.search.ranking import Ranker

QUADRATIC = {"agglomerative": quadratic.agglomerative, "kmeans": quadratic.k_means_of_members}
METHODS = ("graph", *QUADRATIC)
MAX_GRAPH_DOCUMENTS = 20_000  # Past this, a sample is clustered and the rest join the nearest.
MAX_CLUSTERS = 1_000
DOCUMENTS_AT_ONCE = 5_000
NAMING_WORDS = 150_000  # This many content words are read in all to name the clusters.
OPENING_WORDS = 90  # A document's opening has about this many content words.
MAX_NAMING_DOCUMENTS = 4_000
MIN_NAMING_DOCUMENTS = 10  # At least this many documents of each cluster are read.
HANDFUL = 5  # Unless k is given, so few documents beside far larger groups are no cluster.
MIN_SHARE_OF_MEAN = 1 / 3


@dataclass(frozen=True)
class Grouping:
    """The options of a clustering."""

    k: int | None = None
    method: str = "graph"
    seed: int = 0
    where: str | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SearcherError(
                f"there is no method {self.method!r}", f"Choose from: {', '.join(METHODS)}"
            )
        if self.k is not None and not 1 <= self.k <= MAX_CLUSTERS:
            raise SearcherError(f"k is {self.k}", f"Ask for 1 to {MAX_CLUSTERS:,} clusters")

    def require_possible(self, documents: int) -> None:
        if self.k and self.k > documents:
            raise SearcherError(
                f"{documents:,} documents cannot make {self.k} clusters", "Ask for fewer"
            )
        if self.method in QUADRATIC and documents > quadratic.MAX_DOCUMENTS:
            raise SearcherError(
                f"{self.method} scores every pair, so it takes at most "
                f"{quadratic.MAX_DOCUMENTS:,} documents, not {documents:,}",
                "Use the method graph, or a filter",
            )


def cluster(engine: Engine, ranker: Ranker, grouping: Grouping) -> list[Cluster]:
    """Return the named clusters, the largest first, each with its most typical documents first."""
    ranker.require_documents()
    snapshot, progress = ranker.snapshot, engine.progress
    doc_ids = snapshot.doc_ids(Filter(grouping.where))
    if not len(doc_ids):
        return []
    grouping.require_possible(len(doc_ids))
    ids = [entry.id for entry in snapshot.entries(doc_ids)]
    order = np.argsort([hash64(id) for id in ids])  # a random sample, whatever the order
    doc_ids, ids = doc_ids[order], [ids[place] for place in order]

    progress("Grouping", 0, None)
    sample = snapshot.batch(doc_ids[:MAX_GRAPH_DOCUMENTS])
    known = partition(ranker, doc_ids, sample, grouping, progress)
    known = np.unique(known, return_inverse=True)[1]
    labels, typicality = _assign_all(snapshot, doc_ids, sample.whole, known)

    by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__))
    members = by_id[np.lexsort((-typicality[by_id], labels[by_id]))]
    groups = np.split(members, np.bincount(labels).cumsum()[:-1])
    ranked = sorted(range(len(groups)), key=lambda at: (-len(groups[at]), ids[groups[at][0]]))
    progress("Naming", 0, None)
    described = _describe(snapshot, [doc_ids[rows] for rows in groups], sample, known)
    described = [described[label] for label in ranked]
    names = name_groups(described, snapshot.profile, snapshot.knowledge)
    return [
        Cluster(number, name, group.concepts, tuple(ids[row] for row in groups[label].tolist()))
        for number, (label, group, name) in enumerate(zip(ranked, described, names, strict=True), 1)
    ]


def _describe(
    snapshot: Snapshot, groups: Sequence[DocIds], sample: Batch, labels: Ints
) -> list[Group]:
    """Read an even sample of each group, and find its concepts. `labels` are those of `sample`."""
    words = max(sample.lengths.clip(max=OPENING_WORDS).mean(), 1)
    read = max(min(NAMING_WORDS / words, MAX_NAMING_DOCUMENTS) // len(groups), MIN_NAMING_DOCUMENTS)
    chosen = [own[_spread(len(own), int(read))] for own in groups]
    documents = [snapshot.documents(own) for own in chosen]
    # The groups take turns, since only the start of this list is read to judge the concepts.
    texts = [each.text for each in chain.from_iterable(zip_longest(*documents)) if each]
    shown = ShownConcepts.of(snapshot)
    concepts = distinctive(sample.whole.concepts, labels, partial(shown.are_telling, texts=texts))
    return [
        Group(
            len(members),
            [read_opening(each, snapshot.profile) for each in own],
            [*map(Language.numbered, snapshot.batch(doc_ids).languages.tolist())],
            tuple(map(snapshot.concepts.title, own_concepts.tolist())),
        )
        for members, doc_ids, own, own_concepts in zip(
            groups, chosen, documents, concepts, strict=True
        )
    ]


def _spread(size: int, count: int) -> Ints:
    """Return up to `count` evenly spaced positions below `size`."""
    return np.arange(min(count, size)) * size // min(count, size)


def partition(
    ranker: Ranker, doc_ids: DocIds, sample: Batch, grouping: Grouping, progress: Progress
) -> Ints:
    """Return a cluster number for each document of `sample`, which holds the first `doc_ids`."""
    # Sort by text digest, so that renaming a document cannot change the result.
    order = sample.digests.argsort(kind="stable")
    doc_ids, batch, k = doc_ids[order], sample.take(order), grouping.k
    if k == 1 or len(batch) == 1:
        return np.zeros(len(batch), int)
    if k == len(batch):
        return np.arange(k)
    scores = ranker.measure.score(batch, batch) if grouping.method in QUADRATIC else None
    if scores is None or k is None:
        neighbours = graph_for(ranker, doc_ids, batch, grouping.where, progress, scores)
        labels = spectral(neighbours, k, grouping.seed)
        k = len(np.unique(labels))
    if scores is not None:
        labels = QUADRATIC[grouping.method](scores, k, grouping.seed)
    if grouping.k is None:
        labels = without_small_groups(labels, graph.embed_points(batch.whole))
    return labels[order.argsort()]


def without_small_groups(labels: Ints, points: Matrix) -> Ints:
    """Merge each lone document, or handful among far larger groups, into the nearest group."""
    labels = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(labels)
    stays = (sizes > HANDFUL) | ((sizes > 1) & (sizes >= MIN_SHARE_OF_MEAN * sizes.mean()))
    if stays.all() or not stays.any():
        return labels
    centroids = compute_centroids(points, labels)
    nearest = (centroids @ centroids[stays].T).argmax(axis=1)
    merged: Ints = np.where(stays, stays.cumsum() - 1, nearest)[labels]
    return merged


def graph_for(
    ranker: Ranker,
    doc_ids: DocIds,
    batch: Batch,
    where: str | None = None,
    progress: Progress = silently,
    scores: Matrix | None = None,
) -> Any:
    """Build the neighbour graph in the cheapest way that the measure allows.

    `scores` is the score of every pair, if that has been computed already.
    """
    if isinstance(ranker.measure, Approximable):
        return graph.graph_of_cosines(batch.whole, ranker.measure.cosine_weights(batch))
    if scores is not None:
        return graph.graph_of_scores(scores)
    return graph.graph_of_searches(ranker, doc_ids, where, progress)


def compute_centroids(points: Matrix, labels: Ints) -> Matrix:
    sums = np.zeros((labels.max() + 1, points.shape[1]), np.float32)
    for label, total in enumerate(sums):
        total += points[labels == label].sum(axis=0)
    return unit_rows(sums)


def _assign_all(
    snapshot: Snapshot, doc_ids: DocIds, sample: Views, known: Ints
) -> tuple[Ints, Vector]:
    """Return every document's cluster, and its cosine to that cluster's centroid.

    A document outside the sample joins the nearest centroid.
    """
    centres, points = graph.mean_vectors(sample), graph.embed_points(sample)
    centroids = compute_centroids(points, known)
    labels, typicality = [known], list[Vector]([np.vecdot(points, centroids[known])])
    for first in range(len(known), len(doc_ids), DOCUMENTS_AT_ONCE):
        rest = snapshot.batch(doc_ids[first : first + DOCUMENTS_AT_ONCE]).whole
        cosines = graph.embed_points(rest, centres) @ centroids.T
        labels.append(cosines.argmax(axis=1))
        typicality.append(cosines.max(axis=1))
    return np.concatenate(labels), np.concatenate(typicality).round(5)
