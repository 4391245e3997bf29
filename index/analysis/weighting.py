"""The weighting of an analysis by one collection's idf and tuned vectors."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.analysis import Analysis
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, CollectionFit
from index.analysis.summaries import summarise
from index.base.arrays import Array, Ints, unit_rows
from index.knowledge.knowledge import Knowledge
from index.text.bags import Field


def weigh(
    analysis: Analysis,
    knowledge: Knowledge,
    fit: CollectionFit,
    read_texts: Callable[[], Sequence[str]],
) -> Batch:
    bags = analysis.bags
    idf = {name: fit.frequencies.idf(name, own.terms, knowledge) for name, own in bags.items()}
    projected = fit.project(analysis.piece_bags, analysis.languages)
    quantised = analysis.vectors | {COLLECTION_SPACE: projected}
    vectors = {space: unit_rows(rows) for space, rows in quantised.items()}
    summaries = summarise(bags, idf, analysis.languages, knowledge)
    views = Views(bags, idf, vectors, summaries, analysis.piece_bags.take)
    return Batch(views, analysis.offsets, analysis.digests, read_texts)


class EmptyCollection:
    """The `Statistics` of no documents, in which every word is as rare as it is in Wikipedia."""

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
