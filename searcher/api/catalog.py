"""`Index.catalog` browses the collection, and `read_upload` reads a file without storing it."""

import hashlib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from index.base.arrays import DocId
from index.base.errors import SearcherError
from index.readers import Skipped, path_of, read_bytes
from index.readers.omissions import without_omissions
from index.store.collection import Filter
from index.sync.uploads import TooLargeError, Upload, tidy_name
from index.text.documents import READ_AS, Document
from searcher.explanation.cards import Card, build_cards
from searcher.results import Cluster
from searcher.search.engine import DEFAULT_MEASURE, Engine, retry_on_removal

if TYPE_CHECKING:
    from searcher.clustering.islands import Island


@dataclass(frozen=True)
class Overview:
    """The main facts about an index.

    Attributes:
        format: The version of the stored format, or None if there is no index yet.
        labels: How many documents have each label.
        measure: The name of the default measure.
        version: A name that changes whenever a document does. Labels do not change it.
    """

    documents: int = 0
    format: int | None = None
    labels: Mapping[str, int] = field(default_factory=dict)
    measure: str = DEFAULT_MEASURE
    ratings: int = 0
    version: str = ""


@dataclass(frozen=True)
class Listing:
    """One page of cards, and how many documents there are on all pages."""

    total: int
    cards: list[Card]


class Catalog:
    """Browses an index without a query."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._collection = engine, engine.collection

    @retry_on_removal
    def overview(self) -> Overview:
        """Return the main facts. This is quicker than `Index.info`, and works with no index yet."""
        if not self._collection.exists:
            return Overview()
        facts, ratings = self._collection.facts(), len(self._collection.annotations.ratings())
        with self._collection.snapshot() as snapshot:
            own = self._engine.default_name(), ratings, snapshot.version
        return Overview(facts["documents"], facts["format"], facts["labels"], *own)

    @retry_on_removal
    def revision(self) -> str:
        """Return a key that changes with the documents or the default measure, for caching."""
        with self._engine.ranker() as ranker:
            return hashlib.sha256(f"{ranker.snapshot.version} {ranker.choice}".encode()).hexdigest()

    @retry_on_removal
    def page(self, where: str | None = None, *, start: int = 0, count: int = 20) -> Listing:
        """Return one page of the documents, in the order in which they are stored.

        Args:
            where: A filter that the documents must pass.
            start: How many documents to skip.
            count: The most cards to return.

        Raises:
            SearcherError: The filter is malformed.
        """
        with self._collection.snapshot() as snapshot:
            doc_ids = np.sort(snapshot.doc_ids(Filter(where)))
            documents = snapshot.documents(doc_ids[start:][:count])
            return Listing(len(doc_ids), build_cards(self._engine, documents))

    @retry_on_removal
    def ids(self, where: str | None = None) -> list[str]:
        """Return the ids of all documents that pass a filter, in the order of `page`.

        Args:
            where: The filter. None passes every document.

        Raises:
            SearcherError: The filter is malformed.
        """
        with self._collection.snapshot() as snapshot:
            return [each.id for each in snapshot.entries(np.sort(snapshot.doc_ids(Filter(where))))]

    @retry_on_removal
    def cards(self, ids: Sequence[str]) -> list[Card]:
        """Return the cards of these documents, in the same order.

        Args:
            ids: Ids as the index spells them. An unknown id is left out.
        """
        with self._collection.snapshot() as snapshot:
            doc_ids = [each for each in snapshot.doc_ids_of(ids) if each is not None]
            return build_cards(self._engine, snapshot.documents(np.array(doc_ids, DocId)))

    @retry_on_removal
    def sample(self, count: int = 6) -> list[Card]:
        """Return the cards of a few documents, spread evenly through the collection.

        Args:
            count: The most cards to return.
        """
        with self._collection.snapshot() as snapshot:
            parts = np.array_split(snapshot.doc_ids(), count) if count > 0 else []
            middles = [part[len(part) // 2] for part in parts if len(part)]
            return build_cards(self._engine, snapshot.documents(np.array(middles, DocId)))

    def open(self, id: str) -> tuple[Card, Document, dict[str, object]]:
        """Return a document's card, the document, and the metadata that is meant for readers.

        Args:
            id: The document's id.

        Raises:
            UnknownIdError: No document has the id.
        """
        (document,) = self._engine.documents([id])
        metadata = {name: value for name, value in document.metadata.items() if name != READ_AS}
        return build_cards(self._engine, [document])[0], document, metadata

    def original(self, id: str) -> Path:
        """Return the file that a document was read from.

        Only a whole file that indexing read counts. `Document.path` is ignored, because it is
        untrusted input.

        Args:
            id: The document's id.

        Raises:
            UnknownIdError: No document has the id.
            SearcherError: The document has no file of its own, or the file cannot be read now.
        """
        (id,) = self._engine.stored_ids([id])
        if self._collection.source_files([id]) != [id]:
            raise SearcherError("this document was uploaded, or is a record, so it has no original")
        path = path_of(id)
        # An id is a resolved path, so any link in it was put there after the file was read.
        is_linked = Path(os.path.realpath(path)) != path
        if is_linked or not os.access(path, os.R_OK) or not path.is_file():
            raise SearcherError(
                f"{path.name} has been moved, deleted or locked since it was indexed"
            )
        return path

    @retry_on_removal
    def map(self, clusters: Sequence[Cluster]) -> list["Island"]:
        """Place clusters on a plane, with similar ones near each other.

        Args:
            clusters: What `Index.cluster` returned.

        Returns:
            An island for each cluster that still has documents, with about 5,000 points at most.
        """
        from searcher.clustering.islands import place_islands

        with self._collection.snapshot() as snapshot:
            return place_islands(snapshot, clusters)


def read_upload(upload: Upload, max_characters: float = math.inf) -> Document:
    """Return the document in a file that is in memory, to use as a query. Nothing is stored.

    Args:
        upload: The file. Its name tells the format.
        max_characters: The longest text to accept.

    Raises:
        TooLargeError: The text is longer than `max_characters`.
        SearcherError: The file cannot be read, or holds several records.
    """
    name = upload.name
    first, *others = islice(without_omissions(read_bytes(tidy_name(name), upload.content)), 2)
    for outcome in first, *others:
        if isinstance(outcome, Skipped) and (outcome.line is None or not others):
            raise SearcherError(f"cannot read {name}: {outcome}")
    if others or isinstance(first, Skipped):
        raise SearcherError(
            f"{name} holds several records, and a query is one text",
            "Add the file to the collection, or paste one record's text",
        )
    if len(first.text) > max_characters:
        raise TooLargeError(
            f"{name} has over {max_characters:,} characters", "Search with a part of it"
        )
    return first
