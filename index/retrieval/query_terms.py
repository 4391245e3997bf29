"""Which terms of a query document are searched for, and with what weight, on every backend."""

from collections.abc import Callable

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Ints, Vector
from index.text.fields import Field

K1, B = 1.2, 0.75  # BM25's usual saturation and length normalisation
MAX_TERMS: dict[Field, int] = {"words": 40, "concepts": 12}
"""The weightiest. The rest are common, so they cost the most and change the order least."""
FIELD_WEIGHTS: dict[Field, float] = {"words": 1, "concepts": 0.3}  # a concept's words count too


def query_terms(
    query: Views, row: int, field: Field, frequencies: Callable[[Field, Ints], Ints]
) -> tuple[Ints, Vector]:
    """Terms, and the weights by which BM25 multiplies their saturated counts."""
    bags, idf = query.field(field)
    entries = slice(bags.offsets[row], bags.offsets[row + 1])
    terms, weights = bags.terms[entries], bags.term_weights[entries] * idf[entries]
    if len(terms) > MAX_TERMS[field]:
        # A term of one document cannot crowd out those that would find others.
        worth = weights * np.minimum(frequencies(field, terms), 2)
        chosen = np.argsort(-worth, kind="stable")[: MAX_TERMS[field]]
        terms, weights = terms[chosen], weights[chosen]
    return terms, weights * np.float32(FIELD_WEIGHTS[field])
