"""The ratings in the state index, and the texts of rated queries."""

import time
from collections.abc import Iterator, Mapping, Sequence

from index.store.collection import QueryRating, Rating
from index.store.opensearch.client import Json
from index.store.opensearch.state import State


def read_ratings(state: State) -> list[Rating]:
    return _ratings(state, list(state.values("rating")))


def add_ratings(state: State, ratings: Sequence[Rating]) -> None:
    state.header()
    texts = {each.id_a: each.text for each in ratings if isinstance(each, QueryRating)}
    state.client.write(state.putting("query", id, [id, text]) for id, text in texts.items())
    rows = (
        {"id_a": each.id_a, "id_b": each.id_b, "score": each.score, "at": at}
        for at, each in enumerate(ratings, time.time_ns())
    )
    state.client.write(_saving(state, row) for row in rows)
    state.client.refresh(state.index)


def replace_ratings(state: State, id_a: str, id_b: str, ratings: Sequence[Rating]) -> None:
    """The new ones first: if this is cut off, the pair's latest rating is still the right one."""
    old = [row for row in state.values("rating") if {row["id_a"], row["id_b"]} == {id_a, id_b}]
    add_ratings(state, ratings)
    _delete(state, old)


def undo_rating(state: State) -> Rating | None:
    last = list(state.values("rating"))[-1:]
    undone = _ratings(state, last)
    _delete(state, last)
    return undone[0] if undone else None


def renaming(state: State, new_ids: Mapping[str, str]) -> Iterator[Json]:
    for row in state.values("rating"):
        if renamed := {
            side: new_ids[row[side]] for side in ("id_a", "id_b") if row[side] in new_ids
        }:
            yield _saving(state, row | renamed)


def _saving(state: State, row: Json) -> Json:
    return state.putting("rating", str(row["at"]), row, key=row["at"])


def _delete(state: State, rows: Sequence[Json]) -> None:
    """A query's text goes with its last rating."""
    if not rows:
        return
    state.client.write(state.deleting("rating", str(row["at"])) for row in rows)
    state.client.refresh(state.index)
    unrated = {row["id_a"] for row in rows} - {row["id_a"] for row in state.values("rating")}
    state.client.write(state.deleting("query", id) for id in unrated)


def _ratings(state: State, rows: Sequence[Json]) -> list[Rating]:
    texts = dict(state.values("query")) if rows else {}
    triples = ((row["id_a"], row["id_b"], row["score"]) for row in rows)
    return [
        QueryRating(a, b, score, texts[a]) if a in texts else Rating(a, b, score)
        for a, b, score in triples
    ]
