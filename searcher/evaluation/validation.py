"""Cross-validation, which scores each rated pair by a model fitted without its rating."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from index.base.arrays import Matrix, Vector
from index.base.errors import SearcherError
from rerank.common.measure import Trainable
from searcher.evaluation.correlation import pearson
from searcher.evaluation.pairs import PairSet
from searcher.evaluation.reports import corrected_t_test
from searcher.explanation.comparing import compare_indexed
from searcher.feedback.folds import FOLDS, Fold, document_folds, stratified_folds
from searcher.search.ranking import Ranker

TRAINING_PART = "train"
MAX_CELLS_PER_PAIR = 4  # up to this, scoring all pairs at once is quicker than a row at a time


class Split(StrEnum):
    """The unit that is held out from each fit."""

    PAIRS = "pairs"
    DOCUMENTS = "documents"
    GIVEN = "given"
    """Everything but the data set's own training part is held out."""
    NONE = "none"
    """Nothing is fitted: the measure is taken as it is."""


@dataclass(frozen=True)
class Validation:
    scores: Matrix
    """A row for each repeat, and a column for each pair. NaN for a pair that no fold tests."""
    folds: Sequence[Fold]
    ratings: Vector

    @classmethod
    def unfitted(cls, scores: Vector, ratings: Vector, folds: Sequence[Fold]) -> "Validation":
        return cls(np.tile(scores, (folds[-1].repeat + 1, 1)), folds, ratings)

    @property
    def by_fold(self) -> Vector:
        """Return Pearson's r in each fold, or 0 where undefined. Huang et al. report its mean."""
        tested = ((self.scores[f.repeat, f.test], self.ratings[f.test]) for f in self.folds)
        return np.nan_to_num([pearson(*fold) for fold in tested])

    @property
    def pooled(self) -> float:
        """Return Pearson's r over all the pairs, averaged over the repeats."""
        return float(np.mean([pearson(row, self.ratings) for row in self.scores]))

    def p_against(self, other: "Validation") -> float:
        """Return the p-value of the difference from another measure on the same folds."""
        test_to_train = np.mean([len(fold.test) / len(fold.train) for fold in self.folds])
        return corrected_t_test(self.by_fold, other.by_fold, float(test_to_train))


def folds_of(
    pairs: PairSet, split: Split, folds: int = FOLDS, repeats: int = 1, seed: int = 0
) -> list[Fold]:
    if split is Split.DOCUMENTS:
        return list(document_folds(pairs.left, pairs.right, repeats=repeats, seed=seed))
    if split is Split.PAIRS:
        # A pair that is rated twice, in either order, must not be on both sides of a split.
        sides = np.sort([pairs.left, pairs.right], axis=0)
        _, firsts, places = np.unique(sides, axis=1, return_index=True, return_inverse=True)
        made = stratified_folds(pairs.ratings[firsts], folds, repeats, seed)
        tests = [(fold.repeat, np.isin(places.ravel(), fold.test)) for fold in made]
    else:
        tests = [(0, (pairs.parts != TRAINING_PART) | (split is Split.NONE))]
    return [Fold(repeat, (~test).nonzero()[0], test.nonzero()[0]) for repeat, test in tests]


def cross_validate(
    measure: Trainable, evidence: Matrix, ratings: Vector, folds: Sequence[Fold]
) -> Validation:
    if any(len(np.unique(ratings[fold.train])) < 2 for fold in folds):
        raise SearcherError(
            "the pairs are too few to split: a fold leaves no two different ratings to learn from",
            "Give more pairs, or choose another --split",
        )
    scores = np.full((folds[-1].repeat + 1, len(ratings)), np.nan)
    for fold in folds:
        fitted = measure.fit(evidence[fold.train], ratings[fold.train])
        scores[fold.repeat, fold.test] = fitted.predict(evidence[fold.test])
    return Validation(scores, folds, ratings)


def evidence_of(ranker: Ranker, pairs: PairSet) -> Matrix:
    """Return a `Trainable` measure's evidence for pairs of indexed ids."""
    assert isinstance(ranker.measure, Trainable)
    documents = ranker.snapshot.batch(ranker.doc_ids_of(pairs.names))
    return ranker.measure.evidence(documents, pairs.left, pairs.right)


def scores_of(ranker: Ranker, pairs: PairSet) -> Vector:
    """Score pairs of indexed ids with the measure as it is."""
    if len(pairs.names) ** 2 <= MAX_CELLS_PER_PAIR * len(pairs):
        documents = ranker.snapshot.batch(ranker.doc_ids_of(pairs.names))
        return ranker.measure.score(documents, documents)[pairs.left, pairs.right]
    ids = [(pairs.names[a], pairs.names[b]) for a, b in zip(pairs.left, pairs.right, strict=True)]
    return np.array([compared.score for compared in compare_indexed(ranker, ids, False)])
