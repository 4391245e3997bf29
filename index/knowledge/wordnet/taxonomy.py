"""WordNet's is-a hierarchies, and Leacock and Chodorow's relatedness over them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Matrix, entry_rows, gather_rows, row_sizes, run_starts
from index.base.files import ArrayFile

NO_PATH = 127
"""The distance of unconnected synsets: longer than any path, yet safe to add to in a byte."""


def leacock_chodorow(length: Array, depth: Array) -> Matrix:
    """Return LCH for a path of `length` nodes, scaled by its greatest value to lie in 0..1."""
    scaled: Matrix = np.maximum(-np.log(length / (2 * depth)) / np.log(2 * depth), 0)
    return scaled


@dataclass(frozen=True)
class Taxonomy:
    """The hypernym links. None joins two parts of speech, and adjectives and adverbs have none."""

    offsets: Ints
    hypernyms: Ints
    """The synsets that each synset is a kind or an instance of, as ragged rows."""
    levels: Ints
    """The longest way up from each synset, in links."""
    depths: Ints
    """The depth of the taxonomy of each synset's part of speech, which is LCH's D."""

    @classmethod
    def read(cls, file: ArrayFile) -> "Taxonomy":
        return cls(file["hypernyms.offsets"], file["hypernyms"], file["levels"], file["depths"])

    def arrays(self) -> dict[str, Array]:
        return {
            "hypernyms.offsets": self.offsets.astype(np.int32),
            "hypernyms": self.hypernyms.astype(np.int32),
            "levels": self.levels.astype(np.uint8),
            "depths": self.depths.astype(np.uint8),
        }

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        if len(rows) > len(columns):  # the work is the rows times the ancestors of both
            return self.relatedness(columns, rows).T
        lengths = np.arange(1, NO_PATH + 2)
        by_distance = leacock_chodorow(lengths, self.depths[rows, None].astype(float))
        return np.take_along_axis(by_distance.astype(np.float32), self.distances(rows, columns), 1)

    def distances(self, rows: Ints, columns: Ints) -> Ints:
        """Return the fewest links up from a row to a common ancestor and down to a column."""
        nodes = self._with_ancestors(np.concatenate([rows, columns]))
        distances = np.full((len(nodes), len(rows)), NO_PATH, np.uint8)

        climbers, reached, steps = np.arange(len(rows)), rows, 0
        while len(reached):
            cells = nodes.searchsorted(reached), climbers
            distances[cells] = np.minimum(distances[cells], steps)
            offsets, links = gather_rows(self.offsets, reached)
            climbers, reached = climbers.repeat(row_sizes(offsets)), self.hypernyms[links]
            steps += 1

        # Go down level by level, one hypernym at a time, so that no step writes a child twice.
        offsets, links = gather_rows(self.offsets, nodes)
        children, parents = entry_rows(offsets), nodes.searchsorted(self.hypernyms[links])
        levels, ranks = self.levels[nodes[children]], np.arange(len(links)) - offsets[children]
        order = np.lexsort((ranks, levels))
        children, parents = children[order], parents[order]
        for start, end in pairwise([*run_starts(levels[order], ranks[order]), len(order)]):
            below, above = children[start:end], parents[start:end]
            distances[below] = np.minimum(distances[below], distances[above] + 1)
        return distances[nodes.searchsorted(columns)].T

    def _with_ancestors(self, synsets: Ints) -> Ints:
        """Return the synsets and all their ancestors, sorted and distinct."""
        seen = np.zeros(len(self.levels), bool)
        while len(synsets):
            seen[synsets] = True
            above = self.hypernyms[gather_rows(self.offsets, synsets)[1]]
            synsets = above[~seen[above]]
        return seen.nonzero()[0]
