"""The tuning of subword vectors to a collection, without labels.

Two views of one text must pick each other out of a batch (InfoNCE). The views are a short span and
the rest of the text. A short text has too little to split, so it is mostly paired with one of its
nearest neighbours instead.
"""

from math import ceil
from typing import Any

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, entry_rows, to_offsets, unit_rows
from index.base.contrastive import contrastive_gradient
from index.base.kernels import kernel
from index.base.ragged import Ragged
from index.knowledge.term_vectors import sum_rows
from index.text.bags import Bags

MIN_TEXTS = 20  # fewer teach nothing
MAX_STEPS = 100
MAX_EPOCHS = 20  # bounds the steps in a small collection
BATCH = 256
TEMPERATURE = 0.3  # lower suits duplicates, higher suits topics
LEARNING_RATE = 0.2  # for vectors of mean length 1
INITIAL_ACCUMULATOR = 0.1  # Adagrad's, so that a tiny gradient takes a small first step
SPAN_LENGTHS = (10, 36)  # in pieces, as all lengths here
OPENING_SHARE = 0.7  # of the spans start their text, where its title is
MAX_VIEW_LENGTH = 144  # a longer view is sampled
SHORT_LENGTH = 30
NEIGHBOUR_SHARE = 0.7  # of the short texts' pairs
NEIGHBOURS = 5
KEPT_SHARE = 0.8  # of the pieces of two neighbours
LIFT = 0.6  # If all texts are short, a length of 0.1 becomes 0.4, and one of 1 stays.
ROWS_AT_ONCE = 512


def lift_common_pieces(vectors: Matrix, texts: Ragged) -> Matrix:
    """Lengthen the vectors of common pieces, as far as the collection consists of short texts.

    In a long text such words are noise. In a short one, "how", "my" and "not" are much of the
    meaning, and tuning cannot make them so from the little weight that they start with.
    """
    share = texts.sizes[texts.sizes < SHORT_LENGTH].sum() / texts.sizes.sum()
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6, 1)
    lifted: Matrix = vectors * lengths ** np.float32(-LIFT * share)
    return lifted


def tuned(vectors: Matrix, texts: Ragged, share: float = 1, seed: int = 0) -> Matrix:
    """Return the vectors tuned to `texts`, which are non-empty sequences of their row numbers.

    The texts are this `share` of a collection, and get that share of its steps.
    """
    if len(texts) < MIN_TEXTS:
        return vectors
    random, vectors, batch = np.random.default_rng(seed), vectors.copy(), min(BATCH, len(texts))
    neighbours = _neighbours(texts, vectors)
    accumulated = np.full(len(vectors), INITIAL_ACCUMULATOR, np.float32)
    for _ in range(min(ceil(share * MAX_STEPS), MAX_EPOCHS * len(texts) // batch)):
        drawn = random.choice(len(texts), batch, replace=False)
        views, positions = _views(texts, drawn, neighbours, random)
        is_filled = (np.bincount(views, minlength=2 * batch) > 0).reshape(2, batch).all(axis=0)
        if (pairs := int(is_filled.sum())) > 1:
            is_kept = np.tile(is_filled, 2)
            kept, numbers = is_kept[views], is_kept.cumsum() - 1
            holders = Bags.count(len(vectors), texts.values[positions[kept]], numbers[views[kept]])
            sums = sum_views(vectors, holders, 2 * pairs)
            gradients = contrastive_gradient(sums, TEMPERATURE, centred=True)
            descend(vectors, accumulated, holders, gradients, LEARNING_RATE)
    return vectors


@kernel
def sum_views(vectors: Matrix, holders: Bags, count: int) -> Matrix:
    """Return each view's sum of vectors, given the views that hold each piece."""
    sums: Matrix = _as_matrix(holders, count).T @ vectors
    return sums


@kernel
def descend(
    vectors: Matrix, accumulated: Vector, holders: Bags, gradients: Matrix, rate: float
) -> None:
    """Take a step of Adagrad in place, given the views that hold each piece and their gradients."""
    used = holders.sizes.nonzero()[0]
    steps = _as_matrix(holders, len(gradients))[used] @ gradients
    accumulated[used] += np.vecdot(steps, steps)
    steps *= (rate / np.sqrt(accumulated[used]))[:, None]
    vectors[used] -= steps


def _as_matrix(holders: Bags, count: int) -> Any:
    return holders.sparse(holders.damped, np.arange(count))


def _neighbours(texts: Ragged, vectors: Matrix) -> Ints:
    """Return each short text's nearest neighbours, by the untuned vectors."""
    nearest = np.zeros((len(texts), NEIGHBOURS), int)
    short = (texts.sizes < SHORT_LENGTH).nonzero()[0]
    if not len(short):
        return nearest
    bags = Bags.count(len(texts), texts.owners, texts.values)
    points = unit_rows(sum_rows(bags.offsets, bags.terms, bags.damped, vectors))
    points = unit_rows(points - points.mean(axis=0))
    for first in range(0, len(short), ROWS_AT_ONCE):
        taken = rows = short[first : first + ROWS_AT_ONCE]
        cosines = points[rows] @ points.T
        for rank in range(NEIGHBOURS):  # for so few, quicker than a partition
            cosines[np.arange(len(rows)), taken] = -np.inf
            taken = nearest[rows, rank] = cosines.argmax(axis=1)
    return nearest


def _views(
    texts: Ragged, drawn: Ints, neighbours: Ints, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Draw two views of each text, and return each piece's view and position in `texts.values`.

    Views i and i + len(drawn) are those of text `drawn[i]`.
    """
    count, sizes, starts = len(drawn), texts.sizes, texts.offsets
    is_paired = (sizes[drawn] < SHORT_LENGTH) & (random.random(count) < NEIGHBOUR_SHARE)
    views, positions = [], []

    split = (~is_paired).nonzero()[0]
    start, size = starts[drawn[split]], sizes[drawn[split]]
    length = np.minimum(random.integers(*SPAN_LENGTHS, len(split)), size // 2)
    at = random.integers(size - length + 1) * (random.random(len(split)) >= OPENING_SHARE)
    own, position = _sampled(length, random)
    views.append(split[own])
    positions.append(start[own] + at[own] + position)
    own, position = _sampled(size - length, random)
    views.append(split[own] + count)
    positions.append(start[own] + position + length[own] * (position >= at[own]))

    paired = is_paired.nonzero()[0]
    partners = neighbours[drawn[paired], random.integers(NEIGHBOURS, size=len(paired))]
    for side, chosen in (0, drawn[paired]), (count, partners):
        own, position = _sampled(sizes[chosen], random)
        kept = random.random(len(own)) < KEPT_SHARE
        views.append(paired[own[kept]] + side)
        positions.append((starts[chosen][own] + position)[kept])
    return np.concatenate(views), np.concatenate(positions)


def _sampled(sizes: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Sample positions below each size, and return their owners and the positions.

    A size up to `MAX_VIEW_LENGTH` gives all its positions. A larger one gives one from each of that
    many equal stretches.
    """
    counts = np.minimum(sizes, MAX_VIEW_LENGTH)
    offsets = to_offsets(counts)
    owners = entry_rows(offsets)
    stretches = np.arange(len(owners)) - offsets[owners]
    return owners, (stretches * sizes[owners] + random.integers(sizes[owners])) // counts[owners]
