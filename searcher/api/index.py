"""The `Index` class, which gathers one group of methods from each of the modules beside it.

Those modules import what a search does not need where they use it, so a cold search starts quickly.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from index.base.progress import Progress, silently
from index.store.collection import Filter, Snapshot
from index.text.documents import Document
from searcher.api.arguments import check_methods
from searcher.api.classifying import Classifying
from searcher.api.clustering import Clustering
from searcher.api.duplicates import Duplicates
from searcher.api.exporting import Exporting
from searcher.api.options import StrPath, optional_path
from searcher.api.ratings import Ratings
from searcher.api.searching import Searching
from searcher.api.sources import Sources
from searcher.api.upkeep import Upkeep
from searcher.api.watching import Watching
from searcher.search.engine import Engine, read_documents, retry_on_removal

if TYPE_CHECKING:
    from index.retrieval.filters.conditions import PhraseDictionary
    from searcher.api.catalog import Catalog
    from searcher.api.highlights import Highlights
    from searcher.api.labels import Labels
    from searcher.api.review import Review
    from searcher.api.screening import Screening


@check_methods
class Index(
    Watching,
    Sources,
    Searching,
    Classifying,
    Clustering,
    Duplicates,
    Ratings,
    Exporting,
    Upkeep,
):
    """A collection of documents that is searched by example. Threads may share it.

    `update`, `add` and `upload` create the index. Until then, the methods that read it raise
    `SearcherError`. Those that change it raise `BusyError` if another process is still writing
    after ten seconds. An argument of the wrong type raises a `SearcherError` too.

    Args:
        location: A folder or an OpenSearch URL. The default is the environment's
            `SEARCHER_INDEX`, or else `./.searcher`.
        progress: A function that is told how far each long job has come.
        exact_ids: If True, never try an id as a file's path. Set it if ids come from strangers.
    """

    def __init__(
        self,
        location: StrPath | None = None,
        *,
        progress: Progress = silently,
        exact_ids: bool = False,
    ) -> None:
        self._engine = Engine(
            optional_path(location), progress, exact_ids=exact_ids, key_phrases=_load_key_phrases
        )
        self._collection = self._engine.collection

    @property
    def location(self) -> str:
        """The folder or URL that opens the same index in another process."""
        return self._collection.location

    @property
    def exists(self) -> bool:
        """Whether the index has been created."""
        return self._collection.exists

    @property
    def labels(self) -> "Labels":
        """The labels that are given in the index, over those of the sources."""
        from searcher.api.labels import Labels

        return Labels(self._engine)

    @property
    def catalog(self) -> "Catalog":
        """The methods that browse the collection without a query."""
        from searcher.api.catalog import Catalog

        return Catalog(self._engine)

    @property
    def highlights(self) -> "Highlights":
        """The methods that mark where two texts match or differ."""
        from searcher.api.highlights import Highlights

        return Highlights(self._engine)

    @property
    def review(self) -> "Review":
        """The methods that list what awaits a decision, and what was decided."""
        from searcher.api.review import Review

        return Review(self._engine)

    @cached_property
    def screening(self) -> "Screening":
        """The methods that screen the documents as the records of a review."""
        from searcher.api.screening import Screening

        return Screening(self._engine)

    def get(self, id: str) -> Document:
        """Return one document, with its whole text.

        Args:
            id: The document's id, or the path of its file.

        Raises:
            UnknownIdError: No document has the id.
        """
        return self._engine.documents([id])[0]

    @retry_on_removal
    def documents(self, *, where: str | None = None) -> Iterator[Document]:
        """Return every document, lazily, with the label that it has now.

        Args:
            where: A filter that the documents must pass.

        Raises:
            SearcherError: The filter is invalid.
        """
        if where is None:
            return self._collection.export()
        with self._collection.snapshot() as snapshot:
            entries = snapshot.entries(snapshot.doc_ids(Filter(where)))
        return read_documents(self._engine, sorted(entry.id for entry in entries))

    def close(self) -> None:
        """Release the index's files and connections. Leaving a `with` block does the same."""
        self._engine.close()

    @retry_on_removal
    def __len__(self) -> int:
        with self._collection.snapshot() as snapshot:
            return len(snapshot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _load_key_phrases(snapshot: Snapshot) -> "PhraseDictionary":
    from searcher.explanation.sampled import key_phrases_of

    return key_phrases_of(snapshot)
