"""What a user's ratings say about their subjects: a pair like a rated pair is corrected as it was.

This is a Gaussian process over pairs, whose kernel is the product of the documents' cosines. The
rated documents are kept as their key words, so a model outlives any latent space or knowledge base.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.analysis.analysis import WIKIPEDIA_SPACE
from index.analysis.batch import Views
from index.analysis.latent import COLLECTION_SPACE, concatenated
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, Matrix, Vector, offsets_of, unit_rows
from index.text.bags import Bags
from rerank.common.measure import Pairs
from rerank.common.model_files import from_numbers, to_numbers
from rerank.learned.alignment import top_terms

MAX_PAIRS = 2_000  # the latest; fitting takes the cube of their number
KEY_WORDS = 64
NOISE = 1.0  # of a rating, beside about 1 for what it shares with like pairs
STRENGTH = 0.5  # more helped some development sets, and harmed others


@dataclass(frozen=True)
class RatedPairs:
    words: Bags
    """Of the rated documents."""
    pairs: Ints
    """Two rows of `words` a pair."""
    coefficients: Vector

    @classmethod
    def fit(cls, rated: Pairs, residuals: Vector, statistics: Statistics) -> "RatedPairs":
        """`residuals` are the ratings, less what the evidence led one to expect."""
        latest = np.column_stack([rated.left, rated.right])[-MAX_PAIRS:]
        documents, pairs = np.unique(latest, return_inverse=True)
        words = _key_words(rated.documents.whole.take(documents))
        residuals = residuals[-MAX_PAIRS:]
        points = Lens.of(words, statistics).anchors
        a, b = points[pairs[:, 0]], points[pairs[:, 1]]
        kernel = (a @ a.T) * (b @ b.T) + (a @ b.T) * (b @ a.T) + NOISE * np.eye(len(pairs))
        return cls(words, pairs, STRENGTH * np.linalg.solve(kernel, residuals).astype(np.float32))

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> "RatedPairs":
        """Damage raises what `rerank.common.model_files.interpreting` reports."""
        sizes, counts, firsts = (np.array(content[part], np.int64) for part in _WHOLE_NUMBERS)
        terms = np.frombuffer(bytes.fromhex(content["terms"]), "<i8")
        coefficients = from_numbers(content["coefficients"], -1)
        pairs = np.array(content["pairs"], np.int64).reshape(len(coefficients), 2)
        fits = terms.shape == counts.shape == firsts.shape == (sizes.sum(),) and sizes.ndim == 1
        if not (fits and sizes.min() >= 0 <= pairs.min() and pairs.max() < len(sizes)):
            raise ValueError("its rated documents do not match its rated pairs")
        words = Bags(offsets_of(sizes), terms, counts.clip(1), firsts.astype(np.uint8))
        return cls(words, pairs, coefficients)

    def content(self) -> dict[str, Any]:
        """For `write_model`. Terms go as text, since many JSON readers round 64-bit numbers."""
        return {
            **{part: getattr(self.words, part).tolist() for part in _WHOLE_NUMBERS},
            "terms": self.words.terms.astype("<i8").tobytes().hex(),
            "pairs": self.pairs.tolist(),
            "coefficients": to_numbers(self.coefficients),
        }

    def in_collection(self, statistics: Statistics) -> "Correction":
        lens = Lens.of(self.words, statistics)
        a, b = lens.anchors[self.pairs[:, 0]], lens.anchors[self.pairs[:, 1]]
        form = (a.T * self.coefficients) @ b
        return Correction(lens, form + form.T)


_WHOLE_NUMBERS = ("sizes", "counts", "firsts")


@dataclass(frozen=True)
class Lens:
    """Sees documents as points, less what a collection's documents have in common."""

    centres: Mapping[str, Vector]
    rated: Mapping[str, Matrix]

    @classmethod
    def of(cls, words: Bags, statistics: Statistics) -> "Lens":
        spaces = {
            WIKIPEDIA_SPACE: statistics.knowledge.wikipedia.linker.spotter.words,
            COLLECTION_SPACE: statistics.space.words,
        }
        rated = {
            name: unit_rows(own.embed(words, words.term_weights)) for name, own in spaces.items()
        }
        known = statistics.space.centres
        centres = {name: known.get(name, rows.mean(axis=0)) for name, rows in rated.items()}
        return cls(centres, rated)

    @property
    def anchors(self) -> Matrix:
        """The rated documents' points."""
        return self.points(self.rated)

    def points(self, vectors: Mapping[str, Matrix]) -> Matrix:
        return concatenated({s: unit_rows(vectors[s] - at) for s, at in self.centres.items()})


@dataclass(frozen=True)
class Correction:
    """All the precedents, summed into one symmetric bilinear form."""

    lens: Lens
    form: Matrix

    def of_block(self, left: Views, right: Views) -> Matrix:
        return self.lens.points(left.vectors) @ self.form @ self.lens.points(right.vectors).T

    def of_pairs(self, pairs: Pairs) -> Vector:
        points = self.lens.points(pairs.documents.whole.vectors)
        corrections: Vector = np.vecdot((points @ self.form)[pairs.left], points[pairs.right])
        return corrections


def _key_words(views: Views) -> Bags:
    words = views.words
    kept = np.sort(top_terms(words, words.term_weights * views.word_idf, KEY_WORDS))
    offsets = offsets_of(np.minimum(words.sizes, KEY_WORDS))
    return Bags(offsets, words.terms[kept], words.counts[kept], words.firsts[kept])
