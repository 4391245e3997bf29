"""Reading the tables that a command names: ids, pairs and ratings."""

from pathlib import Path

from index.readers.id_lists import read_ids
from index.readers.rows import read_table, read_workbook
from index.store.collection import Rating

__all__ = ["read_id_pairs", "read_ids", "read_ratings"]


def read_id_pairs(path: Path) -> list[tuple[str, str]]:
    return [(row.cells["id_a"], row.cells["id_b"]) for row in read_table(path, ["id_a", "id_b"])]


def read_ratings(path: Path) -> list[Rating]:
    """Read the ratings in a table, or in what `export --ratings` writes. Our scores are none."""
    from searcher.feedback.sheets.ratings import LAYOUTS, typed_rating

    return [rating for row in read_workbook(path, LAYOUTS).rows if (rating := typed_rating(row))]
