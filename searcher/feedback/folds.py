"""Splits items into folds for cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from index.base.arrays import Array, Ints
from index.base.errors import SearcherError

FOLDS = 10  # as in Huang et al.
DOCUMENT_GROUPS = 7  # 28 fits, each on about half of the pairs: more groups gain little


@dataclass(frozen=True)
class Fold:
    """The positions of the items that one fit is trained on and tested on."""

    repeat: int
    train: Ints
    test: Ints


def stratified_folds(
    strata: Array, folds: int = FOLDS, repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """Return folds that each have their share of every stratum. A repeat tests every item once.

    Strata are labels or ratings. Items are sorted by stratum, and each run of `folds` items is
    dealt out at random. Unlike scikit-learn's StratifiedKFold, this needs no bins for ratings, and
    every label may have fewer items than there are folds.
    """
    if not 2 <= folds <= len(strata):
        raise SearcherError(
            f"{len(strata)} items cannot be split into {folds} folds",
            "Give at least 2 folds, and at least as many items",
        )
    random = np.random.default_rng(seed)
    ranks = np.unique(strata, return_inverse=True)[1]
    rounds = np.tile(np.arange(folds), (len(ranks) // folds + 1, 1))
    made = []
    for repeat in range(repeats):
        order = np.lexsort([random.random(len(ranks)), ranks])
        dealt = np.empty(len(ranks), int)
        dealt[order] = random.permuted(rounds, axis=1).ravel()[: len(ranks)]
        made += [
            Fold(repeat, (dealt != fold).nonzero()[0], (dealt == fold).nonzero()[0])
            for fold in range(folds)
        ]
    return made


def query_folds(queries: Ints, hits: Ints, folds: int = FOLDS, seed: int = 0) -> Iterator[Fold]:
    """Yield folds that test every pair once, by a fit that saw its query in no pair.

    A fit that has seen a query's other hits would flatter what a new query gets. With fewer
    queries than folds, each query is a fold.
    """
    shuffled = np.random.default_rng(seed).permutation(np.unique(queries))
    for held in np.array_split(shuffled, min(folds, len(shuffled))):
        test = np.isin(queries, held)
        yield Fold(0, (~test & ~np.isin(hits, held)).nonzero()[0], test.nonzero()[0])


def document_folds(
    left: Ints, right: Ints, groups: int = DOCUMENT_GROUPS, repeats: int = 1, seed: int = 0
) -> Iterator[Fold]:
    """Yield folds that test every pair once a repeat, by a fit that saw neither of its documents.

    The documents fall into groups at random, and each pair of groups is held out in turn.
    """
    random = np.random.default_rng(seed)
    for repeat in range(repeats):
        group_of = random.permutation(max(left.max(), right.max()) + 1) % groups
        lower, upper = np.sort([group_of[left], group_of[right]], axis=0)
        for held in combinations_with_replacement(range(groups), 2):
            test = (lower == held[0]) & (upper == held[1])
            if test.any():
                train = ~np.isin(lower, held) & ~np.isin(upper, held)
                yield Fold(repeat, train.nonzero()[0], test.nonzero()[0])
