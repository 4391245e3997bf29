"""What a search means: a ranking by a query or by examples alone, or a plain listing."""

from dataclasses import replace

import numpy as np

from index.analysis.batch import Batch
from index.backends.collection import Filter
from index.base.errors import SearcherError
from index.text.documents import Document
from searcher.pipeline.examples import Examples
from searcher.pipeline.quoted import holders_first, holding, phrase_of
from searcher.pipeline.ranking import NoWordsError, Ranker, Request, has_words, require_words
from searcher.results import Hit


def steered(ranker: Ranker, request: Request, like: Examples, unlike: Examples) -> Request:
    """For a search that has a query too."""
    liked, unliked = (each.texts(ranker) if each else () for each in (like, unlike))
    return replace(request, like=liked, unlike=unliked)


def search(ranker: Ranker, query: str | Document, request: Request) -> list[Hit]:
    """A string may be a quoted phrase. A document is never read as one."""
    text, phrase = (query, phrase_of(query)) if isinstance(query, str) else (query.text, None)
    analysed = ranker.snapshot.analyse([phrase or text])
    if phrase is None:
        require_words(analysed, text)
        hits = ranker.hits(analysed, request)
    else:
        hits = _search_phrase(ranker, analysed, phrase, request)
    if request.margin:
        from searcher.pipeline.margins import with_margins

        return with_margins(ranker, analysed, request, hits)
    return hits


def search_or_none(ranker: Ranker, query: str | Document, request: Request) -> list[Hit] | None:
    """For a batch, which a text without words must not stop."""
    try:
        return search(ranker, query, request)
    except NoWordsError:
        return None


def search_without_query(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> list[Hit]:
    if request.margin:
        raise SearcherError("a margin is a hit's with the query. Add one, or leave it out")
    if like:
        from searcher.pipeline.example_ranking import rank_from_examples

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
    return ranker.ranked(doc_ids, np.ones(len(doc_ids)), request)[1]


def _search_phrase(ranker: Ranker, query: Batch, phrase: str, request: Request) -> list[Hit]:
    narrowed = replace(request, doc_filter=holding(phrase, request.doc_filter))
    if not has_words(query):  # "to be or not to be" has no score, but can be found
        return holders_first(listing(ranker, narrowed), [], request.top)
    others = ranker.hits(query, request)  # first, so that a faulty filter is reported as typed
    return holders_first(ranker.hits(query, narrowed), others, request.top)
