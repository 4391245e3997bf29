"""Applying a filter to the embedded index.

Whoosh finds each leaf's passages. The logic is applied to documents, not passages, because
`malaria AND vaccine` holds for a report that names them on different pages.
"""

from collections.abc import Sequence

import numpy as np

from index.base.arrays import Mask, gather_rows, sizes_of
from index.knowledge.system import ConceptSystem
from index.retrieval.codec import KEYWORDS, ArrayReader
from index.retrieval.filters.parsing import parse
from index.retrieval.filters.tree import (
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
from index.retrieval.keyword_queries import KeywordPattern, KeywordRange
from index.retrieval.quiet_whoosh import query, searching
from index.retrieval.segments.segment import Segment

GATHERING_COST = 20  # picking out a word takes as long as scanning this many


def matching(where: str, segments: Sequence[Segment], concepts: ConceptSystem) -> Mask:
    """For each document of each segment in turn, deleted ones too: whether it passes."""
    sieves = [_Sieve(segment) for segment in segments]
    condition = parse(where, concepts, lambda field: any(s.passes(field).any() for s in sieves))
    return np.concatenate([np.empty(0, bool), *(sieve.passes(condition) for sieve in sieves)])


class _Sieve:
    def __init__(self, segment: Segment) -> None:
        self._segment, self._searcher = segment, searching.Searcher(ArrayReader(segment))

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
                return self._found_by(query.Term(field, term))
            case Keyword(keyword):
                return self._found_by(query.Term(KEYWORDS, keyword))
            case Between(low, high):
                return self._found_by(KeywordRange(low, high))
            case Pattern(pieces):
                return self._found_by(KeywordPattern(pieces))
            case Phrase(token_sequence, stems):
                likely = self.passes(And(tuple(Term("words", stem) for stem in stems)))
                return _with_wording(self._segment, token_sequence, likely)

    def _found_by(self, leaf: query.Query) -> Mask:
        found = np.zeros(len(self._segment), bool)
        rows = np.fromiter(leaf.docs(self._searcher), np.int64)
        found[self._segment.documents_of(rows)] = True
        return found


def _with_wording(segment: Segment, phrase: tuple[int, ...], likely: Mask) -> Mask:
    """The documents that hold the phrase. All of them are among the `likely` ones."""
    documents, offsets, token_sequence = (
        np.arange(len(segment)),
        segment.token_offsets,
        segment.token_sequence,
    )
    if sizes_of(offsets)[likely].sum() * GATHERING_COST < len(token_sequence):
        documents = likely.nonzero()[0]
        offsets, places = gather_rows(offsets, documents)
        token_sequence = token_sequence[places]
    starts = (
        token_sequence[: max(len(token_sequence) - len(phrase) + 1, 0)] == phrase[0]
    ).nonzero()[0]
    for distance, key in enumerate(phrase[1:], 1):
        starts = starts[token_sequence[starts + distance] == key]
    owners = offsets.searchsorted(starts, "right") - 1
    found = np.zeros(len(segment), bool)
    found[documents[owners[starts + len(phrase) <= offsets[owners + 1]]]] = True
    return found & likely
