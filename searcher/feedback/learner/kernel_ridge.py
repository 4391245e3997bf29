"""Kernel ridge regression from all the features to the labels.

The kernel is linear in the terms and the vectors, plus a Gaussian on the vectors, which short texts
need. Its form gives each training document's leave-one-out scores exactly, from a single fit.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import strtri
from scipy.sparse import csr_array

from index.base.arrays import Array, Ints, Matrix, Vector
from searcher.feedback.learner.features import Features
from searcher.feedback.learner.vectoriser import Sparse, Vectoriser, arrays_under, prefixed

PENALTY = 0.7
GAUSSIAN_WEIGHT, GAUSSIAN_SHARPNESS = 1.5, 2
INTERCEPT = 0.1  # added to the kernel, so that a text like no other leans to the commoner labels
COMMON_SHARE = 0.025  # A term in more of the documents is quicker to multiply as a dense column.
COLUMNS_AT_ONCE = 2_000


@dataclass(frozen=True)
class KernelRidge:
    """A fitted model. A label's score is near 1 for its own documents, and near 0 for others."""

    vectoriser: Vectoriser
    postings: Sparse
    """The training documents' terms, with a row for each term."""
    vectors: Matrix
    dual: Matrix
    """The weight of each training document for each label."""
    held_out: Matrix
    """Each training document's scores from a model that never saw it."""

    @classmethod
    def fit(cls, features: Features, targets: Matrix) -> "KernelRidge":
        """Fit the model. `targets` has a column for each label, with 1 for a document's own."""
        vectoriser = Vectoriser.fit(features)
        postings = vectoriser.terms(features).T.tocsr()
        vectors = vectoriser.vectors(features).astype(np.float16)  # as they are stored
        exact = vectors.astype(np.float32)
        kernel = _vector_kernel(vectoriser, exact @ exact.T)
        _add_inner_products(kernel, postings)
        kernel[np.diag_indices_from(kernel)] += PENALTY
        factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        dual = cho_solve((factor, True), targets, check_finite=False)
        inverse, _ = strtri(factor, lower=True, overwrite_c=True)
        # Leaving a document out raises its residual to its dual weight over the inverse's diagonal.
        held_out = targets - dual / np.vecdot(inverse.T, inverse.T)[:, None]
        return cls(vectoriser, postings, vectors, np.ascontiguousarray(dual), held_out)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "KernelRidge":
        parts = arrays["values"], arrays["documents"], arrays["offsets"]
        postings = csr_array(parts, shape=(len(arrays["offsets"]) - 1, len(arrays["dual"])))
        vectoriser = Vectoriser.read(arrays_under("vectoriser", arrays))
        return cls(vectoriser, postings, arrays["vectors"], arrays["dual"], arrays["held_out"])

    def arrays(self) -> dict[str, Array]:
        return prefixed("vectoriser", self.vectoriser.arrays()) | {
            "values": self.postings.data,
            "documents": self.postings.indices,
            "offsets": self.postings.indptr,
            "vectors": self.vectors,
            "dual": self.dual,
            "held_out": self.held_out,
        }

    def score(self, features: Features) -> Matrix:
        """Return each document's score for each label."""
        # In double precision, so that the size of the block does not show in the result.
        vectors = self.vectoriser.vectors(features).astype(np.float64)
        kernel = _vector_kernel(self.vectoriser, vectors @ self.vectors.T.astype(np.float64))
        kernel += (self.vectoriser.terms(features) @ self.postings).toarray()
        scores: Matrix = kernel @ self.dual
        return scores

    def explain(
        self, document: Features, label: int, left_out: int | None = None
    ) -> tuple[Ints, Vector]:
        """Return one document's terms, and what each adds to its score for a label.

        `left_out` is the document's own place among the training documents, if it has one.
        """
        # Against the other labels: a term that raises every score speaks for none.
        dual = self.dual[:, label] - self.dual.mean(axis=1)
        if left_out is not None:
            dual[left_out] = 0
        row = self.vectoriser.terms(document)
        return self.vectoriser.term_of(row.indices), row.data * (self.postings[row.indices] @ dual)


def _vector_kernel(vectoriser: Vectoriser, products: Matrix) -> Matrix:
    """Return the kernel's part for the vectors, from their inner products."""
    squared_length = sum(vectoriser.weights[space] ** 2 for space in vectoriser.centres)
    kernel: Matrix = products * (GAUSSIAN_SHARPNESS / squared_length)
    kernel -= GAUSSIAN_SHARPNESS
    np.exp(kernel, out=kernel)
    kernel *= GAUSSIAN_WEIGHT
    kernel += products
    kernel += INTERCEPT
    return kernel


def _add_inner_products(kernel: Matrix, postings: Sparse) -> None:
    is_common = np.diff(postings.indptr) > COMMON_SHARE * len(kernel)
    rare, common = postings[~is_common], postings[is_common]
    kernel += (rare.T @ rare).toarray()
    for start in range(0, common.shape[0], COLUMNS_AT_ONCE):
        dense = common[start : start + COLUMNS_AT_ONCE].toarray()
        kernel += dense.T @ dense
