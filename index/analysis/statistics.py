"""The interface through which a measure sees its collection."""

from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

from index.analysis.fit import CollectionFit
from index.base.arrays import Array, Ints, Mask
from index.knowledge.knowledge import Knowledge
from index.knowledge.system import ConceptSystem
from index.text.bags import Field

WIDESPREAD_SHARE = 0.4  # of the documents
MIN_WIDESPREAD = 50  # documents; in a small collection, one topic may well fill half


def is_widespread(frequencies: Ints, documents: int) -> Mask:
    """Return whether each term is so common that sharing it explains no match."""
    return frequencies > max(WIDESPREAD_SHARE * documents, MIN_WIDESPREAD)


class Statistics(Protocol):
    """One unchanging state of a collection. It may hold no documents at all."""

    @property
    def concepts(self) -> ConceptSystem:
        """Return the system whose numbers are in `Views.concepts`."""

    @property
    def knowledge(self) -> Knowledge:
        """Return the knowledge base that the collection was analysed with."""

    @property
    def fit(self) -> CollectionFit:
        """Return the vectors, centroids and frequencies fitted to the collection."""

    @property
    def has_encoder(self) -> bool: ...

    def __len__(self) -> int:
        """Return the number of documents."""

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        """Return the number of documents whose text has each term."""

    def texts(self) -> Iterator[str]:
        """Yield every document's text, for a measure that fits itself to the collection."""

    def cached(self, name: str, compute: Callable[[], Mapping[str, Array]]) -> Mapping[str, Array]:
        """Return `compute()`, which is kept on disk until the documents change."""
