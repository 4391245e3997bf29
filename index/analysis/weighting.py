"""An analysis as one collection sees it: with that collection's idf and latent space."""

from collections.abc import Callable, Sequence

import numpy as np

from index.analysis.analysis import Analysis
from index.analysis.batch import Batch, Views
from index.analysis.latent import COLLECTION_SPACE, LatentSpace
from index.base.arrays import Ints, Vector, unit_rows
from index.text.fields import Field

PRIOR_DOCUMENTS = 100  # Wikipedia's idf counts for as much as this many documents


def blended_idf(frequencies: Ints, documents: int, prior: Vector) -> Vector:
    """Wikipedia's idf for a handful of documents, and the collection's own as it grows."""
    own = np.log((documents + 1) / (frequencies + 0.5))
    trust = documents / (documents + PRIOR_DOCUMENTS)
    return (trust * own + (1 - trust) * prior).astype(np.float32)


def weigh(
    analysis: Analysis,
    idf: Callable[[Field, Ints], Vector],
    space: LatentSpace,
    read_texts: Callable[[], Sequence[str]],
) -> Batch:
    vectors = analysis.vectors | {COLLECTION_SPACE: space.project(analysis.words)}
    views = Views(
        analysis.words,
        analysis.concepts,
        idf("words", analysis.words.terms),
        idf("concepts", analysis.concepts.terms),
        {name: unit_rows(rows) for name, rows in vectors.items()},
    )
    return Batch(views, analysis.offsets, analysis.digests, read_texts)
