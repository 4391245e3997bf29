"""What a measure may know of the collection that it works in."""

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
    """Whether any two documents might share each term, so that it explains no match."""
    return frequencies > max(WIDESPREAD_SHARE * documents, MIN_WIDESPREAD)


class Statistics(Protocol):
    """One unchanging state of a collection. It may hold no documents at all."""

    @property
    def concepts(self) -> ConceptSystem:
        """The system whose numbers are in `Views.concepts`."""

    @property
    def knowledge(self) -> Knowledge:
        """What the collection was analysed with."""

    @property
    def fit(self) -> CollectionFit:
        """What has been fitted to the collection."""

    @property
    def has_encoder(self) -> bool: ...

    def __len__(self) -> int:
        """The number of documents."""

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        """In how many documents' texts each term occurs."""

    def texts(self) -> Iterator[str]:
        """Every document's text: for a measure that must fit itself to the collection."""

    def cached(self, name: str, compute: Callable[[], Mapping[str, Array]]) -> Mapping[str, Array]:
        """Return `compute()`, which is kept on disk until the documents change."""
