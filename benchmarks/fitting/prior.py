"""Fitting `learned`: a prior from ranking tasks, which people's ratings then update."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.fitting.examples import DISCOUNTS, Rankings, Ratings
from index.base.arrays import Matrix, Vector
from rerank.learned.gaussian import Gaussian
from rerank.learned.measure import SIZES, TERMS, inputs_of

TEMPERATURE = 0.115  # sets the scale: with it, the prior's scores spread as people's ratings do
RIDGE = 0.1
RANKING_WEIGHT = 10  # of the mean ranking loss, beside the summed squared errors of ratings
CONTENDERS = 30  # of a query's candidates: those that could reach the top 10
ROUNDS = 3


def ranking_prior(tasks: Sequence[Rankings]) -> Gaussian:
    """The least LambdaRank loss, and its curvature there: Laplace's approximation."""
    size = len(SIZES) * len(TERMS)
    weights = np.ones(size)
    for _ in range(ROUNDS):
        leads, stakes = map(np.concatenate, zip(*(_pairs(t, weights) for t in tasks), strict=True))
        stakes /= len(tasks)
        weights = minimize(_loss, weights, (leads, stakes), jac=True, bounds=[(0, None)] * size).x
    doubts = expit(leads @ weights) * expit(-leads @ weights)
    curvature = (leads.T * stakes * doubts) @ leads + RIDGE * np.eye(size)
    return Gaussian(weights, RANKING_WEIGHT * curvature)


def with_ratings(prior: Gaussian, views: Iterable[Ratings]) -> Gaussian:
    """The views hold the same ratings, so together they count as one."""
    views = list(views)
    inputs = np.vstack([inputs_of(view.evidence, view.size) for view in views])
    ratings = np.concatenate([view.ratings for view in views])
    return prior.updated(inputs / len(views) ** 0.5, ratings / len(views) ** 0.5)


def _pairs(task: Rankings, weights: Vector) -> tuple[Matrix, Vector]:
    """Each better document's lead in evidence over a worse, and the nDCG that their order moves."""
    inputs = inputs_of(task.evidence, task.size)
    ranked = np.arange(len(inputs))[:, None], np.argsort(-(inputs @ weights))[:, :CONTENDERS]
    inputs, gains = inputs[ranked], task.gains[ranked] / task.ideal[:, None]
    discounts = np.pad(DISCOUNTS, (0, CONTENDERS - len(DISCOUNTS)))
    stakes = (gains[:, :, None] - gains[:, None]).clip(0) * abs(discounts[:, None] - discounts)
    queries, better, worse = stakes.nonzero()
    leads = (inputs[queries, better] - inputs[queries, worse]) / TEMPERATURE
    return leads, stakes[queries, better, worse] / len(inputs)


def _loss(weights: Vector, leads: Matrix, stakes: Vector) -> tuple[float, Vector]:
    margins = leads @ weights
    value = stakes @ np.logaddexp(0, -margins) + RIDGE * weights @ weights / 2
    return value, RIDGE * weights - (stakes * expit(-margins)) @ leads
