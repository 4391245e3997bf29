"""Counts what has been read and found, for the reviewer and for the PRISMA diagram."""

from collections import Counter
from math import floor
from pathlib import PurePath

from index.base.parallel import on_one_thread
from searcher.feedback.decisions import EXCLUDE, INCLUDE, SKIP
from searcher.screening.history import History, read_history
from searcher.screening.queue import Queue
from searcher.screening.results import PrismaCount, ScreeningProgress
from searcher.screening.stopping import StoppingTest
from searcher.search.engine import Engine, retry_on_removal


@retry_on_removal
@on_one_thread()
def measure_progress(
    engine: Engine, queue: Queue, recall: float, confidence: float
) -> ScreeningProgress:
    with engine.ranker() as ranker:
        ranker.require_documents()
        history = History.read(ranker.snapshot, engine.collection.annotations)
        test, skipped = history.test(recall, confidence), len(history.having(SKIP))
        to_read = test.to_read
        overdue = 0 if to_read else queue.count_overdue(ranker.snapshot, history)
    read = [each for each in history.decided if each.decision != SKIP]
    found_at = tuple(place for place, each in enumerate(read, 1) if each.decision == INCLUDE)
    return ScreeningProgress(
        total=len(history.works.doc_ids),
        duplicates=len(history.works.duplicates),
        read=len(read),
        included=len(found_at),
        excluded=len(read) - len(found_at),
        skipped=skipped,
        unread=test.unread,
        excluded_in_bulk=len(read) - len(test.is_included),
        found_at=found_at,
        since_last_include=len(read) - max(found_at, default=0),
        recall=recall,
        confidence=confidence,
        p_value=test.p_value,
        assured_recall=test.assured_recall,
        to_read=to_read,
        overdue=overdue,
        can_stop=not (to_read or skipped or overdue),
        verdict=_give_verdict(test, to_read, skipped, overdue),
    )


def count_for_prisma(engine: Engine) -> list[PrismaCount]:
    """Return the boxes of the diagram, as far as the screening of titles and abstracts goes."""
    history, removals = read_history(engine), engine.collection.annotations.removals()
    removed = [x for x in removals if x.sketch and not x.is_absent]  # records, and not whole tables
    files = engine.collection.source_files(engine.stored_ids(None))
    files += [each.file for each in removed]
    # A folder of papers is one source, and not a source for each paper.
    exports = {file: count for file, count in Counter(files).items() if file and count > 1}
    included, excluded = len(history.having(INCLUDE)), len(history.having(EXCLUDE))
    boxes = [
        ("Records identified", len(files)),
        *(
            (f"Records identified in {PurePath(file).name}", n)
            for file, n in sorted(exports.items())
        ),
        ("Duplicate records removed", len(history.works.duplicates)),
        ("Records marked as ineligible by automation tools", len(history.unread)),
        ("Records removed for other reasons", len(removed)),
        ("Records awaiting a decision", len(history.having(SKIP))),
        ("Records screened", included + excluded),
        ("Records excluded", excluded),
        ("Reports sought for retrieval", included),
    ]
    return [PrismaCount(*box) for box in boxes]


def _give_verdict(test: StoppingTest, to_read: int, skipped: int, overdue: int) -> str:
    sure = f"with {100 * test.confidence:g}% confidence"
    if to_read:
        goal = f"{100 * test.recall:g}% recall"
        return f"Keep going: {to_read:,} more excludes in a row would show {goal}."
    if skipped:
        return f"Decide what you skipped ({skipped:,}) before you stop."
    if overdue:
        return f"Keep going: {overdue:,} unread would rank above half of your excludes."
    if not test.unread:
        return "You have read every record."
    if not test.found:
        return f"You can stop: {sure}, no record is to be included."
    assured = floor(100 * test.assured_recall + 1e-9)
    return f"You can stop: {sure}, you have found at least {assured}% of the includes."
