"""The word and n-gram models of Lee, Pincombe and Welsh (2005)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Matrix
from rerank.baselines.representations import REPRESENTATIONS, RememberedBags
from rerank.common.chunks import text_chunks
from rerank.common.measure import Measure
from rerank.common.tfidf import Vectors

FORMAT = 1
EXACT_VOCABULARY = 2**20
"""The most features counted exactly. A larger vocabulary is estimated to about 0.1%."""


@dataclass(frozen=True)
class FeatureSums:
    """The sums over features that the models are made of: x is a left document, y a right one."""

    x: Vectors
    y: Vectors
    vocabulary_size: Callable[[], int]

    @cached_property
    def products(self) -> Matrix:
        """Return the sum of xy, which is the paper's a for binary features."""
        return self.x.inner_products(self.y)

    def sums(self, power: int) -> tuple[Matrix, Matrix]:
        """Return the sums of x and of y, with each value raised to this power."""
        return self.x.sums(power)[:, None], self.y.sums(power)[None, :]

    @cached_property
    def in_either(self) -> Matrix:
        """Return a + b + c, the number of binary features in either document."""
        x, y = self.sums(2)
        return x + y - self.products

    @cached_property
    def in_corpus(self) -> Matrix:
        """Return a + b + c + d, raised where outside texts have more features than the corpus."""
        return np.maximum(self.in_either, self.vocabulary_size())


def common_features(pairs: FeatureSums) -> Matrix:
    """Return the Common Features model, a / (a + b + c + d)."""
    return _quotient(pairs.products, pairs.in_corpus)


def ratio(pairs: FeatureSums) -> Matrix:
    """Return Tversky's Ratio model, a / (a + b + c)."""
    return _quotient(pairs.products, pairs.in_either)


def distinctive_features(pairs: FeatureSums) -> Matrix:
    """Return the Distinctive Features model, (a + d) / (a + b + c + d)."""
    in_neither = pairs.in_corpus - pairs.in_either
    return _quotient(pairs.products + in_neither, pairs.in_corpus)


def correlation(pairs: FeatureSums) -> Matrix:
    x, y = pairs.sums(1)
    return _quotient(pairs.products, x + y)


def jaccard(pairs: FeatureSums) -> Matrix:
    """Return Jaccard's coefficient with sums of squares.

    The paper's plain sums can give a denominator of zero or less.
    """
    xx, yy = pairs.sums(2)
    return _quotient(pairs.products, xx + yy - pairs.products)


def cosine(pairs: FeatureSums) -> Matrix:
    xx, yy = pairs.sums(2)
    return _quotient(pairs.products, np.sqrt(xx * yy))


def overlap(pairs: FeatureSums) -> Matrix:
    xx, yy = pairs.sums(2)
    return _quotient(pairs.products, np.minimum(xx, yy))


def _quotient(above: Matrix, below: Matrix) -> Matrix:
    """Divide, giving 0 for a document without features."""
    quotient: Matrix = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return quotient


BINARY_MODELS = {"common": common_features, "ratio": ratio, "distinctive": distinctive_features}
COUNT_MODELS = {model.__name__: model for model in (correlation, jaccard, cosine, overlap)}


class Lee(Measure):
    """A measure that applies one of Lee et al.'s models to one of `REPRESENTATIONS`."""

    def __init__(self, statistics: Statistics, model: str, representation: str) -> None:
        self._statistics = statistics
        self._model = (BINARY_MODELS | COUNT_MODELS)[model]
        self._binary = model in BINARY_MODELS
        self._representation = representation
        self._bags = RememberedBags(REPRESENTATIONS[representation])

    def score(self, left: Batch, right: Batch) -> Matrix:
        x, y = self._vectors(left), self._vectors(right)
        return self._model(FeatureSums(x, y, lambda: self._vocabulary_size))

    def _vectors(self, batch: Batch) -> Vectors:
        bags = self._bags(batch)
        return Vectors(bags, (bags.counts > 0 if self._binary else bags.counts).astype(float))

    @cached_property
    def _vocabulary_size(self) -> int:
        name = f"vocabulary-{FORMAT}-{self._representation}"
        return int(self._statistics.cached(name, self._count_vocabulary)["size"][0])

    def _count_vocabulary(self) -> dict[str, Array]:
        """Count the features: exactly up to `EXACT_VOCABULARY`, then by k minimum values."""
        least: Array = np.empty(0, np.int64)
        for texts in text_chunks(self._statistics.texts()):
            keys = REPRESENTATIONS[self._representation](texts).terms
            least = np.union1d(least, keys)[:EXACT_VOCABULARY]
        reach = (int(least[-1]) + 2**63) / 2**64 if len(least) == EXACT_VOCABULARY else 1
        return {"size": np.array([round(len(least) / reach)])}
