"""The state that all routes share: the index, the executors and the cached clusters."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from cachetools import LRUCache
from fastapi import Depends, Request

from searcher import Cluster, Index, Island
from searcher.web.executors import Executors, WorkerPool

Result = TypeVar("Result")

CACHED_RESULTS = 8


class Context:
    """The state of one server. Its index has `exact_ids`, so no request can name a file."""

    def __init__(self, index: Index, read_only: bool) -> None:
        self.index, self.read_only = index, read_only
        self.executors = Executors()
        self.workers = WorkerPool(index, self.executors.queries)
        self._cache = LRUCache[tuple[object, ...], Any](CACHED_RESULTS)

    async def cluster(self, k: int | None, seed: int) -> list[Cluster]:
        """Return the clusters. They are cached until the documents or the measure change."""
        return await self._cached(("clusters", k, seed), lambda: self.index.cluster(k, seed=seed))

    async def map(self, clusters: list[Cluster]) -> list[Island]:
        """Return the islands of these clusters. They are cached as the clusters are."""
        return await self._cached(("map", *clusters), lambda: self.index.catalog.map(clusters))

    async def _cached(self, name: object, compute: Callable[[], Result]) -> Result:
        def look_up() -> Any:
            revision = self.index.catalog.revision()
            if (revision, name) in self._cache:
                return self._cache[revision, name]
            result = compute()
            if self.index.catalog.revision() == revision:  # or the result is another revision's
                self._cache[revision, name] = result
            return result

        result: Result = await self.executors.clusters.run(look_up)
        return result


async def _get_context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


RequestContext = Annotated[Context, Depends(_get_context)]
