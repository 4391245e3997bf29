"""Fitting `learned`: a prior from ranking tasks, which people's ratings then update."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.fitting.examples import DISCOUNTS, Rankings, Ratings
from index.base.arrays import Matrix, Vector
from rerank.learned.gaussian import Gaussian
from rerank.learned.regimes import size_shares
from rerank.learned.weights import SHAPE, TERMS, inputs_of

TEMPERATURE = 0.07  # sets the scale: with it, the prior's scores spread as people's ratings do
RANKING_WEIGHT = 25  # of the mean ranking loss, beside the summed squared errors of ratings
RIDGE = 0.02
SMOOTHNESS = 0.25  # ties the weights of neighbouring sizes and lengths together
CONTENDERS = 25  # of a query's candidates: those that could reach the top 10
NEWTON_STEPS = 8
OUTLIER_DAMPING = 0.5
"""A near-copy that nobody marked as relevant would otherwise teach that shared words mislead."""
RATING_WEIGHTS = {"stsb": 0.07, "lee": 1, "lee, by opening": 0.5}
"""Single sentences would otherwise settle how short texts are ranked, and do it badly."""
IN_THE_PRIOR = ("stsb",)
BESIDE_AN_ENCODER = {"encoder": 0.72, "collection": 0.15, "aligned words": 0.08, "titles": 0.04}
"""The weights for two short texts, which are set and not fitted.

Ranking by topic would give most of them to the shared neighbours, and people's ratings of sentences
would then agree less with our score than with the encoder alone. A little of each of these kinds
harms no genre of STS-B's development part. They sum to less than 1, so the score is not bent.
"""


def fit(
    tasks: Sequence[Rankings], ratings: Sequence[Ratings], encoder: bool
) -> tuple[Gaussian, Vector]:
    """Return the prior, which has not seen Lee's ratings, and the weights that have."""
    prior = with_ratings(ranking_prior(tasks), (r for r in ratings if r.name in IN_THE_PRIOR))
    weights = with_ratings(prior, (r for r in ratings if r.name not in IN_THE_PRIOR)).weights
    if encoder:
        return replace(prior, weights=trust_encoder(prior.weights)), trust_encoder(weights)
    return prior, weights


def trust_encoder(weights: Vector) -> Vector:
    """Return the weights with `BESIDE_AN_ENCODER` for two short texts, in any collection."""
    changed = weights.reshape(SHAPE).copy()
    changed[:, 0] = [BESIDE_AN_ENCODER.get(term, 0) for term in TERMS]
    return changed.ravel()


def ranking_prior(tasks: Sequence[Rankings]) -> Gaussian:
    """The least LambdaRank loss, and its curvature there: Laplace's approximation."""
    penalty, total = _penalty(), sum(task.weight for task in tasks)
    fitted = Gaussian(np.full(len(penalty), 0.15), penalty)
    for _ in range(NEWTON_STEPS):
        curvature, gradient = penalty.copy(), penalty @ fitted.weights
        for task in tasks:
            sizes = size_shares(task.size)
            weights = sizes @ fitted.weights.reshape(len(sizes), -1)
            leads, stakes = _pairs(task, weights)
            stakes *= RANKING_WEIGHT * task.weight / total
            wrong = expit(-leads @ weights)
            stakes *= np.minimum(2 * (1 - wrong), 1) ** OUTLIER_DAMPING
            gradient -= np.kron(sizes, (stakes * wrong) @ leads)
            own = (leads.T * stakes * wrong * (1 - wrong)) @ leads
            curvature += np.kron(np.outer(sizes, sizes), own)
        fitted = Gaussian.of(curvature, curvature @ fitted.weights - gradient)
    return fitted


def with_ratings(prior: Gaussian, views: Iterable[Ratings]) -> Gaussian:
    """A set's views, in collections of several sizes, hold the same ratings and count as one."""
    views = list(views)
    names = [view.name for view in views]
    scales = [(RATING_WEIGHTS[name] / names.count(name)) ** 0.5 for name in names]
    scaled = list(zip(views, scales, strict=True))
    inputs = [inputs_of(view.kinds, view.lengths, view.size) * scale for view, scale in scaled]
    return prior.updated(np.vstack(inputs), np.concatenate([v.ratings * s for v, s in scaled]))


def _penalty() -> Matrix:
    """Before any data: a ridge, and the squared steps between neighbouring regimes."""
    sizes, lengths, terms = map(np.eye, SHAPE)
    steps = np.vstack(
        [
            np.kron(np.diff(sizes, axis=0), np.kron(lengths, terms)),
            np.kron(sizes, np.kron(np.diff(lengths, axis=0), terms)),
        ]
    )
    return RIDGE * np.eye(np.prod(SHAPE)) + SMOOTHNESS * steps.T @ steps


def _pairs(task: Rankings, weights: Vector) -> tuple[Matrix, Vector]:
    """Each better document's lead in evidence over a worse, and the nDCG that their order moves."""
    ranked = task.ranked(weights)[:, :CONTENDERS]
    cells = np.arange(len(ranked))[:, None], ranked
    inputs, gains = task.inputs[cells], task.gains[cells] / task.ideal[:, None]
    discounts = np.pad(DISCOUNTS, (0, CONTENDERS))[: ranked.shape[1]]
    stakes = (gains[:, :, None] - gains[:, None]).clip(0) * abs(discounts[:, None] - discounts)
    queries, better, worse = np.nan_to_num(stakes).nonzero()
    leads = (inputs[queries, better] - inputs[queries, worse]) / TEMPERATURE
    return leads, stakes[queries, better, worse] / len(inputs)
