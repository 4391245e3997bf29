"""The evaluation of a filter on the embedded index.

Whoosh finds each leaf's passages. The logic is applied to documents, not passages, because
`malaria AND vaccine` holds for a report that names them on different pages.
"""

import numpy as np

from index.base.arrays import Mask, joined
from index.retrieval.filters.queries import KeywordPattern, KeywordRange, TermInText
from index.retrieval.filters.tree import (
    Among,
    And,
    Between,
    Condition,
    Keyword,
    Not,
    Or,
    Pattern,
    Phrase,
    Term,
)
from index.retrieval.quiet_whoosh import query, searching
from index.retrieval.schema import KEYWORDS
from index.retrieval.segments.segment import Segment

DOCUMENTS_AT_ONCE = 2_000


def matching(condition: Condition, searcher: searching.Searcher) -> Mask:
    """Return whether each `Doc` passes the filter."""
    filters = [_SegmentFilter(leaf) for leaf, _ in searcher.leaf_searchers()]
    return joined([each.passes(condition) for each in filters], np.bool_)


class _SegmentFilter:
    def __init__(self, searcher: searching.Searcher) -> None:
        self._searcher = searcher
        self._segment: Segment = searcher.reader().part.segment

    def passes(self, condition: Condition) -> Mask:
        match condition:
            case And(parts):
                passing = np.ones(len(self._segment), bool)
                for part in parts:
                    passing &= self.passes(part)
                return passing
            case Or(parts):
                return ~self.passes(And(tuple(map(Not, parts))))
            case Not(part):
                return ~self.passes(part)
            case Term(field, term):
                return self._found_by(TermInText(field, term))
            case Keyword(keyword):
                return self._found_by(query.Term(KEYWORDS, keyword))
            case Between(low, high):
                return self._found_by(KeywordRange(low, high))
            case Pattern(pieces):
                return self._found_by(KeywordPattern(pieces))
            case Among(doc_ids):
                return np.isin(self._segment.doc_ids, doc_ids)
            case Phrase(words, stems):
                likely = self.passes(And(tuple(Term("words", stem) for stem in stems)))
                return _with_phrase(self._segment, words, likely)

    def _found_by(self, leaf: query.Query) -> Mask:
        found = np.zeros(len(self._segment), bool)
        rows = np.fromiter(leaf.docs(self._searcher), np.int64)
        found[self._segment.documents_of(rows)] = True
        return found


def _with_phrase(segment: Segment, phrase: tuple[tuple[int, ...], ...], likely: Mask) -> Mask:
    """Return whether each document holds the phrase. Only `likely` documents can."""
    found, every = np.zeros(len(segment), bool), likely.nonzero()[0]
    for first in range(0, len(every), DOCUMENTS_AT_ONCE):
        documents = every[first : first + DOCUMENTS_AT_ONCE]
        texts = segment.token_sequence.take(documents)
        offsets, tokens = texts.offsets, texts.values
        starts = np.isin(tokens[: max(len(tokens) - len(phrase) + 1, 0)], phrase[0]).nonzero()[0]
        for distance, keys in enumerate(phrase[1:], 1):
            starts = starts[np.isin(tokens[starts + distance], keys)]
        owners = offsets.searchsorted(starts, "right") - 1
        found[documents[owners[starts + len(phrase) <= offsets[owners + 1]]]] = True
    return found
