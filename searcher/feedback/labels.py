"""Stores labels in the index. Each call is one change, checked whole before it is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Final

from index.base.errors import SearcherError
from index.retrieval.keywords import caseless, composed
from index.store.collection import Entry, Filter, Label, Snapshot
from index.store.labels import STRENGTH
from index.text.documents import LABEL_STATUS, SUGGESTED
from searcher.results import Cluster, Suggestion
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.ranking import find_doc_ids

MAX_LABEL_LENGTH = 1_000  # A label of more characters is a text in the wrong column.
ORIGINS: Final = ("manual", "cluster", "suggested")


@dataclass(frozen=True)
class LabelEdit:
    """A new label for a document. `expected` is the confirmed label that the editor saw."""

    id: str
    label: str | None
    expected: str | None = None


@dataclass(frozen=True)
class EditedLabel:
    """The confirmed label that a document has after an edit, and whether the edit was applied."""

    id: str
    label: str | None
    is_applied: bool


@retry_on_removal
def given_labels(engine: Engine) -> list[Label]:
    """Return the labels that were given in the index, in order of id.

    Suggestions that were indexed from an export or a table are included.
    """
    with engine.collection.snapshot() as snapshot:
        suggested = _entries_where(snapshot, f"{LABEL_STATUS}:{SUGGESTED}")
        labels = snapshot.given_labels.in_force()
    given = {label.id for label in labels}
    labels += [
        Label(e.id, e.label, "suggested") for e in suggested if e.suggested and e.id not in given
    ]
    return sorted((each for each in labels if not _is_withdrawal(each)), key=lambda each: each.id)


def add_labels(engine: Engine, labels: Iterable[Label], *, in_turn: bool = False) -> list[Label]:
    """Store labels. If a document gets several, the last one of the strongest origin counts.

    With `in_turn`, each label is a change of its own, so that the log keeps their order.
    """
    ordered = sorted(map(checked, labels), key=lambda label: STRENGTH[label.origin])
    entries = _entries(engine, [label.id for label in ordered])
    latest = dict(zip(entries, respell(engine, ordered), strict=True))
    given = [replace(new, id=old.id) for old, new in latest.items() if new.label or old.label]
    return _store(engine, given, in_turn=in_turn)


def respell(engine: Engine, labels: Sequence[Label], but: str | None = None) -> list[Label]:
    """Return the labels as the index spells them, where only letter case sets them apart.

    A new label is spelt as it is first given. `but` is a label of the index to pass over.
    """
    if not any(each.label for each in labels):
        return [*labels]
    counts = Counter(engine.collection.facts()["labels"])
    del counts[but]
    usual = {caseless(name): name for name, _ in reversed(counts.most_common())}
    return [
        replace(each, label=usual.setdefault(caseless(each.label), each.label))
        if each.label and each.label not in counts
        else each
        for each in labels
    ]


def edit_labels(engine: Engine, edits: Sequence[LabelEdit]) -> list[EditedLabel]:
    """Apply each edit whose document still has the label that the editor saw, or the new one."""
    entries = _entries(engine, [edit.id for edit in edits])
    found = [None if entry.suggested else entry.label for entry in entries]
    applies = [own in (edit.expected, edit.label) for edit, own in zip(edits, found, strict=True)]
    typed = [Label(edit.id, edit.label) for edit in compress(edits, applies)]
    stored = {each.id: each.label for each in add_labels(engine, typed)}
    return [
        EditedLabel(entry.id, stored.get(entry.id, own), is_applied)
        for entry, own, is_applied in zip(entries, found, applies, strict=True)
    ]


def confirm(engine: Engine, ids: Sequence[str] | None) -> list[Label]:
    """Make these documents' labels manual ones. Without `ids`, confirm every suggestion."""
    if ids is None:
        found = [(each.id, each.label) for each in given_labels(engine) if each.origin == SUGGESTED]
    else:
        found = [(entry.id, entry.label) for entry in _entries(engine, ids)]
    for id, label in found:
        if label is None:
            raise SearcherError(
                f"{id!r} has no label to confirm, so nothing was changed", "Give it one instead"
            )
    return _store(engine, [Label(id, label) for id, label in dict(found).items()])


