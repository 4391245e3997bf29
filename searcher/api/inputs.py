"""Reads tables of pairs and ratings, as `compare_pairs` and `train` take them."""

from pathlib import Path

from index.readers.rows import read_table, read_workbook
from index.store.collection import Rating
from searcher.api.options import StrPath


def read_id_pairs(path: StrPath) -> list[tuple[str, str]]:
    """Return the pairs of ids in a table.

    Args:
        path: A table with the columns `id_a` and `id_b`.

    Raises:
        SearcherError: The table cannot be read, or lacks a column.
    """
    rows = read_table(Path(path), ["id_a", "id_b"])
    return [(row.cells["id_a"], row.cells["id_b"]) for row in rows]


def read_ratings(path: StrPath) -> list[Rating]:
    """Return the ratings in a table. A score that searcher wrote there is not a rating.

    Args:
        path: A table of rated pairs, or what `export --ratings` writes.

    Raises:
        SearcherError: The table cannot be read, lacks a column, or has an invalid rating.
    """
    from searcher.feedback.sheets.ratings import LAYOUTS, typed_rating

    rows = read_workbook(Path(path), LAYOUTS).rows
    return [rating for row in rows if (rating := typed_rating(row))]
