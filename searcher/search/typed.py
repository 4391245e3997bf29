"""Reads what someone typed: a quoted phrase, a name to look up, or words that may have typos.

A `Document` is never read in these ways, and nor is a long text.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from index.text.documents import Document
from searcher.results import Results
from searcher.search.hits import Ranking
from searcher.search.lookups import Lookup, find_lookups, rank_named
from searcher.search.ranking import Queries, Ranker, Request, has_words
from searcher.search.searching import phrase_of, rank, rank_phrase
from searcher.search.spelling import MAX_QUERY_LENGTH
from searcher.search.typos import correct_typos

_NEGATED = re.compile(r'(?<!\S)(?:-|NOT +)("[\w ]*\w[\w ]*"|[^\W\d]\w+(?:-\w+)*)')
_OPERATORS = ("AND", "OR", "NOT")


@dataclass(frozen=True)
class Reading:
    """What a query asks for."""

    text: str
    """The text to search for, without its quotes and typos."""
    is_phrase: bool = False
    lookups: list[Lookup] = field(default_factory=list)
    is_corrected: bool = False
    suggested_filter: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the scores alone order the hits."""
        return not (self.is_phrase or self.lookups)

    def annotate(self, results: Results[Any]) -> None:
        """Note on the results how the query was read."""
        results.searched_as = self.text if self.is_corrected else None
        results.suggested_filter = self.suggested_filter


def read_query(ranker: Ranker, query: str | Document, request: Request) -> Reading:
    if isinstance(query, Document):
        return Reading(query.text)
    if phrase := phrase_of(query):
        return Reading(phrase, is_phrase=True)
    if len(query) > MAX_QUERY_LENGTH:
        return Reading(query)
    # Without reranking the scores are BM25's, among which an exact match has no place.
    lookups = find_lookups(ranker, query) if request.rerank else []
    text = query if lookups else correct_typos(ranker, query)
    return Reading(text, False, lookups, text != query, _suggest_filter(text))


def rank_reading(
    ranker: Ranker, query: Queries, reading: Reading, request: Request
) -> tuple[Ranking, Queries]:
    """Return the hits of a reading, and the query by which to choose their passages."""
    if reading.is_phrase:
        return rank_phrase(ranker, query, reading.text, request), query
    if reading.is_plain:
        return rank(ranker, query, request)[0], query
    ranking, spellings = rank_named(ranker, query, reading.text, reading.lookups, request)
    if has_words(query.batch):
        (others,) = rank(ranker, query, request)
        if ranking.hits and ranker.find_unmatched(query)[0]:  # They would be there by chance.
            others = others.take(np.empty(0, np.intp))
        ranking = Ranking.chain([ranking, others], request.top)
    if spellings:  # A number is to be found and marked as the documents spell it.
        text = " ".join(dict.fromkeys([reading.text, *spellings]))
        query = replace(query, batch=ranker.snapshot.analyse([text]))
    return ranking, query


def _suggest_filter(text: str) -> str | None:
    """Return the filter that leaves out what `-word` or `NOT word` seem to, or None."""
    words = [] if text.isupper() else _NEGATED.findall(text)
    return " ".join(f"NOT {word}" for word in words if word not in _OPERATORS) or None
