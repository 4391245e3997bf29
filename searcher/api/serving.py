"""What a server needs beyond `Index`: the web page's views, and control of threads and workers."""

from typing import TYPE_CHECKING

from cachetools import LRUCache

from index.backends.collection import Entry
from index.base.parallel import worker_pool
from index.base.threads import on_one_thread
from searcher.api.index import Index
from searcher.applications.browsing.hit_list import HitList, hit_list, starting_points
from searcher.applications.browsing.side_by_side import SideBySide, side_by_side
from searcher.pipeline.ranking import Ranker
from searcher.results import Cluster

if TYPE_CHECKING:
    from searcher.applications.browsing.maps import Island

__all__ = ["PageViews", "on_one_thread", "worker_pool"]

CACHED_CLUSTERINGS = 4


class PageViews:
    """A view's query is an indexed document (`id`) or else a pasted `text`."""

    def __init__(self, index: Index) -> None:
        self._engine = index._engine
        self._clusterings = LRUCache[tuple[object, ...], list[Cluster]](CACHED_CLUSTERINGS)

    def hit_list(self, id: str | None, text: str | None, where: str | None, top: int) -> HitList:
        return hit_list(self._engine, id, text, where, top)

    def side_by_side(self, id: str | None, text: str | None, hit_id: str) -> SideBySide:
        return side_by_side(self._engine, id, text, hit_id)

    def starting_points(self) -> list[Entry]:
        return starting_points(self._engine)

    def clusters(self, k: int | None, seed: int) -> list[Cluster]:
        """Cached until the index or its measure changes. Call it from one thread at a time."""
        with self._engine.ranker() as ranker:
            return self._clusters(ranker, k, seed)

    def islands(self, k: int | None) -> list["Island"]:
        """The map of `clusters`, whose cache it shares."""
        from searcher.applications.browsing.maps import islands

        with self._engine.ranker() as ranker:
            return islands(ranker, self._clusters(ranker, k, seed=0))

    def _clusters(self, ranker: Ranker, k: int | None, seed: int) -> list[Cluster]:
        from searcher.applications.clustering.grouping import Grouping, cluster

        key = ranker.snapshot.version, ranker.choice, k, seed
        if key not in self._clusterings:
            self._clusterings[key] = cluster(ranker, Grouping(k=k, seed=seed))
        return self._clusterings[key]
