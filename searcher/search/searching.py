"""Ranks documents for a query or a quoted phrase, and lists them by a filter."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index.store.collection import Candidates, Filter
from index.text.words import split_words
from searcher.search.hits import Ranking, rank_candidates
from searcher.search.ranking import Queries, Ranker, Request, has_words

MAX_PHRASE_LENGTH = 2_000  # characters. A longer text in quotes is a document, not a phrase
PART_LENGTH = 400  # a filter takes a phrase of at most 500 characters

_QUOTED = re.compile(r"""["“„«]([^"“”„«»]+)["”“»]""")


def rank(
    ranker: Ranker, queries: Queries, request: Request, scored: Sequence[Candidates] | None = None
) -> list[Ranking]:
    """Return each query's plain hits. Pass their candidates as `scored` if they are known."""
    if request.steer:
        scored = request.steer(ranker, queries, request, scored)
    return rank_candidates(ranker.snapshot, scored or ranker.scored(queries, request), request)


def phrase_of(text: str) -> str | None:
    """Return what is between the quotes if the whole text is one quoted phrase, or else None."""
    quoted = _QUOTED.fullmatch(text.strip()) if len(text) <= MAX_PHRASE_LENGTH else None
    return quoted[1] if quoted and split_words(quoted[1]) else None


def rank_phrase(ranker: Ranker, query: Queries, phrase: str, request: Request) -> Ranking:
    """Rank the documents that hold the phrase first, and then those that are only like it."""
    narrowed = replace(request, doc_filter=_require_phrase(phrase, request.doc_filter))
    if has_words(query.batch):
        # The user's own filter runs first, so that a fault in it is reported as it was typed.
        (others,) = rank(ranker, query, request)
        (holders,) = rank(ranker, query, narrowed)
    else:  # "To be or not to be" has no score, but can be found.
        holders = others = list_documents(ranker, narrowed)
    parts = (holders, True), (others, False)
    marked = [own.with_hits(replace(hit, has_phrase=has) for hit in own.hits) for own, has in parts]
    return Ranking.chain(marked, request.top)


def list_documents(ranker: Ranker, request: Request) -> Ranking:
    """Return the documents that pass the filter, in order of id. Each scores 1."""
    ranker.require_documents()
    doc_ids = ranker.snapshot.doc_ids(request.doc_filter)
    scored = Candidates(doc_ids, np.ones(len(doc_ids)))
    return rank_candidates(ranker.snapshot, [scored], request)[0]


def _require_phrase(phrase: str, doc_filter: Filter) -> Filter:
    """Return the filter, narrowed to the documents that hold the phrase."""
    words = " ".join(split_words(phrase))  # Bare words need no escaping.
    parts = [f'"{part}"' for part in textwrap.wrap(words, PART_LENGTH)]
    return replace(doc_filter, where=" ".join(filter(None, [doc_filter.where, *parts])))
