"""An analysis as one collection sees it: with that collection's idf and tuned vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from index.analysis.analysis import GRAMS, Analysis
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, CollectionFit
from index.base.arrays import Ints, Vector, unit_rows
from index.knowledge.knowledge import Knowledge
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


def weigh(
    analysis: Analysis,
    idf_of: Callable[[Field, Ints], Vector],
    fit: CollectionFit,
    read_texts: Callable[[], Sequence[str]],
) -> Batch:
    bags = analysis.bags
    idf: dict[str, Vector] = {field: idf_of(field, bags[field].terms) for field in FIELDS}
    idf |= {name: fit.frequencies[name].idf(bags[name].terms) for name in GRAMS}
    vectors = analysis.vectors | {COLLECTION_SPACE: fit.project(analysis.piece_bags)}
    views = Views(bags, idf, {space: unit_rows(rows) for space, rows in vectors.items()})
    return Batch(views, analysis.offsets, analysis.digests, read_texts)
