"""Reading the files that a command names: queries, pairs and ratings."""

from pathlib import Path

from index.backends.collection import QueryRating, Rating
from index.ingest.readers import read_ids, read_queries, read_query, read_table

__all__ = ["read_id_pairs", "read_ids", "read_queries", "read_query", "read_ratings"]


def read_id_pairs(path: Path) -> list[tuple[str, str]]:
    return [(row.cells["id_a"], row.cells["id_b"]) for row in read_table(path, ["id_a", "id_b"])]


def read_ratings(path: Path) -> list[Rating]:
    """From a table, or from the JSON Lines that `export --ratings` writes."""
    from searcher.applications.ratings import QUERY_PREFIX, require_unit_rating

    ratings = []
    for row in read_table(path, ["id_a", "id_b", "score"]):
        score = row.number("score")
        require_unit_rating(score, f"{path}, line {row.line}: ")
        rated = row.cells["id_a"], row.cells["id_b"], score
        is_query = rated[0].startswith(QUERY_PREFIX) and row.cells.get("text")
        ratings.append(QueryRating(*rated, row.cells["text"]) if is_query else Rating(*rated))
    return ratings
