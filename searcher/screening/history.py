"""Stores decisions as labels, and reads their order back from the log of labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from index.base.arrays import DocId, DocIds
from index.base.errors import SearcherError
from index.store.annotations import Annotations
from index.store.collection import Entry, Filter, Label, Snapshot
from searcher.feedback.decisions import (
    EXCLUDE,
    INCLUDE,
    SKIP,
    Decision,
    read_decision,
    spell_decision,
)
from searcher.feedback.labels import checked
from searcher.feedback.ratings import as_stored
from searcher.screening.results import ScreeningDecision
from searcher.screening.stopping import STOPPING_CONFIDENCE, STOPPING_RECALL, StoppingTest
from searcher.screening.works import Works
from searcher.search.engine import Engine, retry_on_removal

Changes = Mapping[int, Sequence[Label]]


@dataclass(frozen=True)
class Turn:
    """When a record was decided, as numbers of changes. A source's decision has the number 0."""

    first: int = 0
    """The change in which it was first read. A later correction does not move it."""
    last: int = 0
    is_alone: bool = False
    """Whether that first change was about this record alone."""


@dataclass(frozen=True)
class Decided:
    """A work's decision. `entry` is the record that it was made on."""

    work: int
    entry: Entry
    decision: Decision
    turn: Turn

    @property
    def is_evidence(self) -> bool:
        """Whether the stopping test counts it.

        Records that were excluded together may have been picked by a filter, or sorted by their
        decision. As a sample they would show a drought of includes that never was.
        """
        return self.decision == INCLUDE or (self.decision == EXCLUDE and self.turn.is_alone)


@dataclass(frozen=True)
class History:
    """The works of a review, and the decisions about them in the order of reading."""

    works: Works
    decided: list[Decided]

    @classmethod
    def read(cls, snapshot: Snapshot, annotations: Annotations) -> "History":
        works = Works.find(snapshot, annotations.duplicate_decisions())
        turns = _find_turns(annotations.label_changes())
        doc_ids = snapshot.doc_ids(Filter(labelled=True))
        found = [
            Decided(works.duplicates.get(at, at), entry, decision, turns.get(entry.id, Turn()))
            for at, entry in zip(doc_ids.tolist(), snapshot.entries(doc_ids), strict=True)
            if (decision := read_decision(entry.label))
        ]
        by_work: dict[int, Decided] = {}
        for each in sorted(found, key=lambda each: (each.turn.last, *_break_tie(each))):
            # If a work's records disagree, the latest decision stands, in the first one's place.
            if earlier := by_work.get(each.work):
                each = replace(each, turn=replace(earlier.turn, last=each.turn.last))
            by_work[each.work] = each
        ordered = sorted(by_work.values(), key=lambda each: (each.turn.first, *_break_tie(each)))
        return cls(works, ordered)

    def having(self, decision: Decision) -> DocIds:
        return np.array(sorted(x.work for x in self.decided if x.decision == decision), DocId)

    def list_skipped(self) -> list[int]:
        """Return the skipped works, the one that has waited longest first."""
        waiting = sorted(self.decided, key=lambda each: each.turn.last)
        return [each.work for each in waiting if each.decision == SKIP]

    @cached_property
    def unread(self) -> DocIds:
        doc_ids = self.works.doc_ids
        return doc_ids[~np.isin(doc_ids, [each.work for each in self.decided])]

    def test(
        self, recall: float = STOPPING_RECALL, confidence: float = STOPPING_CONFIDENCE
    ) -> StoppingTest:
        sample = [each.decision == INCLUDE for each in self.decided if each.is_evidence]
        return StoppingTest(np.array(sample, bool), len(self.unread), recall, confidence)


@retry_on_removal
def read_history(engine: Engine) -> History:
    with engine.ranker() as ranker:
        ranker.require_documents()
        return History.read(ranker.snapshot, engine.collection.annotations)


def decide(engine: Engine, id: str, decision: str) -> ScreeningDecision:
    """Store a decision, even one that stands already: a second skip sends a record to the back."""
    label = checked(Label(engine.stored_ids([id])[0], spell_decision(decision)))
    engine.collection.annotations.add_labels([label])
    return _describe(engine, label)


def undo(engine: Engine, id: str | None) -> ScreeningDecision | None:
    """Delete the latest decision, or the latest about this record."""
    annotations, stored = engine.collection.annotations, id and as_stored(engine, {id})[id]

    def decides(label: Label) -> bool:
        is_decision = label.origin == "manual" and read_decision(label.label)
        return bool(is_decision) and stored in (None, label.id)

    changes = [each for each in annotations.label_changes().values() if any(map(decides, each))]
    if changes and len(changes[-1]) > 1:  # One key must not take back hours of work.
        raise SearcherError(
            f"the latest decision was one of {len(changes[-1]):,} labels that were given together",
            "Take them all back with: searcher label --undo",
        )
    undone = annotations.undo_labels(lambda labels: labels in changes[-1:])
    return _describe(engine, undone[0]) if undone else None


@retry_on_removal
def _describe(engine: Engine, label: Label) -> ScreeningDecision:
    with engine.collection.snapshot() as snapshot:
        entries = snapshot.given_labels.read_entries([label.id]).values()
    title = next((entry.title for entry in entries), None)  # The record may have been removed.
    return ScreeningDecision(label.id, title, read_decision(label.label) or SKIP)


def _find_turns(changes: Changes) -> dict[str, Turn]:
    turns: dict[str, Turn] = {}
    for number, labels in changes.items():
        for label in labels:
            if label.origin != "manual":
                continue
            if read_decision(label.label):
                turn = turns.get(label.id) or Turn(number, number, len(labels) == 1)
                turns[label.id] = Turn(turn.first, number, turn.is_alone)
            else:
                turns.pop(label.id, None)
    return turns


def _break_tie(decided: Decided) -> tuple[bool, str]:
    """Put the includes of one change last, which is the order least in favour of stopping."""
    return decided.decision == INCLUDE, decided.entry.id
