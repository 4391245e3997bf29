"""Fits a method of classifying to an index, and turns its estimates into answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final
from weakref import WeakKeyDictionary

import numpy as np

from index.base.arrays import DocIds
from index.base.errors import SearcherError
from index.base.progress import tracked
from rerank.common.chunks import runs_within
from searcher.classification.estimate import Estimate, Method
from searcher.classification.knn import Hubs, NeighbourVote  # noqa: F401 (pickles name `Hubs`)
from searcher.classification.quality import MAX_TESTED, ClassificationQuality, HeldOut, assess
from searcher.classification.targets import Targets
from searcher.results import Classification, LabelProbability, Suggestion
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.ranking import CHARACTERS_AT_ONCE, NoWordsError, Queries, Ranker

METHODS: Final = ("learned", "knn")
MAX_LEARNED_LABELS = 1_000  # The models grow with the labels, so past this the vote decides alone.
SHOWN_PROBABILITIES = 5
DECIMALS = 4  # More would show the rounding of single precision.

_latest_fits = WeakKeyDictionary[Engine, tuple[tuple[object, ...], Method]]()
"""Each engine's latest fit. A cluster does not cache a large one, and reading one takes time."""


def fit_method(
    engine: Engine,
    measure: str | None = None,
    *,
    k: int | None = None,
    method: str | None = None,
    field: str | None = None,
) -> Method:
    """Return a method that is fitted to the index's labels, or to a field, as they are now."""
    if k is not None and k < 1:
        raise SearcherError(f"k is {k}", "Ask for at least 1 neighbour")
    if method not in (None, *METHODS):
        raise SearcherError(f"there is no method {method!r}", f"Choose {' or '.join(METHODS)}")
    if k is not None and method == "learned":
        raise SearcherError("k belongs to the method knn", "Leave out k, or the method")

    def fit(ranker: Ranker) -> Method:
        ranker.require_documents()
        targets = Targets.from_index(ranker.snapshot, field)
        if k or method == "knn" or not 1 < len(targets.names) <= MAX_LEARNED_LABELS:
            return NeighbourVote.fit(engine, ranker, measure, targets, k)
        from searcher.classification.learned import LearnedMethod  # It imports SciPy.

        key = ranker.snapshot.version, ranker.choice, targets.field, targets.key
        latest = _latest_fits.get(engine)
        if latest is None or latest[0] != key:
            latest = _latest_fits[engine] = key, LearnedMethod.fit(ranker, targets, engine.progress)
        return latest[1]

    return engine.ranking(fit, measure)


def estimate_texts(method: Method, ranker: Ranker, texts: Sequence[str]) -> list[Estimate | None]:
    """Return each text's estimate, or None if it has not even a stop word."""
    return [each for each, _ in _estimate_texts(method, ranker, texts, explain=False)]


