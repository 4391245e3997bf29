"""BM25 as a Whoosh weighting model, which scores single postings or whole arrays of them."""

from typing import Any

import numpy as np

from index.base.arrays import Ints, Vector
from index.retrieval.query_terms import K1, B
from index.retrieval.quiet_whoosh import matching, scoring, searching
from index.text.bags import FIELDS, Field


def saturated(counts: Any, relative_lengths: Any) -> Any:
    """Return BM25's saturated term frequency, from 0 to 1.

    Like Lucene's, it omits the constant factor k1 + 1.
    """
    counts = np.maximum(counts, 1)  # a word of a name or a tag has the count 0
    return counts / (counts + (K1 * (1 - B) + K1 * B * relative_lengths))


class BM25(scoring.WeightingModel):
    """A BM25 model that takes its idf and mean lengths from a `SnapshotReader`."""

    def idf(self, searcher: searching.Searcher, fieldname: Field, text: bytes) -> float:
        term = searcher.schema[fieldname].term_of(text)
        return float(self.idfs(searcher, fieldname, np.array([term]))[0])

    def idfs(self, searcher: searching.Searcher, field: Field, terms: Ints) -> Vector:
        idf: Vector = searcher.get_parent().reader().idf(field, terms)
        return idf

    def relative_lengths(self, searcher: searching.Searcher, field: Field) -> Vector:
        """Return each row's length over the mean length, in this searcher's numbering of rows."""
        parent = searcher.get_parent()
        first = 0 if parent is searcher else parent._offset_for_subsearcher(searcher)  # noqa: SLF001
        lengths: Vector = parent.reader().relative_lengths[field][first:]
        return lengths

    def scorer(
        self, searcher: searching.Searcher, fieldname: Field, text: bytes, qf: int = 1
    ) -> scoring.BaseScorer:
        if fieldname not in FIELDS:
            return scoring.WeightScorer(1)
        idf = self.idf(searcher, fieldname, text)
        return _Scorer(idf, self.relative_lengths(searcher, fieldname))


class _Scorer(scoring.BaseScorer):
    def __init__(self, idf: float, relative_lengths: Vector) -> None:
        self._idf, self._relative_lengths = idf, relative_lengths

    def score(self, matcher: matching.Matcher) -> float:
        return self._idf * float(saturated(matcher.weight(), self._relative_lengths[matcher.id()]))

    def max_quality(self) -> float:
        return self._idf
