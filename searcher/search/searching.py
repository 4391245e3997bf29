"""What a search means: a ranking by a query or by examples alone, or a plain listing."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index.base.errors import SearcherError
from index.store.collection import Candidates, Filter
from index.text.documents import Document
from index.text.words import words_of
from searcher.results import Hit
from searcher.search.example_ranking import Examples
from searcher.search.hits import hits_of, ranked
from searcher.search.ranking import NoWordsError, Queries, Ranker, Request, has_words

MAX_PHRASE_LENGTH = 2_000  # characters. A longer text in quotes is a document, not a phrase
PART_LENGTH = 400  # a filter takes a phrase of at most 500 characters

_QUOTED = re.compile(r"""["“„«]([^"“”„«»]+)["”“»]""")


def phrase_of(text: str) -> str | None:
    """What is between the quotes."""
    quoted = _QUOTED.fullmatch(text.strip()) if len(text) <= MAX_PHRASE_LENGTH else None
    return quoted[1] if quoted and words_of(quoted[1]) else None


def holding(phrase: str, doc_filter: Filter) -> Filter:
    """Narrowed to the documents that hold the phrase."""
    words = " ".join(words_of(phrase))  # so nothing needs escaping
    parts = [f'"{part}"' for part in textwrap.wrap(words, PART_LENGTH)]
    return replace(doc_filter, where=" ".join(filter(None, [doc_filter.where, *parts])))


def holders_first(holders: list[Hit], others: list[Hit], top: int) -> list[Hit]:
    """`others` may repeat some of the holders."""
    held = {id for hit in holders for id in (hit.id, *hit.copies)}
    hits = [*holders, *(hit for hit in others if hit.id not in held)][:top]
    return [replace(h, rank=rank, has_phrase=h.id in held) for rank, h in enumerate(hits, 1)]


def steered(ranker: Ranker, request: Request, like: Examples, unlike: Examples) -> Request:
    """For a search that has a query too."""
    liked, unliked = (each.texts(ranker) if each else () for each in (like, unlike))
    return replace(request, like=liked, unlike=unliked)


def search(ranker: Ranker, query: str | Document, request: Request) -> list[Hit]:
    (hits,) = search_block(ranker, [query], request)
    if hits is None:
        raise NoWordsError.about(query if isinstance(query, str) else query.text)
    return hits


def search_block(
    ranker: Ranker, queries: Sequence[str | Document], request: Request
) -> list[list[Hit] | None]:
    """A string may be a quoted phrase; a document never is. A text without words gets None."""
    phrases = [phrase_of(each) if isinstance(each, str) else None for each in queries]
    texts = [each if isinstance(each, str) else each.text for each in queries]

    def answer(block: Queries) -> list[list[Hit]]:
        return _with_margins(ranker, block, request, hits_of(ranker, block, request))

    plain = [text for text, phrase in zip(texts, phrases, strict=True) if phrase is None]
    found = iter(ranker.answer_texts(plain, answer))
    return [next(found) if p is None else _search_phrase(ranker, p, request) for p in phrases]


def search_without_query(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> list[Hit]:
    if request.margin:
        raise SearcherError("a margin is a hit's with the query. Add one, or leave it out")
    if like:
        from searcher.search.example_ranking import rank_from_examples

        if not request.rerank:
            raise SearcherError("examples have no BM25 order. Leave reranking on")
        return rank_from_examples(ranker, like, unlike, request)
    if unlike:
        raise SearcherError("unlike alone ranks nothing. Add a query, or examples that you like")
    if request.doc_filter == Filter():
        raise SearcherError("there is nothing to search for. Give a query, examples or a filter")
    return listing(ranker, request)


def listing(ranker: Ranker, request: Request) -> list[Hit]:
    """The documents that pass the filter, in order of id. Each scores 1."""
    ranker.require_documents()
    doc_ids = ranker.snapshot.doc_ids(request.doc_filter)
    return ranked(ranker.snapshot, [Candidates(doc_ids, np.ones(len(doc_ids)))], request)[0].hits


def _search_phrase(ranker: Ranker, phrase: str, request: Request) -> list[Hit]:
    query = Queries(ranker.snapshot.analyse([phrase]))
    narrowed = replace(request, doc_filter=holding(phrase, request.doc_filter))
    if has_words(query.batch):
        # First, so that a faulty filter is reported as typed.
        (others,) = hits_of(ranker, query, request)
        (holders,) = hits_of(ranker, query, narrowed)
    else:  # "to be or not to be" has no score, but can be found
        holders, others = listing(ranker, narrowed), []
    return _with_margins(ranker, query, request, [holders_first(holders, others, request.top)])[0]


def _with_margins(
    ranker: Ranker, queries: Queries, request: Request, found: list[list[Hit]]
) -> list[list[Hit]]:
    if not request.margin:
        return found
    from searcher.search.margins import with_margins

    return with_margins(ranker, queries, request, found)
