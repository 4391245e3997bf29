"""Turns features into the rows of a matrix, with a column for each term and each dimension."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from index.analysis.analysis import ENCODER_SPACE, SUBWORD_SPACE, TITLES
from index.analysis.fit import CENTRE_PRIOR, COLLECTION_SPACE
from index.base.arrays import Array, Ints, Matrix, Vector, locate, to_offsets, unit_rows, values_at
from rerank.common.tfidf import Vectors, inverse_document_frequency
from searcher.feedback.learner.features import FIRST_LINE, OPENING, TEXT, WORDING, Features

Sparse = Any
"""A SciPy `csr_array`."""

WEIGHTS = {
    TEXT: 1.3,
    OPENING: 1.0,
    FIRST_LINE: 0.8,
    "words": 0.9,
    TITLES: 0.6,
    SUBWORD_SPACE: 0.4,
    COLLECTION_SPACE: 0.4,
    ENCODER_SPACE: 0.8,
}
"""The length of each part of a row."""


@dataclass(frozen=True)
class Vectoriser:
    """The vocabulary, idf and mean vectors of some documents."""

    weights: Mapping[str, float]
    vocabularies: Mapping[str, Ints]
    """The sorted terms of each bag."""
    frequencies: Mapping[str, Ints]
    documents: int
    centres: Mapping[str, Vector]

    @classmethod
    def fit(
        cls, features: Features, weights: Mapping[str, float] = WEIGHTS, min_documents: int = 1
    ) -> "Vectoriser":
        """Give a column to each term in `min_documents` or more. A part needs a weight to count."""
        vocabularies, frequencies = dict[str, Ints](), dict[str, Ints]()
        for name in filter(weights.__contains__, features.bags):
            terms, counts = np.unique(features.bags[name].bags.terms, return_counts=True)
            kept = counts >= min_documents
            vocabularies[name], frequencies[name] = terms[kept], counts[kept]
        centres = {
            space: vectors.sum(axis=0) / (len(vectors) + CENTRE_PRIOR)
            for space, vectors in features.vectors.items()
            if space in weights
        }
        return cls(weights, vocabularies, frequencies, len(features), centres)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Vectoriser":
        parts = "weight", "terms", "frequencies", "centre"
        weights, terms, frequencies, centres = (arrays_under(part, arrays) for part in parts)
        documents = arrays["documents"].item()
        return cls(
            {n: w.item() for n, w in weights.items()}, terms, frequencies, documents, centres
        )

    def arrays(self) -> dict[str, Array]:
        return (
            {"documents": np.array([self.documents])}
            | prefixed("weight", {name: np.array([each]) for name, each in self.weights.items()})
            | prefixed("terms", self.vocabularies)
            | prefixed("frequencies", self.frequencies)
            | prefixed("centre", self.centres)
        )

    def transform(self, features: Features) -> Sparse:
        """Return one matrix, with the columns of `terms` and then those of `vectors`."""
        return hstack([self.terms(features), csr_array(self.vectors(features))], format="csr")

    def terms(self, features: Features) -> Sparse:
        """Return the bags side by side. A term without a column still counts towards the length."""
        parts = [self._weigh(name, features.bags[name]) for name in sorted(self.vocabularies)]
        return hstack(parts, format="csr")

    def vectors(self, features: Features) -> Matrix:
        """Return the centred vectors side by side."""
        parts = [
            unit_rows(features.vectors[space] - centre) * np.float32(self.weights[space])
            for space, centre in sorted(self.centres.items())
        ]
        return np.hstack([np.empty((len(features), 0), np.float32), *parts])

    def term_of(self, columns: Ints) -> Ints:
        """Return the term in each of these columns of `terms`."""
        return np.concatenate([terms for _, terms in sorted(self.vocabularies.items())])[columns]

    def _weigh(self, name: str, bag: Vectors) -> Sparse:
        columns, values = locate(self.vocabularies[name], bag.bags.terms), bag.values
        if name in WORDING:
            # A full idf would silence the stop words again.
            frequencies = values_at(self.frequencies[name], columns)
            values = values * inverse_document_frequency(frequencies, self.documents) ** 0.5
        values = (Vectors(bag.bags, values).unit().values * self.weights[name]).astype(np.float32)
        known = columns >= 0
        offsets = to_offsets(known)[bag.bags.offsets].astype(np.int32)
        shape = len(bag.bags), len(self.vocabularies[name])
        return csr_array((values[known], columns[known].astype(np.int32), offsets), shape=shape)


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return the arrays under longer names, so that they can share a file with others."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def arrays_under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return the arrays that `prefixed` named."""
    start = f"{prefix}."
    return {n.removeprefix(start): array for n, array in arrays.items() if n.startswith(start)}
