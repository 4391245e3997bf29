"""A map of clusters: each is a round island, near those like it, with its typical middle."""

from collections.abc import Sequence

import numpy as np

from index.backends.collection import Snapshot
from index.base.arrays import Matrix, Vector, offsets_of, owners_of
from searcher.applications.clustering.graph import points_of
from searcher.applications.clustering.grouping import centroids_of
from searcher.pipeline.ranking import find_doc_ids
from searcher.results import Cluster

TYPICAL = 50  # documents of a cluster that say where it lies
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
SHORE = 0.35  # the gap between islands, in mean radii: room for a name
ROUNDS = 200


def map_positions(snapshot: Snapshot, clusters: Sequence[Cluster]) -> list[Matrix]:
    """For each cluster, its documents' x and y, from 0 to 1."""
    if not clusters:
        return []
    sizes = np.array([len(cluster.ids) for cluster in clusters])
    typical = [id for cluster in clusters for id in cluster.ids[:TYPICAL]]
    doc_ids = find_doc_ids(snapshot, typical, exact=True)
    labels = owners_of(offsets_of(sizes.clip(max=TYPICAL)))
    centroids = centroids_of(points_of(snapshot.batch(doc_ids).whole), labels)
    radii = np.sqrt(sizes + sizes.mean() / 4)
    middles = _packed(_flattened(centroids), radii + SHORE * radii.mean())
    low, high = (middles - radii[:, None]).min(axis=0), (middles + radii[:, None]).max(axis=0)
    return [
        (middle + radius * _sunflower(size) - (low + high) / 2) / (high - low).max() + 0.5
        for middle, radius, size in zip(middles, radii, sizes, strict=True)
    ]


def _flattened(points: Matrix) -> Matrix:
    """Their two principal components, shaken so that no two coincide."""
    left, strengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    flat: Matrix = np.random.default_rng(0).normal(0, 0.01, (len(points), 2))
    flat[:, : len(strengths[:2])] += left[:, :2] * strengths[:2]
    return flat


def _packed(middles: Matrix, radii: Vector) -> Matrix:
    """Discs drawn together, and pushed apart where they overlap."""
    middles = middles * float(np.linalg.norm(radii) / np.abs(middles).max())
    for left in range(ROUNDS, 0, -1):
        apart = middles[:, None] - middles
        distances = np.linalg.norm(apart, axis=2).clip(1e-9)
        overlaps = (radii[:, None] + radii - distances).clip(0)
        middles += (apart * (overlaps / distances / 2)[..., None]).sum(axis=1)
        middles *= 1 - 0.03 * left / ROUNDS
    return np.asarray(middles)


def _sunflower(size: int) -> Matrix:
    """Even points in the unit disc, from the middle outward."""
    points = np.sqrt(np.arange(size) / size) * np.exp(1j * GOLDEN_ANGLE * np.arange(size))
    return np.column_stack([points.real, points.imag])
