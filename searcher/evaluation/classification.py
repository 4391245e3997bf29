"""The evaluation of kNN against the documents' labels, by the protocol of Huang et al."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score

from index.base.arrays import Ints, Matrix
from searcher.classification.voting import POOL, Rule, hubness
from searcher.evaluation.correlation import defined
from searcher.evaluation.datasets import Dataset, open_dataset
from searcher.evaluation.labelled import Labelled, with_baseline
from searcher.evaluation.reports import Grid, Panel, Plot, Report, Series, corrected_t_test
from searcher.feedback.folds import FOLDS, Fold, stratified_folds

REPEATS = 10
TRAINING_PERCENTS = range(5, 100, 5)
DEPTH = 4  # look this many times further than should be needed to find `POOL` training documents


class NeighbourTable:
    """A table of each document's neighbours, nearest first, so that any split is quick to test."""

    def __init__(self, scores: Matrix, labels: Ints) -> None:
        self._scores, self.labels = scores, labels
        others = np.where(np.eye(len(scores), dtype=bool), np.inf, -scores)
        self._order = others.argsort(axis=1, kind="stable")[:, :-1].astype(np.int32)

    def predict(self, fold: Fold) -> Ints:
        """Predict a fold's test labels. The voting rule and hubs come from its training part."""
        is_known = np.zeros(len(self.labels), bool)
        is_known[fold.train] = True
        order = self._order[:, : DEPTH * POOL * len(is_known) // len(fold.train)]
        first = np.argsort(~is_known[order], axis=1, kind="stable")[:, :POOL]
        voters = np.take_along_axis(order, first, axis=1)
        labels = np.where(is_known[voters], self.labels[voters], -1)
        scores = np.take_along_axis(self._scores, voters, axis=1) * is_known[voters]
        hubs = np.zeros(len(self.labels))
        hubs[fold.train] = hubness(scores[fold.train])
        known, tested = (
            (labels[at], scores[at], hubs[voters[at]]) for at in (fold.train, fold.test)
        )
        return Rule.best(*known, self.labels[fold.train]).winners(*tested)[:, -1]

    def f1(self, fold: Fold) -> float:
        truth, predicted = self.labels[fold.test], self.predict(fold)
        return float(f1_score(truth, predicted, average="weighted", zero_division=0))


def evaluate_classification(
    dataset: Dataset, measures: list[str] | None, repeats: int = REPEATS, seed: int = 0
) -> Report:
    """Cross-validate kNN classification on the documents' labels.

    Args:
        dataset: The labelled documents.
        measures: Names or model files to compare with word cosine. None means the default.
        repeats: The number of times to repeat the 10-fold cross-validation.
        seed: The seed of the random splits.

    Returns:
        A row of weighted F1 for each measure, with learning curves and confusion matrices.

    Raises:
        SearcherError: If a measure is unknown, or the documents have fewer than two labels.
    """
    with open_dataset(dataset) as engine:
        documents, names = Labelled.of(engine, dataset), with_baseline(engine, measures)
        scores = {name or engine.default_name(): documents.scores(engine, name) for name in names}
    return compare_classifiers(documents, scores, repeats, seed)


def compare_classifiers(
    documents: Labelled, scores: Mapping[str, Matrix], repeats: int = REPEATS, seed: int = 0
) -> Report:
    """Return a report with a row for each measure, tested for significance against the first."""
    labels, parts = documents.labels, min(FOLDS, len(documents.ids))
    folds = stratified_folds(labels, parts, repeats, seed)
    samples = [_samples(len(labels), percent, repeats, seed) for percent in TRAINING_PERCENTS]
    rows, curves, grids, first = [], [], [], None
    for name, square in scores.items():
        neighbours = NeighbourTable(square, labels)
        by_fold = np.array([neighbours.f1(fold) for fold in folds])
        curve = [float(np.mean([neighbours.f1(fold) for fold in own])) for own in samples]
        p = np.nan if first is None else corrected_t_test(by_fold, first, 1 / (parts - 1))
        first = by_fold if first is None else first
        row: dict[str, Any] = {"measure": name, "documents": len(labels)}
        figures = {
            "f1": by_fold.mean(),
            "f1_sd": by_fold.std(),
            "f1_at_5_percent": curve[0],
            "p": p,
        }
        rows.append(row | {key: defined(value) for key, value in figures.items()})
        curves.append(Series(name, list(TRAINING_PERCENTS), curve))
        counts = sum(
            confusion_matrix(
                labels[f.test], neighbours.predict(f), labels=range(len(documents.names))
            )
            for f in folds[:parts]
        )
        grids.append(Grid(name, "Predicted", "Label", documents.names, np.asarray(counts)))
    learning = Panel("Learning curves", "Percent used for training", "Weighted F1", curves)
    return Report(rows, [Plot("learning-curves", [learning]), Plot("confusion", grids, False)])


def _samples(size: int, percent: int, repeats: int, seed: int) -> list[Fold]:
    random, cut = np.random.default_rng(seed), min(max(size * percent // 100, 1), size - 1)
    return [Fold(repeat, *np.split(random.permutation(size), [cut])) for repeat in range(repeats)]
