"""The methods of `Index` that group documents by topic."""

from collections.abc import Sequence
from pathlib import Path

from searcher.api.options import StrPath, optional_path
from searcher.results import Cluster
from searcher.search.engine import Engine, retry_on_removal


class Clustering:
    """The methods of `Index` that group documents by topic."""

    _engine: Engine

    @retry_on_removal
    def cluster(
        self,
        k: int | None = None,
        *,
        method: str = "graph",
        seed: int = 0,
        where: str | None = None,
        measure: StrPath | None = None,
    ) -> list[Cluster]:
        """Group the documents by topic, and name each group.

        The latest result is cached until a document changes.

        Args:
            k: How many groups to make. By default, the documents decide.
            method: `graph`, `agglomerative` or `kmeans`.
            seed: The seed of the random choices. The same seed gives the same groups.
            where: A filter that the documents must pass.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            The groups, the largest first. `labels.apply` stores their names as labels.

        Raises:
            SearcherError: There are too few documents, or an option is invalid.
        """
        from searcher.clustering.cache import cached_clusters

        def compute() -> list[Cluster]:
            from searcher.clustering.grouping import Grouping, cluster

            return cluster(self._engine, ranker, Grouping(k, method, seed, where))

        with self._engine.ranker(optional_path(measure)) as ranker:
            return cached_clusters(ranker, where, f"{k} {seed} {method}", compute)

    @retry_on_removal
    def draw_clusters(self, clusters: Sequence[Cluster], path: StrPath) -> None:
        """Draw a map of the documents, coloured by cluster. This needs the extra `plot`.

        Args:
            clusters: What `cluster` returned.
            path: The picture to write. Its ending, such as .png or .svg, gives the format.

        Raises:
            SearcherError: The extra is not installed, or the file cannot be written.
        """
        from searcher.clustering.islands import map_positions
        from searcher.evaluation.drawing import draw_map

        with self._engine.collection.snapshot() as snapshot:
            positions = map_positions(snapshot, clusters)
        draw_map([cluster.name for cluster in clusters], positions, Path(path))
