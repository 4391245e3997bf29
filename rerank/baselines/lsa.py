"""Latent semantic analysis of the collection, as Lee, Pincombe and Welsh (2005) vary it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints, Matrix, Vector, locate, unit_rows, values_at
from index.base.errors import SearcherError
from index.text.bags import Bags
from rerank.baselines.representations import REPRESENTATIONS, RememberedBags
from rerank.common.chunks import text_chunks
from rerank.common.measure import Measure
from rerank.common.options import Options
from rerank.common.tfidf import Vectors, inverse_document_frequency

DIMENSIONS = 100
"""The default number of dimensions, at which the paper's results peak."""
FITTED_DIMENSIONS = 300
"""The most dimensions that the paper tries. One fit serves every number up to this."""
MAX_DIMENSIONS = 1000
MAX_FACTORED_WORDS = 60_000
"""Only the words in most documents are factored, which bounds a fit at 72 MB.

The rest hardly move the factors.
"""
POWER_ITERATIONS = 5
NEGLIGIBLE = 1e-5
"""A singular value this far below the greatest is rounding error, and its vector is arbitrary."""
FORMAT = 1


@dataclass(frozen=True)
class Occurrences:
    """The entries of the word-by-document matrix."""

    words: Ints
    counts: Ints
    local_weights: Vector
    documents: int


def normalised(cells: Occurrences) -> Vector:
    """Return the global weights that bring each word's row of local weights to length 1."""
    return 1 / np.sqrt(np.bincount(cells.words, cells.local_weights**2))


def idf(cells: Occurrences) -> Vector:
    return inverse_document_frequency(np.bincount(cells.words), cells.documents)


def entropy(cells: Occurrences) -> Vector:
    """Return entropy weights: 1 for a word of one document, near 0 for one spread evenly."""
    shares = cells.counts / np.bincount(cells.words, cells.counts)[cells.words]
    # Add 1, so that no weight is 0 or 0 / 0 in a collection of one or two documents.
    greatest = np.log(cells.documents + 1)
    weights: Vector = 1 + np.bincount(cells.words, shares * np.log(shares)) / greatest
    return weights


LOCAL_WEIGHTINGS: dict[str, Callable[[Ints], Vector]] = {
    "tf": lambda counts: counts.astype(float),
    "log": lambda counts: np.log(1.0 + counts),
    "binary": lambda counts: np.ones(len(counts)),
}
GLOBAL_WEIGHTINGS = {"normal": normalised, "idf": idf, "entropy": entropy}


class Lsa(Measure):
    """The cosine of two documents in the space of the collection's leading factors."""

    def __init__(
        self,
        statistics: Statistics,
        local_weighting: str = "log",
        global_weighting: str = "entropy",
        dimensions: int = DIMENSIONS,
        representation: str = "stopped",
    ) -> None:
        if not 1 <= dimensions <= MAX_DIMENSIONS:
            raise SearcherError(
                f"lsa cannot have {dimensions} dimensions", f"Give from 1 to {MAX_DIMENSIONS}"
            )
        self._statistics = statistics
        self._local = LOCAL_WEIGHTINGS[local_weighting]
        self._global = GLOBAL_WEIGHTINGS[global_weighting]
        self._dimensions = dimensions
        self._represent = REPRESENTATIONS[representation]
        self._bags = RememberedBags(self._represent)
        self._fitted_dimensions = max(dimensions, FITTED_DIMENSIONS)
        settings = representation, local_weighting, global_weighting, self._fitted_dimensions
        self._fit_name = "-".join(map(str, ("lsa", FORMAT, *settings)))

    @classmethod
    def load(cls, statistics: Statistics, options: Options) -> "Lsa":
        local_weighting = options.choice(LOCAL_WEIGHTINGS, "log")
        global_weighting = options.choice(GLOBAL_WEIGHTINGS, "entropy")
        dimensions = options.matching(str.isdecimal, "a number of dimensions", str(DIMENSIONS))
        representation = options.choice(["stopped", "words"], "stopped")
        options.finish()
        return cls(statistics, local_weighting, global_weighting, int(dimensions), representation)

    def score(self, left: Batch, right: Batch) -> Matrix:
        x, y = self._weigh(left), self._weigh(right)
        if self._dimensions >= len(self._statistics):
            # Every factor is kept, which leaves the weighted vector space itself.
            return x.unit().inner_products(y.unit())
        return self._project(x) @ self._project(y).T

    def _weigh(self, batch: Batch) -> Vectors:
        """Return weighted vectors. A word that the collection lacks gets the top global weight."""
        bags, weights = self._bags(batch), self._fit["weights"]
        places = locate(self._fit["words"], bags.terms)
        unknown = weights.max() if len(weights) else 1
        return Vectors(bags, self._local(bags.counts) * values_at(weights, places, unknown))

    def _project(self, vectors: Vectors) -> Matrix:
        """Return unit vectors in the factor space, like the paper's N for indexed documents."""
        words, factors = self._fit["factored"], self._fit["factors"]
        used = np.unique(locate(words, vectors.bags.terms))
        used = used[used >= 0]
        matrix = vectors.bags.sparse(vectors.values, words[used])
        return unit_rows(matrix @ factors[used, : self._dimensions])

    @cached_property
    def _fit(self) -> Mapping[str, Array]:
        return self._statistics.cached(self._fit_name, self._decompose)

    def _decompose(self) -> dict[str, Array]:
        chunks = map(self._represent, text_chunks(self._statistics.texts()))
        bags = Bags.join([self._represent([]), *chunks])
        words, columns, spread = np.unique(bags.terms, return_inverse=True, return_counts=True)
        if not len(words):
            nothing = np.empty((0, 1), np.float32)
            return {"words": words, "weights": np.empty(0), "factored": words, "factors": nothing}
        local_weights = self._local(bags.counts)
        weights = self._global(Occurrences(columns, bags.counts, local_weights, len(bags)))
        factored = np.sort(words[(-spread).argsort(kind="stable")[:MAX_FACTORED_WORDS]])
        matrix = bags.sparse((local_weights * weights[columns]).astype(np.float32), factored)

        from sklearn.utils.extmath import randomized_svd

        rank = min(self._fitted_dimensions, *matrix.shape)
        _, strengths, factors = randomized_svd(
            matrix, rank, n_iter=POWER_ITERATIONS, random_state=0
        )
        factors = factors[strengths > NEGLIGIBLE * strengths[0]].T.copy()
        return {"words": words, "weights": weights, "factored": factored, "factors": factors}
