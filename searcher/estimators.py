"""scikit-learn estimators over lists of strings. Each keeps its texts in a temporary index."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from index.base.arrays import Array, Matrix
from index.text.documents import Document
from searcher.api import Index
from searcher.applications.classification.classifier import Classifier
from searcher.applications.classification.voting import vote_weights
from searcher.pipeline.engine import Engine
from searcher.results import Classification

# ruff: noqa: N803 (scikit-learn names its input X)


class DocumentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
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
        texts, labels = _texts_of(X), column_or_1d(y)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self._shares = np.bincount(numbers) / len(numbers)
        self._held = _Held(texts, [str(number) for number in numbers], self.encoder)
        self._classifier = Classifier.of(self._held.engine, self.measure, self.k)
        self.k_ = self._classifier.rule.k
        return self

    def predict(self, X: Iterable[str]) -> Array:
        chances = self.predict_proba(X)
        labels: Array = self.classes_[chances.argmax(axis=1)]
        return labels

    def predict_proba(self, X: Iterable[str]) -> Matrix:
        """Shares of the vote. For a text with no neighbours, the classes' shares in training."""
        check_is_fitted(self)
        texts = _texts_of(X)
        shares: Matrix = np.tile(self._shares, (len(texts), 1))
        answers = self._held.engine.each(self._classifier.of_text_or_error, texts, self.measure)
        for row, answer in zip(shares, answers, strict=True):
            if isinstance(answer, Classification) and answer.neighbors:
                labels = np.array([int(voter.label) for voter in answer.neighbors])
                weights = vote_weights(labels, np.array([v.score for v in answer.neighbors]))
                row[:] = np.bincount(labels, weights / weights.sum(), len(row))
        return shares


class DocumentClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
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
        texts = _texts_of(X)
        held = _Held(texts, [None] * len(texts), self.encoder)
        with Index(held.folder) as index:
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


class _Held:
    """An index that lasts as long as this object. A copy or a pickle makes its own."""

    def __init__(self, texts: list[str], labels: list[Any], encoder: bool | str) -> None:
        self._arguments = texts, labels, encoder
        self.folder = tempfile.mkdtemp(prefix="searcher-")
        self.engine = Engine(self.folder)
        weakref.finalize(self, _discard, self.engine, self.folder)
        with Index(self.folder) as index:
            index.add([])
            index.update(encoder=encoder)
            # Every text needs its row, and an index takes no blank one.
            index.add(
                Document(str(row), text if text.strip() else ".", label=labels[row])
                for row, text in enumerate(texts)
            )

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return _Held, self._arguments


def _discard(engine: Engine, folder: str) -> None:
    engine.collection.close()
    shutil.rmtree(folder, ignore_errors=True)


def _texts_of(X: Iterable[str]) -> list[str]:
    texts = [] if isinstance(X, str) else list(X if np.ndim(X) < 2 else column_or_1d(X))  # type: ignore[arg-type]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError("X must be a list of strings, with at least one in it")
    return list(map(str, texts))
