"""Ridge regression on terms that are weighted by how much they say about the labels.

One telling phrase, such as a form's heading, is lost among a long text's other words. Here a term
weighs by the Kullback-Leibler divergence of its documents' labels from all the documents' labels.
The model is linear, so it can learn from far more documents than the kernel can.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import rel_entr

from index.base.arrays import Ints, Matrix, Vector, locate
from index.base.progress import stop_if_cancelled
from searcher.feedback.learner.features import FIRST_LINE, TEXT, Features
from searcher.feedback.learner.ridge import fit_ridge_to_many
from searcher.feedback.learner.vectoriser import Sparse

BAGS = (TEXT, FIRST_LINE, "words")
PENALTY = 0.3
SMOOTHING = 4  # documents of the usual labels that are added to each term's own
POWER = 0.75  # of the divergence
MIN_DOCUMENTS = 2  # A term of one document would only learn that document's label by heart.
MAX_COEFFICIENTS = 2**22  # of terms times labels; the commonest terms are kept
FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 1_000  # Past this many documents, fewer folds cost no accuracy.


@dataclass(frozen=True)
class TermRidge:
    """A fitted model. A label's score is near 1 for its own documents, and near 0 for others."""

    vocabulary: Ints
    weights: Vector
    coefficients: Matrix
    intercepts: Vector
    held_out: Matrix
    """Each training document's scores from a model that never saw it."""

    @classmethod
    def fit(cls, parts: Iterable[Features], targets: Matrix) -> "TermRidge":
        """Fit the model. `targets` has a column for each label, with 1 for a document's own.

        The documents come in parts, so that only their terms are held at once.
        """
        vocabulary, rows = _presence(parts, MAX_COEFFICIENTS // targets.shape[1])
        count = min(len(targets), FOLDS if len(targets) <= MANY else FOLDS_OF_MANY)
        folds = np.empty(len(targets), int)
        folds[targets.argmax(axis=1).argsort(kind="stable")] = np.arange(len(targets)) % count
        held_out = np.empty_like(targets)
        for fold in range(count):
            is_left_out = folds == fold
            fitted = _fit(rows[~is_left_out], targets[~is_left_out])
            held_out[is_left_out] = _score(rows[is_left_out], *fitted)
        return cls(vocabulary, *_fit(rows, targets), held_out)

    def score(self, features: Features) -> Matrix:
        """Return each document's score for each label."""
        rows = _rows(len(features), *_terms(features), self.vocabulary)
        return _score(rows, self.weights, self.coefficients, self.intercepts)

    def explain(self, document: Features, label: int) -> tuple[Ints, Vector]:
        """Return one document's terms, and what each adds to its score for a label."""
        terms = np.concatenate([document.bags[name].bags.terms for name in BAGS])
        columns = locate(self.vocabulary, _terms(document)[1])
        terms, columns = terms[columns >= 0], columns[columns >= 0]
        length = float(np.linalg.norm(self.weights[columns]))
        weights = self.weights[columns] / max(length, 1e-9)
        return terms, weights * self.coefficients[columns, label]


def count_terms(features: Features) -> int:
    """Return the number of terms that the documents have in all."""
    return sum(len(features.bags[name].values) for name in BAGS)


def _terms(features: Features) -> tuple[Ints, Ints]:
    """Return each term's document and its 32-bit key, which differs from bag to bag."""
    bags = [features.bags[name].bags for name in BAGS]
    keys = [(bag.terms + salt).astype(np.int32) for salt, bag in enumerate(bags)]
    return np.concatenate([bag.owners for bag in bags]).astype(np.int32), np.concatenate(keys)


def _presence(parts: Iterable[Features], max_terms: int) -> tuple[Ints, Sparse]:
    """Return the vocabulary, and a matrix with 1 wherever a document has one of its terms."""
    found = [(len(part), *_terms(part)) for part in parts]
    terms, counts = np.unique(np.concatenate([keys for *_, keys in found]), return_counts=True)
    commonest = (-counts).argsort(kind="stable")[:max_terms]
    vocabulary = terms[np.sort(commonest[counts[commonest] >= MIN_DOCUMENTS])]
    return vocabulary, vstack([_rows(*each, vocabulary) for each in found], format="csr")


def _rows(count: int, owners: Ints, keys: Ints, vocabulary: Ints) -> Sparse:
    columns = locate(vocabulary, keys).astype(np.int32)
    cells = owners[columns >= 0], columns[columns >= 0]
    return csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(count, len(vocabulary)))


def _fit(rows: Sparse, targets: Matrix) -> tuple[Vector, Matrix, Vector]:
    stop_if_cancelled()
    usual, counts = targets.mean(axis=0), rows.T @ targets
    documents = counts.sum(axis=1)
    shares = (counts + SMOOTHING * usual) / (documents[:, None] + SMOOTHING)
    divergences = rel_entr(shares, usual).sum(axis=1).clip(0)
    weights = (divergences**POWER * (documents >= MIN_DOCUMENTS)).astype(np.float32)
    return weights, fit_ridge_to_many(_weigh(rows, weights), targets - usual, PENALTY), usual


def _score(rows: Sparse, weights: Vector, coefficients: Matrix, intercepts: Vector) -> Matrix:
    scores: Matrix = _weigh(rows, weights) @ coefficients + intercepts
    return scores


def _weigh(rows: Sparse, weights: Vector) -> Sparse:
    """Replace each 1 in these binary rows by its term's weight, and scale each row to length 1."""
    lengths = np.sqrt(rows @ weights**2).clip(1e-9)
    values = weights[rows.indices] / lengths.repeat(np.diff(rows.indptr))
    return csr_array((values, rows.indices, rows.indptr), shape=rows.shape)
