"""kNN classification, with neighbours found by searching the index."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from index.base.arrays import Array, Ints, Vector, hash64, locate, union, values_at
from index.store.collection import Entry
from searcher.classification.estimate import Estimate
from searcher.classification.neighbours import find_neighbours, lack_of_basis
from searcher.classification.targets import Targets
from searcher.classification.voting import POOL, Rule, hubness, vote_weights
from searcher.results import Neighbor
from searcher.search.engine import Engine
from searcher.search.neighbour_graph import NeighbourGraph
from searcher.search.ranking import Queries, Ranker

MAX_LEFT_OUT = 5_000  # leave-one-out searches for every labelled document, up to this many
SAMPLE_LEFT_OUT = 900  # past that, for a sample of this size: enough to choose k
SAMPLE_FOR_DOUBT = 100  # enough for a median, which is all that a given k needs
DOUBT = 0.25
"""The weight of a vote for no label, relative to the median vote of a nearest neighbour.

Distant voters are weak beside it, and so give a low confidence.
"""


@dataclass(frozen=True)
class Hubs:
    """The hubness of the labelled documents."""

    ids: Ints
    """Sorted hashes of the documents' ids."""
    hubness: Vector

    def look_up(self, neighbours: Sequence[Neighbor | Entry]) -> Vector:
        """Return each neighbour's hubness, or 0 if it was not in the leave-one-out sample."""
        hashed = np.array([hash64(each.id) for each in neighbours], np.int64)
        return values_at(self.hubness, locate(self.ids, hashed))


@dataclass(frozen=True)
class NeighbourVote:
    """The vote of the nearest neighbours, by a rule that is fitted to the labelled documents."""

    targets: Targets
    rule: Rule
    hubs: Hubs
    doubt: float

    @classmethod
    def fit(
        cls, engine: Engine, ranker: Ranker, measure: str | None, targets: Targets, k: int | None
    ) -> "NeighbourVote":
        """Fit the rule to the targets.

        Without `k`, leave-one-out chooses k and the hub discount. A given `k` has no discount. The
        searches come from the neighbour graph, which stays cached when a document changes its
        label.
        """
        count = partial(_leave_one_out, engine, ranker, measure, targets, chooses=k is None)
        name = f"votes {k is None} {targets.field} {ranker.choice}"
        found = ranker.snapshot.cached(name, count, targets.key)
        rule = Rule(k) if k else Rule(int(found["k"][0]), float(found["discount"][0]))
        hubs = Hubs(found["ids"], found["hubness"])
        return cls(targets, rule, hubs, DOUBT * float(found["vote"][0]))

    def estimate(self, ranker: Ranker, queries: Queries, explain: bool = False) -> list[Estimate]:
        k, has_one_label = self.rule.k, len(self.targets.names) == 1
        estimates = []
        for at, pool in enumerate(find_neighbours(ranker, queries, self.targets, k, max(k, POOL))):
            misfit = lack_of_basis(ranker, queries, at, pool, has_one_label=has_one_label)
            estimates.append(
                Estimate.from_counts(self.targets, misfit) if misfit else self._vote(pool)
            )
        return estimates

    def _vote(self, pool: Sequence[Neighbor]) -> Estimate:
        scores, present = np.array([each.score for each in pool]), np.zeros(1, int)
        (places,), (discounted,) = self.rule.voters(present, scores[None], self.hubs.look_up(pool))
        labels = np.array([self.targets.number_of[pool[place].label] for place in places])
        votes = np.bincount(labels, vote_weights(present, discounted), len(self.targets.names))
        shares, label = votes / votes.sum(), labels[votes[labels].argmax()]  # a tie: the nearer
        nearness = vote_weights(present, scores[places]).sum()  # without the hub discount
        confidence = float(shares[label] * nearness / (nearness + self.doubt))
        return Estimate(int(label), confidence, shares, tuple(pool[at] for at in sorted(places)))


def _leave_one_out(
    engine: Engine, ranker: Ranker, measure: str | None, targets: Targets, *, chooses: bool
) -> dict[str, Array]:
    """Search for the labelled documents' neighbours, and return what the vote needs.

    The result has the median vote. With `chooses`, it also has the best rule and the hubness of
    each document.
    """
    sample = None if len(targets.doc_ids) <= MAX_LEFT_OUT else SAMPLE_LEFT_OUT
    graph = NeighbourGraph.of(
        engine, ranker, measure, targets.doc_filter, sample if chooses else SAMPLE_FOR_DOUBT
    )
    nearest, scores = graph.nearest[:, :POOL], graph.exact_scores()[:, :POOL]
    found = {"vote": np.median(vote_weights(nearest, scores)[:, 0])}
    hubs = Hubs(np.empty(0, np.int64), np.empty(0))
    if chooses:
        met = union(graph.sources, nearest[nearest >= 0])
        doc_ids, own = graph.members.doc_ids[met], met.searchsorted(graph.sources)
        entries, numbers = ranker.snapshot.entries(doc_ids), targets.look_up(doc_ids)
        keys = np.array([hash64(entries[at].id) for at in own], np.int64)
        hubs = Hubs(np.sort(keys), hubness(scores)[keys.argsort()])
        places = locate(met, nearest.ravel())
        labels = values_at(numbers, places, -1).reshape(nearest.shape)
        nearby_hubs = values_at(hubs.look_up(entries), places).reshape(nearest.shape)
        found |= vars(Rule.best(labels, scores, nearby_hubs, numbers[own]))
    return {name: np.array([value]) for name, value in found.items()} | vars(hubs)
