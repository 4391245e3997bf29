"""The rules for what users tell an index: labels, ratings, removals and the measure in use.

A backend only reads and writes rows, as an `AnnotationStore`. Every rule about them is here.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from operator import attrgetter
from typing import Literal, Protocol

from index.base.errors import SearcherError
from index.store.collection import Label, QueryRating, Rating, rated_documents
from index.store.labels import History, group_by_id
from index.sync.writer import Removal, Trace

Log = Literal["labels", "ratings"]
Setting = Literal["default", "earlier", "imports"]
"""The measure in use, the one before it, and which rows of which sheets have been imported."""

_EXAMPLES = ""
"""An example is stored as a rating against this id, which no document has.

So it follows its document, and is in backups, as ratings are.
"""
_SAME, _DIFFERENT = "\tsame ", "\tdifferent "
"""A decision about duplicates is stored likewise: each document is rated against an id of the
decision's own, which begins so. The score is 1 for its `ids` and 0 for its `others`."""


@dataclass(frozen=True)
class DuplicateDecision:
    """What a person has said of some documents that look alike."""

    verdict: Literal["same", "different"]
    ids: tuple[str, ...]
    """The documents that are one work, the one to keep first, or that all differ."""
    others: tuple[str, ...] = ()
    """Documents that differ from those in `ids`, but may be copies of one another."""


class AnnotationStore(Protocol):
    """A backend's plain reads and writes of annotations.

    Ratings and changes of labels are numbered in the order in which they were given, and are read
    in that order. A write replaces the rows with its keys. None, or no labels, deletes a row.
    """

    def read_labels(self, *, latest_only: bool = False) -> dict[int, list[Label]]:
        """Return a map from each change's number to the labels that it set.

        With `latest_only`, include only the most recent change.
        """

    def write_labels(self, changes: Mapping[int, Sequence[Label]]) -> None: ...

    def read_ratings(self, about: Sequence[str] | None = None) -> dict[int, Rating]:
        """Return the ratings by number, without the texts of queries: all, or those of some ids."""

    def write_ratings(self, ratings: Mapping[int, Rating | None]) -> None: ...

    def read_queries(self) -> dict[str, str]:
        """Return the texts of rated queries, by id."""

    def write_queries(self, texts: Mapping[str, str | None]) -> None: ...

    def read_setting(self, slot: Setting) -> str | None: ...

    def write_setting(self, slot: Setting, value: str | None) -> None: ...

    def read_removals(self) -> list[Removal]:
        """Return the removals in order of id. An `IndexWriter` writes them with the documents."""

    def read_traces(self) -> list[Trace]:
        """Return the traces, which an `IndexWriter` also writes."""

    def next_number(self, log: Log) -> int:
        """Return a number from which on all are unused in this log."""

    def find_missing(self, ids: Sequence[str]) -> list[str]:
        """Return the ids that no document has."""


