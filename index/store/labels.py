"""Labels that are given in the index, and lie over those that documents bring with them.

They are a log of changes, by id, apart from the documents. So a document can be read again without
losing its label, labelling analyses nothing, and the latest change can be taken back.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from index.retrieval.filters.relabelling import relabelled
from index.retrieval.filters.tree import And, Condition, Keyword, Not, having
from index.retrieval.keywords import LABEL, SUGGESTED_KEYWORD
from index.store.collection import Entry, Label
from index.text.documents import SUGGESTED, Document

CONFIRMED = And((having(LABEL), Not(Keyword(SUGGESTED_KEYWORD))))
"""The documents that may vote."""

STRENGTH = {"suggested": 0, "cluster": 1, "manual": 2}
"""A label never hides one of a stronger origin. A source's label is as strong as a manual one."""

History = Mapping[str, Sequence[Label]]
"""The labels that each id was given, oldest first."""


class GivenLabels(ABC):
    """The log of labels at one moment. A backend reads it, and this class applies it."""

    version: str
    """A name that changes whenever the log does."""

    @abstractmethod
    def read_history(self, ids: Sequence[str] | None = None) -> History:
        """Return the history of at least these ids or, by default, of every id in the log."""

    @abstractmethod
    def read_entries(self, ids: Sequence[str]) -> Mapping[int, Entry]:
        """Return the stored entries of these ids by `DocId`, with the labels of their sources."""

    @cached_property
    def _overlaid(self) -> dict[int, tuple[Entry, Label]]:
        """Each entry that has a given label in force, with that label, by `DocId`."""
        return self._in_force_for(None)

    def in_force(self, ids: Sequence[str] | None = None) -> list[Label]:
        """Return the labels in force. A computed one follows the clearing that made room for it."""
        labels = []
        for entry, label in (self._overlaid if ids is None else self._in_force_for(ids)).values():
            if label.origin != "manual" and _is_confirmed(entry):
                labels.append(Label(entry.id, None))
            labels.append(label)
        return labels

    def histories(self, ids: Sequence[str]) -> dict[str, tuple[Entry, Sequence[Label]]]:
        """Return each indexed id's entry as its source gave it, and its labels, oldest first."""
        history, entries = self.read_history(ids), self.read_entries(ids).values() if ids else ()
        return {entry.id: (entry, history.get(entry.id, ())) for entry in entries}

    def relabel_entries(self, entries: list[Entry]) -> list[Entry]:
        history = self.read_history([entry.id for entry in entries])
        for at, entry in enumerate(entries if history else ()):
            if given := _in_force(entry, history.get(entry.id, ())):
                entries[at] = replace(entry, label=given.label, suggested=_is_suggestion(given))
        return entries

    def relabel_documents(self, documents: list[Document]) -> list[Document]:
        history = self.read_history([document.id for document in documents])
        return [apply_history(document, history) for document in documents]

    def adjust_counts(self, counts: Mapping[str, int]) -> dict[str, int]:
        """Return how many documents have each label, given the counts of the sources' labels."""
        total = Counter(counts)
        for entry, given in self._overlaid.values():
            total[entry.label or ""] -= 1
            total[given.label or ""] += 1
        return {label: count for label, count in sorted(total.items()) if label and count > 0}

    def rewrite_condition(self, condition: Condition) -> Condition:
        def groups() -> Mapping[tuple[str | None, bool], list[int]]:
            doc_ids = defaultdict[tuple[str | None, bool], list[int]](list)
            for doc_id, (_, given) in self._overlaid.items():
                doc_ids[given.label, _is_suggestion(given)].append(doc_id)
            return doc_ids

        return relabelled(condition, groups)

    def _in_force_for(self, ids: Sequence[str] | None) -> dict[int, tuple[Entry, Label]]:
        history = self.read_history(ids)
        known = [*history] if ids is None else [id for id in ids if id in history]
        return {
            doc_id: (entry, label)
            for doc_id, entry in (self.read_entries(known) if known else {}).items()
            if (label := _in_force(entry, history[entry.id]))
        }


def apply_history(document: Document, history: History) -> Document:
    given = _in_force(document, history.get(document.id, ()))
    return document.relabelled(given.label, _is_suggestion(given)) if given else document


def group_by_id(labels: Iterable[Label]) -> History:
    history = defaultdict[str, list[Label]](list)
    for label in labels:
        history[label.id].append(label)
    return dict(history)


def _in_force(own: Entry | Document, labels: Sequence[Label]) -> Label | None:
    """Return the latest label that does not hide one of a stronger origin."""
    latest, strength = None, STRENGTH["manual"] if _is_confirmed(own) else 0
    for label in labels:
        if STRENGTH[label.origin] >= strength:
            latest, strength = label, 0 if label.label is None else STRENGTH[label.origin]
    return latest


def _is_confirmed(own: Entry | Document) -> bool:
    return own.label is not None and not own.suggested


def _is_suggestion(label: Label) -> bool:
    return label.origin == SUGGESTED and label.label is not None
