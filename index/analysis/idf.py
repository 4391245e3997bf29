"""How rare terms are in a sample of a collection."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from index.analysis.analysis import BAGS, GRAMS
from index.base.arrays import Array, Ints, Vector, locate, values_at
from index.knowledge.knowledge import Knowledge
from index.text.bags import Bags
from index.text.fields import FIELDS, Field
from index.text.language import ENGLISH

PRIOR_DOCUMENTS = 100  # Wikipedia's idf counts for as much as this many documents
FLAT_PRIOR_DOCUMENTS = 5  # in another language it is the same for every word


def blended_idf(
    knowledge: Knowledge, field: Field, terms: Ints, frequencies: Ints, documents: int
) -> Vector:
    """Wikipedia's idf for a handful of documents, and the collection's own as it grows."""
    own = np.log((documents + 1) / (frequencies + 0.5))
    prior = PRIOR_DOCUMENTS if knowledge.language == ENGLISH else FLAT_PRIOR_DOCUMENTS
    trust = documents / (documents + prior)
    return (trust * own + (1 - trust) * knowledge.idf(field, terms)).astype(np.float32)


@dataclass(frozen=True)
class DocumentFrequencies:
    """For each of `BAGS`, of the terms that several documents have. Any other counts as in one."""

    sampled: int = 0
    terms: Mapping[str, Ints] = field(default_factory=lambda: dict.fromkeys(BAGS, np.empty(0, int)))
    counts: Mapping[str, Ints] = field(
        default_factory=lambda: dict.fromkeys(BAGS, np.empty(0, int))
    )

    @classmethod
    def of(cls, bags: Mapping[str, Bags]) -> "DocumentFrequencies":
        terms, counts = dict[str, Array](), dict[str, Array]()
        for name in BAGS:
            narrow = bags[name].terms.astype(np.int32 if name in GRAMS else np.int64)
            distinct, own = np.unique(narrow, return_counts=True)
            terms[name], counts[name] = distinct[own > 1], own[own > 1].astype(np.int32)
        return cls(len(bags["words"]), terms, counts)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "DocumentFrequencies":
        terms, counts = ({n: arrays[f"{n}.{part}"] for n in BAGS} for part in ("terms", "counts"))
        return cls(arrays["sampled"].item(), terms, counts)

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"sampled": np.array([self.sampled])}
        for name in BAGS:
            arrays |= {f"{name}.terms": self.terms[name], f"{name}.counts": self.counts[name]}
        return arrays

    def idf(self, name: str, terms: Ints, knowledge: Knowledge) -> Vector:
        places = locate(self.terms[name], terms.astype(self.terms[name].dtype, copy=False))
        counts = values_at(self.counts[name], places, 1)
        for known in FIELDS:
            if name == known:
                return blended_idf(knowledge, known, terms, counts, self.sampled)
        idf: Vector = 1 + np.log((self.sampled + 2) / (counts + 1), dtype=np.float32)
        return idf
