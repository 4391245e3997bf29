"""What all clients share of the collection: one sample's word frequencies and latent space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.analysis.analysis import Analysis
from index.analysis.batch import Batch
from index.analysis.latent import LatentSpace
from index.analysis.weighting import blended_idf, weigh
from index.base.arrays import Array, Ints, Vector, locate, values_at
from index.knowledge.knowledge import Knowledge
from index.text.fields import FIELDS, Field


@dataclass(frozen=True)
class Fit:
    knowledge: Knowledge
    space: LatentSpace
    counts: dict[str, Array]
    """The sample's size, and for each field its sorted terms and their frequencies."""

    @classmethod
    def of(cls, knowledge: Knowledge, sample: Analysis, documents: int) -> "Fit":
        counts: dict[str, Array] = {"sampled": np.array([len(sample.digests)])}
        for field in FIELDS:
            wholes = getattr(sample, field).take(sample.offsets[:-1])
            terms, frequencies = np.unique(wholes.terms, return_counts=True)
            counts |= {
                f"counted.{field}": terms,
                f"frequencies.{field}": frequencies.astype(np.int32),
            }
        fit = cls(knowledge, LatentSpace.unfitted(), counts)
        views = fit.weigh(sample, list).views.take(sample.offsets[sample.digests.argsort()])
        return replace(fit, space=LatentSpace.fit(views, documents))

    @classmethod
    def read(cls, knowledge: Knowledge, arrays: dict[str, Array]) -> "Fit":
        return cls(knowledge, LatentSpace.read(arrays), arrays)

    def arrays(self) -> dict[str, Array]:
        return self.counts | self.space.arrays()

    @property
    def sampled(self) -> int:
        return int(self.counts["sampled"][0])

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        """In the sample."""
        places = locate(self.counts[f"counted.{field}"], terms)
        return values_at(self.counts[f"frequencies.{field}"], places)

    def weigh(self, analysis: Analysis, read_texts: Callable[[], Sequence[str]]) -> Batch:
        return weigh(analysis, self._idf, self.space, read_texts)

    def _idf(self, field: Field, terms: Ints) -> Vector:
        prior = self.knowledge.idf(field, terms)
        return blended_idf(self.frequencies(field, terms), self.sampled, prior)
