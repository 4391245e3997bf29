"""The two regressions from a document's features to the labels, fitted to an index's targets."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Array, DocId, DocIds, Ints, Matrix, Vector, locate
from index.base.progress import Progress
from index.store.collection import Snapshot
from searcher.classification.targets import Targets
from searcher.feedback.learner.features import Features
from searcher.feedback.learner.kernel_ridge import KernelRidge
from searcher.feedback.learner.term_ridge import TermRidge, count_terms
from searcher.feedback.learner.vectoriser import arrays_under, prefixed

MAX_KERNEL_DOCUMENTS = 4_000  # Its memory grows with their square, and its time with their cube.
MAX_TERMS = 15_000_000  # in all that the term ridge learns from, to bound its memory
MAX_WORK = 20 * MAX_TERMS  # those terms times the labels, which is what its time grows with
DOCUMENTS_AT_ONCE = 250


@dataclass(frozen=True)
class Models:
    """Both regressions, with the documents that each learned from, in the order of its rows."""

    kernel: KernelRidge
    kernel_ids: DocIds
    terms: TermRidge
    terms_ids: DocIds

    @classmethod
    def fit(cls, snapshot: Snapshot, targets: Targets, progress: Progress) -> "Models":
        def read(places: Ints) -> Iterator[Features]:
            for start in range(0, len(places), DOCUMENTS_AT_ONCE):
                progress("Learning the labels", start, len(places))
                batch = snapshot.batch(targets.doc_ids[places[start : start + DOCUMENTS_AT_ONCE]])
                yield Features.from_batch(without_targets(snapshot, targets, batch))
            progress("Learning the labels", len(places), len(places))

        one_hot = np.eye(len(targets.names), dtype=np.float32)
        few = many = targets.sample(MAX_KERNEL_DOCUMENTS)
        features = Features.join([*read(few)])
        terms_each = count_terms(features) // len(few) + 1
        affordable = min(MAX_TERMS, MAX_WORK // len(one_hot)) // terms_each
        if len(few) < min(affordable, len(targets.doc_ids)):
            many = targets.sample(affordable)
        with ThreadPoolExecutor(1) as beside:  # Both fits spend their time outside the GIL.
            kernel = beside.submit(KernelRidge.fit, features, one_hot[targets.numbers[few]])
            parts = [features] if many is few else read(many)
            terms = TermRidge.fit(parts, one_hot[targets.numbers[many]])
        return cls(kernel.result(), targets.doc_ids[few], terms, targets.doc_ids[many])

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Models":
        kernel = KernelRidge.read(arrays_under("kernel", arrays))
        terms = TermRidge(**arrays_under("terms", arrays))
        kernel_ids, terms_ids = (arrays[name].astype(DocId) for name in ("kernel_ids", "terms_ids"))
        return cls(kernel, kernel_ids, terms, terms_ids)

    def arrays(self) -> dict[str, Array]:
        return (
            prefixed("kernel", self.kernel.arrays())
            | prefixed("terms", vars(self.terms))
            | {"kernel_ids": self.kernel_ids, "terms_ids": self.terms_ids}
        )

    def score(self, features: Features, own: DocIds | None) -> tuple[Matrix, Matrix]:
        """Return both models' scores. A document that a model learned from gets held-out ones."""
        kernel, terms = (
            _score(model, features, _find_rows(doc_ids, own, len(features)))
            for model, doc_ids in ((self.kernel, self.kernel_ids), (self.terms, self.terms_ids))
        )
        return kernel, terms

    def explain(
        self, document: Features, own: DocIds | None, label: int, weights: Vector
    ) -> tuple[Ints, Vector]:
        """Return a document's terms, and what each adds to a label. `weights` are the models'."""
        (row,) = _find_rows(self.kernel_ids, own, 1)
        kernel_terms, by_kernel = self.kernel.explain(document, label, None if row < 0 else row)
        terms, by_terms = self.terms.explain(document, label)
        added = np.append(weights[0] * by_kernel, weights[1] * by_terms)
        return np.append(kernel_terms, terms), added


def without_targets(snapshot: Snapshot, targets: Targets, stored: Batch) -> Batch:
    """Return indexed documents as they would be if they had no value in the field to learn."""
    return snapshot.analyse(stored.texts) if targets.is_analysed else stored


def _find_rows(learned: DocIds, own: DocIds | None, count: int) -> Ints:
    """Return each document's row among those that a model learned from, or -1."""
    if own is None:
        return np.full(count, -1)
    order = learned.argsort()
    places = locate(learned[order], own)
    return np.where(places >= 0, order[places], -1)


def _score(model: KernelRidge | TermRidge, features: Features, rows: Ints) -> Matrix:
    scores: Matrix = model.held_out[rows].astype(np.float64)
    if len(unseen := np.flatnonzero(rows < 0)):
        scores[unseen] = model.score(features.take(unseen))
    return scores
