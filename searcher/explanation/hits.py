"""Runs a search, and adds passages, excerpts and explanations to its plain hits.

Explanations are imported only when they are asked for, so that a plain search starts quickly.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, joined, row_sizes, union
from index.base.parallel import on_one_thread
from index.base.progress import stop_if_cancelled
from index.store.collection import Candidates, Snapshot
from index.text.documents import Document
from index.text.language import Language
from rerank.common.chunks import runs_within
from searcher.explanation.excerpts import QueryTerms, span_of, with_excerpt
from searcher.explanation.passages import best_passages
from searcher.results import Hit, Hits
from searcher.search import searching
from searcher.search.hits import Ranking
from searcher.search.ranking import ROWS_AT_ONCE, NoWordsError, Queries, Ranker, Request, has_words
from searcher.search.typed import Reading, rank_reading, read_query
from searcher.search.verdicts import assess


def search(ranker: Ranker, query: str | Document, request: Request) -> Hits:
    """Return the hits of one query, or raise `NoWordsError` if it has no words."""
    (hits,) = search_block(ranker, [query], request)
    if hits is None:
        raise NoWordsError.about(query if isinstance(query, str) else query.text)
    return hits


def search_block(
    ranker: Ranker, queries: Sequence[str | Document], request: Request
) -> list[Hits | None]:
    """Return each query's hits, or None for a query without words.

    A string is read as something typed: see `searcher.search.typed`. A document never is.
    """
    readings = [read_query(ranker, query, request) for query in queries]
    # Ratings are stored under the query as it was typed, which only a lone query carries.
    in_block = [each.is_plain and not (request.steer and each.is_corrected) for each in readings]
    plain = [each.text for each in compress(readings, in_block)]
    answers = iter(ranker.answer_texts(plain, lambda block: hits_of(ranker, block, request)))
    found = [
        next(answers) if is_in_block else _search_alone(ranker, str(query), reading, request)
        for query, reading, is_in_block in zip(queries, readings, in_block, strict=True)
    ]
    for hits, reading in zip(found, readings, strict=True):
        if hits is not None:
            reading.annotate(hits)
    return found


@on_one_thread()
def hits_of(
    ranker: Ranker, queries: Queries, request: Request, scored: Sequence[Candidates] | None = None
) -> list[Hits]:
    """Return each analysed query's hits. Pass their candidates as `scored` if they are known."""
    rankings = searching.rank(ranker, queries, request, scored)
    found = add_details(ranker, queries.batch, request, rankings)
    return assess(ranker, queries, request, [*map(Ranking.with_hits, rankings, found)])


@on_one_thread()
def _search_alone(ranker: Ranker, typed: str, reading: Reading, request: Request) -> Hits:
    """Return the hits of one typed query. A phrase or a look-up may be all stop words."""
    query = Queries(ranker.snapshot.analyse([reading.text]), typed=typed)
    ranking, shown = rank_reading(ranker, query, reading, request)
    if not has_words(query.batch):
        return Hits(ranking.hits)
    (hits,) = add_details(ranker, shown.batch, request, [ranking])
    return assess(ranker, query, request, [ranking.with_hits(hits)])[0]


def add_details(
    ranker: Ranker, queries: Batch, request: Request, rankings: Sequence[Ranking]
) -> list[list[Hit]]:
    """Return the hits with their passages, and with the explanations or excerpts requested."""
    snapshot, found = ranker.snapshot, _add_passages(ranker.snapshot, queries, rankings)
    for at, (ranking, hits) in enumerate(zip(rankings, found, strict=True)):
        wanted = [
            place
            for place, hit in enumerate(hits if request.excerpts else [])
            if hit.passage or request.excerpts != "passages"
        ]
        if not (request.explain or wanted):
            continue
        query = queries if len(queries) == 1 else queries.take(np.array([at]))
        if request.explain:
            found[at] = _add_explanations(ranker, query, request, ranking.doc_ids, hits)
        else:
            doc_ids = ranking.doc_ids[wanted]
            languages = map(Language.numbered, snapshot.batch(doc_ids).languages.tolist())
            documents, terms = snapshot.documents(doc_ids), QueryTerms(query.whole)
            for place, document, language in zip(wanted, documents, languages, strict=True):
                hits[place] = with_excerpt(hits[place], document, terms, language)
    return found


def _add_passages(
    snapshot: Snapshot, queries: Batch, rankings: Sequence[Ranking]
) -> list[list[Hit]]:
    """Give each hit that is long, or has pages, its best passage."""
    hits = [hit for each in rankings for hit in each.hits]
    owners = np.arange(len(rankings)).repeat([len(each.hits) for each in rankings])
    doc_ids = joined([each.doc_ids for each in rankings], DocId)
    sizes = row_sizes(snapshot.batch(doc_ids).offsets)
    wanted = ((sizes > 1) | joined([each.has_pages for each in rankings], np.bool_)).nonzero()[0]
    for run in runs_within(sizes[wanted], ROWS_AT_ONCE):
        places = wanted[run]
        distinct = union(doc_ids[places])
        pairs = owners[places], distinct.searchsorted(doc_ids[places])
        analysed, documents = snapshot.batch(distinct), snapshot.documents(distinct)
        passages = best_passages(queries, analysed, *pairs, documents)
        for at, passage in zip(places.tolist(), passages, strict=True):
            if sizes[at] > 1 or passage.page:
                hits[at] = replace(hits[at], passage=passage)
    ends = owners.searchsorted(np.arange(len(rankings) + 1)).tolist()
    return [hits[run] for run in map(slice, ends, ends[1:])]


def _add_explanations(
    ranker: Ranker, query: Batch, request: Request, doc_ids: DocIds, hits: list[Hit]
) -> list[Hit]:
    from searcher.explanation.explaining import explain, named_in, steered
    from searcher.explanation.shown_concepts import ShownConcepts

    snapshot, shown, explained = ranker.snapshot, ShownConcepts.of(ranker.snapshot), []
    terms = QueryTerms(query.whole)
    for at, (hit, document) in enumerate(zip(hits, snapshot.documents(doc_ids), strict=True)):
        stop_if_cancelled()
        analysed = snapshot.batch(doc_ids[at : at + 1])
        why = explain(query, analysed, ranker.measure, shown)
        if not request.rerank or (hit.matched and hit.score == 1):  # The measure gave no score.
            why = replace(why, evidence={})
        elif why.evidence and request.steer:
            why = steered(why, hit.score, has_examples=bool(request.like or request.unlike))
        hit = replace(hit, explanation=why)
        named = named_in(document.text, span_of(hit, document), why, snapshot)
        explained.append(with_excerpt(hit, document, terms, analysed.language_of(), named))
    return explained
