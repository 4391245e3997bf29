"""Imports the labels that were typed in a sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from index.base.errors import SearcherError
from index.readers import id_of
from index.readers.rows import TableRow, read_workbook
from index.store.collection import Label
from index.text.documents import LABEL_STATUS, SUGGESTED
from searcher.feedback import labels as labelling
from searcher.feedback.decisions import SCREENING_RANK, spell_decision
from searcher.feedback.sheets.cells import is_resaved, typed_value
from searcher.feedback.sheets.rows import Sheet, Subject, is_result
from searcher.feedback.sheets.stamps import Decisions, identity_key
from searcher.results import Conflict, SheetImport
from searcher.search.engine import Engine, retry_on_removal

LAYOUTS = (("id", "label"), ("id_a", "label_a"), ("id_b", "label_b"))
CLEAR = "(none)"
"""The word that clears a label when it is typed in the label's cell."""
CONFIRMED = "confirmed"
"""The word that accepts a row's suggestion when it is typed in `label_status`."""

_RANK = re.compile(r"[0-9]{1,9}(?:[.,]0+)?")


@dataclass(frozen=True)
class _Edit:
    """A cell that may hold a decision."""

    subject: Subject
    label: Label
    is_reverted: bool = False
    """Whether the cell holds what it was written with, after another label came from this file."""

    def conflict(self, reason: str) -> Conflict:
        return Conflict(self.subject.id, self.label.label or CLEAR, self.subject.row.place, reason)


@dataclass
class LabelPlan:
    """The labels that importing a sheet would store, and the edits that it would refuse."""

    labels: list[Label] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    unsaved: int = 0
    """How many decisions the index has never held, and so would be lost with the sheet."""
    emptied: int = 0
    row_keys: set[str] = field(default_factory=set)
    """The keys of the stamped rows that `labels` come from."""


def import_labels(engine: Engine, path: Path, *, overrule: bool) -> SheetImport[Label]:
    engine.require_index()
    workbook = read_workbook(path, LAYOUTS)
    rows = workbook.rows
    if is_ranked := any(map(_read_rank, rows)):
        rows = sorted(rows, key=_read_rank)
    plan = plan_labels(engine, path, rows, overrule=overrule)
    notes = [f"the sheet {name!r} has no id and label columns" for name in workbook.other_sheets]
    if plan.emptied:
        notes.append(f"an emptied cell changes nothing. To clear a label, type {CLEAR}")
    applied = labelling.add_labels(engine, plan.labels, in_turn=is_ranked)
    if plan.row_keys and (sheet := _sheet_key(path)):
        engine.collection.annotations.add_imported_rows(sheet, plan.row_keys)
    return SheetImport(tuple(applied), tuple(plan.conflicts), tuple(notes))


def _sheet_key(path: Path) -> str | None:
    """Return what tells this file from other people's copies, which have the same stamps."""
    return None if str(path) == "-" else identity_key(id_of(path))


def _read_rank(row: TableRow) -> float:
    """Return the row's place in a screening sheet, or 0 if it has none."""
    return row.number(SCREENING_RANK) if _RANK.fullmatch(row.cell(SCREENING_RANK)) else 0


@retry_on_removal
def plan_labels(
    engine: Engine, path: Path, rows: Sequence[TableRow], *, overrule: bool = False
) -> LabelPlan:
    """Compare each edited cell with what its row held, and with what the index holds now."""
    plan, sheet = LabelPlan(), Sheet(engine, rows)
    subjects = (subject for row in rows for subject in sheet.subjects(row))
    imported = engine.collection.annotations.imported_rows(_sheet_key(path) or "")
    edits = [edit for subject in subjects for edit in _edits(subject, plan, imported)]
    labels = labelling.respell(engine, [edit.label for edit in edits])
    edits = [replace(edit, label=label) for edit, label in zip(edits, labels, strict=True)]
    by_id = defaultdict[str, list[_Edit]](list)
    for edit, id in zip(edits, sheet.place([edit.subject for edit in edits]), strict=True):
        if isinstance(id, str):
            by_id[id].append(edit)
        elif not edit.is_reverted:
            plan.conflicts.append(edit.conflict(str(id)))
            plan.unsaved += 1
    with engine.collection.snapshot() as snapshot:
        histories = snapshot.given_labels.histories([*by_id])
    for id, own in by_id.items():
        if id in histories:
            _plan_document(plan, id, own, Decisions.from_history(*histories[id]), overrule)
        else:
            plan.conflicts += [edit.conflict("the document has been removed") for edit in own]
    return plan


