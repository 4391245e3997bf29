"""The Whoosh queries that filters need beyond the stock ones.

Whoosh's own range and wildcard queries open a matcher for each term, and a range of dates or a
folder of files has a term for every document. In the arrays, those postings are one slice.
"""

import re
from dataclasses import dataclass

import numpy as np

from index.base.arrays import Ints
from index.retrieval.codec import ArrayMatcher
from index.retrieval.quiet_whoosh import query, searching
from index.retrieval.readers import ArrayReader
from index.text.bags import Field


class _RowQuery(query.Query):
    def rows(self, reader: ArrayReader) -> Ints:
        raise NotImplementedError

    def matcher(
        self, searcher: searching.Searcher, context: searching.SearchContext | None = None
    ) -> ArrayMatcher:
        return ArrayMatcher(self.rows(searcher.reader()).tolist())


@dataclass(frozen=True)
class TermInText(_RowQuery):
    """A term query that, unlike Whoosh's `Term`, ignores words found only in a name or a tag."""

    fieldname: Field
    term: int

    def rows(self, reader: ArrayReader) -> Ints:
        postings = reader.part.segment.postings[self.fieldname]
        _, rows, counts = postings.of_terms(np.array([self.term]))
        return rows[counts > 0]


@dataclass(frozen=True)
class KeywordRange(_RowQuery):
    """A query for the keywords from `low` up to, but not including, `high`."""

    low: str
    high: str

    def rows(self, reader: ArrayReader) -> Ints:
        keywords = reader.keywords
        return keywords.rows(keywords.between(self.low.encode(), self.high.encode()))


@dataclass(frozen=True)
class KeywordPattern(_RowQuery):
    """A query for the keywords made of these pieces, with anything between them."""

    pieces: tuple[str, ...]

    def rows(self, reader: ArrayReader) -> Ints:
        keywords = reader.keywords
        first, *middle, last = (re.escape(piece.encode()) for piece in self.pieces)
        # Atomic groups: each piece takes its earliest position, so a failure never backtracks.
        pattern = b"(?s)%b%b.*%b" % (first, b"".join(b"(?>.*?%b)" % each for each in middle), last)
        columns = keywords.starting_with(self.pieces[0].encode())
        matches = map(re.compile(pattern).fullmatch, keywords.spellings(columns))
        return keywords.rows(columns, np.fromiter(map(bool, matches), bool))
