"""Learns how relevant a document is from some wanted and some unwanted ones.

The weights were chosen on eight systematic reviews: see docs/reference/screening.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from index.analysis.analysis import ENCODER_SPACE, SUBWORD_SPACE, TITLES
from index.analysis.batch import Batch
from index.analysis.fit import COLLECTION_SPACE
from index.base.arrays import Array, DocIds, Ints, Matrix, Vector
from index.base.progress import stop_if_cancelled
from index.store.collection import Snapshot
from searcher.feedback.learner.features import DOCUMENTS_AT_ONCE, FIRST_LINE, TEXT, Features
from searcher.feedback.learner.ridge import fit_ridge
from searcher.feedback.learner.vectoriser import Sparse, Vectoriser, arrays_under, prefixed

WEIGHTS = {
    TEXT: 1.0,
    FIRST_LINE: 0.5,
    "words": 0.5,
    TITLES: 0.3,
    SUBWORD_SPACE: 0.3,
    COLLECTION_SPACE: 0.2,
    ENCODER_SPACE: 0.3,
}
"""The length of each part of a row. Wording counts for more than topic, which near misses share."""
WANTED_WEIGHT = 3.0
UNWANTED_WEIGHT = 0.07  # They are many, and resemble the wanted ones, so each says little.
CENTROID_WEIGHT = 0.3  # The average document is unwanted, which matters until others are.
MAX_SAMPLE = 5_000  # documents that the vocabulary comes from
MAX_CACHED = 200_000  # documents whose rows are kept, at about 6 kB each


@dataclass(frozen=True)
class Rows:
    """Documents as the learner sees them: sparse terms beside dense vectors."""

    terms: Sparse
    vectors: Matrix

    @classmethod
    def join(cls, parts: list["Rows"]) -> "Rows":
        terms = vstack([part.terms for part in parts], format="csr")
        return cls(terms, np.concatenate([part.vectors for part in parts]))

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Rows":
        parts = arrays["values"], arrays["columns"], arrays["offsets"]
        return cls(csr_array(parts, shape=tuple(arrays["shape"])), arrays["vectors"])

    def arrays(self) -> dict[str, Array]:
        terms = self.terms
        sparse = {"values": terms.data, "columns": terms.indices, "offsets": terms.indptr}
        return sparse | {"shape": np.array(terms.shape), "vectors": self.vectors}

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Ints) -> "Rows":
        return Rows(self.terms[rows], self.vectors[rows])

    def mean(self) -> "Rows":
        terms = csr_array(np.asarray(self.terms.mean(axis=0), np.float32).reshape(1, -1))
        return Rows(terms, self.vectors.mean(axis=0, keepdims=True))


@dataclass(frozen=True)
class Space:
    """The columns that one collection's documents have, and its average document."""

    vectoriser: Vectoriser
    centroid: Rows

    @classmethod
    def load(cls, snapshot: Snapshot) -> "Space":
        """Return the collection's space, which is cached until a document changes."""
        arrays = snapshot.cached("relevance space", partial(_fit_space, snapshot), repr(WEIGHTS))
        vectoriser, centroid = (arrays_under(part, arrays) for part in ("vectoriser", "centroid"))
        return cls(Vectoriser.read(vectoriser), Rows.read(centroid))

    def embed(self, documents: Batch) -> Rows:
        return _transform(self.vectoriser, Features.from_batch(documents))

    def embed_stored(self, snapshot: Snapshot, doc_ids: DocIds) -> Rows:
        parts = [self.centroid.take(np.empty(0, int))]
        for start in range(0, len(doc_ids), DOCUMENTS_AT_ONCE):
            stop_if_cancelled()
            parts.append(self.embed(snapshot.batch(doc_ids[start : start + DOCUMENTS_AT_ONCE])))
        return Rows.join(parts)


@dataclass(frozen=True)
class Embedded:
    """The rows of some indexed documents, in ascending order of `doc_ids`."""

    space: Space
    doc_ids: DocIds
    rows: Rows

    @classmethod
    def load(cls, snapshot: Snapshot, doc_ids: DocIds) -> "Embedded":
        """Return at least these documents' rows. If they are most, all are made and cached."""
        space = Space.load(snapshot)
        if len(doc_ids) < len(snapshot) / 2 or len(snapshot) > MAX_CACHED:
            return cls(space, np.sort(doc_ids), space.embed_stored(snapshot, np.sort(doc_ids)))
        every = np.sort(snapshot.doc_ids())
        arrays = snapshot.cached(
            "relevance rows", lambda: space.embed_stored(snapshot, every).arrays(), repr(WEIGHTS)
        )
        return cls(space, every, Rows.read(arrays))

    def find(self, doc_ids: DocIds) -> Ints:
        return self.doc_ids.searchsorted(doc_ids)

    def take(self, doc_ids: DocIds) -> Rows:
        return self.rows.take(self.find(doc_ids))


@dataclass(frozen=True)
class Relevance:
    """A linear model that gives about 1 to the wanted documents, and 0 to the others."""

    terms: Vector
    vectors: Vector

    @classmethod
    def fit(cls, space: Space, wanted: Rows, unwanted: Rows) -> "Relevance":
        """Fit the model. Until a document is wanted, the average one stands in for it."""
        rows = Rows.join([wanted if len(wanted) else space.centroid, unwanted, space.centroid])
        counts = [max(len(wanted), 1), len(unwanted), 1]
        targets = np.repeat(np.array([1, 0, 0], np.float32), counts)
        weights = np.repeat([WANTED_WEIGHT, UNWANTED_WEIGHT, CENTROID_WEIGHT], counts)
        matrix = hstack([rows.terms, csr_array(rows.vectors)], format="csr")
        return cls(*np.split(fit_ridge(matrix, targets, weights), [rows.terms.shape[1]]))

    def score(self, rows: Rows) -> Vector:
        """Return each row's score, squashed to lie between 0 and 1 without losing the order."""
        sums = rows.terms @ self.terms + rows.vectors @ self.vectors
        scores: Vector = 1 / (1 + np.exp(2 - 4 * sums.astype(np.float64)))
        return scores


def _fit_space(snapshot: Snapshot) -> dict[str, Array]:
    features = Features.from_index(snapshot, snapshot.sample(MAX_SAMPLE))
    vectoriser = Vectoriser.fit(features, WEIGHTS, min_documents=2)
    centroid = _transform(vectoriser, features).mean()
    return prefixed("vectoriser", vectoriser.arrays()) | prefixed("centroid", centroid.arrays())


def _transform(vectoriser: Vectoriser, features: Features) -> Rows:
    return Rows(vectoriser.terms(features), vectoriser.vectors(features))
