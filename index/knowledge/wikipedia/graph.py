"""The links between articles, and Milne and Witten's link-based measure (WLM) over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Matrix,
    Vector,
    distinct,
    entry_rows,
    gather_rows,
    reduce_rows,
    row_sizes,
)
from index.base.files import ArrayFile

MAX_DENSE_ROWS = 32  # An explanation relates fewer concepts, and need not wait to import SciPy.


@dataclass(frozen=True)
class _Links:
    """A sparse matrix of weighted links, with a row for each of some concepts."""

    offsets: Ints
    columns: Ints
    weights: Vector
    width: int

    def inner_products(self, other: "_Links") -> Matrix:
        sizes = len(self.offsets) - 1, len(other.offsets) - 1
        if sum(sizes) <= MAX_DENSE_ROWS:
            used, places = distinct(np.append(self.columns, other.columns))
            rows = np.append(entry_rows(self.offsets), sizes[0] + entry_rows(other.offsets))
            dense = np.zeros((sum(sizes), len(used)), np.float32)
            dense[rows, places] = np.append(self.weights, other.weights)
            return dense[: sizes[0]] @ dense[sizes[0] :].T
        from scipy.sparse import csr_array

        ours, theirs = (
            csr_array((each.weights, each.columns, each.offsets), (size, self.width))
            for each, size in zip((self, other), sizes, strict=True)
        )
        products: Matrix = (theirs @ ours.T).toarray().T
        return products


@dataclass(frozen=True)
class LinkGraph:
    articles: int
    """The paper's |W|: the articles whose links were counted."""
    in_offsets: Ints
    in_links: Ints
    """The articles that link to each concept."""
    out_offsets: Ints
    out_links: Ints
    """The concepts that each concept's article links to."""

    @classmethod
    def read(cls, file: ArrayFile) -> "LinkGraph":
        parts = ("in_offsets", "in_links", "out_offsets", "out_links")
        return cls(int(file["articles"][0]), *(file[part] for part in parts))

    def arrays(self) -> dict[str, Array]:
        return {
            "articles": np.array([self.articles]),
            "in_offsets": self.in_offsets,
            "in_links": self.in_links,
            "out_offsets": self.out_offsets,
            "out_links": self.out_links,
        }

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        """Return the Wikipedia Link-based Measure (WLM) for each row and column concept.

        It is the mean of `wlm_in` and `wlm_out`, or `wlm_in` alone if either has no out-links.
        """
        incoming = self.wlm_in(rows, columns)
        both = np.outer(self._out_degrees[rows] > 0, self._out_degrees[columns] > 0)
        wlm = np.where(both, (incoming + self.wlm_out(rows, columns)) / 2, incoming)
        wlm[rows[:, None] == columns] = 1
        return wlm

    def wlm_in(self, rows: Ints, columns: Ints) -> Matrix:
        """Return one minus the normalised Google distance between the sets of linking articles."""
        shared = self._linked_from(rows).inner_products(self._linked_from(columns))
        cells = shared.nonzero()
        a, b = self._in_degrees[rows[cells[0]]], self._in_degrees[columns[cells[1]]]
        distance = np.log(np.maximum(a, b) / shared[cells]) / np.maximum(
            np.log(self.articles / np.minimum(a, b)), 1e-9
        )
        shared[cells] = np.clip(1 - distance, 0, 1)
        return shared

    def wlm_out(self, rows: Ints, columns: Ints) -> Matrix:
        """Return the cosine of the articles' links, each weighted by how rare its target is."""
        return np.minimum(self._linking_to(rows).inner_products(self._linking_to(columns)), 1)

    @cached_property
    def _in_degrees(self) -> Ints:
        return row_sizes(self.in_offsets)

    @cached_property
    def _out_degrees(self) -> Ints:
        return row_sizes(self.out_offsets)

    def _linked_from(self, concepts: Ints) -> _Links:
        offsets, entries = gather_rows(self.in_offsets, concepts)
        return _Links(
            offsets, self.in_links[entries], np.ones(len(entries), np.float32), self.articles
        )

    def _linking_to(self, concepts: Ints) -> _Links:
        offsets, entries = gather_rows(self.out_offsets, concepts)
        targets = self.out_links[entries]
        weights = np.log(self.articles / self._in_degrees[targets], dtype=np.float32)
        lengths = np.sqrt(reduce_rows(np.add, weights**2, offsets)).clip(1e-9)
        weights /= lengths.repeat(row_sizes(offsets))
        return _Links(offsets, targets, weights, len(self._in_degrees))
