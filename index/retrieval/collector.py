"""A Whoosh collector that scores whole posting arrays. A document ranks by its best passage."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from index.base.arrays import Ints, Mask, Matrix, Vector, to_offsets, union
from index.base.kernels import kernel
from index.retrieval.bm25 import saturated
from index.retrieval.query_terms import QueryTerms
from index.retrieval.quiet_whoosh import collectors, idsets, query, searching
from index.retrieval.segments.postings import Postings
from index.retrieval.segments.segment_set import SegmentSet
from index.retrieval.top_k import top_docs, unpaired
from index.text.bags import Field


class RowSet(idsets.DocIdSet):
    """A mask of rows, in the form that Whoosh's `filter=` takes."""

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


class MoreLike(query.Query):
    """A query for several texts, each an `Or` of boosted `Term`s. A row scores by the best text.

    It holds arrays, since making the objects would take longer than the search.
    """

    def __init__(self, fields: Mapping[Field, QueryTerms]) -> None:
        self.fields, self.texts = fields, len(fields["words"].offsets) - 1

    def of_texts(self, run: slice) -> "MoreLike":
        return MoreLike({field: terms.of_texts(run) for field, terms in self.fields.items()})

    def clauses(self, text: int) -> query.Or:
        own = self.of_texts(slice(text, text + 1)).fields
        return query.Or(
            [
                query.Term(field, term, boost)
                for field, chosen in own.items()
                for term, boost in zip(chosen.terms.tolist(), chosen.boosts.tolist(), strict=True)
            ]
        )

    def matcher(self, searcher: searching.Searcher, context: Any = None) -> Any:
        """Return a stock matcher, so that Whoosh's own collectors can run this query too."""
        every = query.DisjunctionMax([*map(self.clauses, range(self.texts))])
        return every.matcher(searcher, context)


class ArrayCollector(collectors.Collector):
    """A collector that runs `MoreLike` under our `BM25`, and keeps each text's hits apart."""

    scores: Matrix
    """The score for each text and row; 0 where the row does not match or is filtered out."""
    top_docs: Ints
    """The `paired` texts and hits: at least `limits` for each text, if that many match."""

    def __init__(self, limits: Ints, filter: RowSet | None = None) -> None:
        self.limits, self.filter = limits, filter

    def prepare(
        self, top_searcher: searching.Searcher, q: MoreLike, context: searching.SearchContext
    ) -> None:
        super().prepare(top_searcher, q, context)
        self._segments: SegmentSet = top_searcher.reader().segments
        self._weights = {
            field: own.boosts * context.weighting.idfs(top_searcher, field, own.terms)
            for field, own in q.fields.items()
        }
        self.scores = np.zeros((q.texts, top_searcher.doc_count_all()), np.float32)

    def set_subsearcher(self, subsearcher: searching.Searcher, offset: int) -> None:
        """Move to the next segment. Unlike Whoosh's own collectors, this opens no matchers."""
        self.subsearcher, self.offset = subsearcher, offset

    def collect_matches(self) -> None:
        postings = self.subsearcher.reader().part.segment.postings
        for field, own in self.q.fields.items():
            lengths = self.context.weighting.relative_lengths(self.subsearcher, field)
            add_postings(
                self.scores, self.offset, own, self._weights[field], postings[field], lengths
            )

    def finish(self) -> None:
        if self.filter:
            self.scores *= self.filter.mask
        self.top_docs = top_docs(self.scores, self.limits, self._segments.doc_of_row)
        super().finish()

    def results(self) -> searching.Results:
        """Return one hit for each document: its best passage."""
        offsets, scores, hits = self._segments.row_offsets, self.scores.max(axis=0), []
        for doc in union(unpaired(self.top_docs)[1]):
            row = int(offsets[doc] + scores[offsets[doc] : offsets[doc + 1]].argmax())
            hits.append((float(scores[row]), row))
        return self._results(sorted(hits, key=lambda hit: -hit[0])[: self.limits.max()])


@kernel
def add_postings(
    scores: Matrix,
    first: int,
    query: QueryTerms,
    weights: Vector,
    postings: Postings,
    relative_lengths: Vector,
) -> None:
    """Add to `scores[text, first + row]` the BM25 of each text's terms in a segment's rows."""
    sizes, rows, counts = postings.of_terms(query.terms)
    gains = saturated(counts, relative_lengths.take(rows)) * weights.repeat(sizes)
    ends = to_offsets(sizes)[query.offsets].tolist()
    for own, run in zip(scores, map(slice, ends, ends[1:]), strict=True):
        np.add.at(own[first:], rows[run], gains[run])