def _edits(subject: Subject, plan: LabelPlan, imported: set[str]) -> Iterator[_Edit]:
    """Yield the subject's label, unless the cell is blank or untouched.

    `imported` has the keys of the rows that this file has given labels from before.
    """
    row, stamp, column = subject.row, subject.stamp, "label" + subject.ending
    origin: Any = row.cell("origin") if not is_result(row) else ""
    is_exported = origin in labelling.ORIGINS
    values = [value for cell in row.all_cells(column) if (value := typed_value(cell))]
    if not values and is_exported and column in row.nulls:
        values = [CLEAR]
    was_imported = bool(stamp and stamp.row_key in imported)
    was_filled = was_imported or bool(stamp and stamp.label)
    plan.emptied += was_filled and row.has(column) and not values
    is_accepted = typed_value(subject.cell(LABEL_STATUS)).lower() == CONFIRMED
    for value in values:
        is_reverted = False
        if stamp and is_resaved(stamp.label, value):
            is_reverted = not (stamp.is_suggestion and is_accepted)
            if is_reverted and not was_imported:
                continue
            value = stamp.label
        is_rated = origin == SUGGESTED and row.cell("confidence")
        label = Label(
            subject.id,
            None if value.lower() == CLEAR else value,
            origin if is_exported else "manual",
            row.number("confidence") if is_rated else None,
        )
        try:
            if label.label and row.has(SCREENING_RANK):
                label = replace(label, label=spell_decision(label.label))
            yield _Edit(subject, labelling.checked(label), is_reverted)
        except SearcherError as error:
            plan.conflicts.append(Conflict(subject.id, value[:80], row.place, str(error)))
            plan.unsaved += 1


def _plan_document(
    plan: LabelPlan, id: str, edits: list[_Edit], decisions: Decisions, overrule: bool
) -> None:
    edits = [edit for edit in edits if not (edit.is_reverted or _was_written(edit, decisions))] or [
        edit for edit in edits if edit.is_reverted and _is_outdated(edit, decisions)
    ]
    plan.unsaved += len({edit.label.label for edit in edits if not _is_saved(edit, decisions)})
    manual = [edit for edit in edits if edit.label.origin == "manual"]
    if len({edit.label.label for edit in manual}) > 1:
        plan.conflicts += [edit.conflict("another row gives it another label") for edit in manual]
    elif edits:
        edit = (manual or edits)[-1]
        if manual and decisions.manual[-1:] == (edit.label.label,):
            return
        if manual and not overrule and (reason := _objection(edit, decisions)):
            plan.conflicts.append(edit.conflict(reason))
        else:
            plan.labels.append(
                Label(id, edit.label.label, edit.label.origin, edit.label.confidence)
            )
            plan.row_keys |= {edit.subject.stamp.row_key} if edit.subject.stamp else set()


def _is_outdated(edit: _Edit, decisions: Decisions) -> bool:
    return bool(edit.subject.stamp and edit.subject.stamp.decided_since(decisions))


def _was_written(edit: _Edit, decisions: Decisions) -> bool:
    """Return whether a result's row without a stamp shows a label that the index gave it."""
    subject, label = edit.subject, edit.label.label
    if subject.stamp or not is_result(subject.row) or label is None:
        return False
    if subject.cell(LABEL_STATUS).lower() == SUGGESTED and label in decisions.suggested:
        return True
    return label in decisions.clustered or is_resaved(decisions.standing or "", label)


def _is_saved(edit: _Edit, decisions: Decisions) -> bool:
    """Return whether the index has held this decision, even if a later one has replaced it."""
    label, stamp = edit.label.label, edit.subject.stamp
    if edit.label.origin != "manual":
        return True
    if label == decisions.standing:
        is_computed = decisions.suggested or decisions.clustered
        return label is not None or bool(decisions.manual) or not is_computed
    if stamp:
        return label in stamp.decided_since(decisions)
    return label in decisions.manual or (label is not None and label == decisions.source)


def _objection(edit: _Edit, decisions: Decisions) -> str | None:
    """Return why applying the edit could overwrite somebody's decision, if it could."""
    subject, stamp = edit.subject, edit.subject.stamp
    newer = stamp.decided_since(decisions) if stamp else decisions.manual
    if newer and newer[-1] != edit.label.label:
        when = "since the sheet was written" if stamp else "by hand"
        what = "cleared" if newer[-1] is None else f"labelled {newer[-1]!r}"
        return f"it has been {what} {when}"
    is_marked = subject.cell(LABEL_STATUS).lower() == SUGGESTED
    if not stamp and is_marked and (subject.row.has("neighbors") or not decisions.suggested):
        return f"it is marked {SUGGESTED}. To accept it, type {CONFIRMED} in {LABEL_STATUS}"
    return None
