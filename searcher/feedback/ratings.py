"""Records ratings of pairs, and looks them up."""

import os
from collections.abc import Iterable
from dataclasses import replace

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.readers import id_of_argument
from index.store.collection import QueryRating, Rating
from index.text.documents import Document
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.ranking import NoWordsError

QUERY_PREFIX = "query:"


def record_ratings(engine: Engine, ratings: Iterable[Rating]) -> None:
    """Check all the ratings, and then store them. Their documents need not be in the index."""
    checked = [*map(_checked, ratings)]
    ids = as_stored(engine, {id for each in checked for id in (each.id_a, each.id_b)})
    engine.collection.annotations.add_ratings(
        [replace(each, id_a=ids[each.id_a], id_b=ids[each.id_b]) for each in checked]
    )


def judged(engine: Engine, query: str | Document, id: str, score: float) -> Rating:
    """Return a checked rating, with its ids as the index spells them. It is not stored."""
    if isinstance(query, Document):
        return _checked(QueryRating("", engine.stored_ids([id])[0], score, query.text))
    id_a, id_b = engine.stored_ids([query, id])
    if id_a == id_b:
        raise SearcherError("both ids name one document", "Rate a pair of different ones")
    return _checked(Rating(id_a, id_b, score))


def rate(engine: Engine, query: str | Document, id: str, score: float | None) -> Rating | None:
    """Replace a pair's ratings with this score and return the rating. None deletes them."""
    if score is None:  # The documents need not be in the index any more.
        id_a, id_b = _id_in_ratings(engine, query), _id_in_ratings(engine, id)
        engine.collection.annotations.replace_ratings(id_a, id_b, [])
        return None
    rating = judged(engine, query, id, score)
    engine.collection.annotations.replace_ratings(rating.id_a, rating.id_b, [rating])
    return rating


def ratings_of(engine: Engine, query: str | Document) -> dict[str, float]:
    """Return the latest rating of each document that was rated against this query or document."""
    own = _id_in_ratings(engine, query)
    return engine.collection.annotations.latest_ratings([own]).get(own, {})


def require_unit_rating(score: float, place: str = "") -> None:
    if not 0 <= score <= 1:
        raise SearcherError(
            f"{place}the rating {score:g} is out of range", "Scale ratings to lie from 0 to 1"
        )


def _checked(rating: Rating) -> Rating:
    is_query = isinstance(rating, QueryRating)
    if not _is_id(rating.id_b) or not (is_query or _is_id(rating.id_a)):
        raise SearcherError(f"{rating} has an invalid id", "Give each rating two ids, as text")
    require_unit_rating(rating.score)
    if not isinstance(rating, QueryRating):
        return Rating(rating.id_a, rating.id_b, float(rating.score))
    if not rating.text.strip():
        raise NoWordsError.about(rating.text)
    text = rating.text.encode(errors="replace").decode()
    return QueryRating(query_id(text), rating.id_b, float(rating.score), text)


def _is_id(id: object) -> bool:
    return isinstance(id, str) and id != "" and id.encode(errors="replace").decode() == id


def query_id(text: str) -> str:
    """Return the id of a typed query. Spacing is ignored, since browsers and editors change it."""
    words = text.encode(errors="replace").decode().split()
    return f"{QUERY_PREFIX}{hash64(' '.join(words)) % 2**64:016x}"


def _id_in_ratings(engine: Engine, query: str | Document) -> str:
    if isinstance(query, Document):
        return query_id(query.text)
    if not _is_id(query):
        return engine.stored_ids([query])[0]  # Resolve a path that is not UTF-8, or raise.
    return as_stored(engine, {query})[query]


@retry_on_removal
def as_stored(engine: Engine, ids: set[str]) -> dict[str, str]:
    """Map each id to its spelling in the index.

    A relative path becomes its file's id, if that file is indexed or exists on disk.
    """
    stored = {id: id for id in ids}
    if engine.exact_ids:
        return stored
    with engine.collection.snapshot() as snapshot:
        known = zip(ids, snapshot.doc_ids_of([*ids]), strict=True)
        paths = {
            id: path for id, doc_id in known if doc_id is None and (path := id_of_argument(id))
        }
        for id, doc_id in zip(paths, snapshot.doc_ids_of([*paths.values()]), strict=True):
            if doc_id is not None or os.path.isfile(id):  # noqa: PTH113 (Path's may raise)
                stored[id] = paths[id]
    return stored
