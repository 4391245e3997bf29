"""Places clusters on a map: each is an island, with a point for each document."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from index.store.collection import Snapshot
from searcher.clustering.layout import map_positions
from searcher.results import Cluster
from searcher.search.ranking import find_doc_ids

MAX_POINTS = 5_000  # more would only overlap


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
