"""Reorders a query's hits by examples, and by the ratings that its hits were given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Vector, largest, locate
from index.readers import id_of_argument
from index.store.collection import Candidates
from index.text.documents import Document
from searcher.feedback.examples import Analysed, Examples, score_by_examples
from searcher.feedback.ratings import query_id
from searcher.search.engine import Engine
from searcher.search.ranking import SCORE_DECIMALS, Queries, Ranker, Request

EXAMPLES_SHARE = 0.75  # of a hit's score; the query's own measure has the rest
RATING_SHARE = 0.9  # of a rated hit's score. The rest orders the hits that have the same rating.
MIN_LIKED_RATING = 0.5
MIN_TOP = 30  # Examples bring up hits that the query alone ranks low.
LEVELLED = 10  # The query's best hits keep their mean score, so that a threshold keeps its meaning.
HIGHEST = 0.999  # Only a copy of the query scores 1.


def add_steering(
    engine: Engine,
    request: Request,
    measure: str | None,
    like: Examples | None = None,
    unlike: Examples | None = None,
    *,
    query: str | Document | None = None,
) -> Request:
    """Return the request with what steers its queries.

    Ratings steer unless plain scores were asked for: a measure by name, BM25's or margins.
    If the request is for one `query`, an id or a document, only its ratings are read.
    """
    if like or unlike:
        texts = engine.ranking(
            lambda ranker: [each.texts(ranker) if each else () for each in (like, unlike)], measure
        )
        request = replace(request, like=texts[0], unlike=texts[1])
    ratings = {}
    if measure is None and request.rerank and not request.margin:
        about = None if query is None else _spell(engine, query)
        ratings = engine.collection.annotations.latest_ratings(about)
    if not (ratings or request.like or request.unlike):
        return request
    return replace(request, steer=Steering(ratings))


@dataclass(frozen=True)
class Steering:
    """The `Request.steer` that applies the request's examples, and each query's own ratings."""

    ratings: Mapping[str, Mapping[str, float]]
    """The latest rating of each pair, under both of its ids."""

    def __call__(
        self,
        ranker: Ranker,
        queries: Queries,
        request: Request,
        scored: Sequence[Candidates] | None,
    ) -> list[Candidates]:
        rated = [_find_rated(ranker, self.ratings.get(id, {})) for id in _name(ranker, queries)]
        likes, unlikes = map(ranker.analyse_examples, (request.like, request.unlike))
        is_plain = np.array([not (likes or unlikes or len(own.doc_ids)) for own in rated])
        places, found = is_plain.nonzero()[0], {}
        if scored:
            found = {at: scored[at] for at in places.tolist()}
        elif len(places):
            found = dict(
                zip(places.tolist(), ranker.scored(queries.take(places), request), strict=True)
            )
        for at in (~is_plain).nonzero()[0].tolist():
            found[at] = _steer(ranker, queries[at : at + 1], request, rated[at], likes, unlikes)
        return [found[at] for at in range(len(queries))]


def _spell(engine: Engine, query: str | Document) -> list[str]:
    """Return the ids under which a query's ratings may be stored, without asking the index."""
    if isinstance(query, Document):
        return [query_id(query.text)]
    return [query] if engine.exact_ids else [query, id_of_argument(query) or query]


def _name(ranker: Ranker, queries: Queries) -> list[str]:
    """Return the id under which each query's ratings are stored."""
    if queries.own is None:
        return [*map(query_id, [queries.typed] if queries.typed else queries.batch.texts)]
    return [entry.id for entry in ranker.snapshot.entries(queries.own)]


def _find_rated(ranker: Ranker, ratings: Mapping[str, float]) -> Candidates:
    """Return the rated documents that are in the index, in ascending order, with their ratings."""
    doc_ids = ranker.snapshot.doc_ids_of([*ratings]) if ratings else []
    pairs = sorted(
        (at, r) for at, r in zip(doc_ids, ratings.values(), strict=True) if at is not None
    )
    return Candidates(np.array([at for at, _ in pairs], DocId), np.array([r for _, r in pairs]))


def _steer(
    ranker: Ranker,
    query: Queries,
    request: Request,
    rated: Candidates,
    likes: Batch | None,
    unlikes: Batch | None,
) -> Candidates:
    snapshot, is_liked = ranker.snapshot, rated.scores >= MIN_LIKED_RATING
    liked_ids = rated.doc_ids[is_liked]
    like = (*request.like, *(each.text for each in snapshot.documents(liked_ids)))
    (found,) = ranker.scored(query, replace(request, top=max(request.top, MIN_TOP), like=like))
    if not len(found.doc_ids):
        return found
    # The query is a third of the centroid, and so counts about as much as all the likes together.
    copies = query.batch.take(np.zeros(max(len(like) // 2, 1), int))
    liked = Analysed(snapshot, liked_ids, Batch.join([copies, likes]) if likes else copies)
    unliked = Analysed(snapshot, rated.doc_ids[~is_liked], unlikes)
    shifts = score_by_examples(found.doc_ids, liked, unliked).sum(axis=0) - found.scores
    shifts -= shifts[largest(found.scores, LEVELLED)].mean()
    scores = (found.scores + EXAMPLES_SHARE * shifts).clip(0, HIGHEST)
    scores = np.where(found.scores == 1, 1, scores)
    ratings = _look_up_ratings(ranker, found.doc_ids, rated, unlikes)
    pinned = RATING_SHARE * ratings + (1 - RATING_SHARE) * found.scores.clip(0, HIGHEST)
    return Candidates(
        found.doc_ids, np.where(np.isnan(ratings), scores, pinned).round(SCORE_DECIMALS)
    )


def _look_up_ratings(
    ranker: Ranker, doc_ids: DocIds, rated: Candidates, unlikes: Batch | None
) -> Vector:
    """Return each document's rating, or NaN. An unliked example has the rating 0."""
    ratings: Vector = np.append(rated.scores, [np.nan])[locate(rated.doc_ids, doc_ids)]
    if unlikes:
        ratings[np.isin(ranker.snapshot.batch(doc_ids).digests, unlikes.digests)] = 0
    return ratings
