"""The methods of `Index` that record ratings and learn from them."""

import os
from collections.abc import Iterable
from pathlib import Path

from index.store.collection import Rating, rated_documents
from index.text.documents import Document
from searcher.api.options import StrPath
from searcher.results import SheetImport, Training
from searcher.search.engine import DEFAULT_MEASURE, Engine


class Ratings:
    """The methods of `Index` that record ratings and learn from them."""

    _engine: Engine

    def judge(self, id_a: str, id_b: str, rating: float) -> Rating:
        """Record how alike two documents are. The pair's earlier ratings stay in its history.

        Args:
            id_a: The first document's id.
            id_b: The second document's id.
            rating: From 0, for unrelated, to 1, for alike.

        Returns:
            The rating as it was stored.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: The rating is out of range.
        """
        from searcher.feedback.ratings import judged

        checked = judged(self._engine, id_a, id_b, rating)
        annotations = self._engine.collection.annotations
        annotations.add_ratings([checked], required=rated_documents([checked]))
        return checked

    def rate(self, query: str | Document, id: str, rating: float | None) -> Rating | None:
        """Give a pair its only rating, in place of any earlier ones.

        Args:
            query: An id, or a document that is not in the index. The text of such a document is
                kept for `train` while it has a rating, and is never a hit.
            id: The id of the document that is rated beside the query.
            rating: From 0, for unrelated, to 1, for alike. None takes the pair's ratings back.

        Returns:
            The rating as it was stored, or None if the ratings were taken back.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: The rating is out of range.
        """
        from searcher.feedback.ratings import rate

        return rate(self._engine, query, id, rating)

    def ratings_of(self, query: str | Document) -> dict[str, float]:
        """Return the latest rating of each document that was rated beside a query, by id.

        Args:
            query: An id, or a document that is not in the index.

        Raises:
            UnknownIdError: No document has the id.
        """
        from searcher.feedback.ratings import ratings_of

        return ratings_of(self._engine, query)

    def add_ratings(self, ratings: Iterable[Rating]) -> None:
        """Record many ratings, such as those of another index.

        Args:
            ratings: The ratings. Their documents need not be in the index.

        Raises:
            SearcherError: A rating is invalid. Then none is recorded.
        """
        from searcher.feedback.ratings import record_ratings

        record_ratings(self._engine, ratings)

    def import_ratings(self, path: StrPath, *, overrule: bool = False) -> SheetImport[Rating]:
        """Record the ratings that were typed in a table of pairs.

        A score that searcher wrote is no rating, and a table that comes back twice counts once.

        Args:
            path: The table.
            overrule: If True, record an edit even if the pair was rated after the table was made.

        Returns:
            The ratings that were recorded, and the cells that conflict with later ones.

        Raises:
            SearcherError: The table cannot be read, or lacks the columns.
        """
        from searcher.feedback.sheets.ratings import import_ratings

        return import_ratings(self._engine, Path(path), overrule=overrule)

    def ratings(self) -> list[Rating]:
        """Return every recorded rating, the oldest first."""
        return self._engine.collection.annotations.ratings()

    def undo_rating(self) -> Rating | None:
        """Take back the latest rating, and return it. Return None if there is none."""
        return self._engine.collection.annotations.undo_rating()

    def train(
        self,
        ratings: Iterable[Rating] | None = None,
        *,
        out: StrPath | None = None,
        measure: StrPath = DEFAULT_MEASURE,
        adapt: bool = False,
        use: bool = False,
    ) -> Training:
        """Fit a measure to ratings.

        Args:
            ratings: The ratings to learn from. By default, the recorded ones.
            out: A file to write the model to.
            measure: The name of the measure to fit.
            adapt: If True, start from the shipped model, which needs far fewer ratings.
            use: If True, make the new model the index's default.

        Returns:
            How well the model and the shipped one agree with ratings that they did not see.

        Raises:
            SearcherError: There are too few ratings, or the measure cannot be trained.
        """
        from searcher.feedback.training import train

        path = None if out is None else Path(out)
        return train(self._engine, os.fspath(measure), ratings, path, adapt=adapt, use=use)

    def use_measure(self, measure: StrPath = DEFAULT_MEASURE) -> None:
        """Choose the measure that this index uses by default.

        Args:
            measure: A measure's name, or a model file, which is copied into the index.

        Raises:
            SearcherError: The measure is unknown, or cannot score this index.
        """
        self._engine.use_by_default(os.fspath(measure))
