"""Concept groups: the cliques of closely related concepts in a document (F13 to F17)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, reduce_rows, to_offsets
from rerank.huang.contexts import Block, Contexts
from rerank.huang.summaries import in_either_order, summarise

THRESHOLD = 0.5
"""The paper's threshold: concepts are joined when their relatedness exceeds it."""
MAX_CLIQUES_FOUND = 1024
"""The limit on cliques found, since a graph can have exponentially many. It takes milliseconds."""
MAX_CLIQUES_KEPT = 128
"""A pair costs the product of its documents' groups, so only the largest are kept."""
NO_GROUPS = -1.0
"""The paper's AvgGroupRel when a document has no group."""


def maximal_cliques(relatedness: Matrix) -> list[list[int]]:
    """Return the cliques of two concepts or more, as indexes into the relatedness matrix."""
    import networkx

    graph = networkx.Graph()
    graph.add_edges_from(np.argwhere(np.triu(relatedness > THRESHOLD, 1)).tolist())
    cliques = map(sorted, islice(networkx.find_cliques(graph), MAX_CLIQUES_FOUND))
    return sorted(cliques, key=lambda clique: (-len(clique), clique))[:MAX_CLIQUES_KEPT]


@dataclass(frozen=True)
class Groups:
    """The concept groups of one or more documents."""

    counts: Ints
    """How many groups each document has."""
    members: Contexts
    """The concepts of each group, as one row."""

    @classmethod
    def find(cls, relatedness: Matrix, context: Contexts, *, full: bool) -> "Groups":
        """Find one document's groups. With `full`, a concept in no clique is a group by itself."""
        groups = maximal_cliques(relatedness)
        if full:
            strays = set(range(len(relatedness))).difference(*groups)
            groups += [[stray] for stray in sorted(strays)]
        places = np.array([place for group in groups for place in group], np.int64)
        sizes = np.array([len(group) for group in groups], np.int64)
        members = Contexts(
            sizes, context.concepts[places], context.weights[places], context.tf_idf[places]
        )
        return cls(np.array([len(groups)]), members)

    @classmethod
    def join(cls, parts: Sequence["Groups"]) -> "Groups":
        return cls(
            np.concatenate([part.counts for part in parts]),
            Contexts.join([part.members for part in parts]),
        )

    @cached_property
    def offsets(self) -> Ints:
        return to_offsets(self.counts)

    @cached_property
    def weights(self) -> Vector:
        """Return the paper's size of each group: the sum of its members' weights."""
        return self.members.sum(self.members.weights)

    def average_size(self) -> Vector:
        """Return each document's mean number of concepts in a group; 0 if it has no groups."""
        concepts = reduce_rows(np.add, self.members.sizes, self.offsets)
        average: Vector = concepts / np.maximum(self.counts, 1)
        return average


def group_relatedness(block: Block, left: Groups, right: Groups) -> Matrix:
    """Return each right group's weighted mean relatedness to each left one, over member pairs."""
    shares = np.zeros((len(block.left.concepts), len(left.members)), np.float32)
    places = block.left.concepts.searchsorted(left.members.concepts)
    shares[places, left.members.owners] = left.members.shares
    grouped = block.right.distinct.searchsorted(right.members.distinct)
    return right.members.mean(block.transposed.take(grouped, axis=0) @ shares)


def average_group_relatedness(relatedness: Matrix, left: Groups, right: Groups) -> Vector:
    """Return the paper's grouprel: the mean over pairs of groups, weighted by their sizes."""
    total = reduce_rows(np.add, (relatedness @ left.weights) * right.weights, right.offsets)
    weight = left.weights.sum() * reduce_rows(np.add, right.weights, right.offsets)
    average: Vector = np.divide(total, weight, out=np.full_like(total, NO_GROUPS), where=weight > 0)
    return average


def group_attributes(block: Block, left: Groups, right: Groups) -> list[Vector]:
    """Return AvgGroupSize, MaxGroupRel, MinGroupRel, AvgGroupRel and SDGroupRel."""
    relatedness = group_relatedness(block, left, right)
    summary = summarise(relatedness.ravel(), right.offsets * len(left.members))
    return [
        *in_either_order(left.average_size(), right.average_size()),
        summary.maximum,
        summary.minimum,
        average_group_relatedness(relatedness, left, right),
        summary.deviation,
    ]
