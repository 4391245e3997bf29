"""What indexing chose and what it skipped, in a few lines however many files there are."""

from collections import defaultdict
from collections.abc import Sequence

from searcher import Outcome
from searcher.cli.output import counted, say, shown_path

MAX_NAMED_FILES = 3  # in one line
MAX_NOTES = 5
MAX_RECORDS_REASON_LENGTH = 300  # it lists up to twenty records


def say_notes_and_skips(outcomes: Sequence[Outcome], verbose: bool = False) -> None:
    """A line for each note and for each kind of skip, or with `verbose` for each file."""
    notes: defaultdict[object, list[Outcome]] = defaultdict(list)
    skips: defaultdict[object, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.note:
            notes[outcome.source if verbose else outcome.note].append(outcome)
        if outcome.reason:
            is_whole = outcome.status == "skipped"
            skips[outcome.source if verbose else (outcome.kind, is_whole)].append(outcome)

    is_abridged = len(notes) > MAX_NOTES
    for group in list(notes.values())[: None if verbose else MAX_NOTES]:
        say(f"{_files(group)}: {group[0].note}")
    for group in skips.values():
        first, reason = group[0], group[0].reason or ""
        part = "" if first.status == "skipped" else "records of "
        if part and not verbose and len(reason) > MAX_RECORDS_REASON_LENGTH:
            reason, is_abridged = f"{reason[:MAX_RECORDS_REASON_LENGTH]}...", True
        if any(other.reason != first.reason for other in group):
            reason, is_abridged = f"for the first, {reason}", True
        is_abridged |= len(group) > MAX_NAMED_FILES
        lacks_a_part = part and first.kind in ("partly read", "secret")
        say(f"skipped {'part of ' if lacks_a_part else part}{_files(group)}: {reason}")
    if is_abridged and not verbose:
        say("for every file and its reason, run: searcher index --verbose")


def _files(group: Sequence[Outcome]) -> str:
    named = ", ".join(shown_path(outcome.source) or "" for outcome in group[:MAX_NAMED_FILES])
    return (
        named if len(group) <= MAX_NAMED_FILES else f"{counted(len(group), 'file')} ({named}, ...)"
    )
