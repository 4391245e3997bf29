"""The features of strongest connections: EnrichedConcepts (F2), MaxRel (F11), MaxNORel (F12)."""

import numpy as np

from index.base.arrays import Array, Matrix, Vector, reduce_rows
from rerank.huang.centrality import RelativeCentrality
from rerank.huang.contexts import Band, Block, Contexts


def strongest_connection(relatedness: Matrix, contexts: Contexts) -> Matrix:
    """Return w(c) x rel(c), where c is each context's concept closest to each column's concept.

    If several concepts are equally related, the one with the highest weight counts.
    """

    def reduction(related: Array, band: Band) -> Matrix:
        strongest = related.max(axis=0)
        weights = (related == strongest) * band.tf_idf[:, :, None]
        connections: Matrix = weights.max(axis=0) * strongest
        return connections

    return contexts.reduce(relatedness, reduction)


def enriched_concepts(block: Block, centrality: RelativeCentrality) -> Vector:
    """Return F2: the cosine, once each document is given the concepts that only the other has."""
    left, right = block.left, block.right
    added_to_right = strongest_connection(block.transposed, right) * block.only_left
    added_to_right *= centrality.of_left
    to_left = strongest_connection(block.relatedness, left)[0] * block.only_right
    added_to_left = to_left[right.columns] * centrality.of_right

    product = (block.shared_tf_idf + added_to_right) @ left.tf_idf
    product += right.sum(added_to_left * right.tf_idf)
    left_squares = left.sum(left.tf_idf**2) + right.sum(added_to_left**2)
    right_squares = right.sum(right.tf_idf**2) + (added_to_right**2).sum(axis=1)
    cosine: Vector = product / np.sqrt(left_squares * right_squares)
    return cosine


def max_rel(block: Block) -> Vector:
    """Return F11: the greatest relatedness of a left concept to a right one."""
    strongest = block.relatedness.max(axis=0)[block.right.columns]
    return reduce_rows(np.maximum, strongest, block.right.offsets)


def max_no_rel(block: Block) -> Vector:
    """Return F12: MaxRel without the shared concepts, or 0 if a document has no others."""
    to_only_right = block.right.max(block.transposed * block.only_right[:, None])
    strongest: Vector = (to_only_right * block.only_left).max(axis=1)
    return strongest
