"""Context centrality, local (F3 to F6) and relative (F7 to F10)."""

from dataclasses import dataclass

import numpy as np

from index.base.arrays import Matrix, Vector
from rerank.huang.contexts import Block, Contexts
from rerank.huang.summaries import in_either_order, summarise


def context_centrality(relatedness: Matrix, contexts: Contexts) -> Matrix:
    """Return CC: how close each column's concept is to each context, from 0 to 1."""
    return contexts.mean(relatedness)


def local_centrality(relatedness: Matrix, context: Contexts) -> Vector:
    """Return one document's MaxLocal, MinLocal, AvgLocal and SDLocal, from its relatedness."""
    centrality = context.shares @ relatedness  # `context_centrality` for a single context
    return np.concatenate(summarise(centrality, context.offsets))


@dataclass(frozen=True)
class RelativeCentrality:
    """The centrality of each document's concepts in the other document."""

    of_left: Matrix
    """The centrality of each left concept (columns) in each right document (rows)."""
    of_right: Vector
    """The centrality of each right document's concepts in the left document."""

    @classmethod
    def of(cls, block: Block) -> "RelativeCentrality":
        return cls(
            context_centrality(block.transposed, block.right),
            context_centrality(block.relatedness, block.left)[0, block.right.columns],
        )

    def attributes(self, block: Block) -> list[Vector]:
        """Return MaxRelative, MinRelative, AvgRelative and SDRelative."""
        documents, concepts = self.of_left.shape
        left = summarise(self.of_left.ravel(), np.arange(documents + 1) * concepts)
        right = summarise(self.of_right, block.right.offsets)
        return [
            *in_either_order(left.maximum, right.maximum),
            *in_either_order(left.minimum, right.minimum),
            self.of_left @ block.left.shares,  # the right document's weighted mean is the same
            *in_either_order(left.deviation, right.deviation),
        ]
