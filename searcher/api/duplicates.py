"""The methods of `Index` that find duplicates, and make a library without them."""

from collections.abc import Iterable, Iterator

from index.base.errors import SearcherError
from index.store.annotations import DuplicateDecision
from index.text.documents import Document
from searcher.results import GROUP_RESEMBLANCE, Duplicate, DuplicateGroup
from searcher.search.engine import Engine, retry_on_removal


class Duplicates:
    """The methods of `Index` that find duplicates, and make a library without them."""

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
        """Find the pairs of documents that are copies or near-copies, or that cite one work.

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
        from searcher.duplicates.library import list_pairs
        from searcher.duplicates.reworded import find_reworded
        from searcher.duplicates.sections import find_shared_sections

        if reworded and passages:
            raise SearcherError("reworded pairs and shared passages are two lists", "Ask for one")
        if reworded:
            return find_reworded(self._engine, min_score, where)
        if not passages:
            return list_pairs(self._engine, min_score, where)
        with self._engine.collection.snapshot() as snapshot:
            return find_shared_sections(snapshot, min_score, where, self._engine.progress)

    def duplicate_groups(
        self, *, min_score: float = GROUP_RESEMBLANCE, where: str | None = None
    ) -> list[DuplicateGroup]:
        """Find the groups of documents that are one work.

        Args:
            min_score: How alike two texts must be, from 0.3 to 1. References are grouped by their
                citations instead.
            where: A filter that at least one document of a group must pass.

        Returns:
            The groups, the largest first. In each, the document to keep comes first.

        Raises:
            SearcherError: An option is invalid.
        """
        from searcher.duplicates.library import list_groups

        return list_groups(self._engine, min_score, where)

    def unique_documents(
        self, *, min_score: float = GROUP_RESEMBLANCE, where: str | None = None
    ) -> Iterator[Document]:
        """Return one document for each work, lazily. The index is not changed.

        Args:
            min_score: As for `duplicate_groups`.
            where: A filter that some record of the work must pass.

        Returns:
            The documents, in order of id. One that stands for a group has its gaps filled from the
            others, the latest label given to any of them, and their ids in the field `copies`.

        Raises:
            SearcherError: An option is invalid.
        """
        from searcher.duplicates.merging import merge_library, plan_library

        return merge_library(self._engine, plan_library(self._engine, min_score, where))

    def mark_same(self, ids: Iterable[str]) -> DuplicateDecision:
        """Record that documents are one work, and that the first is the one to keep.

        Args:
            ids: The documents. Given only one, the others are the rest of its group.

        Returns:
            The decision as it was stored. It overrules earlier ones, and removes no document.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: A lone id is in no group.
        """
        from searcher.duplicates.library import decide

        return decide(self._engine, "same", ids)

    def mark_different(self, ids: Iterable[str]) -> DuplicateDecision:
        """Record that documents are different works, so that no two of them are grouped again.

        Args:
            ids: The documents. Given only one, it is parted from the rest of its group.

        Returns:
            The decision as it was stored. It overrules earlier ones.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: A lone id is in no group.
        """
        from searcher.duplicates.library import decide

        return decide(self._engine, "different", ids)

    def duplicate_decisions(self) -> list[DuplicateDecision]:
        """Return what `mark_same` and `mark_different` have recorded, the oldest first."""
        return self._engine.collection.annotations.duplicate_decisions()

    def undo_duplicate_decision(self, id: str | None = None) -> DuplicateDecision | None:
        """Take back the latest decision about duplicates.

        Args:
            id: If given, take back the latest decision that names this document.

        Returns:
            The decision, or None if there is none.
        """
        from searcher.duplicates.library import undo

        return undo(self._engine, id)
