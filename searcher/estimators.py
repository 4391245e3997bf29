"""scikit-learn estimators over lists of strings. Each keeps its texts in a temporary index."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.utils import InputTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from index.base.arrays import Array, Matrix
from index.base.files import require_format
from index.base.scratch import ScratchFolder
from index.text.documents import Document
from searcher.api import Index
from searcher.classification.classifier import Classifier, Hubs
from searcher.classification.voting import Rule
from searcher.results import Classification
from searcher.search.engine import Engine

# ruff: noqa: N803 (scikit-learn names its input X)

PICKLE_FORMAT = 2  # format 1 had no number, and held our own objects


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Pickles as numbers, strings and arrays, so that the code behind it is free to move."""

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(one_d_array=True, two_d_array=False, string=True)
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "format": PICKLE_FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        require_format(state.pop("format", 1), PICKLE_FORMAT, "the pickled estimator")
        super().__setstate__(state)


class DocumentClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Labels texts by their `k` nearest neighbours; by default, the best `k` from 1 to 10.

    >>> texts = ["The striker scored a late goal.", "The bank raised interest rates."]
    >>> DocumentClassifier().fit(texts, ["sport", "money"]).predict(["a football match"]).tolist()
    ['sport']
    """

    def __init__(
        self, k: int | None = None, measure: str | None = None, encoder: bool | str = False
    ) -> None:
        self.k, self.measure, self.encoder = k, measure, encoder

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Index the texts, and choose how their labels vote.

        Args:
            X: The texts.
            y: Each text's label.

        Returns:
            This estimator.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        texts, labels = _texts_of(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self._shares = np.bincount(numbers) / len(numbers)
        self._index = _TemporaryIndex(texts, [str(number) for number in numbers], self.encoder)
        self._classifier = Classifier.of(self._index.engine, self.measure, self.k)
        self.k_ = self._classifier.rule.k
        return self

    def predict(self, X: Iterable[str]) -> Array:
        """Return each text's label, as `Index.classify` elects it.

        Args:
            X: The texts. One without neighbours gets the commonest label.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        numbers = [
            int(self._shares.argmax() if answer.label is None else answer.label)
            for answer in self._classify(X)
        ]
        labels: Array = self.classes_[numbers]
        return labels

    def predict_proba(self, X: Iterable[str]) -> Matrix:
        """Return each class's share of the vote, with a row for each text.

        Args:
            X: The texts. One without neighbours gets the classes' shares of the training set.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        answers = self._classify(X)
        shares: Matrix = np.tile(self._shares, (len(answers), 1))
        for row, answer in zip(shares, answers, strict=True):
            if support := self._classifier.support(answer.neighbors):
                row[:] = [support.get(str(number), 0) for number in range(len(row))]
                row /= row.sum()
        return shares

    def _classify(self, X: Iterable[str]) -> list[Classification]:
        check_is_fitted(self)
        classify, no_answer = self._classifier.of_texts, Classification(None, 0.0, ())
        answers = self._index.engine.each(classify, _texts_of(X), self.measure)
        return [each if isinstance(each, Classification) else no_answer for each in answers]

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_classifier" in state:
            index, classifier = state.pop("_index"), state.pop("_classifier")
            state["training"] = _training_of(index.arguments, classifier)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        own = self.__dict__
        if "_held" in own:  # format 1
            own["training"] = _training_of(own.pop("_held"), own.pop("_classifier"))
        if saved := own.pop("training", None):
            self._index = _TemporaryIndex(saved["texts"], saved["labels"], saved["encoder"])
            rule, hubs = Rule(self.k_, saved["discount"]), Hubs(saved["hubs"], saved["hubness"])
            self._classifier = Classifier(rule, hubs, saved["doubt"], min_confidence=0)


def _training_of(arguments: tuple[Any, ...], classifier: Classifier) -> dict[str, Any]:
    texts, labels, encoder = arguments
    return {
        "texts": texts,
        "labels": labels,
        "encoder": encoder,
        "discount": classifier.rule.discount,
        "hubs": np.array(classifier.hubs.ids),
        "hubness": np.array(classifier.hubs.hubness),
        "doubt": classifier.doubt,
    }


def _Held(*arguments: Any) -> tuple[Any, ...]:  # noqa: N802
    """Pickles of format 1 call this with the arguments of their `_TemporaryIndex`."""
    return arguments


class DocumentClusterer(ClusterMixin, _Estimator):  # type: ignore[misc]
    """Groups texts. `labels_` counts from 0, the largest group first; `names_` names the groups."""

    def __init__(
        self,
        n_clusters: int | None = None,
        method: str = "graph",
        measure: str | None = None,
        encoder: bool | str = False,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters, self.method, self.measure = n_clusters, method, measure
        self.encoder, self.random_state = encoder, random_state

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Group the texts, and set `labels_` and `names_`.

        Args:
            X: The texts.
            y: Ignored. scikit-learn's pipelines pass it.

        Returns:
            This estimator.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        texts = _texts_of(X)
        temporary = _TemporaryIndex(texts, [None] * len(texts), self.encoder)
        with Index(temporary.folder.path) as index:
            clusters = index.cluster(
                self.n_clusters,
                method=self.method,
                seed=self.random_state or 0,
                measure=self.measure,
            )
        self.names_, self.labels_ = [each.name for each in clusters], np.empty(len(texts), int)
        for label, each in enumerate(clusters):
            self.labels_[list(map(int, each.ids))] = label
        return self


class _TemporaryIndex:
    """An index that lasts as long as this object."""

    def __init__(self, texts: list[str], labels: list[Any], encoder: bool | str) -> None:
        self.arguments = texts, labels, encoder
        self._build()

    @property
    def engine(self) -> Engine:
        """The index's engine. A forked child that outlives its parent's folder builds its own."""
        if not self.folder.path.exists():
            self._build()
        return self._engine

    def _build(self) -> None:
        texts, labels, encoder = self.arguments
        folder = ScratchFolder()
        with Index(folder.path) as index:
            index.add([])
            index.update(encoder=encoder)
            # Every text needs its row, and an index takes no blank one.
            index.add(
                Document(str(row), text if text.strip() else ".", label=labels[row])
                for row, text in enumerate(texts)
            )
        engine = Engine(str(folder.path))
        folder.close_first(engine.close)
        self._engine, self.folder = engine, folder


def _texts_of(X: Iterable[str]) -> list[str]:
    rows = X if isinstance(X, str) or hasattr(X, "ndim") else list(X)
    # As objects: an array of strings would pad every text to the length of the longest.
    table = np.asarray(rows, dtype=object)
    texts = column_or_1d(table).tolist() if table.ndim else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError("X must be a list of strings, with at least one in it")
    return list(map(str, texts))
