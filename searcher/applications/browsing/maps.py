"""A map of the clusters: each is an island, with a point for each document."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from searcher.applications.clustering.layout import map_positions
from searcher.pipeline.ranking import Ranker
from searcher.results import Cluster

MAX_POINTS = 5_000  # more would only overlap
MAX_LISTED = 50  # of a cluster's most typical documents


@dataclass(frozen=True)
class Point:
    id: str
    title: str | None
    label: str | None
    x: float
    y: float


@dataclass(frozen=True)
class Island:
    number: int
    name: str
    size: int
    points: list[Point]
    """The most typical documents first, then an even sample of the rest."""
    listed: int
    """How many of `points` are the most typical."""


def islands(ranker: Ranker, clusters: Sequence[Cluster]) -> list[Island]:
    snapshot = ranker.snapshot
    step, found = math.ceil(len(snapshot) / MAX_POINTS), []
    for cluster, positions in zip(clusters, map_positions(snapshot, clusters), strict=True):
        size = len(cluster.ids)
        listed = min(size, MAX_LISTED)
        rows = [*range(listed), *range(listed, size, step)]
        entries = snapshot.entries(ranker.doc_ids_of([cluster.ids[row] for row in rows]))
        points = [
            Point(entry.id, entry.title, entry.label, round(x, 4), round(y, 4))
            for entry, (x, y) in zip(entries, positions[rows].tolist(), strict=True)
        ]
        found.append(Island(cluster.number, cluster.name, size, points, listed))
    return found
