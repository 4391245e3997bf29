"""The types of the results that `Index.screening` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from searcher.feedback.decisions import Decision
from searcher.results import Mark


@dataclass(frozen=True)
class ScreeningRecord:
    """A record that awaits a decision.

    Attributes:
        rank: Its place in the order of reading, from 1.
        score: How like the included records it is, from 0 to 1. It is not a probability.
        skipped: Whether it was skipped before, and has come back.
        marks: The words of `text` that speak `for` or `against` including it, in order.
    """

    rank: int
    id: str
    title: str | None
    text: str
    metadata: Mapping[str, Any]
    score: float
    skipped: bool
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class ScreeningDecision:
    """What was decided about a record."""

    id: str
    title: str | None
    decision: Decision


@dataclass(frozen=True)
class ScreeningProgress:
    """What has been read and found, and whether that is enough.

    Attributes:
        total: The number of records to screen, without duplicates.
        duplicates: The number of records that are hidden, because they repeat another.
        read: The number of records that were included or excluded.
        skipped: The number that were put off. They are neither read nor unread.
        excluded_in_bulk: The number of excludes that were not made one by one, and so are no
            evidence that few includes remain.
        found_at: The recall curve: how many records had been read when each include was found.
        since_last_include: The number of records that were excluded after the latest include.
        recall: The share of the includes that is to be found.
        confidence: How sure the test must be of that.
        p_value: The chance of finding so few includes lately, if that share had not been found.
        assured_recall: The share that has been found at least, with that confidence.
        to_read: How many more records must be excluded in a row before the test is passed.
        overdue: Once it is passed, how many unread records rank above the median exclude, as
            those of a newer export may.
        can_stop: Whether the test is passed, and no record is skipped or overdue.
        verdict: The same in a sentence.
    """

    total: int
    duplicates: int
    read: int
    included: int
    excluded: int
    skipped: int
    unread: int
    excluded_in_bulk: int
    found_at: tuple[int, ...]
    since_last_include: int
    recall: float
    confidence: float
    p_value: float
    assured_recall: float
    to_read: int
    overdue: int
    can_stop: bool
    verdict: str


@dataclass(frozen=True)
class PrismaCount:
    """The number in one box of a PRISMA 2020 flow diagram."""

    box: str
    records: int
