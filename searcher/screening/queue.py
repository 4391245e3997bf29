"""Orders the unread records, the likeliest include first, from all the decisions so far."""

import numpy as np

from index.base.arrays import DocId, DocIds, Vector
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.store.collection import Candidates, Snapshot
from searcher.feedback.decisions import EXCLUDE, INCLUDE
from searcher.feedback.learner.relevance import MAX_CACHED, Embedded, Relevance, Rows
from searcher.screening.history import History
from searcher.screening.marks import Contrast
from searcher.screening.results import ScreeningRecord
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.hits import best
from searcher.search.ranking import SCORE_DECIMALS


class Queue:
    """Ranks an index's unread records. It keeps their rows from one call to the next."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._embedded: tuple[str, Embedded] | None = None

    @retry_on_removal
    @on_one_thread()
    def peek(self, count: int, about: str | None) -> list[ScreeningRecord]:
        """Return the next records. `about` describes the review, and counts as an include."""
        if count < 1:
            raise SearcherError(f"the count is {count}", "Ask for at least 1 record")
        with self._engine.ranker() as ranker:
            ranker.require_documents()
            snapshot, embedded = ranker.snapshot, self._load(ranker.snapshot)
            history = History.read(snapshot, self._engine.collection.annotations)
            wanted = embedded.take(history.having(INCLUDE))
            if about is not None:
                wanted = Rows.join([wanted, embedded.space.embed(ranker.analyse_query(about))])
            unwanted = embedded.take(history.having(EXCLUDE))
            model = Relevance.fit(embedded.space, wanted, unwanted)
            scores = model.score(embedded.rows).round(SCORE_DECIMALS)
            doc_ids = _choose(snapshot, history, scores[embedded.find(history.unread)], count)
            rows, documents = embedded.find(doc_ids), snapshot.documents(doc_ids)
            profile = snapshot.profile
        records, contrast = [], Contrast.fit(embedded.space, wanted, unwanted) if wanted else None
        for rank, (row, each) in enumerate(zip(rows, documents, strict=True), 1):
            own = embedded.rows.take(row[None])
            marks = (
                contrast.mark(each.text, own, profile.language_of(each.text)) if contrast else ()
            )
            content = each.id, each.title, each.text, each.metadata
            is_skipped = embedded.doc_ids[row] not in history.unread
            records.append(ScreeningRecord(rank, *content, float(scores[row]), is_skipped, marks))
        return records

    def count_overdue(self, snapshot: Snapshot, history: History) -> int:
        """Return how many unread records rank above the median of those that were excluded.

        One who reads the likeliest first leaves none. Any that there are came with a newer export,
        or were passed over, so the stopping test knows nothing of them.
        """
        sample = [x.work for x in history.decided if x.is_evidence and x.decision == EXCLUDE]
        if not (sample and len(history.unread)):
            return 0
        embedded = self._load(snapshot)
        examples = (embedded.take(history.having(each)) for each in (INCLUDE, EXCLUDE))
        scores = Relevance.fit(embedded.space, *examples).score(embedded.rows)
        median = np.median(scores[embedded.find(np.array(sample, DocId))])
        return int((scores[embedded.find(history.unread)] > median).sum())

    def _load(self, snapshot: Snapshot) -> Embedded:
        if len(snapshot) > MAX_CACHED:
            raise SearcherError(
                f"the index has {len(snapshot):,} records",
                f"Give the review an index of its own, with at most {MAX_CACHED:,}",
            )
        loaded = self._embedded
        if loaded is None or loaded[0] != snapshot.version:
            loaded = self._embedded = snapshot.version, Embedded.load(snapshot, snapshot.doc_ids())
        return loaded[1]


def _choose(snapshot: Snapshot, history: History, scores: Vector, count: int) -> DocIds:
    """Return the next works, given the scores of the unread ones."""
    (ranked,) = best(snapshot, [Candidates(history.unread, scores)], count)
    fresh, skipped = [doc_id for _, _, doc_id in ranked], history.list_skipped()
    # A skipped record comes back when nothing else stands between the reviewer and stopping.
    are_due = bool(skipped) and history.test().is_passed
    return np.array((skipped + fresh if are_due else fresh + skipped)[:count], DocId)
