"""Searching one snapshot: analyse the query, retrieve candidates, rerank, and build hits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from index.analysis.batch import Batch
from index.backends.collection import Entry, Filter, Snapshot
from index.base.arrays import Vector, sizes_of, union
from index.base.doc_ids import DocId, DocIds
from index.base.errors import SearcherError
from index.base.threads import on_one_thread
from index.ingest.readers import id_of_argument
from index.text.tokens import Tokens
from rerank.common.measure import Measure
from searcher.pipeline.excerpts import span_of, with_excerpt
from searcher.pipeline.passages import best_passages
from searcher.results import Hit, Passage

SCORE_DECIMALS = 6  # single precision has no more, and equal scores must tie
MAX_WIDENING = 10  # each like adds as many candidates as the query has, up to this many times
MAX_UNLIKES = 5  # that lower one document's score: a product of hundreds would round to 0
MIN_FOLDED, FOLDED_PER_HIT = 1_000, 10  # the best documents, among which copies are sought


class NoWordsError(SearcherError):
    """A text has nothing to search for."""

    @classmethod
    def about(cls, text: str, name: str = "the query") -> "NoWordsError":
        if not text.strip():
            return cls(f"{name} is empty. Give it some text")
        return cls(
            f"{name} has only stop words and punctuation. Add words that say what it is about"
        )


class UnknownIdError(SearcherError):
    """No document in the index has the id."""


@dataclass(frozen=True)
class Request:
    """The options of a search."""

    top: int = 10
    doc_filter: Filter = field(default_factory=Filter)
    like: tuple[str, ...] = ()
    """Texts, as in `unlike`."""
    unlike: tuple[str, ...] = ()
    rerank: bool = True
    min_score: float | None = None
    explain: bool = False
    fold_copies: bool = False
    excerpts: bool = False
    margin: bool = False

    def __post_init__(self) -> None:
        if self.top < 1:
            raise SearcherError(f"top is {self.top}. Ask for at least 1 document")
        if not self.rerank and (self.like or self.unlike):
            raise SearcherError("like and unlike steer the reranker. Leave reranking on")
        if self.margin and (self.like or self.unlike or not self.rerank):
            raise SearcherError("a margin needs plain scores. Rerank, without like and unlike")


@dataclass(frozen=True)
class Ranker:
    """A snapshot and a measure. Use it only inside the block of `Engine.ranker`."""

    snapshot: Snapshot
    measure: Measure
    choice: str
    """The measure's name or the text of its model: a key for what is derived with it."""
    exact_ids: bool = False
    """As for `find_doc_ids`."""

    def analyse_query(self, text: str) -> Batch:
        query = self.snapshot.analyse([text])
        require_words(query, text)
        return query

    def require_documents(self) -> None:
        if not len(self.snapshot):
            raise SearcherError("the index is empty. Add documents with: searcher index FOLDER")

    def doc_ids_of(self, ids: Sequence[str]) -> DocIds:
        return find_doc_ids(self.snapshot, ids, exact=self.exact_ids)

    def weak_score(self, *, rerank: bool = True, has_unlike: bool = False) -> float | None:
        """A best score below this is no good match. None for BM25's, or those `unlike` lowered."""
        return self.measure.weak_score if rerank and not has_unlike else None

    @on_one_thread()
    def scored(
        self, query: Batch, request: Request, without: DocId | None = None
    ) -> tuple[DocIds, Vector, Batch]:
        """The candidates, their scores and their batch, unsorted. `without` is left out."""
        self.require_documents()
        # A measure's own count assumes that it alone orders the hits.
        orders = self.measure if request.rerank and not request.unlike else Measure
        count = orders.candidate_count * max(request.top, 10) // 10
        found = self.snapshot.candidates(query, count, request.doc_filter)
        doc_ids, likes = found.doc_ids, self._analyse_examples(request.like)
        if likes:
            from searcher.pipeline.rocchio import centroid_query

            more = count * min(len(likes), MAX_WIDENING)
            near = self.snapshot.candidates(centroid_query(likes), more, request.doc_filter)
            doc_ids = union(doc_ids, near.doc_ids)
        wanted = doc_ids != without
        doc_ids = doc_ids[wanted]
        batch = self.snapshot.batch(doc_ids)
        if not request.rerank or not len(doc_ids):
            scores = found.scores[wanted] if len(doc_ids) else np.empty(0)
        else:
            scores = self.measure.score(query, batch)[0]
            if likes:  # together they count for as much as the query
                scores = (scores + self.measure.score(likes, batch).mean(axis=0)) / 2
            if unlikes := self._analyse_examples(request.unlike):
                nearest = np.sort(self.measure.score(unlikes, batch), axis=0)[-MAX_UNLIKES:]
                scores = scores * (1 - nearest).clip(0).prod(axis=0)
        return doc_ids, scores.astype(np.float64).round(SCORE_DECIMALS), batch

    def _analyse_examples(self, texts: Sequence[str]) -> Batch | None:
        return require_examples(self.snapshot.analyse(texts)) if texts else None

    def best(
        self, doc_ids: DocIds, scores: Vector, top: int, min_score: float | None = None
    ) -> dict[int, Entry]:
        """The top entries, keyed by position in `doc_ids`, the best first. Ties break by id."""
        floor = -np.inf if min_score is None else min_score
        if len(scores) > top:
            floor = max(floor, np.sort(scores)[-top])
        rows = (scores >= floor).nonzero()[0]
        entries = zip(rows.tolist(), self.snapshot.entries(doc_ids[rows]), strict=True)
        return dict(sorted(entries, key=lambda row: (-scores[row[0]], row[1].id))[:top])

    @on_one_thread()
    def hits(self, query: Batch, request: Request, without: DocId | None = None) -> list[Hit]:
        doc_ids, scores, batch = self.scored(query, request, without)
        shown, hits = self.ranked(doc_ids, scores, request)
        return self.detailed(query, request, doc_ids, batch, shown, hits)

    def ranked(
        self, doc_ids: DocIds, scores: Vector, request: Request
    ) -> tuple[dict[int, Entry], list[Hit]]:
        """The hits' entries, as `best` gives them, and the hits without `detailed`'s parts."""
        wanted, floor = request.top, request.min_score
        if request.fold_copies:
            wanted = max(MIN_FOLDED, FOLDED_PER_HIT * request.top)
        if not request.rerank:  # a candidate that only its vector found has no BM25 score
            floor = max(floor or 0, 10**-SCORE_DECIMALS / 2)
        entries = self.best(doc_ids, scores, wanted, floor)
        ranked = list(entries)
        copies: dict[int, list[int]] = {row: [] for row in ranked}
        if request.fold_copies:
            from searcher.pipeline.copies import fold_copies

            copies = fold_copies(self.snapshot.batch(doc_ids[ranked]), ranked)
        shown = {row: entries[row] for row in list(copies)[: request.top]}
        return shown, [
            Hit(
                *(rank, entry.id, float(scores[row]), entry.title, entry.label, entry.path),
                copies=tuple(entries[copy].id for copy in copies[row]),
                suggested=entry.suggested,
            )
            for rank, (row, entry) in enumerate(shown.items(), 1)
        ]

    def detailed(
        self,
        query: Batch,
        request: Request,
        doc_ids: DocIds,
        batch: Batch,
        shown: dict[int, Entry],
        hits: list[Hit],
    ) -> list[Hit]:
        """With their passages, and the explanations or excerpts that the request asks for."""
        passages = self._passages(query, doc_ids, batch, shown)
        hits = [
            replace(hit, passage=passages[row]) if row in passages else hit
            for row, hit in zip(shown, hits, strict=True)
        ]
        if request.explain:
            return self._explained(query, request, doc_ids[list(shown)], hits)
        if request.excerpts:
            documents = self.snapshot.documents(doc_ids[list(shown)])
            language = self.snapshot.knowledge.language
            pairs = zip(hits, documents, strict=True)
            return [with_excerpt(hit, document, query, language) for hit, document in pairs]
        return hits

    def _explained(
        self, query: Batch, request: Request, doc_ids: DocIds, hits: list[Hit]
    ) -> list[Hit]:
        from searcher.pipeline.explaining import explain, named_in, steered
        from searcher.pipeline.shown_concepts import ShownConcepts

        snapshot, shown, explained = self.snapshot, ShownConcepts.of(self.snapshot), []
        likes = self._analyse_examples(request.like)
        for at, (hit, document) in enumerate(zip(hits, snapshot.documents(doc_ids), strict=True)):
            analysed = snapshot.batch(doc_ids[at : at + 1])
            why = explain(query, analysed, self.measure, shown)
            if not request.rerank:  # the score is not the measure's
                why = replace(why, evidence={})
            elif why.evidence and (request.like or request.unlike):
                liked = None if likes is None else float(self.measure.score(likes, analysed).mean())
                why = steered(why, hit.score, liked, has_unlike=bool(request.unlike))
            hit = replace(hit, explanation=why)
            named = named_in(document.text, span_of(hit, document), why, snapshot)
            explained.append(with_excerpt(hit, document, query, shown.knowledge.language, named))
        return explained

    def _passages(
        self, query: Batch, doc_ids: DocIds, batch: Batch, shown: dict[int, Entry]
    ) -> dict[int, Passage]:
        """The best passage of each hit that is long or has pages."""
        sizes = sizes_of(batch.offsets)
        rows = [row for row, entry in shown.items() if sizes[row] > 1 or entry.has_pages]
        if not rows:
            return {}
        analysed, documents = batch.take(np.array(rows)), self.snapshot.documents(doc_ids[rows])
        found = zip(rows, best_passages(query, analysed, documents, self.snapshot), strict=True)
        return {row: passage for row, passage in found if sizes[row] > 1 or passage.page}

    def misses_every_word(self, text: str) -> bool:
        """Whether the text has words, and no document has any of them."""
        words = Tokens.of([text], self.snapshot.knowledge.language).words.terms
        if not len(words) or self.snapshot.frequencies("words", words).any():
            return False
        # Frequencies leave out names and tags, and may be estimates. A search settles it.
        found = self.snapshot.candidates(self.snapshot.analyse([text]), Request.top, Filter())
        return not np.isin(self.snapshot.batch(found.doc_ids).whole.words.terms, words).any()

    def related(self, id: str, request: Request) -> list[Hit]:
        doc_ids = self.doc_ids_of([id])
        return self.hits(self.snapshot.batch(doc_ids), request, without=doc_ids[0])


def has_words(analysed: Batch) -> bool:
    return bool(len(analysed.views.words.terms) or len(analysed.views.concepts.terms))


def require_words(analysed: Batch, text: str, name: str = "the query") -> None:
    if not has_words(analysed):
        raise NoWordsError.about(text, name)


def require_examples(analysed: Batch) -> Batch:
    """One without words does not spoil the rest."""
    if not has_words(analysed):
        raise SearcherError("the examples have only stop words and punctuation. Choose others")
    return analysed


def find_doc_ids(snapshot: Snapshot, ids: Sequence[str], *, exact: bool) -> DocIds:
    """Unless `exact`, an id may also be a relative path to an indexed file."""
    doc_ids = []
    for id, doc_id in zip(ids, snapshot.doc_ids_of(ids), strict=True):
        if doc_id is None and exact:
            raise UnknownIdError(f"no document has the id {id!r}. It may have been removed")
        if doc_id is None and (path := id_of_argument(id)):
            (doc_id,) = snapshot.doc_ids_of([path])
        if doc_id is None:
            raise UnknownIdError(
                f"no document {id!r} in the index. List the ids with: searcher export"
            )
        doc_ids.append(doc_id)
    return np.array(doc_ids, DocId)
