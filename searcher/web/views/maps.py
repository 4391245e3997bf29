"""A map of the clusters: each is an island, with a point for each document."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from searcher.clustering.layout import map_positions
from searcher.results import Cluster
from searcher.search.ranking import Ranker

MAX_POINTS = 5_000  # more would only overlap


@dataclass(frozen=True)
class Point:
    id: str
    title: str | None
    x: float
    y: float


@dataclass(frozen=True)
class Island:
    number: int
    name: str
    size: int
    points: list[Point]
    """An even sample, from the most typical document outward."""


def islands(ranker: Ranker, clusters: Sequence[Cluster]) -> list[Island]:
    snapshot = ranker.snapshot
    step, found = math.ceil(len(snapshot) / MAX_POINTS), []
    for cluster, positions in zip(clusters, map_positions(snapshot, clusters), strict=True):
        size = len(cluster.ids)
        rows = [*range(0, size, step)]
        entries = snapshot.entries(ranker.doc_ids_of([cluster.ids[row] for row in rows]))
        points = [
            Point(entry.id, entry.title, round(x, 4), round(y, 4))
            for entry, (x, y) in zip(entries, positions[rows].tolist(), strict=True)
        ]
        found.append(Island(cluster.number, cluster.name, size, points))
    return found
