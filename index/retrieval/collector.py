"""A Whoosh collector that scores whole posting arrays. A document ranks by its best passage."""

from collections.abc import Iterator

import numpy as np

from index.base.arrays import Ints, Mask, Vector
from index.base.doc_ids import Docs
from index.retrieval.bm25 import saturated
from index.retrieval.quiet_whoosh import collectors, idsets, query, searching
from index.retrieval.segments.segment_set import SegmentSet
from index.text.fields import FIELDS, Field


class RowSet(idsets.DocIdSet):
    """A mask as Whoosh's `filter=`."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask

    def __bool__(self) -> bool:
        return True  # Whoosh takes an empty filter for no filter

    def __contains__(self, row: int) -> bool:
        return bool(self.mask[row])

    def __iter__(self) -> Iterator[int]:
        return iter(self.mask.nonzero()[0].tolist())

    def __len__(self) -> int:
        return int(self.mask.sum())


class ArrayCollector(collectors.Collector):
    """For an `Or` of `Term`s on words and concepts, on a searcher that weighs by our `BM25`."""

    scores: Vector
    """Of every row; 0 where it does not match, is deleted or is filtered out."""
    top_docs: Docs
    """At least the `limit` best, if so many match; ascending."""

    def __init__(self, limit: int, filter: RowSet | None = None) -> None:
        self.limit, self.filter = limit, filter

    def prepare(
        self, top_searcher: searching.Searcher, q: query.Or, context: searching.SearchContext
    ) -> None:
        super().prepare(top_searcher, q, context)
        self._segments: SegmentSet = top_searcher.reader().segments
        self._clauses = {field: self._weighted_terms(field) for field in FIELDS}
        self.scores = np.zeros(top_searcher.doc_count_all(), np.float32)

    def set_subsearcher(self, subsearcher: searching.Searcher, offset: int) -> None:
        """Unlike Whoosh's own, it opens no matchers."""
        self.subsearcher, self.offset = subsearcher, offset

    def collect_matches(self) -> None:
        postings = self.subsearcher.reader().part.segment.postings
        for field, (terms, weights) in self._clauses.items():
            sizes, rows, counts = postings[field].of_terms(terms)
            lengths = self.context.weighting.relative_lengths(self.subsearcher, field)
            gains = saturated(counts, lengths.take(rows)) * weights.repeat(sizes)
            np.add.at(self.scores[self.offset :], rows, gains)

    def finish(self) -> None:
        for mask in self._segments.live_rows, self.filter and self.filter.mask:
            if mask is not None:
                self.scores *= mask
        self.top_docs = self._segments.top_docs(self.scores, self.limit)
        super().finish()

    def results(self) -> searching.Results:
        """A hit a document: its best passage."""
        offsets, hits = self._segments.row_offsets, []
        for doc in self.top_docs:
            row = int(offsets[doc] + self.scores[offsets[doc] : offsets[doc + 1]].argmax())
            hits.append((float(self.scores[row]), row))
        return self._results(sorted(hits, key=lambda hit: -hit[0])[: self.limit])

    def _weighted_terms(self, field: Field) -> tuple[Ints, Vector]:
        """The query's terms in this field, and each one's boost times its idf."""
        clauses = [clause for clause in self.q.subqueries if clause.fieldname == field]
        term_of = self.top_searcher.schema[field].term_of
        terms = np.array([term_of(clause.text) for clause in clauses], np.int64)
        boosts = np.array([clause.boost for clause in clauses], np.float32)
        return terms, boosts * self.context.weighting.idfs(self.top_searcher, field, terms)
