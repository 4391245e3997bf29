"""Whoosh queries over many keywords at once.

Whoosh's own range and wildcard queries open a matcher for each term, and a range of dates or a
folder of files has a term for every document. In the arrays, those postings are one slice.
"""

# mypy: disable-error-code="misc"
# (Whoosh has no types, so its classes cannot be checked as bases.)

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.base.arrays import Ints
from index.retrieval.codec import ArrayMatcher, KeywordColumns
from index.retrieval.quiet_whoosh import query

_PAST_ALL_TEXT = b"\xff"  # a byte that UTF-8 never uses


class _KeywordQuery(query.Query):
    def rows(self, keywords: KeywordColumns) -> Ints:
        raise NotImplementedError

    def matcher(self, searcher: Any, context: Any = None) -> ArrayMatcher:
        reader = searcher.reader()
        rows = self.rows(reader.keywords).tolist()
        if reader.has_deletions():
            rows = [row for row in rows if not reader.is_deleted(row)]
        return ArrayMatcher(rows)


@dataclass(frozen=True)
class KeywordRange(_KeywordQuery):
    """From `low` up to, but not including, `high`."""

    low: str
    high: str

    def rows(self, keywords: KeywordColumns) -> Ints:
        return keywords.rows(_columns(keywords, self.low.encode(), self.high.encode()))


@dataclass(frozen=True)
class KeywordPattern(_KeywordQuery):
    """These pieces, with anything between them."""

    pieces: tuple[str, ...]

    def rows(self, keywords: KeywordColumns) -> Ints:
        first, *middle, last = (re.escape(piece.encode()) for piece in self.pieces)
        # Each piece keeps its earliest place, so that a failure never backtracks.
        pattern = b"(?s)%b%b.*%b" % (first, b"".join(b"(?>.*?%b)" % each for each in middle), last)
        prefix = self.pieces[0].encode()
        columns = _columns(keywords, prefix, prefix + _PAST_ALL_TEXT)
        matches = map(re.compile(pattern).fullmatch, keywords.spellings(columns))
        return keywords.rows(columns, np.fromiter(map(bool, matches), bool))


def _columns(keywords: KeywordColumns, low: bytes, high: bytes) -> slice:
    first = bisect_left(keywords, low)
    return slice(first, bisect_left(keywords, high, first))
