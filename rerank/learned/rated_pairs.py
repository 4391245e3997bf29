"""Score corrections from a user's ratings.

A pair that resembles a rated pair is corrected as that pair was.

This is a Gaussian process over pairs, whose kernel is the product of the documents' cosines. A
rated document is kept as its untuned vector, so a model outlives any fit to a collection.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.analysis.analysis import SUBWORD_SPACE
from index.analysis.batch import Views
from index.analysis.fit import CENTRE_PRIOR
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints, Mask, Matrix, Vector, quantise, to_offsets, unit_rows
from index.knowledge.subwords import bundled_subwords
from index.knowledge.term_vectors import TermVectors
from index.text.bags import FAR, Bags
from rerank.common.measure import Pairs
from rerank.common.model_files import from_numbers, to_numbers
from rerank.learned.cosines import RowPairs

MAX_PAIRS = 2_000  # the latest; fitting takes the cube of their number
NOISE = 1.0  # of a rating, beside about 1 for what it shares with like pairs
STRENGTH = 0.5  # more helped some development sets, and harmed others


@dataclass(frozen=True)
class RatedPairs:
    documents: Array | Bags
    """The rated documents, as quantised `SUBWORD_SPACE` vectors, or in format 1 as top words."""
    pairs: Ints
    """The two indexes into `documents` of each pair."""
    coefficients: Vector

    @classmethod
    def fit(cls, rated: Pairs, residuals: Vector, statistics: Statistics) -> "RatedPairs":
        """Fit the corrections to `residuals`: the ratings minus what the evidence predicts."""
        latest = np.column_stack([rated.left, rated.right])[-MAX_PAIRS:]
        rows, pairs = np.unique(latest, return_inverse=True)
        documents = quantise(rated.documents.whole.vectors[SUBWORD_SPACE][rows])
        _, points = KernelSpace.of(documents, statistics)
        a, b = points[pairs[:, 0]], points[pairs[:, 1]]
        kernel = (a @ a.T) * (b @ b.T) + (a @ b.T) * (b @ a.T) + NOISE * np.eye(len(pairs))
        coefficients = STRENGTH * np.linalg.solve(kernel, residuals[-MAX_PAIRS:])
        return cls(documents, pairs, coefficients.astype(np.float32))

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> "RatedPairs":
        """Read the rated pairs of a model file. Call this within `interpreting`."""
        documents = _read_vectors(content) if "vectors" in content else _read_words(content)
        coefficients = from_numbers(content["coefficients"], -1)
        pairs = np.array(content["pairs"], np.int64).reshape(len(coefficients), 2)
        if pairs.min() < 0 or pairs.max() >= len(documents):
            raise ValueError("its rated documents do not match its rated pairs")
        return cls(documents, pairs, coefficients)

    def content(self) -> dict[str, Any]:
        """Return the numbers that `write_model` stores."""
        assert not isinstance(self.documents, Bags)  # only a new fit is ever written
        return {
            "vectors": self.documents.tobytes().hex(),
            "pairs": self.pairs.tolist(),
            "coefficients": to_numbers(self.coefficients),
        }

    def knows_queries(self, rated: Pairs) -> Mask:
        """Return whether each pair's left side was rated. A model of format 1 cannot tell."""
        if isinstance(self.documents, Bags):
            return np.zeros(len(rated.left), bool)
        known = {row.tobytes() for row in self.documents}
        queries = quantise(rated.documents.whole.vectors[SUBWORD_SPACE][rated.left])
        return np.array([query.tobytes() in known for query in queries])

    def in_collection(self, statistics: Statistics) -> "Correction":
        space, points = KernelSpace.of(self.documents, statistics)
        form = (points[self.pairs[:, 0]].T * self.coefficients) @ points[self.pairs[:, 1]]
        return Correction(space, form + form.T)


@dataclass(frozen=True)
class KernelSpace:
    """A space in which documents are points, centred on the collection's mean."""

    centre: Vector
    word_vectors: TermVectors | None = None
    """Wikipedia's word vectors, if the model is of format 1, whose documents are their sums."""

    @classmethod
    def of(cls, rated: Array | Bags, statistics: Statistics) -> tuple["KernelSpace", Matrix]:
        """Return the space, and the rated documents' points in it."""
        if isinstance(rated, Bags):
            table = statistics.knowledge.wikipedia.linker.spotter.words
            directions = unit_rows(table.embed(rated, rated.term_weights))
            space = cls(directions.sum(axis=0) / (len(rated) + CENTRE_PRIOR), table)
        else:
            directions = unit_rows(rated)
            space = cls(statistics.fit.centres.get(SUBWORD_SPACE, directions.mean(axis=0)))
        return space, unit_rows(directions - space.centre)

    def points(self, views: Views) -> Matrix:
        if self.word_vectors is None:
            return unit_rows(views.vectors[SUBWORD_SPACE] - self.centre)
        sums = self.word_vectors.embed(views.words, views.words.term_weights)
        return unit_rows(unit_rows(sums) - self.centre)


@dataclass(frozen=True)
class Correction:
    """All the rated pairs, summed into one symmetric bilinear form."""

    space: KernelSpace
    form: Matrix

    def of_pairs(self, left: Views, right: Views, lefts: Ints, rights: Ints) -> Vector:
        pairs = RowPairs.of(left, right, lefts, rights)
        ours, theirs = self.space.points(pairs.left), self.space.points(pairs.right)
        return pairs.inner_products(ours @ self.form, theirs)


def _read_vectors(content: Mapping[str, Any]) -> Array:
    vectors = np.frombuffer(bytes.fromhex(content["vectors"]), np.int8)
    return vectors.reshape(-1, bundled_subwords().dimensions)


def _read_words(content: Mapping[str, Any]) -> Bags:
    sizes, counts, firsts = (np.array(content[n], np.int64) for n in ("sizes", "counts", "firsts"))
    terms = np.frombuffer(bytes.fromhex(content["terms"]), "<i8")
    fits = terms.shape == counts.shape == firsts.shape == (sizes.sum(),) and sizes.ndim == 1
    if not fits or sizes.min() < 0:
        raise ValueError("its rated documents' words do not add up")
    return Bags(to_offsets(sizes), terms, counts, firsts.clip(0, FAR).astype(np.uint8))
