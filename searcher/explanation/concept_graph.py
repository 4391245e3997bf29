"""A text's concept graph and its groups, as in Figures 2 and 4 of Huang et al."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from index.knowledge.system import ConceptSystem
from rerank.huang.groups import THRESHOLD, maximal_cliques
from searcher.results import Link

MAX_NODES = 13  # the most that an explanation names, and few enough to read at a glance


@dataclass(frozen=True)
class Node:
    """A concept in a graph. `centrality` is its mean relatedness to the graph's concepts."""

    concept: str
    centrality: float


@dataclass(frozen=True)
class ConceptGraph:
    """A text's main concepts, and how they are related.

    Attributes:
        groups: Cliques of related concepts, the largest first. A concept that belongs to
            several cliques appears only in the largest.
        edges: The pairs of concepts that are closely related.
    """

    groups: list[list[Node]]
    edges: list[Link]


def build_concept_graph(ranked: Sequence[int], system: ConceptSystem) -> ConceptGraph:
    """Return the graph of the first `MAX_NODES` concepts."""
    if not ranked:
        return ConceptGraph([], [])
    concepts = np.array(ranked[:MAX_NODES])
    titles = [system.title(concept) for concept in concepts.tolist()]
    relatedness = system.relatedness(concepts, concepts)
    centrality = relatedness.mean(axis=1).round(2).tolist()
    groups, unplaced = [], set(range(len(titles)))
    for clique in [*maximal_cliques(relatedness), *([place] for place in range(len(titles)))]:
        if members := [place for place in clique if place in unplaced]:
            groups.append([Node(titles[place], centrality[place]) for place in members])
            unplaced -= set(members)
    joined = np.argwhere(np.triu(relatedness > THRESHOLD, 1)).tolist()
    edges = [Link(titles[a], titles[b], round(float(relatedness[a, b]), 2)) for a, b in joined]
    return ConceptGraph(sorted(groups, key=len, reverse=True), edges)
