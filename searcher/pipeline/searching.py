"""What a search means: a ranking by a query or by examples alone, or a plain listing."""

from dataclasses import replace

import numpy as np

from index.backends.collection import Filter
from index.base.errors import SearcherError
from searcher.pipeline.examples import Examples
from searcher.pipeline.ranking import Ranker, Request
from searcher.results import Hit


def steered(ranker: Ranker, request: Request, like: Examples, unlike: Examples) -> Request:
    """For a search that has a query too."""
    liked, unliked = (each.texts(ranker) if each else () for each in (like, unlike))
    return replace(request, like=liked, unlike=unliked)


def search_without_query(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> list[Hit]:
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