@dataclass(frozen=True)
class Classifier:
    """A fitted method, and how sure it must be to give a label."""

    method: Method
    min_confidence: float | None = None
    """The least probability of a label. At 0, even a document that fits none gets the best."""

    def __post_init__(self) -> None:
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise SearcherError(
                f"the least confidence is {self.min_confidence}", "Give one from 0 to 1"
            )

    def classify_text(self, ranker: Ranker, text: str) -> Classification:
        (answer,) = self.classify_texts(ranker, [text])
        if answer is None:
            raise NoWordsError.about(text)
        return answer

    def classify_texts(self, ranker: Ranker, texts: Sequence[str]) -> list[Classification | None]:
        """Classify each text. One of stop words alone gets None, unless it gets a label."""
        answers = []
        for estimate, has_content in _estimate_texts(self.method, ranker, texts, explain=True):
            answer = estimate and self._answer(estimate)
            answers.append(answer if answer and (has_content or answer.label) else None)
        return answers

    def classify_block(self, ranker: Ranker, queries: Queries) -> list[Classification]:
        """Classify a block of queries. An indexed document's own label plays no part."""
        return [self._answer(each) for each in self.method.estimate(ranker, queries, True)]

    def classify_unlabelled(self, engine: Engine, measure: str | None) -> Iterator[Suggestion]:
        """Classify the documents that have nothing to learn from, in order of id."""
        return self._suggest(engine, measure, _read_filed(engine, self.method.targets, False))

    def find_misfiled(self, engine: Engine, measure: str | None) -> list[Suggestion]:
        """Return the labelled documents for which another label is likelier, the surest first."""
        suggestions = self._suggest(engine, measure, _read_filed(engine, self.method.targets, True))
        misfiled = [each for each in suggestions if each.label not in (None, each.filed)]
        return sorted(misfiled, key=lambda each: -each.confidence)

    def assess(self, engine: Engine, measure: str | None) -> ClassificationQuality:
        """Return how the method does on labelled documents whose own label is hidden."""
        targets = self.method.targets
        if held_out := getattr(self.method, "held_out", None):
            return assess(targets, held_out)
        tested = targets.sample(MAX_TESTED)[: 2 * MAX_TESTED]  # The labels may be countless.
        filed = _read_filed(engine, targets, True, targets.doc_ids[tested])
        estimates = engine.each_stored(self.method.estimate, filed, measure)
        pairs = [(targets.number_of[filed[id] or ""], each.label) for id, each in estimates]
        return assess(targets, HeldOut(*np.array(pairs).T))

    def _suggest(
        self, engine: Engine, measure: str | None, filed: dict[str, str | None]
    ) -> Iterator[Suggestion]:
        answers = engine.each_stored(self.classify_block, sorted(filed), measure)
        for id, answer in tracked(answers, engine.progress, "Classifying", len(filed)):
            yield Suggestion(id, filed[id], **vars(answer))

    def _answer(self, estimate: Estimate) -> Classification:
        targets, shares = self.method.targets, estimate.probabilities.round(DECIMALS)
        label, confidence = targets.names[estimate.label], round(estimate.confidence, DECIMALS)
        reason = None if self.min_confidence == 0 else estimate.misfit
        if not reason and confidence < (self.min_confidence or 0):
            reason = f"the confidence in {label!r} is under {self.min_confidence:g}"
        likeliest = np.lexsort((np.arange(len(shares)) != estimate.label, -shares))
        probabilities = tuple(
            LabelProbability(targets.names[at], float(shares[at]))
            for at in likeliest[:SHOWN_PROBABILITIES]
            if shares[at]
        )
        return Classification(
            None if reason else label,
            confidence,
            estimate.neighbours,
            reason,
            () if reason else estimate.words,
            probabilities,
            targets.field,
        )


def _estimate_texts(
    method: Method, ranker: Ranker, texts: Sequence[str], *, explain: bool
) -> list[tuple[Estimate | None, bool]]:
    """Return each text's estimate, and whether the text has more than stop words.

    A search refuses a text of stop words, but "what can you do" may well have a label.
    """
    found: list[tuple[Estimate | None, bool]] = [(None, False)] * len(texts)
    places = [at for at, text in enumerate(texts) if any(map(str.isalnum, text))]
    for run in runs_within([len(texts[at]) for at in places], CHARACTERS_AT_ONCE):
        batch = ranker.snapshot.analyse([texts[at] for at in places[run]])
        has_content = batch.whole.words.sizes + batch.whole.concepts.sizes > 0
        estimates = method.estimate(ranker, Queries(batch), explain)
        for at, each, content in zip(places[run], estimates, has_content.tolist(), strict=True):
            found[at] = each, content
    return found


@retry_on_removal
def _read_filed(
    engine: Engine, targets: Targets, labelled: bool, among: DocIds | None = None
) -> dict[str, str | None]:
    """Return the ids of either the targets or the other documents, each with its label."""
    with engine.collection.snapshot() as snapshot:
        doc_ids = snapshot.doc_ids()
        numbers = targets.look_up(doc_ids)
        chosen = ((numbers >= 0) == labelled) & (among is None or np.isin(doc_ids, among))
        entries = snapshot.entries(doc_ids[chosen])
    if labelled:
        return {e.id: targets.names[n] for e, n in zip(entries, numbers[chosen], strict=True)}
    return {entry.id: None if targets.field else entry.label for entry in entries}
