"""Makes the clean library: one record for each work, with what its copies know."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from index.store.collection import Entry, Filter, Label
from index.text.documents import LABEL_STATUS, READ_AS, Document
from searcher.duplicates.library import read_entries, read_groups
from searcher.duplicates.references import find_fields, is_reference, read_abstract
from searcher.feedback.decisions import INCLUDE, read_decision
from searcher.search.engine import Engine, read_documents, retry_on_removal

COPIES, OTHER_LABELS = "copies", "other_labels"
"""The fields that a merged record gains: the ids that it stands for, and their other labels."""

_ABOUT_LABELS = re.compile(rf"\b(?:label|{LABEL_STATUS}):", re.IGNORECASE)


@retry_on_removal
def plan_library(
    engine: Engine, min_score: float, where: str | None
) -> list[tuple[list[str], str]]:
    """Return each work's ids, the kept one first, and the id whose label is the work's.

    A work passes a filter if any of its records does. A filter on labels asks only the records that
    have the work's label, so that a decision that was overruled on another copy does not count.
    """
    turns = _find_turns(engine.collection.annotations.label_changes())
    with engine.collection.snapshot() as snapshot:
        doc_ids = snapshot.doc_ids(Filter(where))
        groups = read_groups(engine, snapshot, min_score)
        grouped = read_entries(snapshot, groups)
        passing = dict(zip(doc_ids.tolist(), snapshot.entries(doc_ids), strict=True))
    works = [([entry.id], entry.id) for at, entry in passing.items() if at not in grouped]
    is_about_labels = bool(_ABOUT_LABELS.search(where or ""))
    for group in groups:
        entries = [grouped[at] for at in group.doc_ids]
        labelled = max(entries, key=lambda entry: _weigh_label(entry, turns))
        if any(
            at in passing and (grouped[at].label == labelled.label or not is_about_labels)
            for at in group.doc_ids
        ):
            works.append(([entry.id for entry in entries], labelled.id))
    return sorted(works)


def merge_library(engine: Engine, works: Sequence[tuple[list[str], str]]) -> Iterator[Document]:
    documents = read_documents(engine, [id for ids, _ in works for id in ids])
    for ids, labelled in works:
        copies = [next(documents) for _ in ids]
        yield merge(copies, copies[ids.index(labelled)]) if len(copies) > 1 else copies[0]


def merge(copies: Sequence[Document], labelled: Document) -> Document:
    """Return the first document with the label of `labelled`, and its gaps filled from the rest."""
    kept, *others = copies
    metadata, text = dict(kept.metadata), kept.text
    for other in others if kept.path != kept.id else ():  # A file stays as it is on disk.
        cited = find_fields(metadata).keys()
        for key, value in other.metadata.items():
            is_gap = metadata.get(key) in (None, "", []) and not cited & find_fields({key: value})
            if is_gap and key not in (LABEL_STATUS, READ_AS) and other.path != other.id:
                metadata[key] = value
        if text == kept.title and is_reference(other) and (abstract := read_abstract(other)):
            text = f"{kept.title}\n\n{abstract}"
    metadata[COPIES] = [other.id for other in others]
    labels = {each.label for each in copies if each.label and not each.suggested}
    if overruled := sorted(labels - {labelled.label}):
        metadata[OTHER_LABELS] = overruled
    merged = replace(kept, text=text, metadata=metadata)
    return merged.relabelled(labelled.label, labelled.suggested)


def _find_turns(changes: Mapping[int, Sequence[Label]]) -> dict[str, int]:
    """Return the number of the latest change in which a person labelled each id."""
    return {x.id: at for at, labels in changes.items() for x in labels if x.origin == "manual"}


def _weigh_label(entry: Entry, turns: Mapping[str, int]) -> tuple[bool, bool, int, bool, bool]:
    """Return a key that is greatest for the latest label that a person gave.

    Among the sources' labels, a reviewer's decision beats a folder's name, and include comes first.
    """
    decision = read_decision(entry.label)
    has_label, turn = entry.label is not None, turns.get(entry.id, 0)
    return has_label, not entry.suggested, turn, decision is not None, decision == INCLUDE