@retry_on_removal
def rename(engine: Engine, old: str, new: str) -> list[Label]:
    """Rename a label. A suggestion stays one, and any other label becomes a manual one.

    A person chose the new name, so the next clustering must not replace it. Letter case counts
    only if it must.
    """
    name = _name(new)
    given = {label.id: label for label in given_labels(engine) if label.origin == SUGGESTED}
    with engine.collection.snapshot() as snapshot:
        every = _entries_where(snapshot, "label:*")
    entries = [entry for entry in every if entry.label == old] or [
        entry for entry in every if caseless(entry.label or "") == caseless(old)
    ]
    if not entries:
        raise SearcherError(
            f"no document has the label {old!r}, so nothing was changed",
            "List the labels with: searcher info",
        )
    renamed = [replace(given.get(e.id, Label(e.id, old)), label=name) for e in entries]
    return _store(engine, respell(engine, renamed, but=entries[0].label))


def apply(engine: Engine, results: Sequence[Suggestion | Cluster]) -> list[Label]:
    """Store suggestions and cluster names, where no person or source has given a label.

    Where there is now no label to suggest, an earlier suggestion is withdrawn.
    """
    if field := next((x.field for x in results if isinstance(x, Suggestion) and x.field), None):
        raise SearcherError(
            f"these are suggestions for the field {field!r}, and the index stores only labels",
            "Write them to a table instead",
        )
    labels = [
        Label(each.id, each.label, "suggested", each.confidence if each.label else None)
        for each in results
        if isinstance(each, Suggestion) and (each.label or each.filed)
    ]
    labels += _name_clusters([each for each in results if isinstance(each, Cluster)])
    clustered = {each.id for each in given_labels(engine) if each.origin == "cluster"}
    free = {}
    for entry, label in zip(_entries(engine, [each.id for each in labels]), labels, strict=True):
        is_replaceable = label.origin == "cluster" and entry.id in clustered
        if entry.label is None or entry.suggested or is_replaceable:
            free[entry.id] = checked(replace(label, id=entry.id))
    stored = _store(engine, respell(engine, [*free.values()]))
    return [label for label in stored if not _is_withdrawal(label)]


def _name_clusters(clusters: Sequence[Cluster]) -> Iterator[Label]:
    """Yield a label for each clustered document.

    Clusters that share a name get their number too.
    """
    namesakes = Counter(cluster.name for cluster in clusters)
    for cluster in clusters:
        is_distinct = cluster.name and namesakes[cluster.name] == 1
        name = cluster.name if is_distinct else f"{cluster.name} {cluster.number}".strip()
        yield from (Label(id, name, "cluster") for id in cluster.ids)


@retry_on_removal
def _store(engine: Engine, labels: list[Label], *, in_turn: bool = False) -> list[Label]:
    """Store the labels that differ from those in force, so that no change to undo is empty."""
    with engine.collection.snapshot() as snapshot:
        in_force = {
            label.id: label for label in snapshot.given_labels.in_force([x.id for x in labels])
        }
    if changed := [label for label in labels if label != in_force.get(label.id)]:
        changes = [[label] for label in changed] if in_turn else [changed]
        engine.collection.annotations.add_labels(*changes)
    return sorted(labels, key=lambda label: label.id)


@retry_on_removal
def _entries(engine: Engine, ids: Sequence[str]) -> list[Entry]:
    with engine.collection.snapshot() as snapshot:
        return snapshot.entries(find_doc_ids(snapshot, ids, exact=engine.exact_ids))


def _entries_where(snapshot: Snapshot, where: str) -> list[Entry]:
    return snapshot.entries(snapshot.doc_ids(Filter(where)))


def _is_withdrawal(label: Label) -> bool:
    return label.origin == SUGGESTED and label.label is None


def checked(label: Label) -> Label:
    """Return the label with its name tidied, or raise if it cannot be stored."""
    if label.origin not in ORIGINS:
        raise SearcherError(
            f"the origin of {label.id!r} is {label.origin!r}", f"Use one of {', '.join(ORIGINS)}"
        )
    if label.confidence is not None and not 0 <= label.confidence <= 1:
        raise SearcherError(
            f"the confidence of {label.id!r} is {label.confidence}", "Give one from 0 to 1"
        )
    return replace(label, label=None if label.label is None else _name(label.label))


def _name(label: str) -> str:
    if not isinstance(label, str) or not (name := composed(" ".join(label.split()))):
        raise SearcherError(f"{label!r} is no name for a label", "Give it some text, or clear it")
    if len(name) > MAX_LABEL_LENGTH:
        raise SearcherError(f"a label has over {MAX_LABEL_LENGTH:,} characters", "Shorten it")
    if any(each == "\0" or "\ud800" <= each <= "\udfff" for each in name):
        raise SearcherError(f"the label {name!r} holds bytes that are not text", "Type it again")
    return name
