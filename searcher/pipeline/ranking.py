"""A query's way through one snapshot: analyse, candidates, rerank, present."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from index.analysis.batch import Batch
from index.backends.collection import Entry, Filter, Snapshot
from index.base.arrays import Vector, sizes_of, union
from index.base.doc_ids import DocId, DocIds
from index.base.errors import SearcherError
from index.base.threads import on_one_thread
from index.ingest.readers import id_of_argument
from rerank.common.measure import Measure
from searcher.pipeline.explaining import best_passages, explain
from searcher.results import Hit, Passage

SCORE_DECIMALS = 6  # single precision has no more, and equal scores must tie


class NoWordsError(SearcherError):
    """A text has nothing to search for."""


@dataclass(frozen=True)
class Request:
    """All of a search but its query."""

    top: int = 10
    doc_filter: Filter = field(default_factory=Filter)
    like: tuple[str, ...] = ()
    """Texts."""
    unlike: tuple[str, ...] = ()
    rerank: bool = True
    min_score: float | None = None
    explain: bool = False
    fold_copies: bool = False

    def __post_init__(self) -> None:
        if self.top < 1:
            raise SearcherError(f"top is {self.top}. Ask for at least 1 document")
        if not self.rerank and (self.like or self.unlike):
            raise SearcherError("like and unlike steer the reranker. Leave reranking on")

    @property
    def keeps_measure_scale(self) -> bool:
        """Whether hits get the measure's scores, and not BM25's or ones that `unlike` lowered."""
        return self.rerank and not self.unlike


@dataclass(frozen=True)
class Ranker:
    snapshot: Snapshot
    measure: Measure
    choice: str
    """The measure's name or the text of its model: a key for what is derived with it."""

    def analyse_query(self, text: str) -> Batch:
        query = self.snapshot.analyse([text])
        require_words(query, text)
        return query

    def require_documents(self) -> None:
        if not len(self.snapshot):
            raise SearcherError("the index is empty. Add documents with: searcher index FOLDER")

    def doc_ids_of(self, ids: Sequence[str]) -> DocIds:
        return find_doc_ids(self.snapshot, ids)

    def weak_score(self, request: Request) -> float | None:
        """A best score below this is no good match. None if the scores cannot tell."""
        return self.measure.weak_score if request.keeps_measure_scale else None

    @on_one_thread()
    def scored(
        self, query: Batch, request: Request, without: int | None = None
    ) -> tuple[DocIds, Vector, Batch]:
        """The candidates' keys, their scores, and their batch, in no order."""
        self.require_documents()
        for_ten = (self.measure if request.keeps_measure_scale else Measure).candidate_count
        count = for_ten * max(request.top, 10) // 10
        found = self.snapshot.candidates(query, count, request.doc_filter)
        keys, likes = found.doc_ids, [self.analyse_query(text) for text in request.like]
        for like in likes:
            keys = union(keys, self.snapshot.candidates(like, count, request.doc_filter).doc_ids)
        wanted = keys != without
        keys = keys[wanted]
        batch = self.snapshot.batch(keys)
        if not request.rerank or not len(keys):
            scores = found.scores[wanted] if len(keys) else np.empty(0)
        else:
            scores = self.measure.score(query, batch)[0]
            if likes:  # together they count for as much as the query
                scores = (scores + self.measure.score(Batch.join(likes), batch).mean(axis=0)) / 2
            for text in request.unlike:
                unwanted = self.measure.score(self.analyse_query(text), batch)[0]
                scores = scores * (1 - unwanted).clip(0)
        return keys, scores.astype(np.float64).round(SCORE_DECIMALS), batch

    def best(
        self, keys: DocIds, scores: Vector, top: int, min_score: float | None = None
    ) -> dict[int, Entry]:
        """By their places in `keys`, the best first. Ties break by id."""
        floor = -np.inf if min_score is None else min_score
        if len(scores) > top:
            floor = max(floor, np.sort(scores)[-top])
        rows = (scores >= floor).nonzero()[0]
        entries = zip(rows.tolist(), self.snapshot.entries(keys[rows]), strict=True)
        return dict(sorted(entries, key=lambda row: (-scores[row[0]], row[1].id))[:top])

    @on_one_thread()
    def hits(self, query: Batch, request: Request, without: int | None = None) -> list[Hit]:
        keys, scores, batch = self.scored(query, request, without)
        wanted = len(keys) if request.fold_copies else request.top
        entries = self.best(keys, scores, wanted, request.min_score)
        ranked = list(entries)
        copies: dict[int, list[int]] = {row: [] for row in ranked}
        if request.fold_copies:
            from searcher.applications.duplicates import fold_copies

            copies = fold_copies(batch, ranked)
        shown = {row: entries[row] for row in list(copies)[: request.top]}
        hits, passages = [], self._passages(query, keys, batch, shown)
        for rank, (row, entry) in enumerate(shown.items(), 1):
            passage, explanation = passages.get(row), None
            if request.explain:
                explanation = explain(
                    query,
                    self.snapshot.batch(keys[row : row + 1]),
                    self.measure,
                    self.snapshot.knowledge,
                )
            folded = tuple(entries[copy].id for copy in copies[row])
            described = (entry.title, entry.label, entry.path, passage, explanation, folded)
            hits.append(Hit(rank, entry.id, float(scores[row]), *described))
        return hits

    def _passages(
        self, query: Batch, keys: DocIds, batch: Batch, shown: dict[int, Entry]
    ) -> dict[int, Passage]:
        """Of the hits that are long, or have pages."""
        sizes = sizes_of(batch.offsets)
        rows = [row for row, entry in shown.items() if sizes[row] > 1 or entry.has_pages]
        if not rows:
            return {}
        analysed, documents = batch.take(np.array(rows)), self.snapshot.documents(keys[rows])
        found = zip(rows, best_passages(query, analysed, documents, self.snapshot), strict=True)
        return {row: passage for row, passage in found if sizes[row] > 1 or passage.page}

    def search(self, text: str, request: Request) -> list[Hit]:
        return self.hits(self.analyse_query(text), request)

    def related(self, id: str, request: Request) -> list[Hit]:
        keys = self.doc_ids_of([id])
        return self.hits(self.snapshot.batch(keys), request, without=int(keys[0]))


def require_words(analysed: Batch, text: str, name: str = "the query") -> None:
    if not text.strip():
        raise NoWordsError(f"{name} is empty. Give it some text")
    if not len(analysed.views.words.terms) and not len(analysed.views.concepts.terms):
        raise NoWordsError(
            f"{name} has only stop words and punctuation. Add words that say what it is about"
        )


def find_doc_ids(snapshot: Snapshot, ids: Sequence[str]) -> DocIds:
    """Each id may also be a relative path to an indexed file."""
    keys = []
    for id, key in zip(ids, snapshot.doc_ids_of(ids), strict=True):
        if key is None and (path := id_of_argument(id)):
            (key,) = snapshot.doc_ids_of([path])
        if key is None:
            raise SearcherError(
                f"no document {id!r} in the index. List the ids with: searcher export"
            )
        keys.append(key)
    return np.array(keys, DocId)
