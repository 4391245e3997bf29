"""Searching one snapshot for a block of queries: retrieve candidates, and rerank them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Ints, Vector, owners_of, reduce_rows, sizes_of, union
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.readers import id_of_argument
from index.store.collection import Candidates, Filter, Snapshot
from index.text.tokens import Tokens
from rerank.common.chunks import runs_within
from rerank.common.measure import Measure

Answer = TypeVar("Answer")

SCORE_DECIMALS = 6  # single precision has no more, and equal scores must tie
MAX_EXHAUSTIVE = 100  # documents: so few are all reranked, since tuned vectors need more to learn
MAX_WIDENING = 10  # each like adds as many candidates as the query has, up to this many times
MAX_UNLIKES = 5  # that lower one document's score: a product of hundreds would round to 0
CHARACTERS_AT_ONCE = 500_000
CANDIDATES_AT_ONCE = 2**13  # that a block's queries and their passages ask for
ROWS_AT_ONCE = 2**14  # of the candidates that are reranked together: some tens of MB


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
class Queries:
    """A block of them. Each gets the answer that it would get alone."""

    batch: Batch
    own: DocIds | None = None
    """Each one's own document, which is left out of its answer."""

    @classmethod
    def stored(cls, snapshot: Snapshot, doc_ids: DocIds) -> "Queries":
        return cls(snapshot.batch(doc_ids), doc_ids)

    def __len__(self) -> int:
        return len(self.batch)

    def __getitem__(self, run: slice) -> "Queries":
        return self.take(np.arange(len(self))[run])

    def take(self, places: Ints) -> "Queries":
        """For ascending places."""
        if len(places) == len(self):
            return self
        return Queries(self.batch.take(places), None if self.own is None else self.own[places])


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

    @on_one_thread()
    def answer_texts(
        self, texts: Sequence[str], answer: Callable[[Queries], Sequence[Answer]]
    ) -> list[Answer | None]:
        """They are analysed and answered in blocks. A text without words gets None."""
        answers: list[Answer | None] = [None] * len(texts)
        for run in runs_within([len(text) for text in texts], CHARACTERS_AT_ONCE):
            batch = self.snapshot.analyse(texts[run])
            terms = (batch.views.words.sizes + batch.views.concepts.sizes)[batch.offsets[:-1]]
            if len(places := terms.nonzero()[0]):
                for at, each in zip(places, answer(Queries(batch).take(places)), strict=True):
                    answers[run.start + at] = each
        return answers

    def require_documents(self) -> None:
        if not len(self.snapshot):
            raise SearcherError("the index is empty. Add documents with: searcher index FOLDER")

    def doc_ids_of(self, ids: Sequence[str]) -> DocIds:
        return find_doc_ids(self.snapshot, ids, exact=self.exact_ids)

    def weak_score(self, *, rerank: bool = True, has_unlike: bool = False) -> float | None:
        """A best score below this is no good match. None for BM25's, or those `unlike` lowered."""
        return self.measure.weak_score if rerank and not has_unlike else None

    def stored(self, id: str) -> Queries:
        return Queries.stored(self.snapshot, self.doc_ids_of([id]))

    @on_one_thread()
    def scored(self, queries: Queries, request: Request) -> list[Candidates]:
        """Each query's candidates with their final scores, unsorted."""
        self.require_documents()
        # A measure's own count assumes that it alone orders the hits.
        orders = self.measure if request.rerank and not request.unlike else Measure
        count = orders.candidate_count * max(request.top, 10) // 10
        if len(self.snapshot) <= MAX_EXHAUSTIVE:
            count = max(count, len(self.snapshot))
        runs = runs_within(sizes_of(queries.batch.offsets) * count, CANDIDATES_AT_ONCE)
        return [each for run in runs for each in self._scored(queries[run], request, count)]

    def analyse_examples(self, texts: Sequence[str]) -> Batch | None:
        return require_examples(self.snapshot.analyse(texts)) if texts else None

    def _scored(self, queries: Queries, request: Request, count: int) -> list[Candidates]:
        found = self.snapshot.candidates(queries.batch, count, request.doc_filter)
        if likes := self.analyse_examples(request.like):
            from searcher.search.rocchio import centroid_query

            more = count * min(len(likes), MAX_WIDENING)
            (near,) = self.snapshot.candidates(centroid_query(likes), more, request.doc_filter)
            widened = (union(each.doc_ids, near.doc_ids) for each in found)
            found = [Candidates(doc_ids, np.zeros(len(doc_ids))) for doc_ids in widened]
        owners = np.arange(len(found)).repeat([len(each.doc_ids) for each in found])
        doc_ids = np.concatenate([each.doc_ids for each in found])
        scores = np.concatenate([each.scores for each in found])
        if queries.own is not None:
            is_other = doc_ids != queries.own[owners]
            owners, doc_ids, scores = owners[is_other], doc_ids[is_other], scores[is_other]
        ends = owners.searchsorted(np.arange(len(found) + 1))
        if request.rerank and len(doc_ids):
            distinct = union(doc_ids)
            batch, places = self.snapshot.batch(distinct), distinct.searchsorted(doc_ids)
            scores = self._reranked(queries.batch, batch, ends, places)
            if likes:  # together they count for as much as the query
                scores = (scores + self.measure.score(likes, batch).mean(axis=0)[places]) / 2
            if unlikes := self.analyse_examples(request.unlike):
                nearest = np.sort(self.measure.score(unlikes, batch), axis=0)[-MAX_UNLIKES:]
                scores = scores * (1 - nearest).clip(0).prod(axis=0)[places]
        scores = scores.astype(np.float64).round(SCORE_DECIMALS)
        return [Candidates(doc_ids[run], scores[run]) for run in map(slice, ends, ends[1:])]

    def _reranked(self, queries: Batch, batch: Batch, ends: Ints, places: Ints) -> Vector:
        """Query i has the documents `places[ends[i]:ends[i + 1]]` of the batch."""
        owners, scores = owners_of(ends), np.empty(len(places))
        rows = reduce_rows(np.add, sizes_of(batch.offsets)[places], ends)
        for run in runs_within(rows, ROWS_AT_ONCE):
            at = slice(ends[run.start], ends[run.stop])
            scores[at] = self.measure.score_pairs(queries, batch, owners[at], places[at])
        return scores

    def misses_every_word(self, text: str) -> bool:
        """Whether the text has words, and no document has any of them."""
        words = Tokens.of([text], self.snapshot.knowledge.language).words.terms
        if not len(words) or self.snapshot.frequencies("words", words).any():
            return False
        # Frequencies leave out names and tags, and may be estimates. A search settles it.
        (found,) = self.snapshot.candidates(self.snapshot.analyse([text]), Request.top, Filter())
        return not np.isin(self.snapshot.batch(found.doc_ids).whole.words.terms, words).any()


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