class Annotations:
    """A collection's annotations. Each call is one transaction, if the backend has them."""

    def __init__(
        self,
        reading: Callable[[], AbstractContextManager[AnnotationStore]],
        writing: Callable[[], AbstractContextManager[AnnotationStore]],
    ) -> None:
        self._reading, self._writing = reading, writing

    def label_changes(self) -> dict[int, list[Label]]:
        """Return every label that was given, by the number of its change, oldest first.

        The numbers ascend, with gaps, and a restore may renumber them. The labels of one change
        were given at once, and are in order of id.
        """
        with self._reading() as store:
            return {number: _sort_by_id(each) for number, each in store.read_labels().items()}

    def label_log(self) -> History:
        """Return the labels that each id was given, even if its document has gone."""
        return group_by_id(chain.from_iterable(self.label_changes().values()))

    def add_labels(self, *changes: Sequence[Label]) -> None:
        """Store changes of labels in order. Every document must exist.

        A change has at most one label for an id.
        """
        with self._writing() as store:
            _require_documents(store, [label.id for labels in changes for label in labels])
            _append_changes(store, changes)

    def undo_labels(self, wanted: Callable[[Sequence[Label]], bool] | None = None) -> list[Label]:
        """Undo the latest change of labels, and return the labels that it had set.

        With `wanted`, undo the latest change for whose labels it returns True.
        """

        def find_latest(store: AnnotationStore) -> dict[int, list[Label]]:
            changes = store.read_labels(latest_only=wanted is None).items()
            return dict([each for each in changes if wanted is None or wanted(each[1])][-1:])

        with self._reading() as store:  # If there is nothing to undo, a reader may ask too.
            if not find_latest(store):
                return []
        with self._writing() as store:
            latest = find_latest(store)
            store.write_labels(dict.fromkeys(latest, ()))
            return _sort_by_id(chain.from_iterable(latest.values()))

    def imported_rows(self, sheet: str) -> set[str]:
        """Return the keys of the rows that have been imported from the sheet with this key."""
        with self._reading() as store:
            return set(json.loads(store.read_setting("imports") or "{}").get(sheet, ()))

    def add_imported_rows(self, sheet: str, rows: Iterable[str]) -> None:
        with self._writing() as store:
            imports = json.loads(store.read_setting("imports") or "{}")
            imports[sheet] = sorted({*imports.get(sheet, ()), *rows})
            store.write_setting("imports", json.dumps(imports))

    def ratings(self) -> list[Rating]:
        """Return every rating, oldest first."""
        with self._reading() as store:
            return _attach_texts(store, _read_rated_pairs(store).values())

    def latest_ratings(self, about: Sequence[str] | None = None) -> dict[str, dict[str, float]]:
        """Return the latest rating of each pair under both its ids: all, or those of some ids."""
        latest: dict[str, dict[str, float]] = {}
        with self._reading() as store:
            for each in _read_rated_pairs(store, about).values():
                latest.setdefault(each.id_a, {})[each.id_b] = each.score
                latest.setdefault(each.id_b, {})[each.id_a] = each.score
        return latest

    def add_ratings(self, ratings: Sequence[Rating], required: Sequence[str] = ()) -> None:
        """Store ratings in order, unless one of the `required` documents has gone."""
        with self._writing() as store:
            _require_documents(store, required)
            _append_ratings(store, ratings)

    def replace_ratings(self, id_a: str, id_b: str, ratings: Sequence[Rating]) -> None:
        """Replace all ratings of a pair, in either order, with these."""
        with self._writing() as store:
            _require_documents(store, rated_documents(ratings))
            stored, pair = store.read_ratings(), {id_a, id_b}
            old = {at: each for at, each in stored.items() if {each.id_a, each.id_b} == pair}
            # The new ones go first, so that the pair's latest rating is right even after a crash.
            _append_ratings(store, ratings)
            _delete_ratings(store, old)

    def undo_rating(self) -> Rating | None:
        """Delete the latest rating, and return it."""
        with self._writing() as store:
            latest = dict([*_read_rated_pairs(store).items()][-1:])
            undone = _attach_texts(store, latest.values())
            _delete_ratings(store, latest)
            return undone[0] if undone else None

    def examples(self) -> dict[str, bool]:
        """Return whether each example is liked, by id, oldest first."""
        with self._reading() as store:
            rows = store.read_ratings().values()
            return {each.id_b: bool(each.score) for each in rows if each.id_a == _EXAMPLES}

    def set_examples(self, liked: Mapping[str, bool | None]) -> None:
        """Make documents liked or unliked examples. None takes one out."""
        new = [Rating(_EXAMPLES, id, float(own)) for id, own in liked.items() if own is not None]
        with self._writing() as store:
            _require_documents(store, [each.id_b for each in new])
            rows = store.read_ratings().items()
            old = [at for at, each in rows if each.id_a == _EXAMPLES and each.id_b in liked]
            _append_ratings(store, new)
            store.write_ratings(dict.fromkeys(old))

    def duplicate_decisions(self) -> list[DuplicateDecision]:
        """Return every decision about duplicates, oldest first."""
        with self._reading() as store:
            return [decision for decision, _ in _read_duplicate_decisions(store)]

    def add_duplicate_decision(self, decision: DuplicateDecision) -> None:
        """Store a decision. Every document must exist."""
        key = (_SAME if decision.verdict == "same" else _DIFFERENT) + os.urandom(8).hex()
        rows = [Rating(key, id, 1.0) for id in decision.ids]
        rows += [Rating(key, id, 0.0) for id in decision.others]
        with self._writing() as store:
            _require_documents(store, [each.id_b for each in rows])
            _append_ratings(store, rows)

    def undo_duplicate_decision(self, id: str | None = None) -> DuplicateDecision | None:
        """Delete the latest decision, or the latest that names this id, and return it."""
        with self._writing() as store:
            for decision, numbers in reversed(_read_duplicate_decisions(store)):
                if id in (None, *decision.ids, *decision.others):
                    store.write_ratings(dict.fromkeys(numbers))
                    return decision
        return None

    def removals(self) -> list[Removal]:
        """Return what the user has removed, in order of id."""
        with self._reading() as store:
            return store.read_removals()

    def traces(self) -> list[Trace]:
        """Return what is known of the documents that have gone while decisions name them."""
        with self._reading() as store:
            return store.read_traces()

    def default_measure(self) -> str | None:
        """Return a measure's name or the text of a model file, or None for the shipped default."""
        with self._reading() as store:
            return store.read_setting("default")

    def earlier_measure(self) -> str | None:
        """Return the measure that `set_default_measure` remembered."""
        with self._reading() as store:
            return store.read_setting("earlier")

    def set_default_measure(self, measure: str | None) -> None:
        """Change the default measure, and remember the one that it replaces.

        A remembered model stays while the user tries measures by name, since it has no name by
        which it could be chosen again.
        """
        with self._writing() as store:
            replaced, earlier = store.read_setting("default"), store.read_setting("earlier")
            keeps_model = _is_model(earlier) and not (_is_model(replaced) or _is_model(measure))
            if replaced != measure and not keeps_model:
                store.write_setting("earlier", replaced)
            store.write_setting("default", measure)


