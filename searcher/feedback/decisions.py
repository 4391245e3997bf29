"""The labels that are a reviewer's decisions, and the ways in which people type them."""

import re
from typing import Final, Literal

from index.base.errors import SearcherError

Decision = Literal["include", "exclude", "skip"]

INCLUDE: Final = "include"
EXCLUDE: Final = "exclude"
SKIP: Final = "skip"
SCREENING_RANK = "screening_rank"
"""The column that marks a screening sheet, and gives the order in which its rows are read."""

_SPELLINGS: dict[Decision, tuple[str, ...]] = {
    INCLUDE: ("i", "in", "incl", "y", "yes", "1", "1.0", "true", "relevant"),
    EXCLUDE: ("e", "ex", "excl", "out", "n", "no", "0", "0.0", "false", "irrelevant"),
    SKIP: ("s", "?", "maybe", "unsure"),
}
_SHORT_FORMS = {spelling: decision for decision, own in _SPELLINGS.items() for spelling in own}
_LABEL = re.compile(r"(?i)(?:(include)d?|(exclude)d?|(skip)(?:ped)?)(?:\s*[-:;,.–]\s*(.*))?")


def read_decision(label: str | None) -> Decision | None:
    """Return the decision that a label states, such as `Included` or `exclude: no control`."""
    match = _LABEL.fullmatch(label or "")
    return match and (INCLUDE if match[1] else EXCLUDE if match[2] else SKIP)


def spell_decision(typed: str) -> str:
    """Return the label for what was typed as a decision, such as `y`. A reason is kept."""
    text = typed.strip()
    if match := _LABEL.fullmatch(text):
        return ": ".join(filter(None, [read_decision(text), match[4]]))
    if text.lower() not in _SHORT_FORMS:
        raise SearcherError(f"{typed!r} is not a decision", "Type include, exclude or skip")
    return _SHORT_FORMS[text.lower()]
