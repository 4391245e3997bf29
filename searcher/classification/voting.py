"""Counts the votes of the k nearest neighbours, for many documents at once.

Neighbours are rows of labels (as numbers from 0) and of scores, nearest first. Where a document
has too few, the label is -1 and the score 0. `hubs` has the `hubness` of each.
"""

from dataclasses import dataclass

import numpy as np

from index.base.arrays import Ints, Matrix, Vector

MAX_VOTERS = 10  # as in Huang et al.
SHARPNESS = 4  # a vote weighs its score to this power
HUB_DISCOUNT = 0.7  # 0.5 to 1 did equally well in development
POOL = 30  # the voters are the best k of this many nearest, after the hub discount


def vote_weights(labels: Ints, scores: Matrix) -> Matrix:
    weights: Matrix = np.maximum(scores, 1e-3) ** SHARPNESS * (labels >= 0)
    return weights


def winners(labels: Ints, scores: Matrix) -> Ints:
    """Return the label that each row's first k neighbours elect, in column k - 1.

    A tie goes to the label of the nearer neighbour.
    """
    weights, rows = vote_weights(labels, scores), np.arange(len(labels))
    support = np.zeros(labels.shape)  # for each neighbour's label, among the voters so far
    elected = np.empty_like(labels)
    for voter in range(labels.shape[1]):
        support += (labels == labels[:, voter, None]) * weights[:, voter, None]
        elected[:, voter] = labels[rows, support[:, : voter + 1].argmax(axis=1)]
    return elected


def hubness(scores: Matrix) -> Vector:
    """Return how much nearer than usual each document's neighbours are.

    A hub is near to everything, so its nearness says little. Discounting it is known as CSLS.
    """
    nearness: Vector = scores[:, :MAX_VOTERS].mean(axis=1)
    return nearness - float(nearness.mean())


@dataclass(frozen=True)
class Rule:
    """The rule by which voters are chosen: how many, and how much a hub is discounted."""

    k: int
    discount: float = 0
    """The share of its `hubness` that a neighbour's score loses."""

    @classmethod
    def best(cls, labels: Ints, scores: Matrix, hubs: Matrix, truth: Ints) -> "Rule":
        """Return the rule with the best leave-one-out accuracy.

        Each row holds the neighbours of a labelled document, without itself. Ties go to no
        discount, and then to the largest k, which one wrong label affects least.
        """
        right = {}
        for discount in 0, HUB_DISCOUNT:
            elected = cls(MAX_VOTERS, discount).winners(labels, scores, hubs)
            for k, count in enumerate((elected == truth[:, None]).sum(axis=0), 1):
                right[cls(k, discount)] = count
        return max(right, key=lambda rule: (right[rule], -rule.discount, rule.k))

    def voters(self, labels: Ints, scores: Matrix, hubs: Matrix) -> tuple[Ints, Matrix]:
        """Return the voters' columns in each row and their discounted scores, the best first."""
        discounted = np.where(labels >= 0, scores - self.discount * hubs, -np.inf)
        places = np.argsort(-discounted, axis=1, kind="stable")[:, : self.k]
        return places, np.take_along_axis(discounted, places, axis=1)

    def winners(self, labels: Ints, scores: Matrix, hubs: Matrix) -> Ints:
        """Return the winners among this rule's voters. The last column has the elected label."""
        places, discounted = self.voters(labels, scores, hubs)
        return winners(np.take_along_axis(labels, places, axis=1), discounted)
