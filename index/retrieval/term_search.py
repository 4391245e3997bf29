"""Candidates by words and concepts: a Whoosh query, run by Whoosh's searcher."""

from collections.abc import Callable
from dataclasses import dataclass

from index.analysis.batch import Views
from index.base.arrays import Ints, Mask
from index.retrieval.collector import ArrayCollector, RowSet
from index.retrieval.query_terms import query_terms
from index.retrieval.quiet_whoosh import query, searching
from index.text.fields import FIELDS, Field


@dataclass(frozen=True)
class TermSearch:
    searcher: searching.Searcher
    frequencies: Callable[[Field, Ints], Ints]

    def more_like(self, views: Views, row: int) -> query.Or:
        clauses = []
        for field in FIELDS:
            chosen = query_terms(views, row, field, self.frequencies)
            for term, boost in zip(chosen.terms.tolist(), chosen.boosts.tolist(), strict=True):
                clauses.append(query.Term(field, term, boost))
        return query.Or(clauses)

    def search(self, views: Views, row: int, limit: int, allowed: Mask | None) -> ArrayCollector:
        """`allowed` has an entry a row."""
        collector = ArrayCollector(limit, filter=None if allowed is None else RowSet(allowed))
        self.searcher.search_with_collector(self.more_like(views, row), collector)
        return collector
