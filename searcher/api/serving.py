"""What a server needs beyond `Index`: the web page's views, and control of threads and workers."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from cachetools import LRUCache

from index.base.parallel import cores, on_one_thread, worker_pool
from index.base.progress import cancelled_when
from index.base.scratch import ScratchFolder
from searcher.api.index import Index
from searcher.feedback import retraining
from searcher.results import Cluster
from searcher.search.engine import retry_on_removal
from searcher.search.ranking import Ranker
from searcher.web.views import cards, hit_list, listing, review
from searcher.web.views.differences import differences
from searcher.web.views.side_by_side import side_by_side

if TYPE_CHECKING:
    from searcher.web.views.maps import Island

__all__ = ["PageViews", "ScratchFolder", "cancelled_when", "cores", "on_one_thread", "worker_pool"]

Result = TypeVar("Result")

CACHED_RESULTS = 8


class PageViews:
    """A view's query is an indexed document (`id`) or else a pasted `text`.

    The methods cache until the index or its measure changes. Call them from one thread at a time.
    """

    def __init__(self, index: Index) -> None:
        engine = self._engine = index._engine
        self._cache = LRUCache[tuple[object, ...], Any](CACHED_RESULTS)
        self.overview = partial(listing.overview, engine)
        self.starting_points = partial(listing.starting_points, engine)
        self.listing = partial(listing.listing, engine)
        self.ids_where = partial(listing.ids_where, engine)
        self.cards = partial(listing.cards_by_id, engine)
        self.opened = partial(listing.opened, engine)
        self.original = partial(cards.original_of, engine)
        self.hit_list = partial(hit_list.hit_list, engine)
        self.like_examples = partial(hit_list.like_examples, engine)
        self.side_by_side = partial(side_by_side, engine)
        self.differences = partial(differences, engine)
        self.vote = partial(review.vote, engine)
        self.proposals = partial(review.proposals, engine)
        self.rated = partial(review.rated, engine)
        self.earlier_measure = partial(review.earlier_measure, engine)
        self.use_earlier_measure = partial(review.use_earlier_measure, engine)
        self.retrain = partial(retraining.retrain, engine)

    @retry_on_removal
    def clusters(self, k: int | None, seed: int) -> list[Cluster]:
        with self._engine.ranker() as ranker:
            return self._clusters(ranker, k, seed)

    @retry_on_removal
    def map(self, k: int | None, member: str | None) -> tuple[list["Island"], Cluster | None]:
        """With the group that holds `member`. A group's number would not outlast a change."""
        from searcher.web.views.maps import islands

        with self._engine.ranker() as ranker:
            groups = self._clusters(ranker, k, seed=0)
            drawn = self._cached(ranker, ("map", k), lambda: islands(ranker, groups))
        return drawn, next((group for group in groups if member in group.ids), None)

    def _clusters(self, ranker: Ranker, k: int | None, seed: int) -> list[Cluster]:
        from searcher.clustering.grouping import Grouping, cluster

        grouping = Grouping(k=k, seed=seed)
        return self._cached(ranker, grouping, lambda: cluster(self._engine, ranker, grouping))

    def _cached(self, ranker: Ranker, name: object, compute: Callable[[], Result]) -> Result:
        key = ranker.snapshot.version, ranker.choice, name
        if key not in self._cache:
            self._cache[key] = compute()
        result: Result = self._cache[key]
        return result
