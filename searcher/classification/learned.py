"""The default method: the learner and the neighbours' vote, weighed by cross-validation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from index.analysis.fit import COLLECTION_SPACE
from index.base.arrays import Array, DocIds, Vector
from index.base.parallel import on_one_thread
from index.base.progress import Progress, stop_if_cancelled
from searcher.classification.estimate import Estimate
from searcher.classification.evidence import Evidence, EvidenceSources
from searcher.classification.models import Models
from searcher.classification.neighbours import lack_of_basis
from searcher.classification.quality import MAX_TESTED, HeldOut, weigh_sample
from searcher.classification.stacking import fit_weights, to_probabilities
from searcher.classification.targets import Targets
from searcher.classification.voting import vote_weights
from searcher.feedback.learner.features import Features
from searcher.feedback.learner.telling_words import find_telling_words
from searcher.feedback.learner.vectoriser import arrays_under, prefixed
from searcher.search.ranking import Queries, Ranker

VERSION = 1
"""Raise this when the same labels give another fit, so that cached fits are made again."""
DOUBT = 0.25  # of a usual nearest vote is spread over all labels, so that far voters say little
MISFIT_SHARE = 0.05  # of the labelled documents fit worse than a text must, to get a label
GOOD_FIT = 0.16  # This is always enough, however well the labelled documents fit each other.
SURE = 2 / 3  # A text that has no good match needs this probability.
MIN_WORD_WEIGHT = 0.1  # A model that the probabilities ignore can still point at words.
QUERIES_AT_ONCE = 150

_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class LearnedMethod:
    """The fitted method, and how it did on documents that it had not seen."""

    sources: EvidenceSources
    weights: Vector
    doubt: float
    min_fit: float
    held_out: HeldOut

    @classmethod
    def fit(cls, ranker: Ranker, targets: Targets, progress: Progress) -> "LearnedMethod":
        """Fit the method to two or more labels, or read the fit from the index's cache."""
        name, key = f"learned {targets.field} {ranker.choice}", f"{VERSION} {targets.key}"
        found = ranker.snapshot.cached(name, partial(_fit, ranker, targets, progress), key)
        sources = EvidenceSources(
            targets, Models.read(arrays_under("models", found)), found["names"]
        )
        held_out = HeldOut(**arrays_under("held_out", found))
        return cls(
            sources, found["weights"], found["doubt"].item(), found["min_fit"].item(), held_out
        )

    @property
    def targets(self) -> Targets:
        return self.sources.targets

    @on_one_thread()
    def estimate(self, ranker: Ranker, queries: Queries, explain: bool = False) -> list[Estimate]:
        evidence, features, pools = self.sources.gather(ranker, queries)
        probabilities = to_probabilities(evidence.stack(self.targets, self.doubt), self.weights)
        estimates, fits = [], evidence.fits
        for at, (own, pool) in enumerate(zip(probabilities, pools, strict=True)):
            label = int(own.argmax())
            misfit = lack_of_basis(ranker, queries, at, pool, has_one_label=False)
            if not misfit and pool[0].score < (ranker.weak_score() or 0) and own[label] < SURE:
                misfit = "it fits no label: no labelled document is a good match"
            elif not misfit and fits[at] < self.min_fit:
                misfit = "it fits no label: it is unlike the documents of every one"
            words = self._find_words(queries, features, at, label) if explain else ()
            estimates.append(Estimate(label, float(own[label]), own, tuple(pool), words, misfit))
        return estimates

    def _find_words(
        self, queries: Queries, features: Features, at: int, label: int
    ) -> tuple[str, ...]:
        document, own = features.take(np.array([at])), queries.own
        weights = self.weights.clip(MIN_WORD_WEIGHT)
        added = self.sources.models.explain(
            document, None if own is None else own[at : at + 1], label, weights
        )
        language = queries.batch.language_of(at)
        return find_telling_words(queries.batch.texts[at], language, *added)


@on_one_thread()
def _fit(ranker: Ranker, targets: Targets, progress: Progress) -> Mapping[str, Array]:
    snapshot = ranker.snapshot
    names = snapshot.analyse([_WORD_BREAK.sub(" ", name) for name in targets.names])
    models = Models.fit(snapshot, targets, progress)
    sources = EvidenceSources(targets, models, names.whole.vectors[COLLECTION_SPACE])
    tested = targets.sample(MAX_TESTED)
    evidence = _gather_held_out(ranker, sources, targets.doc_ids[tested], progress)
    doubt = DOUBT * float(np.median(vote_weights(np.zeros(1, int), evidence.nearest)))
    signals, labels = evidence.stack(targets, doubt), targets.numbers[tested]
    # A label's only document cannot be got right, and would teach that no signal works.
    counted = weigh_sample(targets, labels) * (targets.counts[labels] > 1)
    weights = fit_weights(signals, labels, counted)
    held_out = HeldOut(labels, to_probabilities(signals, weights).argmax(axis=1))
    return (
        prefixed("models", models.arrays())
        | prefixed("held_out", vars(held_out))
        | {"names": sources.names, "weights": weights, "doubt": np.array([doubt])}
        | {"min_fit": np.array([_least_fit(evidence.fits, counted)])}
    )


def _gather_held_out(
    ranker: Ranker, sources: EvidenceSources, doc_ids: DocIds, progress: Progress
) -> Evidence:
    parts = []
    for start in range(0, len(doc_ids), QUERIES_AT_ONCE):
        stop_if_cancelled()
        progress("Cross-validating", start, len(doc_ids))
        queries = Queries.stored(ranker.snapshot, doc_ids[start : start + QUERIES_AT_ONCE])
        parts.append(vars(sources.gather(ranker, queries)[0]).values())
    progress("Cross-validating", len(doc_ids), len(doc_ids))
    return Evidence(*map(np.concatenate, zip(*parts, strict=True)))


def _least_fit(fits: Vector, sample_weights: Vector) -> float:
    """Return the fit below which a text gets no label."""
    if not (tested := np.count_nonzero(sample_weights)):
        return 0
    low = np.quantile(fits, MISFIT_SHARE, weights=sample_weights, method="inverted_cdf")
    # The worst of a few documents is better than the worst twentieth of many.
    return min(float(low) * min(1, tested * MISFIT_SHARE), GOOD_FIT)
