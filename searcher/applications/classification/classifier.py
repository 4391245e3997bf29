"""kNN classification, with neighbours found by searching the index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from index.analysis.batch import Batch
from index.backends.collection import Filter
from index.base.arrays import Array, Ints, Vector, locate, values_at
from index.base.doc_ids import DocId
from index.base.errors import SearcherError
from index.base.hashing import key_of
from index.base.progress import tracked
from searcher.applications.classification.basis import lack_of_basis
from searcher.applications.classification.voting import (
    MAX_VOTERS,
    POOL,
    Rule,
    hubness,
    vote_weights,
)
from searcher.pipeline.engine import Engine
from searcher.pipeline.ranking import NoWordsError, Ranker, Request
from searcher.results import Classification, Neighbor, Suggestion

LABELLED = Filter(labelled=True)
MAX_LEFT_OUT = 5_000  # leave-one-out searches for every labelled document, up to this many
SAMPLE_LEFT_OUT = 900  # past that, for a sample of this size: enough to choose k
DOUBT = 0.25
"""A vote for no label, in median nearest votes. Far voters then give low confidence."""


@dataclass(frozen=True)
class Hubs:
    ids: Ints
    """Sorted hashes of the documents' ids."""
    hubness: Vector

    def of(self, neighbours: Sequence[Neighbor]) -> Vector:
        """Each neighbour's hubness; 0 if it was not in the leave-one-out sample."""
        hashed = np.array([key_of(each.id) for each in neighbours], np.int64)
        return values_at(self.hubness, locate(self.ids, hashed))


@dataclass(frozen=True)
class Classifier:
    rule: Rule
    hubs: Hubs
    doubt: float
    min_confidence: float
    has_one_label: bool = False

    @classmethod
    def of(
        cls, engine: Engine, measure: str | None, k: int | None, min_confidence: float = 0
    ) -> "Classifier":
        """With no `k`, leave-one-out chooses it and the hub discount; a given `k` has no discount.

        The leave-one-out results are cached until the index changes.
        """
        if k is not None and k < 1:
            raise SearcherError(f"k is {k}. Ask for at least 1 neighbour")
        with engine.ranker(measure) as ranker:
            ranker.require_documents()
            found = ranker.snapshot.cached(
                f"votes {ranker.choice}", lambda: _leave_one_out(engine, ranker, measure)
            )
        rule = Rule(k) if k else Rule(int(found["k"][0]), float(found["discount"][0]))
        hubs = Hubs(found["ids"], found["hubness"])
        doubt, has_one_label = DOUBT * float(found["vote"][0]), int(found["labels"][0]) == 1
        return cls(rule, hubs, doubt, min_confidence, has_one_label)

    def of_text(self, ranker: Ranker, text: str) -> Classification:
        return self._classify(ranker, ranker.analyse_query(text))

    def of_text_or_none(self, ranker: Ranker, text: str) -> Classification | None:
        """For a batch, which a text without words must not stop."""
        try:
            return self.of_text(ranker, text)
        except NoWordsError:
            return None

    def of_indexed(self, ranker: Ranker, id: str) -> Classification:
        """The document does not vote for itself."""
        doc_ids = ranker.doc_ids_of([id])
        return self._classify(ranker, ranker.snapshot.batch(doc_ids), doc_ids[0])

    def support(self, voters: Sequence[Neighbor]) -> dict[str, float]:
        """Each label's votes, after the hub discount, in the order of its first voter."""
        scores = np.array([each.score for each in voters])
        discounted = scores - self.rule.discount * self.hubs.of(voters)
        support: dict[str, float] = {}
        for voter, weight in zip(voters, vote_weights(np.zeros(1, int), discounted), strict=True):
            support[voter.label] = support.get(voter.label, 0) + float(weight)
        return support

    def of_unlabelled(self, engine: Engine, measure: str | None) -> Iterator[Suggestion]:
        return self._suggestions(engine, measure, labelled=False)

    def misfiled(self, engine: Engine, measure: str | None) -> list[Suggestion]:
        suggestions = self._suggestions(engine, measure, labelled=True)
        misfiled = [each for each in suggestions if each.label not in (None, each.filed)]
        return sorted(misfiled, key=lambda each: -each.confidence)

    def _suggestions(
        self, engine: Engine, measure: str | None, *, labelled: bool
    ) -> Iterator[Suggestion]:
        """For either the labelled documents or the unlabelled ones, in order of id."""
        with engine.collection.snapshot() as snapshot:
            every = snapshot.entries(snapshot.doc_ids())
        filed = {e.id: e.label for e in every if (bool(e.label) and not e.suggested) == labelled}
        ids = sorted(filed)
        answers = engine.each_stored(self.of_indexed, ids, measure)
        for id, answer in tracked(answers, engine.progress, "Classifying", len(ids)):
            yield Suggestion(id, filed[id], **vars(answer))

    def _classify(self, ranker: Ranker, query: Batch, own: DocId | None = None) -> Classification:
        pool = neighbours(ranker, query, self.rule.k, own)
        reason = lack_of_basis(
            ranker, query, pool, is_indexed=own is not None, has_one_label=self.has_one_label
        )
        return Classification(None, 0.0, (), reason) if reason else self._vote(pool)

    def _vote(self, pool: Sequence[Neighbor]) -> Classification:
        scores, present = np.array([each.score for each in pool]), np.zeros(1, int)
        (places,), _ = self.rule.voters(present, scores[None], self.hubs.of(pool))
        support = self.support([pool[place] for place in places])
        label = max(support, key=support.__getitem__)
        share = support[label] / sum(support.values())
        nearness = vote_weights(present, scores[places]).sum()  # without the hub discount
        confidence = round(float(share * nearness / (nearness + self.doubt)), 6)
        voters = tuple(pool[place] for place in sorted(places))
        if confidence < self.min_confidence:
            reason = f"the confidence in {label!r} is under {self.min_confidence:g}"
            return Classification(None, confidence, voters, reason)
        return Classification(label, confidence, voters)


