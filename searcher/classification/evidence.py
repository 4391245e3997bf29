"""Gathers what the two regressions, the neighbours and the labels' names say of documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from index.analysis.fit import COLLECTION_SPACE
from index.base.arrays import Array, Matrix, Vector
from searcher.classification.models import Models, without_targets
from searcher.classification.neighbours import find_neighbours
from searcher.classification.stacking import Signals
from searcher.classification.targets import Targets
from searcher.classification.voting import MAX_VOTERS, vote_weights
from searcher.feedback.learner.features import Features
from searcher.results import Neighbor
from searcher.search.ranking import Queries, Ranker


@dataclass(frozen=True)
class Evidence:
    """What the models and the neighbours say of some documents."""

    kernel: Matrix
    terms: Matrix
    votes: Matrix
    names: Matrix
    nearest: Vector
    """The score of each document's nearest neighbour."""

    def stack(self, targets: Targets, doubt: float) -> Array:
        votes = self.votes + doubt / len(targets.names)
        shares = votes / votes.sum(axis=1, keepdims=True)
        signals = Signals(self.kernel, self.terms, shares, self.names)
        return signals.stack(targets.counts / targets.counts.sum())

    @property
    def fits(self) -> Vector:
        """How well each document fits its best label: one must claim it, and a neighbour be near.

        The probabilities cannot tell, because they add up to 1 whatever the text.
        """
        fits: Vector = self.kernel.max(axis=1).clip(0) * self.nearest.clip(0)
        return fits


@dataclass(frozen=True)
class EvidenceSources:
    """The fitted models and the labels' names, from which evidence is gathered."""

    targets: Targets
    models: Models
    names: Matrix
    """The vector of each label's name."""

    def gather(
        self, ranker: Ranker, queries: Queries
    ) -> tuple[Evidence, Features, list[list[Neighbor]]]:
        """Return the evidence on some queries, with their features and their neighbours."""
        if queries.own is not None:
            batch = without_targets(ranker.snapshot, self.targets, queries.batch)
            queries = Queries(batch, queries.own)
        features = Features.from_batch(queries.batch)
        pools = find_neighbours(ranker, queries, self.targets, MAX_VOTERS, MAX_VOTERS)
        evidence = Evidence(
            *self.models.score(features, queries.own),
            np.array([self._count_votes(pool) for pool in pools]),
            features.vectors[COLLECTION_SPACE].astype(np.float64) @ self.names.T,
            np.array([pool[0].score if pool else 0 for pool in pools]),
        )
        return evidence, features, pools

    def _count_votes(self, pool: Sequence[Neighbor]) -> Vector:
        labels = np.array([self.targets.number_of[each.label] for each in pool], int)
        weights = vote_weights(labels, np.array([each.score for each in pool]))
        return np.bincount(labels, weights, len(self.targets.names)).astype(np.float64)
