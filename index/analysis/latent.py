"""What is fitted to one collection: its latent semantic space, its landmarks and its centre."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.analysis.batch import Views
from index.base.arrays import Array, Matrix, Vector, largest, quantise, unit_rows
from index.base.threads import on_one_thread
from index.knowledge.term_vectors import TermVectors
from index.text.bags import Bags

COLLECTION_SPACE = "collection"
DIMENSIONS = 128
STRENGTH_POWER = 0.35  # of its singular value, weighs a dimension: the last ones are partly noise
MAX_TERMS = 30_000
MAX_SAMPLED = 8_000  # documents to fit on; more changes the space little
CENTROIDS = 128
ALWAYS_REFIT = 300  # documents; up to here a fit is instant, so it follows every change
REFIT_SHARE = 0.3  # past that, refit when this share of the collection has changed


@dataclass(frozen=True)
class LatentSpace:
    """It stays as fitted while documents come and go. New ones are folded in."""

    words: TermVectors
    centres: Mapping[str, Vector]
    centroids: Matrix
    """The documents, or their groups' centres if they are many, as `concatenated` has them."""
    documents: int
    """How many the collection had when it was fitted."""

    @classmethod
    def unfitted(cls) -> "LatentSpace":
        words = TermVectors.of(np.empty(0, np.int64), np.empty((0, DIMENSIONS)))
        return cls(words, {}, np.empty((0, 0), np.float32), 0)

    @classmethod
    def fit(cls, sample: Views, documents: int) -> "LatentSpace":
        bags = sample.words
        terms, firsts, frequencies = np.unique(bags.terms, return_index=True, return_counts=True)
        kept = np.sort(largest(frequencies, MAX_TERMS))
        kept = kept[frequencies[kept] > 1]  # a word of one document relates it to no other
        if not len(kept):
            return cls.unfitted()
        weights = bags.term_weights * sample.word_idf
        weights /= np.sqrt(np.bincount(bags.owners, weights**2))[bags.owners].astype(np.float32)
        basis = _principal_directions(bags.sparse(weights, terms[kept]))
        words = TermVectors.of(terms[kept], basis * sample.word_idf[firsts[kept], None])
        own = unit_rows(words.embed(bags, bags.term_weights))
        vectors = {**sample.vectors, COLLECTION_SPACE: own}
        centres = {space: rows.mean(axis=0) for space, rows in vectors.items()}
        return cls(words, centres, _centroids(concatenated(vectors)), documents)

    @classmethod
    def read(cls, file: Mapping[str, Array]) -> "LatentSpace":
        centres = {
            name.removeprefix("centre."): centre
            for name, centre in file.items()
            if name.startswith("centre.")
        }
        words = TermVectors.read(file, "words")
        return cls(words, centres, file["landmarks"], int(file["documents"][0]))

    def arrays(self) -> dict[str, Array]:
        centres = {f"centre.{space}": centre for space, centre in self.centres.items()}
        own = {"landmarks": self.centroids, "documents": np.array([self.documents])}
        return self.words.arrays("words") | centres | own

    def project(self, words: Bags) -> Array:
        return quantise(self.words.embed(words, words.term_weights))

    def binary_codes(self, vectors: Mapping[str, Array]) -> Array:
        """Which side of the centre each row lies on, a bit a dimension: one column a row.

        Rows that differ in few bits point the same way, and bits are far quicker to compare.
        """
        sides = [
            unit_rows(vectors[space]) > self.centres.get(space, 0) for space in sorted(vectors)
        ]
        bits = np.packbits(np.hstack(sides), axis=1)
        words = np.zeros((len(bits), -(-bits.shape[1] // 8)), np.uint64)
        words.view(np.uint8)[:, : bits.shape[1]] = bits
        return np.ascontiguousarray(words.T)


def is_stale(changes: int, fitted_documents: int) -> bool:
    is_small = fitted_documents <= ALWAYS_REFIT
    return changes > 0 and (is_small or changes >= REFIT_SHARE * fitted_documents)


def concatenated(vectors: Mapping[str, Matrix]) -> Matrix:
    """One vector a row, so that an inner product is the mean of the spaces' cosines."""
    return np.hstack([vectors[space] for space in sorted(vectors)]) / np.float32(
        len(vectors) ** 0.5
    )


def _centroids(points: Matrix) -> Matrix:
    from sklearn.cluster import KMeans

    if len(points) > CENTROIDS:
        # Copies leave groups empty, which is worth no warning.
        with warnings.catch_warnings(action="ignore"), on_one_thread():
            groups = KMeans(CENTROIDS, init="random", n_init=1, max_iter=10, random_state=0)
            points = groups.fit(points).cluster_centers_
    return unit_rows(points)


def _principal_directions(matrix: Any) -> Matrix:
    """A row for each column: the leading right singular vectors, by randomised SVD."""
    from sklearn.utils.extmath import randomized_svd

    rank = min(DIMENSIONS, *matrix.shape)
    with on_one_thread():
        _, strengths, directions = randomized_svd(matrix, rank, n_iter=2, random_state=0)
    basis = np.zeros((matrix.shape[1], DIMENSIONS), np.float32)
    basis[:, :rank] = directions.T * (strengths / strengths[0]) ** STRENGTH_POWER
    return basis