def neighbours(
    ranker: Ranker, query: Batch, k: int, without: DocId | None = None
) -> list[Neighbor]:
    """The pool from which `k` voters are drawn, nearest first."""
    doc_ids, scores, _ = ranker.scored(query, Request(k, LABELLED), without)
    nearest = ranker.best(doc_ids, scores, max(k, POOL)).items()
    return [Neighbor(entry.id, entry.label or "", float(scores[row])) for row, entry in nearest]


def _neighbours_of_indexed(k: int, ranker: Ranker, id: str) -> list[Neighbor]:
    doc_ids = ranker.doc_ids_of([id])
    return neighbours(ranker, ranker.snapshot.batch(doc_ids), k, doc_ids[0])


def _leave_one_out(engine: Engine, ranker: Ranker, measure: str | None) -> dict[str, Array]:
    entries = ranker.snapshot.entries(ranker.snapshot.doc_ids(LABELLED))
    if not entries:
        raise SearcherError(
            "no document in the index has a label to go by. Give some with: searcher label ID "
            "--as NAME. Or sort the files into sub-folders, or give the records a label field"
        )
    numbers = {label: number for number, label in enumerate({entry.label for entry in entries})}
    sample = sorted(entries, key=lambda entry: key_of(entry.id))
    sample = sample if len(sample) <= MAX_LEFT_OUT else sample[:SAMPLE_LEFT_OUT]
    ids, shape = [entry.id for entry in sample], (len(sample), POOL)
    found = engine.each_stored(partial(_neighbours_of_indexed, MAX_VOTERS), ids, measure)
    pool_of = dict(tracked(found, engine.progress, "Choosing k", len(ids)))
    pools = [pool_of.get(id, []) for id in ids]
    labels, scores, nearby_hubs = np.full(shape, -1), np.zeros(shape), np.zeros(shape)
    for row, pool in enumerate(pools):
        labels[row, : len(pool)] = [numbers.get(each.label, -1) for each in pool]
        scores[row, : len(pool)] = [each.score for each in pool]
    hubs = Hubs(np.array([*map(key_of, ids)], np.int64), hubness(scores))
    for row, pool in enumerate(pools):
        nearby_hubs[row, : len(pool)] = hubs.of(pool)
    truth = np.array([numbers[entry.label] for entry in sample])
    rule = Rule.best(labels, scores, nearby_hubs, truth)
    usual = np.median(vote_weights(labels, scores)[:, 0])
    chosen = {"k": rule.k, "discount": rule.discount, "vote": usual, "labels": len(numbers)}
    return {name: np.array([value]) for name, value in chosen.items()} | vars(hubs)
