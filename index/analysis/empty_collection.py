"""A collection with no documents, for comparing texts without an index."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.batch import Batch
from index.analysis.fit import CollectionFit
from index.analysis.weighting import weigh
from index.base.arrays import Array, Ints
from index.knowledge.knowledge import Knowledge
from index.text.fields import Field


class EmptyCollection:
    """`Statistics` in which every word is as rare as it is in Wikipedia."""

    has_encoder = False

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.concepts = knowledge, knowledge.concepts
        self.fit = CollectionFit()

    def __len__(self) -> int:
        return 0

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        return np.zeros(len(terms), np.int64)

    def texts(self) -> Iterator[str]:
        return iter(())

    def cached(self, name: str, compute: Callable[[], Mapping[str, Array]]) -> Mapping[str, Array]:
        return compute()

    def analyse(self, texts: Sequence[str]) -> Batch:
        analysis = Analyser(self.knowledge).analyse(texts)
        return weigh(analysis, self.knowledge, self.fit, lambda: texts)
