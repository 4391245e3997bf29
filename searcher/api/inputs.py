"""Reading the tables that a command names: ids, pairs, ratings and labels."""

from pathlib import Path
from typing import Any

from index.backends.collection import Label, QueryRating, Rating
from index.base.errors import SearcherError
from index.ingest.readers.id_lists import read_ids
from index.ingest.readers.rows import read_table

__all__ = ["read_id_pairs", "read_ids", "read_labels", "read_ratings"]


def read_id_pairs(path: Path) -> list[tuple[str, str]]:
    return [(row.cells["id_a"], row.cells["id_b"]) for row in read_table(path, ["id_a", "id_b"])]


def read_labels(path: Path) -> list[Label]:
    """From a table, or from what `export --labels` writes. An empty cell clears a label."""
    from searcher.applications.labelling import ORIGINS

    labels = []
    for row in read_table(path, ["id", "label"]):
        if not row.cells["id"]:
            raise SearcherError(f"{path}, line {row.line}: the id is empty. Mend or remove the row")
        origin: Any = row.cells["origin"] if row.cells.get("origin") in ORIGINS else "manual"
        is_rated = origin == "suggested" and row.cells.get("confidence")
        confidence = row.number("confidence") if is_rated else None
        labels.append(Label(row.cells["id"], row.cells["label"] or None, origin, confidence))
    return labels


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
