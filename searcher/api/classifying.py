"""The methods of `Index` that suggest labels."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from searcher.api.options import StrPath, as_items, optional_path
from searcher.results import Classification, Suggestion
from searcher.search.engine import Engine, retry_on_removal

if TYPE_CHECKING:
    from searcher.classification.classifier import Classifier
    from searcher.classification.quality import ClassificationQuality


class Classifying:
    """The methods of `Index` that suggest labels."""

    _engine: Engine

    @retry_on_removal
    def classify(
        self,
        text: str,
        k: int | None = None,
        *,
        min_confidence: float | None = None,
        measure: StrPath | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> Classification:
        """Suggest a label for a text, from what the labelled documents teach.

        Args:
            text: The text to label.
            k: How many neighbours vote. Giving it chooses the method `knn`.
            min_confidence: Below this probability, from 0 to 1, give no label. A text that fits no
                label gets none either, unless this is 0, which always gives the likeliest.
            measure: A measure's name, or a model file. By default, the index's own.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Returns:
            The label and its probability, the words that spoke for it, and the nearest documents.

        Raises:
            NoWordsError: The text is empty, or has only stop words that suggest no label.
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure, method, field)
        with self._engine.ranker(optional_path(measure)) as ranker:
            return classifier.classify_text(ranker, text)

    def classify_many(
        self,
        texts: Iterable[str],
        k: int | None = None,
        *,
        min_confidence: float | None = None,
        measure: StrPath | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> Iterator[Classification | None]:
        """Run `classify` for each text: lazily, in order, and on all cores if there are hundreds.

        Args:
            texts: The texts to label.
            k: How many neighbours vote. Giving it chooses the method `knn`.
            min_confidence: Below this probability, from 0 to 1, give no label. A text that fits no
                label gets none either, unless this is 0, which always gives the likeliest.
            measure: A measure's name, or a model file. By default, the index's own.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Returns:
            Each text's classification. A text without words gives None.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure, method, field)
        return self._engine.each(classifier.classify_texts, as_items(texts), optional_path(measure))

    def classify_unlabelled(
        self,
        k: int | None = None,
        *,
        min_confidence: float | None = None,
        measure: StrPath | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> Iterator[Suggestion]:
        """Suggest a label for each document that lacks a confirmed one. Nothing is stored.

        Args:
            k: How many neighbours vote. Giving it chooses the method `knn`.
            min_confidence: Below this probability, from 0 to 1, give no label. A text that fits no
                label gets none either, unless this is 0, which always gives the likeliest.
            measure: A measure's name, or a model file. By default, the index's own.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Returns:
            The suggestions, in order of id. `labels.apply` stores them, unless they are of a field.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure, method, field)
        return classifier.classify_unlabelled(self._engine, optional_path(measure))

    def misfiled(
        self,
        k: int | None = None,
        *,
        min_confidence: float | None = None,
        measure: StrPath | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> list[Suggestion]:
        """Find the labelled documents that get another label when their own is hidden.

        Args:
            k: How many neighbours vote. Giving it chooses the method `knn`.
            min_confidence: Leave out the suggestions below this probability, from 0 to 1. A
                document that fits no label is left out too, unless this is 0.
            measure: A measure's name, or a model file. By default, the index's own.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Returns:
            A suggestion for each such document, the most confident first.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, min_confidence, measure, method, field)
        return classifier.find_misfiled(self._engine, optional_path(measure))

    def classification_quality(
        self,
        k: int | None = None,
        *,
        measure: StrPath | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> "ClassificationQuality":
        """Say how often `classify` is right, by cross-validation on the labelled documents.

        Args:
            k: How many neighbours vote. Giving it chooses the method `knn`.
            measure: A measure's name, or a model file. By default, the index's own.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Returns:
            The accuracy beside that of guessing the commonest label, and each label's figures.

        Raises:
            SearcherError: No document has a label, or an option is invalid.
        """
        classifier = self._fit_classifier(k, 0, measure, method, field)
        return classifier.assess(self._engine, optional_path(measure))

    def _fit_classifier(
        self,
        k: int | None,
        min_confidence: float | None,
        measure: StrPath | None,
        method: str | None,
        field: str | None,
    ) -> "Classifier":
        from searcher.classification.classifier import Classifier, fit_method

        fitted = fit_method(self._engine, optional_path(measure), k=k, method=method, field=field)
        return Classifier(fitted, min_confidence)
