"""The methods of `Index` that find duplicates."""

from index.base.errors import SearcherError
from searcher.results import Duplicate
from searcher.search.engine import Engine, retry_on_removal


class Duplicates:
    """The methods of `Index` that find duplicates."""

    _engine: Engine

    @retry_on_removal
    def duplicates(
        self,
        *,
        min_score: float = 0.5,
        where: str | None = None,
        reworded: bool = False,
        passages: bool = False,
    ) -> list[Duplicate]:
        """Find the pairs of documents that are copies or near-copies.

        Args:
            min_score: Leave out the pairs that score less, from 0 to 1.
            where: A filter that the documents must pass.
            reworded: If True, list instead the pairs that say the same in other words.
            passages: If True, list instead the sections that different documents share.

        Returns:
            The pairs, the closest first. Shared sections come the longest first.

        Raises:
            SearcherError: Both `reworded` and `passages` are set, or an option is invalid.
        """
        from searcher.duplicates.copies import find_copies
        from searcher.duplicates.reworded import find_reworded
        from searcher.duplicates.sections import find_shared_sections

        if reworded and passages:
            raise SearcherError("reworded pairs and shared passages are two lists", "Ask for one")
        if reworded:
            return find_reworded(self._engine, min_score, where)
        with self._engine.collection.snapshot() as snapshot:
            find = find_shared_sections if passages else find_copies
            return find(snapshot, min_score, where, self._engine.progress)
