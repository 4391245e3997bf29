"""Runs a search, and adds passages, excerpts and explanations to its plain hits.

Explanations are imported only when they are asked for, so that a plain search starts quickly.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Vector, joined, places_by_value, row_sizes, union
from index.base.parallel import on_one_thread
from index.base.progress import stop_if_cancelled
from index.store.collection import Candidates, Snapshot
from index.text.documents import Document
from rerank.common.chunks import runs_within
from searcher.explanation.excerpts import span_of, with_excerpt
from searcher.explanation.passages import best_passages
from searcher.results import Hit, Hits
from searcher.search import searching
from searcher.search.example_ranking import Examples, rank_from_examples
from searcher.search.hits import Ranking
from searcher.search.ranking import ROWS_AT_ONCE, NoWordsError, Queries, Ranker, Request, has_words
from searcher.search.rocchio import WEIGHTS
from searcher.search.typed import Reading, rank_reading, read_query
from searcher.search.verdicts import assess

MAX_DETAILED = 200  # hits from examples that get details without `explain`; each takes a few ms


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
    plain = [each.text for each in readings if each.is_plain]
    answers = iter(ranker.answer_texts(plain, lambda block: hits_of(ranker, block, request)))
    found = [next(answers) if r.is_plain else _search_named(ranker, r, request) for r in readings]
    for hits, reading in zip(found, readings, strict=True):
        if hits is not None:
            reading.annotate(hits)
    return found


def search_without_query(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> Hits:
    """Rank the documents by the examples or, without any, list those that pass the filter."""
    searching.check_without_query(request, like, unlike)
    if like:
        return Hits(_search_examples(ranker, request, like, unlike))
    return Hits(searching.list_documents(ranker, request).hits)


@on_one_thread()
def hits_of(
    ranker: Ranker, queries: Queries, request: Request, scored: Sequence[Candidates] | None = None
) -> list[Hits]:
    """Return each analysed query's hits. Pass their candidates as `scored` if they are known."""
    rankings = searching.rank(ranker, queries, request, scored)
    found = _add_details(ranker, queries.batch, request, rankings)
    return assess(ranker, queries, request, [*map(Ranking.with_hits, rankings, found)])


@on_one_thread()
def _search_named(ranker: Ranker, reading: Reading, request: Request) -> Hits:
    """Return the hits of a quoted phrase or a look-up, which may be all stop words."""
    query = Queries(ranker.snapshot.analyse([reading.text]))
    ranking, shown = rank_reading(ranker, query, reading, request)
    if not has_words(query.batch):
        return Hits(ranking.hits)
    (hits,) = _add_details(ranker, shown.batch, request, [ranking])
    return assess(ranker, query, request, [ranking.with_hits(hits)])[0]


@on_one_thread()
def _search_examples(
    ranker: Ranker, request: Request, like: Examples, unlike: Examples
) -> list[Hit]:
    """Rank by the examples. A hit's details come from comparing it with its nearest example."""
    found = rank_from_examples(ranker, like, unlike, request)
    hits = list(found.ranking.hits)
    for places in places_by_value(found.nearest[: None if request.explain else MAX_DETAILED]):
        example = found.liked.take(found.nearest[places[:1]])
        (detailed,) = _add_details(ranker, example, request, [found.ranking.take(places)])
        for at, hit in zip(places, detailed, strict=True):
            why = hit.explanation
            why = why and replace(why, evidence=_name_evidence(found.parts[:, at]))
            hits[at] = replace(hit, explanation=why)
    return hits


def _name_evidence(parts: Vector) -> dict[str, float]:
    """Return the parts of a score from examples under their plain names, the greatest first."""
    from rerank.learned.measure import PLAIN_WORDS
    from searcher.explanation.explaining import UNLIKED

    named = zip([*map(PLAIN_WORDS.__getitem__, WEIGHTS), UNLIKED], parts.round(3), strict=True)
    return {name: float(part) for name, part in sorted(named, key=lambda p: -p[1]) if part}


def _add_details(
    ranker: Ranker, queries: Batch, request: Request, rankings: Sequence[Ranking]
) -> list[list[Hit]]:
    """Return the hits with their passages, and with the explanations or excerpts requested."""
    snapshot, found = ranker.snapshot, _add_passages(ranker.snapshot, queries, rankings)
    if not (request.explain or request.excerpts):
        return found
    for at, (ranking, hits) in enumerate(zip(rankings, found, strict=True)):
        query = queries if len(queries) == 1 else queries.take(np.array([at]))
        if request.explain:
            found[at] = _add_explanations(ranker, query, request, ranking.doc_ids, hits)
        else:
            pairs = zip(hits, snapshot.documents(ranking.doc_ids), strict=True)
            found[at] = [with_excerpt(*pair, query, snapshot.knowledge.language) for pair in pairs]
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
        passages = best_passages(queries, analysed, *pairs, documents, snapshot)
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
    likes = ranker.analyse_examples(request.like)
    for at, (hit, document) in enumerate(zip(hits, snapshot.documents(doc_ids), strict=True)):
        stop_if_cancelled()
        analysed = snapshot.batch(doc_ids[at : at + 1])
        why = explain(query, analysed, ranker.measure, shown)
        if not request.rerank or (hit.matched and hit.score == 1):  # The measure gave no score.
            why = replace(why, evidence={})
        elif why.evidence and (request.like or request.unlike):
            liked = None if likes is None else float(ranker.measure.score(likes, analysed).mean())
            why = steered(why, hit.score, liked, has_unlike=bool(request.unlike))
        hit = replace(hit, explanation=why)
        named = named_in(document.text, span_of(hit, document), why, snapshot)
        explained.append(with_excerpt(hit, document, query, shown.knowledge.language, named))
    return explained
