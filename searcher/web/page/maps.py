"""The collection from above: a map of its clusters, and a few documents to start from."""

import math
from dataclasses import dataclass

import numpy as np

from index.backends.collection import Entry
from searcher.web.served import ServedIndex, exact_doc_ids

MAX_POINTS = 5_000  # more only darken the islands
MAX_LISTED = 50  # of a cluster's most typical documents
STARTING_POINTS = 6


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


def islands(index: ServedIndex, k: int | None) -> list[Island]:
    from searcher.applications.clustering.layout import map_positions

    with index.ranker() as ranker:
        snapshot, clusters = ranker.snapshot, index.clusters(ranker, k)
        step, found = math.ceil(len(snapshot) / MAX_POINTS), []
        for cluster, positions in zip(clusters, map_positions(snapshot, clusters), strict=True):
            size = len(cluster.ids)
            listed = min(size, MAX_LISTED)
            rows = [*range(listed), *range(listed, size, step)]
            entries = snapshot.entries(exact_doc_ids(snapshot, [cluster.ids[row] for row in rows]))
            points = [
                Point(entry.id, entry.title, entry.label, round(x, 4), round(y, 4))
                for entry, (x, y) in zip(entries, positions[rows].tolist(), strict=True)
            ]
            found.append(Island(cluster.number, cluster.name, size, points, listed))
        return found


def starting_points(index: ServedIndex) -> list[Entry]:
    """Spread evenly through the collection."""
    with index.ranker() as ranker:
        keys = ranker.snapshot.doc_ids()
        parts = np.array_split(keys, STARTING_POINTS)
        middles = [part[len(part) // 2] for part in parts if len(part)]
        return ranker.snapshot.entries(np.array(middles, np.int64))
