"""`Index.screening` serves a reviewer who reads records, and includes or excludes each."""

from pathlib import Path

from searcher.api.options import StrPath
from searcher.feedback.decisions import Decision
from searcher.screening import history
from searcher.screening.progress import count_for_prisma, measure_progress
from searcher.screening.queue import Queue
from searcher.screening.results import (
    PrismaCount,
    ScreeningDecision,
    ScreeningProgress,
    ScreeningRecord,
)
from searcher.screening.stopping import STOPPING_CONFIDENCE, STOPPING_RECALL
from searcher.search.engine import Engine


class Screening:
    """Screens the index's documents as the records of one review.

    A decision is a label: `include`, `exclude` or `skip`. So it is stored at once, and it is in
    filters, sheets and backups like any other.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._queue = engine, Queue(engine)

    def next(self, count: int = 1, *, about: str | None = None) -> list[ScreeningRecord]:
        """Return the unread records that are likeliest to be included. Nothing is changed.

        `Index.write_results` makes a sheet of them, and `Labels.import_sheet` brings it back.

        Args:
            count: The most records to return.
            about: A description of the review, which counts as one included record. Without it
                or any include, the most typical records come first.

        Returns:
            The records in the order of reading, or none if all are decided. Those that were
            skipped come last, or first once the stopping test is passed.

        Raises:
            NoWordsError: `about` has no words.
            SearcherError: The index is missing or empty, or has over 200,000 records.
        """
        return self._queue.peek(count, about)

    def decide(self, id: str, decision: Decision | str) -> ScreeningDecision:
        """Store the decision about one record, and return it. A later decision replaces it.

        Args:
            id: The record's id.
            decision: `include`, `exclude` or `skip`, perhaps with a reason: `exclude: no control`.

        Raises:
            UnknownIdError: No record has the id.
            SearcherError: The decision is none of the three.
        """
        return history.decide(self._engine, id, decision)

    def undo(self, id: str | None = None) -> ScreeningDecision | None:
        """Take back the latest decision. Other changes of labels stay, even later ones.

        Args:
            id: Take back this record's latest decision, whatever was decided since.

        Returns:
            The decision that was taken back, or None if there was none.

        Raises:
            SearcherError: It was given with other labels, which only `Labels.undo` takes back.
        """
        return history.undo(self._engine, id)

    def decisions(self) -> list[ScreeningDecision]:
        """Return the decision about each record, in the order of reading.

        Raises:
            SearcherError: The index is missing or empty.
        """
        decided = history.read_history(self._engine).decided
        return [ScreeningDecision(x.entry.id, x.entry.title, x.decision) for x in decided]

    def progress(
        self, *, recall: float = STOPPING_RECALL, confidence: float = STOPPING_CONFIDENCE
    ) -> ScreeningProgress:
        """Return what has been read and found, and whether it is safe to stop.

        Args:
            recall: The share of the includes that must have been found.
            confidence: How sure the stopping test must be of that.

        Raises:
            SearcherError: The index is missing or empty, or a share is not between 0 and 1.
        """
        return measure_progress(self._engine, self._queue, recall, confidence)

    def prisma(self) -> list[PrismaCount]:
        """Return the counts for a PRISMA 2020 flow diagram, if screening were to stop now.

        Raises:
            SearcherError: The index is missing or empty.
        """
        return count_for_prisma(self._engine)

    def draw_curve(self, path: StrPath) -> None:
        """Draw the recall curve. This needs the extra `plot`.

        Args:
            path: The picture to write. Its ending, such as .png or .svg, gives the format.

        Raises:
            SearcherError: The extra is not installed, or the ending is unknown.
        """
        from searcher.evaluation.drawing import draw_recall

        progress = self.progress()
        draw_recall(progress.found_at, progress.read, progress.total, Path(path))
