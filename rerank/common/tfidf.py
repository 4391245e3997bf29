"""The vector space model: weighted bags, their inner products, and CosineWords (F1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.analysis.batch import Views
from index.analysis.statistics import Statistics
from index.analysis.summaries import IDF_POWER
from index.base.arrays import (
    Array,
    Ints,
    Matrix,
    Vector,
    gather_rows,
    locate,
    reduce_rows,
    run_starts,
)
from index.text.bags import Bags
from rerank.common.chunks import runs_within

PRODUCT_CELLS = 2**20
"""The number of terms of a sparse product that are computed at once: about 50 MB."""


def inverse_document_frequency(frequencies: Array, documents: int) -> Vector:
    """Return a smoothed idf, which is never zero or infinite, even for 0, 1 or 2 documents."""
    idf: Vector = np.log((1 + documents) / (1.0 + frequencies)) + 1
    return idf


@dataclass(frozen=True)
class Vectors:
    """Bags with a value for each entry."""

    bags: Bags
    values: Vector

    def take(self, rows: Ints) -> "Vectors":
        return Vectors(self.bags.take(rows), self.values[gather_rows(self.bags.offsets, rows)[1]])

    def sums(self, power: int = 1) -> Vector:
        return reduce_rows(np.add, self.values**power, self.bags.offsets)

    def unit(self) -> "Vectors":
        """Return the vectors scaled to length 1. A zero vector stays zero."""
        lengths = np.sqrt(self.sums(2)).clip(1e-20)
        return Vectors(self.bags, self.values / lengths[self.bags.owners])

    def inner_products(self, others: "Vectors") -> Matrix:
        """Return each vector's inner product with each of `others`."""
        terms, offsets, rows, values = others.inverted
        columns = locate(terms, self.bags.terms)
        shared = (columns >= 0).nonzero()[0]
        columns, owners = columns[shared], self.bags.owners[shared]
        sizes, width = offsets[columns + 1] - offsets[columns], len(others.bags)
        products = np.empty((len(self.bags), width))
        costs = np.bincount(owners, sizes, len(products)) + width
        for run in runs_within(costs, PRODUCT_CELLS):
            own = slice(*owners.searchsorted([run.start, run.stop]))
            entries = gather_rows(offsets, columns[own])[1]
            cells = ((owners[own] - run.start) * width).repeat(sizes[own]) + rows[entries]
            addends = self.values[shared[own]].repeat(sizes[own]) * values[entries]
            sums = np.bincount(cells, addends, products[run].size)
            products[run] = sums.reshape(products[run].shape)
        return products

    @cached_property
    def inverted(self) -> tuple[Ints, Ints, Ints, Vector]:
        """The inverted index: sorted terms, their offsets, and each posting's bag and value."""
        order = self.bags.terms.argsort()
        terms = self.bags.terms[order]
        starts = run_starts(terms)
        offsets = np.append(starts, len(terms))
        return terms[starts], offsets, self.bags.owners[order], self.values[order]


def tfidf_of(views: Views, name: str) -> Vectors:
    """Return unit tf-idf vectors, with the weights that `learned` uses."""
    bags, idf = views.field(name)
    return Vectors(bags, bags.term_weights * idf**IDF_POWER).unit()


def word_vectors(words: Bags, statistics: Statistics) -> Vectors:
    """Return unit tf-idf vectors of words, whose inner product is CosineWords."""
    terms, columns = np.unique(words.terms, return_inverse=True)
    idf = inverse_document_frequency(statistics.frequencies("words", terms), len(statistics))
    return Vectors(words, words.counts * idf[columns]).unit()


def cosine_words(left: Vectors, right: Vectors) -> Matrix:
    """Return Huang et al.'s feature F1, from two results of `word_vectors`."""
    cosines = left.inner_products(right)
    return np.minimum(cosines, 1, out=cosines)
