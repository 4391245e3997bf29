"""Candidates by words and concepts: a Whoosh query, run by Whoosh's searcher."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from index.analysis.batch import Views
from index.base.arrays import Ints, Mask
from index.retrieval.collector import ArrayCollector, MoreLike, RowSet
from index.retrieval.query_terms import query_terms
from index.retrieval.quiet_whoosh import searching
from index.text.bags import FIELDS, Field

SCORES_AT_ONCE = 2**19  # of a query and a row: they stay in the processor's cache


@dataclass(frozen=True)
class TermSearch:
    searcher: searching.Searcher
    frequencies: Callable[[Field, Ints], Ints]

    def more_like(self, views: Views) -> MoreLike:
        return MoreLike({field: query_terms(views, field, self.frequencies) for field in FIELDS})

    def search(
        self, views: Views, limits: Ints, allowed: Mask | None
    ) -> Iterator[tuple[slice, ArrayCollector]]:
        """Search for the views in runs, and yield each run with its collector.

        `allowed` has one flag for each row of the segments.
        """
        query, rows = self.more_like(views), None if allowed is None else RowSet(allowed)
        step = SCORES_AT_ONCE // (self.searcher.doc_count_all() + 1) + 1
        for first in range(0, len(views), step):
            run = slice(first, min(first + step, len(views)))
            collector = ArrayCollector(limits[run], filter=rows)
            self.searcher.search_with_collector(query.of_texts(run), collector)
            yield run, collector
