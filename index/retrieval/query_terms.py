"""Which terms of a query document are searched for, and with what weight, on every backend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Ints, Vector
from index.text.fields import Field

K1, B = 1.2, 0.75  # BM25's usual saturation and length normalisation
MAX_TERMS: dict[Field, int] = {"words": 40, "concepts": 12}
"""By tf-idf. The rest are common, so they cost the most and change the order least."""
FIELD_BOOSTS: dict[Field, float] = {"words": 1, "concepts": 0.3}  # a concept's words count too


@dataclass(frozen=True)
class QueryTerms:
    terms: Ints
    boosts: Vector
    idf: Vector


def query_terms(
    query: Views, row: int, field: Field, frequencies: Callable[[Field, Ints], Ints]
) -> QueryTerms:
    bags, idf = query.field(field)
    entries = slice(bags.offsets[row], bags.offsets[row + 1])
    terms, boosts, idf = bags.terms[entries], bags.term_weights[entries], idf[entries]
    if len(terms) > MAX_TERMS[field]:
        # A term that only the query's own document has must not displace one that finds others.
        usefulness = boosts * idf * np.minimum(frequencies(field, terms), 2)
        chosen = np.argsort(-usefulness, kind="stable")[: MAX_TERMS[field]]
        terms, boosts, idf = terms[chosen], boosts[chosen], idf[chosen]
    return QueryTerms(terms, boosts * np.float32(FIELD_BOOSTS[field]), idf)
