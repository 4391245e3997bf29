"""What all clients share of the collection: a sample's document frequencies, and the fit to it."""

from dataclasses import dataclass

import numpy as np

from index.analysis.analysis import Analysis
from index.analysis.fit import CollectionFit
from index.base.arrays import Array, Ints, locate, values_at
from index.text.bags import FIELDS, Field


@dataclass(frozen=True)
class Sample:
    fit: CollectionFit
    counts: dict[str, Array]
    """The sample's size, and for each field its sorted terms and their frequencies."""

    @classmethod
    def from_analysis(cls, sample: Analysis, documents: int) -> "Sample":
        counts: dict[str, Array] = {"sampled": np.array([len(sample)])}
        for field in FIELDS:
            wholes = sample.bags[field].take(sample.offsets[:-1])
            terms, columns = np.unique(wholes.terms, return_inverse=True)
            counts |= {
                f"counted.{field}": terms,
                f"frequencies.{field}": np.bincount(columns).astype(np.int32),
                f"text_frequencies.{field}": np.bincount(columns, wholes.counts > 0).astype(
                    np.int32
                ),
            }
        return cls(CollectionFit.of(sample, documents), counts)

    @classmethod
    def read(cls, arrays: dict[str, Array]) -> "Sample":
        return cls(CollectionFit.read(arrays), arrays)

    def arrays(self) -> dict[str, Array]:
        return self.counts | self.fit.arrays()

    def __len__(self) -> int:
        return int(self.counts["sampled"][0])

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        return self._look_up("frequencies", field, terms)

    def text_frequencies(self, field: Field, terms: Ints) -> Ints:
        """Count the documents that have each term in their text, and not only in a name or tag."""
        return self._look_up("text_frequencies", field, terms)

    def _look_up(self, name: str, field: Field, terms: Ints) -> Ints:
        columns = locate(self.counts[f"counted.{field}"], terms)
        return values_at(self.counts[f"{name}.{field}"], columns)
