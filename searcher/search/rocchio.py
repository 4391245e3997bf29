"""Rocchio's method, which compares documents with the centroid of some examples."""

from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE
from index.analysis.summaries import SUMMARY
from index.base.arrays import Array, Matrix, Vector, largest, locate, to_offsets, unit_rows
from index.retrieval.query_terms import MAX_TERMS
from index.text.bags import FIELDS, Bags, Field
from rerank.common.tfidf import Vectors, tfidf_of

WEIGHTS = {COLLECTION_SPACE: 0.4, "words": 0.4, "concepts": 0.2}
"""The weight of each kind of cosine, chosen on development tasks. They add up to 1."""


@dataclass(frozen=True)
class Points:
    """Texts as vectors of length 1: the collection's tuned ones, and tf-idf in each field."""

    tuned: Matrix
    tfidf: dict[Field, Vectors]

    @classmethod
    def from_batch(cls, documents: Batch) -> "Points":
        wholes = documents.whole
        return cls(wholes.vectors[COLLECTION_SPACE], {f: tfidf_of(wholes, f) for f in FIELDS})

    def centroid(self) -> "Points":
        """Return the centroid, in which every text has the same weight, however long it is."""
        return Points(_direction(self.tuned), {f: _sum(each) for f, each in self.tfidf.items()})

    def parts(self, others: "Points") -> Array:
        """Return the weighted cosines, indexed by kind, then these points, then the others.

        A pair's parts add up to its similarity, from 0 to 1.
        """
        # Half of the tuned vectors' cosines are negative. Cut off at 0, they would lose their
        # order; the cube keeps it, and still leaves unrelated texts near 0.
        cosines: dict[str, Matrix] = {
            COLLECTION_SPACE: ((1 + self.tuned @ others.tuned.T) / 2) ** 3
        }
        for field, vectors in self.tfidf.items():
            cosines[field] = vectors.inner_products(others.tfidf[field])
        return np.array([weight * cosines[kind].clip(0, 1) for kind, weight in WEIGHTS.items()])


def centroid_query(examples: Batch) -> Batch:
    """Return a query for retrieving candidates: the centroid's vectors and its top terms."""
    if len(examples) == 1:
        return examples
    wholes, bags, idf = examples.whole, dict[str, Bags](), dict[str, Vector]()
    for field, summed in Points.from_batch(examples).centroid().tfidf.items():
        top, bag = np.sort(largest(summed.values, MAX_TERMS[field])), summed.bags
        bags[field] = Bags(to_offsets([len(top)]), bag.terms[top], bag.counts[top], bag.firsts[top])
        _, entries = np.unique(wholes.bags[field].terms, return_index=True)
        idf[field] = wholes.idf[field][entries[top]]
    vectors = {space: _direction(rows) for space, rows in wholes.vectors.items()}
    views = Views(bags, idf, vectors, np.zeros(1, SUMMARY))
    return Batch(views, to_offsets([1]), np.zeros(1, np.int64), lambda: [""])


def _direction(rows: Matrix) -> Matrix:
    return unit_rows(rows.sum(axis=0, keepdims=True))


def _sum(vectors: Vectors) -> Vectors:
    """Return the sum, scaled to length 1. Its bag counts the texts that have each term."""
    terms = vectors.bags.terms
    bag = Bags.count(1, np.zeros(len(terms), np.int64), terms)
    sums = np.bincount(locate(bag.terms, terms), vectors.values).astype(np.float32)
    return Vectors(bag, sums).unit()
