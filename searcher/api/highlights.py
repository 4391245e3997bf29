"""`Index.highlights` shows where two texts match or differ."""

from index.text.documents import Document
from searcher.explanation.cards import build_cards
from searcher.explanation.differences import mark_differences
from searcher.explanation.side_by_side import Side, SideBySide, Topics, find_topics, mark_matches
from searcher.search.engine import Engine


class Highlights:
    """Marks texts for reading: their topics, their matches and their differences."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def topics(self, query: str | Document, top: int = 12) -> Topics:
        """Return the concepts that describe a text best. Each can be used in a `concept:` filter.

        Args:
            query: An id, or a document that is not in the index.
            top: The most concepts to return.

        Raises:
            UnknownIdError: No document has the id.
            NoWordsError: The text has no words to search for.
        """
        return self._engine.ranking(lambda ranker: find_topics(self._engine, ranker, query, top))

    def matches(self, query: str | Document, id: str) -> SideBySide:
        """Compare a query with a hit, and mark the words and concepts that they share.

        Args:
            query: An id, or a document that is not in the index.
            id: The hit's id.

        Returns:
            The score, its explanation, and each text with its best match and its concept graph.

        Raises:
            UnknownIdError: No document has one of the ids.
            NoWordsError: The query has no words to search for.
        """
        return self._engine.ranking(lambda ranker: mark_matches(self._engine, ranker, query, id))

    def differences(
        self,
        id_a: str,
        id_b: str,
        *,
        span_a: tuple[int, int] | None = None,
        span_b: tuple[int, int] | None = None,
    ) -> tuple[Side, Side]:
        """Mark the words that only one of two near-copies has.

        Args:
            id_a: The first document's id.
            id_b: The second document's id.
            span_a: The start and end of the part of the first text to mark, such as a shared
                passage. By default, the text is marked around its first difference.
            span_b: The same for the second text.

        Returns:
            The two texts, with marks of the kind `difference`.

        Raises:
            UnknownIdError: No document has one of the ids.
        """
        a, b = self._engine.documents([id_a, id_b])
        card_a, card_b = build_cards(self._engine, [a, b])
        return mark_differences(card_a, a, b, span_a), mark_differences(card_b, b, a, span_b)
