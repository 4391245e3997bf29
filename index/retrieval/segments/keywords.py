"""The filter fields of a segment: exact strings, and the documents that have each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from index.base.arrays import Array, Ints, entry_rows, locate, narrowed, to_offsets
from index.base.files import ArrayFile
from index.base.ragged import Strings
from index.text.bags import Bags


@dataclass(frozen=True)
class Keywords:
    """An inverted index from keywords to documents."""

    terms: Strings
    """The sorted keywords. Each starts with its field (see `index.retrieval.keywords`)."""
    offsets: Ints
    documents: Ints
    """The documents of each term, ascending."""

    @classmethod
    def of(cls, documents: Sequence[Sequence[str]]) -> "Keywords":
        terms = [term for own in documents for term in own]
        owners = entry_rows(to_offsets([len(own) for own in documents]))
        return cls._invert(terms, np.arange(len(terms)), owners)

    @classmethod
    def join(cls, parts: Iterable[tuple["Keywords", int]]) -> "Keywords":
        """Concatenate indexes, each given with its number of documents."""
        terms, places, owners, documents = list[str](), [], [], 0
        for part, size in parts:
            places.append(entry_rows(part.offsets) + len(terms))
            owners.append(part.documents.astype(np.int64) + documents)
            terms += part.terms
            documents += size
        return cls._invert(terms, np.concatenate(places), np.concatenate(owners))

    @classmethod
    def _invert(cls, terms: list[str], places: Ints, owners: Ints) -> "Keywords":
        """Build the index in which document `owners[i]` has the term `terms[places[i]]`."""
        ranks = {term: rank for rank, term in enumerate(sorted(set(terms)))}
        columns = np.array([ranks[term] for term in terms], np.int64)[places]
        inverse = Bags.count(len(ranks), columns, owners)
        return cls(Strings.pack(ranks), inverse.offsets, narrowed(inverse.terms))

    @classmethod
    def read(cls, file: ArrayFile, name: str) -> "Keywords":
        return cls(
            Strings.read(file, f"{name}.terms"), file[f"{name}.offsets"], file[f"{name}.documents"]
        )

    def arrays(self, name: str) -> dict[str, Array]:
        offsets = self.offsets.astype(np.uint32)
        inverse = {f"{name}.offsets": offsets, f"{name}.documents": self.documents}
        return self.terms.arrays(f"{name}.terms") | inverse

    def take(self, documents: Ints) -> "Keywords":
        """Return the index of these ascending documents, renumbered, without unused terms."""
        renumbered = locate(documents, self.documents.astype(np.int64))
        sizes = np.diff(to_offsets(renumbered >= 0)[self.offsets])
        documents = narrowed(renumbered[renumbered >= 0])
        return Keywords(self.terms.select(sizes > 0), to_offsets(sizes[sizes > 0]), documents)
