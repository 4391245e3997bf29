"""scikit-learn estimators over lists of strings. Each keeps its texts in a temporary index."""

from collections.abc import Iterable
from functools import partial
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
from index.text.words import split_words
from searcher.api import Index
from searcher.classification.classifier import estimate_texts, fit_method
from searcher.classification.estimate import Estimate, Method
from searcher.classification.knn import Hubs, NeighbourVote
from searcher.classification.targets import Targets
from searcher.classification.voting import MAX_VOTERS, Rule
from searcher.search.engine import Engine

# ruff: noqa: N803 (scikit-learn names its input X)

PICKLE_FORMAT = 3  # format 1 had no number, and held our own objects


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
    """Labels texts as `Index.classify` does: by the learner and the vote of the nearest neighbours.

    Giving `k`, or `method="knn"`, leaves the vote alone. `k_` is the number of voters.

    >>> texts = ["The striker scored a late goal.", "The bank raised interest rates."]
    >>> DocumentClassifier().fit(texts, ["sport", "money"]).predict(["a football match"]).tolist()
    ['sport']
    """

    def __init__(
        self,
        k: int | None = None,
        measure: str | None = None,
        encoder: bool | str = False,
        method: str | None = None,
    ) -> None:
        self.k, self.measure, self.encoder, self.method = k, measure, encoder, method

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Index the texts, and learn their labels. A label that is a word also counts as a hint.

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
        # The number keeps apart the classes that an index would take for one label.
        names = [" ".join([str(n), *split_words(str(x))]) for n, x in enumerate(self.classes_)]
        self._index = _TemporaryIndex(texts, [names[number] for number in numbers], self.encoder)
        self._fitted: Method = fit_method(
            self._index.engine, self.measure, k=self.k, method=self.method
        )
        self.k_ = self._fitted.rule.k if isinstance(self._fitted, NeighbourVote) else MAX_VOTERS
        return self

    def predict(self, X: Iterable[str]) -> Array:
        """Return each text's likeliest label, even if it fits none.

        Args:
            X: The texts. One without words gets the commonest label.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        estimates, columns = self._estimate(X)
        commonest = int(self._shares.argmax())
        labels: Array = self.classes_[[columns[e.label] if e else commonest for e in estimates]]
        return labels

    def predict_proba(self, X: Iterable[str]) -> Matrix:
        """Return each class's probability, with a row for each text. kNN gives shares of the vote.

        Args:
            X: The texts. One without words gets the classes' shares of the training set.

        Raises:
            ValueError: `X` is not a list of strings, or is empty.
        """
        estimates, columns = self._estimate(X)
        probabilities: Matrix = np.tile(self._shares, (len(estimates), 1))
        for row, estimate in zip(probabilities, estimates, strict=True):
            if estimate:
                row[columns] = estimate.probabilities
        return probabilities

    def _estimate(self, X: Iterable[str]) -> tuple[list[Estimate | None], list[int]]:
        """Return each text's estimate, and the place in `classes_` of each of their labels."""
        check_is_fitted(self)
        estimate = partial(estimate_texts, self._fitted)
        columns = [int(name.split()[0]) for name in self._fitted.targets.names]
        return [*self._index.engine.each(estimate, _texts_of(X), self.measure)], columns

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_fitted" in state:
            index, fitted = state.pop("_index"), state.pop("_fitted")
            vote = fitted if isinstance(fitted, NeighbourVote) else None
            state["training"] = _training_of(index.arguments, vote)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"method": None} | state)
        own = self.__dict__
        if "_held" in own:  # format 1
            own["training"] = _training_of(own.pop("_held"), own.pop("_classifier"))
        if not (saved := own.pop("training", None)):
            return
        self._index = _TemporaryIndex(saved["texts"], saved["labels"], saved["encoder"])
        if "doubt" in saved:  # a vote, as every classifier before format 3 is
            targets = self._index.engine.ranking(lambda ranker: Targets.from_index(ranker.snapshot))
            rule, hubs = Rule(self.k_, saved["discount"]), Hubs(saved["hubs"], saved["hubness"])
            self._fitted = NeighbourVote(targets, rule, hubs, saved["doubt"])
        else:  # The same texts and labels give the same fit.
            self._fitted = fit_method(self._index.engine, self.measure)


def _training_of(arguments: tuple[Any, ...], vote: NeighbourVote | None) -> dict[str, Any]:
    training = dict(zip(("texts", "labels", "encoder"), arguments, strict=True))
    if vote is None:
        return training
    return training | {
        "discount": vote.rule.discount,
        "hubs": np.array(vote.hubs.ids),
        "hubness": np.array(vote.hubs.hubness),
        "doubt": vote.doubt,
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
