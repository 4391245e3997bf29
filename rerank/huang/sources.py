"""The sources of a document's concepts: the index, or another linker run on the text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints
from index.knowledge.system import ConceptSystem
from index.text.bags import Bags
from index.text.tokens import Tokens
from rerank.common.chunks import text_chunks


class ConceptSource(Protocol):
    system: ConceptSystem

    def bags(self, batch: Batch) -> Bags: ...

    def frequencies(self, concepts: Ints) -> Ints:
        """Return the number of documents in the collection that have each concept."""


class IndexedConcepts:
    def __init__(self, statistics: Statistics) -> None:
        self.system = statistics.concepts
        self._statistics = statistics

    def bags(self, batch: Batch) -> Bags:
        return batch.whole.concepts

    def frequencies(self, concepts: Ints) -> Ints:
        return self._statistics.frequencies("concepts", concepts)


class LinkedConcepts:
    """Concepts of a system other than the index's. The first use reads the whole collection."""

    def __init__(self, statistics: Statistics, system: ConceptSystem) -> None:
        self.system = system
        self._statistics = statistics

    def bags(self, batch: Batch) -> Bags:
        return Bags.join([self._link(texts) for texts in text_chunks(batch.texts)])

    def frequencies(self, concepts: Ints) -> Ints:
        return self._frequencies[concepts]

    def _link(self, texts: Sequence[str]) -> Bags:
        tokens = Tokens.from_texts(texts)
        return self.system.link(tokens).bags(tokens)

    @cached_property
    def _frequencies(self) -> Array:
        def count() -> dict[str, Array]:
            frequencies = np.zeros(len(self.system), np.int32)
            for texts in text_chunks(self._statistics.texts()):
                np.add.at(frequencies, self._link(texts).terms, 1)
            return {"frequencies": frequencies}

        name = f"frequencies-{self.system.fingerprint}"
        return self._statistics.cached(name, count)["frequencies"]
