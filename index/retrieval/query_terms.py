"""The choice and weighting of a query document's search terms, which all backends share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Ints, Vector
from index.retrieval.top_k import descending_keys
from index.text.bags import Field

K1, B = 1.2, 0.75  # BM25's usual saturation and length normalisation
MAX_TERMS: dict[Field, int] = {"words": 28, "concepts": 8}
"""The number of top tf-idf terms to search for. The rest cost the most and matter least."""
FIELD_BOOSTS: dict[Field, float] = {"words": 1, "concepts": 0.3}  # a concept's words count too


@dataclass(frozen=True)
class QueryTerms:
    """The search terms of several texts and their boosts, as ragged rows."""

    offsets: Ints
    terms: Ints
    boosts: Vector

    def of_texts(self, run: slice) -> "QueryTerms":
        offsets = self.offsets[run.start : run.stop + 1]
        entries = slice(offsets[0], offsets[-1])
        return QueryTerms(offsets - offsets[0], self.terms[entries], self.boosts[entries])


def query_terms(
    queries: Views, field: Field, frequencies: Callable[[Field, Ints], Ints]
) -> QueryTerms:
    """Return each query's most useful terms in a field, with their boosts."""
    (bags, idf), most = queries.field(field), MAX_TERMS[field]
    offsets, terms, boosts = bags.offsets, bags.terms, bags.term_weights
    if bags.sizes.max(initial=0) > most:
        # A term that only the query's own document has must not displace one that finds others.
        usefulness = boosts * idf * np.minimum(frequencies(field, terms), 2)
        order = descending_keys(bags.owners, usefulness).argsort(kind="stable")
        chosen = np.sort(order[np.arange(len(order)) - offsets[bags.owners] < most])
        offsets, terms, boosts = chosen.searchsorted(offsets), terms[chosen], boosts[chosen]
    return QueryTerms(offsets, terms, boosts * np.float32(FIELD_BOOSTS[field]))