def find_annotated_ids(store: AnnotationStore) -> set[str]:
    """Return the ids that have a rating, or a label that was given in the index."""
    rated = {id for each in store.read_ratings().values() for id in (each.id_a, each.id_b)}
    return rated | {label.id for labels in store.read_labels().values() for label in labels}


def find_manual_labels(store: AnnotationStore) -> dict[str, str | None]:
    """Return the latest label that a person gave to each id. None is a cleared label."""
    labels = chain.from_iterable(store.read_labels().values())
    return {each.id: each.label for each in labels if each.origin == "manual"}


def rename_ids(store: AnnotationStore, new_ids: Mapping[str, str]) -> None:
    """Move ratings and labels to new ids. All move at once, so two ids may swap."""
    if not new_ids:
        return
    ratings = {
        number: Rating(
            new_ids.get(each.id_a, each.id_a), new_ids.get(each.id_b, each.id_b), each.score
        )
        for number, each in store.read_ratings().items()
        if each.id_a in new_ids or each.id_b in new_ids
    }
    store.write_ratings(ratings)
    changes = {}
    for number, labels in store.read_labels().items():
        if moved := [replace(each, id=new_ids[each.id]) for each in labels if each.id in new_ids]:
            # A change has one label for an id. The one that arrives with its document wins.
            stayed = [each for each in labels if each.id not in new_ids]
            changes[number] = [*{each.id: each for each in stayed + moved}.values()]
    store.write_labels(changes)


def hand_down_labels(store: AnnotationStore, id: str, heirs: Sequence[str]) -> None:
    """Move a document's labels to each of its heirs, within the changes that gave them."""
    changes = {}
    for number, labels in store.read_labels().items():
        if given := [replace(each, id=heir) for each in labels if each.id == id for heir in heirs]:
            changes[number] = [each for each in labels if each.id != id] + given
    store.write_labels(changes)


def copy_annotations(source: AnnotationStore, target: AnnotationStore) -> None:
    """Append one store's ratings and labels to another's, in order, and copy its settings."""
    _append_ratings(target, _attach_texts(source, source.read_ratings().values()))
    _append_changes(target, source.read_labels().values())
    for slot in "imports", "earlier", "default":
        target.write_setting(slot, source.read_setting(slot))


def _read_rated_pairs(
    store: AnnotationStore, about: Sequence[str] | None = None
) -> dict[int, Rating]:
    return {
        at: each
        for at, each in store.read_ratings(about).items()
        if each.id_a != _EXAMPLES and not each.id_a.startswith((_SAME, _DIFFERENT))
    }


def _read_duplicate_decisions(store: AnnotationStore) -> list[tuple[DuplicateDecision, list[int]]]:
    """Return each decision with the numbers of its rows."""
    rows_by_key: dict[str, dict[int, Rating]] = {}
    for at, each in store.read_ratings().items():
        if each.id_a.startswith((_SAME, _DIFFERENT)):
            rows_by_key.setdefault(each.id_a, {})[at] = each
    decisions = []
    for key, rows in rows_by_key.items():
        ids, others = (tuple(x.id_b for x in rows.values() if x.score == own) for own in (1, 0))
        decision = DuplicateDecision("same" if key.startswith(_SAME) else "different", ids, others)
        decisions.append((decision, [*rows]))
    return decisions


def _is_model(measure: str | None) -> bool:
    return (measure or "").startswith("{")


def _require_documents(store: AnnotationStore, ids: Sequence[str]) -> None:
    if missing := store.find_missing(ids):
        raise SearcherError(
            f"{missing[0]!r} was renamed or removed a moment ago, so nothing was changed",
            "Look up its id, and try again",
        )


def _append_changes(store: AnnotationStore, changes: Iterable[Sequence[Label]]) -> None:
    number, numbered = store.next_number("labels"), {}
    for labels in filter(None, changes):
        numbered[number] = labels
        number += len(labels)  # a backend may split a large change over consecutive numbers
    store.write_labels(numbered)


def _append_ratings(store: AnnotationStore, ratings: Sequence[Rating]) -> None:
    # The texts go first, so that no reader finds a query's rating without its text.
    store.write_queries({each.id_a: each.text for each in ratings if isinstance(each, QueryRating)})
    store.write_ratings(dict(enumerate(ratings, store.next_number("ratings"))))


def _delete_ratings(store: AnnotationStore, ratings: Mapping[int, Rating]) -> None:
    """Delete ratings, and the text of each query that is left without one."""
    if ratings:
        store.write_ratings(dict.fromkeys(ratings))
        still_rated = {each.id_a for each in store.read_ratings().values()}
        store.write_queries(dict.fromkeys({each.id_a for each in ratings.values()} - still_rated))


def _attach_texts(store: AnnotationStore, ratings: Iterable[Rating]) -> list[Rating]:
    """Return the ratings, with each one of a query as a `QueryRating`."""
    texts = store.read_queries()
    return [
        QueryRating(each.id_a, each.id_b, each.score, texts[each.id_a])
        if each.id_a in texts
        else each
        for each in ratings
    ]


def _sort_by_id(labels: Iterable[Label]) -> list[Label]:
    return sorted(labels, key=attrgetter("id"))
