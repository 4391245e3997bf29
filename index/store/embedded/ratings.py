"""The ratings in the store, and the texts of rated queries."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from index.store.collection import QueryRating, Rating
from index.store.embedded.store import Store


def read_ratings(store: Store) -> list[Rating]:
    store.begin_reading()
    texts = _query_texts(store)
    rows = store.rows("SELECT id_a, id_b, score FROM ratings ORDER BY number")
    return [_rating(texts, *row) for row in rows]


def add_ratings(store: Store, ratings: Sequence[Rating]) -> None:
    with _changing(store):
        _insert(store, ratings)


def replace_ratings(store: Store, id_a: str, id_b: str, ratings: Sequence[Rating]) -> None:
    with _changing(store):
        store.run(
            "DELETE FROM ratings WHERE (id_a, id_b) IN (VALUES (?1, ?2), (?2, ?1))", id_a, id_b
        )
        _insert(store, ratings)


def undo_rating(store: Store) -> Rating | None:
    with _changing(store):
        rows = store.rows(
            "DELETE FROM ratings WHERE number = (SELECT max(number) FROM ratings) "
            "RETURNING id_a, id_b, score"
        )
        return _rating(_query_texts(store), *rows[0]) if rows else None


def rename_in_ratings(store: Store, new_ids: Mapping[str, str]) -> None:
    """Within the writer's transaction."""
    for number, *pair in store.rows("SELECT number, id_a, id_b FROM ratings"):
        if (renamed := [new_ids.get(id, id) for id in pair]) != pair:
            store.run("UPDATE ratings SET id_a = ?, id_b = ? WHERE number = ?", *renamed, number)


@contextmanager
def _changing(store: Store) -> Iterator[None]:
    """One transaction. A query's text goes with its last rating."""
    store.begin_writing()
    yield
    store.run("DELETE FROM queries WHERE id NOT IN (SELECT id_a FROM ratings)")
    store.commit()


def _insert(store: Store, ratings: Sequence[Rating]) -> None:
    for rating in ratings:
        row = (rating.id_a, rating.id_b, rating.score)
        store.run("INSERT INTO ratings (id_a, id_b, score) VALUES (?, ?, ?)", *row)
        if isinstance(rating, QueryRating):
            store.run("INSERT OR IGNORE INTO queries VALUES (?, ?)", rating.id_a, rating.text)


def _query_texts(store: Store) -> dict[str, str]:
    return dict(store.rows("SELECT id, text FROM queries")) if "queries" in store.tables() else {}


def _rating(texts: Mapping[str, str], id_a: str, id_b: str, score: float) -> Rating:
    if id_a in texts:
        return QueryRating(id_a, id_b, float(score), texts[id_a])
    return Rating(id_a, id_b, float(score))
