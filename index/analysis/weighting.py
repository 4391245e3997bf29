"""An analysis as one collection sees it: with that collection's idf and tuned vectors."""

from collections.abc import Callable, Sequence

from index.analysis.analysis import Analysis
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, CollectionFit
from index.analysis.summaries import summarise
from index.base.arrays import unit_rows
from index.knowledge.knowledge import Knowledge


def weigh(
    analysis: Analysis,
    knowledge: Knowledge,
    fit: CollectionFit,
    read_texts: Callable[[], Sequence[str]],
) -> Batch:
    bags = analysis.bags
    idf = {name: fit.frequencies.idf(name, own.terms, knowledge) for name, own in bags.items()}
    quantised = analysis.vectors | {COLLECTION_SPACE: fit.project(analysis.piece_bags)}
    vectors = {space: unit_rows(rows) for space, rows in quantised.items()}
    views = Views(bags, idf, vectors, summarise(bags, idf, knowledge))
    return Batch(views, analysis.offsets, analysis.digests, read_texts)
