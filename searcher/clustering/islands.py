"""Places clusters on a map: each is an island, with a point for each document.

An island lies near similar ones, and has its typical documents in the centre.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.base.arrays import Matrix, Vector, entry_rows, to_offsets
from index.store.collection import Snapshot
from searcher.clustering.graph import embed_points
from searcher.clustering.grouping import compute_centroids
from searcher.results import Cluster
from searcher.search.ranking import find_doc_ids

MAX_POINTS = 5_000  # more would only overlap
TYPICAL = 50  # A cluster's centroid is taken from this many of its most typical documents.
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
GAP = 0.35  # The gap around a disc, in mean radii, leaves room for its name.
ROUNDS = 200


@dataclass(frozen=True)
class Point:
    """A document's place on the map. Both coordinates run from 0 to 1."""

    id: str
    title: str | None
    x: float
    y: float


@dataclass(frozen=True)
class Island:
    """A cluster on the map.

    Attributes:
        size: How many documents the cluster has.
        points: An even sample of them, from the most typical one at the centre outward.
    """

    number: int
    name: str
    size: int
    points: list[Point]


def place_islands(snapshot: Snapshot, clusters: Sequence[Cluster]) -> list[Island]:
    """Return an island for each cluster. Documents that have since been removed are left out."""
    clusters = [own for each in clusters if (own := _drop_removed(snapshot, each)).ids]
    step = math.ceil(sum(len(cluster.ids) for cluster in clusters) / MAX_POINTS)
    islands = []
    for cluster, positions in zip(clusters, map_positions(snapshot, clusters), strict=True):
        entries = snapshot.entries(find_doc_ids(snapshot, cluster.ids[::step], exact=True))
        points = [
            Point(entry.id, entry.title, round(x, 4), round(y, 4))
            for entry, (x, y) in zip(entries, positions[::step].tolist(), strict=True)
        ]
        islands.append(Island(cluster.number, cluster.name, len(cluster.ids), points))
    return islands


def _drop_removed(snapshot: Snapshot, cluster: Cluster) -> Cluster:
    found = zip(cluster.ids, snapshot.doc_ids_of(cluster.ids), strict=True)
    return replace(cluster, ids=tuple(id for id, doc_id in found if doc_id is not None))


def map_positions(snapshot: Snapshot, clusters: Sequence[Cluster]) -> list[Matrix]:
    """Return the x and y of each cluster's documents, from 0 to 1."""
    if not clusters:
        return []
    sizes = np.array([len(cluster.ids) for cluster in clusters])
    typical = [id for cluster in clusters for id in cluster.ids[:TYPICAL]]
    doc_ids = find_doc_ids(snapshot, typical, exact=True)
    labels = entry_rows(to_offsets(sizes.clip(max=TYPICAL)))
    centroids = compute_centroids(embed_points(snapshot.batch(doc_ids).whole), labels)
    radii = np.sqrt(sizes + sizes.mean() / 4)
    centres = _packed(_flattened(centroids), radii + GAP * radii.mean())
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    return [
        (centre + radius * _sunflower(size) - (low + high) / 2) / (high - low).max() + 0.5
        for centre, radius, size in zip(centres, radii, sizes, strict=True)
    ]


def _flattened(points: Matrix) -> Matrix:
    """Return the points' first two principal components, with noise so that no two coincide."""
    left, strengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    flat: Matrix = np.random.default_rng(0).normal(0, 0.01, (len(points), 2))
    flat[:, : len(strengths[:2])] += left[:, :2] * strengths[:2]
    return flat


def _packed(centres: Matrix, radii: Vector) -> Matrix:
    """Return the discs' centres, after pulling them together and pushing overlapping ones apart."""
    centres = centres * float(np.linalg.norm(radii) / np.abs(centres).max())
    for left in range(ROUNDS, 0, -1):
        apart = centres[:, None] - centres
        distances = np.linalg.norm(apart, axis=2).clip(1e-9)
        overlaps = (radii[:, None] + radii - distances).clip(0)
        centres += (apart * (overlaps / distances / 2)[..., None]).sum(axis=1)
        centres *= 1 - 0.03 * left / ROUNDS
    return np.asarray(centres)


def _sunflower(size: int) -> Matrix:
    """Return evenly spread points in the unit disc, from the centre outward."""
    points = np.sqrt(np.arange(size) / size) * np.exp(1j * GOLDEN_ANGLE * np.arange(size))
    return np.column_stack([points.real, points.imag])
