"""The methods of `Index` that suggest labels."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from searcher.api.options import StrPath, as_items, optional_path
from searcher.results import Classification, Suggestion
from searcher.search.engine import Engine, retry_on_removal

if TYPE_CHECKING:
    from searcher.classification.classifier import Classifier


class Classifying:
    """The methods of `Index` that suggest labels."""

    _engine: Engine

    @retry_on_removal
    def classify(
        self,
        text: str,
        k: int | None = None,
        *,
        min_confidence: float = 0,
        measure: StrPath | None = None,
    ) -> Classification:
        """Suggest a label for a text, by the vote of its nearest labelled documents.

        Args:
            text: The text to label.
            k: How many neighbours vote. By default, the number that does best on this index.
            min_confidence: Below this confidence, from 0 to 1, give no label.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            The label, its confidence, and the documents that voted.

        Raises:
            NoWordsError: The text is empty, or has only stop words and punctuation.
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure)
        with self._engine.ranker(optional_path(measure)) as ranker:
            return classifier.of_text(ranker, text)

    def classify_many(
        self,
        texts: Iterable[str],
        k: int | None = None,
        *,
        min_confidence: float = 0,
        measure: StrPath | None = None,
    ) -> Iterator[Classification | None]:
        """Run `classify` for each text: lazily, in order, and on all cores if there are hundreds.

        Args:
            texts: The texts to label.
            k: How many neighbours vote. By default, the number that does best on this index.
            min_confidence: Below this confidence, from 0 to 1, give no label.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            Each text's classification. A text without words gives None.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure)
        return self._engine.each(classifier.of_texts, as_items(texts), optional_path(measure))

    def classify_unlabelled(
        self, k: int | None = None, *, min_confidence: float = 0, measure: StrPath | None = None
    ) -> Iterator[Suggestion]:
        """Suggest a label for each document that lacks a confirmed one. Nothing is stored.

        Args:
            k: How many neighbours vote. By default, the number that does best on this index.
            min_confidence: Below this confidence, from 0 to 1, give no label.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            The suggestions, in order of id. `labels.apply` stores them.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure)
        return classifier.of_unlabelled(self._engine, optional_path(measure))

    def misfiled(
        self, k: int | None = None, *, min_confidence: float = 0, measure: StrPath | None = None
    ) -> list[Suggestion]:
        """Find the labelled documents whose neighbours vote for another label.

        Args:
            k: How many neighbours vote. By default, the number that does best on this index.
            min_confidence: Leave out the votes below this confidence, from 0 to 1.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            A suggestion for each such document, the most confident first.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure)
        return classifier.misfiled(self._engine, optional_path(measure))

    def _fit_classifier(
        self, k: int | None, min_confidence: float, measure: StrPath | None
    ) -> "Classifier":
        from searcher.classification.classifier import Classifier

        return Classifier.of(self._engine, optional_path(measure), k, min_confidence)
