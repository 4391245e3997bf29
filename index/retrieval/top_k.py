"""Top-k selection for several queries at once.

Scores are flat, and `owners` has each one's query, ascending.
"""

from typing import TypeVar

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Matrix,
    Vector,
    gather_rows,
    reduce_rows,
    row_sizes,
    union,
)
from index.base.kernels import kernel

Numbers = TypeVar("Numbers", int, Ints)

MAX_TIES = 1000  # kept past a cut, so that the order of indexing does not choose among copies
MAX_BLOCK = 32  # the size of the blocks whose maxima give a first threshold


def paired(queries: Numbers, docs: Numbers | int) -> Numbers:
    """Pack each query and `Doc` into one integer. These sort by query, and then by document."""
    return queries << 32 | docs


def unpaired(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & (2**32 - 1)


def descending_keys(owners: Ints, scores: Array) -> Ints:
    """Return keys that sort by owner, and then by descending score.

    Scores must not be negative, so that they sort as their bits do.
    """
    keys: Ints = owners << 32 | ~scores.astype(np.float32, copy=False).view(np.uint32)
    return keys


@kernel
def kth_largest(owners: Ints, scores: Array, ks: Ints) -> Vector:
    """Return each query's kth largest score: 0 if it has fewer, and infinity if its k is 0.

    Scores must not be negative.
    """
    keys = np.append(np.sort(descending_keys(owners, scores)), -1)
    queries = np.arange(len(ks))
    kth = keys.take(owners.searchsorted(queries) + ks - 1, mode="clip")
    values = (~kth).astype(np.uint32).view(np.float32) * (kth >> 32 == queries)
    return np.where(ks > 0, values, np.float32(np.inf))


@kernel
def are_top(owners: Ints, scores: Array, counts: Ints) -> Mask:
    """Mark each query's `counts` highest positive scores, and any that tie with the last."""
    floors = kth_largest(owners, scores, counts)[owners]
    kept: Mask = (scores >= floors) & (scores > 0)
    if np.count_nonzero(is_tied := kept & (scores == floors)) > MAX_TIES:
        tied = is_tied.nonzero()[0]
        own = owners[tied]
        kept[tied] = np.arange(len(tied)) - own.searchsorted(own) < counts[own] + MAX_TIES
    return kept


@kernel
def top_columns(scores: Matrix, counts: Ints) -> tuple[Ints, Ints]:
    """Return the rows and columns of the top scores, as `are_top` picks them from each row."""
    height, width = scores.shape
    floors = np.zeros(height, scores.dtype)
    if (size := min(width // (4 * int(counts.max(initial=1))), MAX_BLOCK)) > 1:
        # At least k scores reach the kth largest of the blocks' maxima, which are few.
        maxima = scores[:, : width // size * size].reshape(height, size, -1).max(axis=1)
        floors = np.sort(maxima, axis=1)[np.arange(height), -counts]
    found = (scores >= np.maximum(floors, np.finfo(np.float32).tiny)[:, None]).ravel().nonzero()[0]
    rows = found // max(width, 1)
    kept = are_top(rows, scores.ravel()[found], counts)
    return rows[kept], (found - rows * width)[kept]


@kernel
def top_docs(scores: Matrix, counts: Ints, doc_of_row: Ints) -> Ints:
    """Return at least `counts` best documents for each query, `paired` with it.

    `scores` has a cell for each query and row. A document that scores 0 is never returned.
    """
    found: list[Ints] = [np.empty(0, np.int64)]
    for query, count in enumerate(counts.clip(0, scores.shape[1]).tolist()):
        wanted = count + count // 4  # A document may have several of the best rows.
        while True:
            _, rows = top_columns(scores[query : query + 1], np.array([wanted]))
            docs = union(doc_of_row[rows])
            if len(docs) >= count or len(rows) < wanted:
                break
            wanted *= 2
        found.append(paired(np.array([query]), docs))
    return np.concatenate(found)


@kernel
def best_of_rows(scores: Matrix, pairs: Ints, row_offsets: Ints) -> Vector:
    """Return each `paired` document's best score, given a score for each query and row."""
    queries, docs = unpaired(pairs)
    offsets, rows = gather_rows(row_offsets, docs)
    return reduce_rows(np.maximum, scores[queries.repeat(row_sizes(offsets)), rows], offsets)
