"""Retrieves candidates from one snapshot for a block of queries, and reranks them."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np

from index.analysis.batch import Batch
from index.analysis.fit import concatenated, searched
from index.base.arrays import (
    DocId,
    DocIds,
    Ints,
    Vector,
    entry_rows,
    reduce_rows,
    row_sizes,
    to_offsets,
    union,
)
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.readers import id_of_argument
from index.store.collection import Candidates, Filter, Snapshot
from rerank.common.chunks import runs_within
from rerank.common.measure import Measure

Answer = TypeVar("Answer")

SCORE_DECIMALS = 6  # single precision has no more, and equal scores must tie
MAX_EXHAUSTIVE = 100  # an index this small is reranked whole: it is too small to tune vectors
MAX_WIDENING = 10  # at most this many liked examples each add a query's worth of candidates
MAX_SEARCHED = 1_000  # passages of a query, or a long log would take quadratic time to find itself
CHARACTERS_AT_ONCE = 500_000
CANDIDATES_AT_ONCE = 2**13  # retrieved together, for a block's queries and their passages
ROWS_AT_ONCE = 2**14  # candidates' passages that are reranked together: some tens of MB


class NoWordsError(SearcherError):
    """A text has nothing to search for."""

    @classmethod
    def about(cls, text: str, name: str = "the query") -> "NoWordsError":
        """Return the error for a text that is empty or has only stop words.

        Args:
            text: The text that has no words to search for.
            name: What the message calls the text.
        """
        if not text.strip():
            return cls(f"{name} is empty", "Give it some text")
        return cls(
            f"{name} has only stop words and punctuation", "Add words that say what it is about"
        )


class UnknownIdError(SearcherError):
    """No document in the index has the id."""


@dataclass(frozen=True)
class Request:
    """The options of a search, once checked. `searcher.SearchOptions` describes them."""

    top: int = 10
    doc_filter: Filter = field(default_factory=Filter)
    _: KW_ONLY
    like: tuple[str, ...] = ()
    """The texts of the liked examples. `unlike` holds texts too."""
    unlike: tuple[str, ...] = ()
    steer: "Steer | None" = None
    """What reorders the hits by those examples and by ratings. Without it they change no score."""
    rerank: bool = True
    min_score: float | None = None
    explain: bool = False
    fold_copies: bool = False
    excerpts: bool | Literal["passages"] = False
    margin: bool = False

    def __post_init__(self) -> None:
        if self.top < 1:
            raise SearcherError(f"top is {self.top}", "Ask for at least 1 document")
        if not self.rerank and (self.like or self.unlike):
            raise SearcherError("like and unlike steer the reranker", "Leave reranking on")
        if self.margin and (self.like or self.unlike or not self.rerank):
            raise SearcherError("a margin needs plain scores", "Rerank, without like and unlike")


@dataclass(frozen=True)
class Queries:
    """A block of analysed queries. Each gets the answer that it would get alone."""

    batch: Batch
    own: DocIds | None = None
    """Each query's own document, if they are indexed. It is left out of that query's hits."""
    typed: str | None = None
    """What was typed, if this is one query that is searched as another text."""

    @classmethod
    def stored(cls, snapshot: Snapshot, doc_ids: DocIds) -> "Queries":
        return cls(snapshot.batch(doc_ids), doc_ids)

    def __len__(self) -> int:
        return len(self.batch)

    def __getitem__(self, run: slice) -> "Queries":
        return self.take(np.arange(len(self))[run])

    def take(self, places: Ints) -> "Queries":
        """Return the queries at these positions, which must ascend."""
        if len(places) == len(self):
            return self
        return Queries(self.batch.take(places), None if self.own is None else self.own[places])


@dataclass(frozen=True)
class Ranker:
    """Scores queries against one snapshot. It is valid only inside `with engine.ranker()`."""

    snapshot: Snapshot
    measure: Measure
    choice: str
    """The measure's name, or the text of its model. Caches use it as a key."""
    exact_ids: bool = False
    """If true, an id is never tried as a path."""

    def analyse_query(self, text: str) -> Batch:
        query = self.snapshot.analyse([text])
        require_words(query, text)
        return query

    @on_one_thread()
    def answer_texts(
        self, texts: Sequence[str], answer: Callable[[Queries], Sequence[Answer]]
    ) -> list[Answer | None]:
        """Analyse the texts in blocks, and `answer` each block. A text without words gets None."""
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
            raise SearcherError("the index is empty", "Add documents with: searcher index FOLDER")

    def doc_ids_of(self, ids: Sequence[str]) -> DocIds:
        return find_doc_ids(self.snapshot, ids, exact=self.exact_ids)

    def weak_score(self) -> float | None:
        """Return the score below which a hit is no good match, if the measure has one."""
        return self.measure.weak_score

    def stored(self, id: str) -> Queries:
        return Queries.stored(self.snapshot, self.doc_ids_of([id]))

    @on_one_thread()
    def scored(self, queries: Queries, request: Request) -> list[Candidates]:
        """Return each query's candidates with the measure's scores, unsorted."""
        self.require_documents()
        # A measure's own candidate count holds only if that measure alone orders the hits.
        orders = self.measure if request.rerank else Measure
        count = orders.candidate_count * max(min(request.top, len(self.snapshot)), 10) // 10
        if len(self.snapshot) <= MAX_EXHAUSTIVE:
            count = max(count, len(self.snapshot))
        runs = runs_within(row_sizes(queries.batch.offsets) * count, CANDIDATES_AT_ONCE)
        return [each for run in runs for each in self._score_block(queries[run], request, count)]

    def analyse_examples(self, texts: Sequence[str]) -> Batch | None:
        return require_examples(self.snapshot.analyse(texts)) if texts else None

    def _score_block(self, queries: Queries, request: Request, count: int) -> list[Candidates]:
        found = self.snapshot.candidates(_searched_rows(queries.batch), count, request.doc_filter)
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
            scores = self._rerank(queries.batch, batch, ends, places)
        scores = scores.astype(np.float64).round(SCORE_DECIMALS)
        return [Candidates(doc_ids[run], scores[run]) for run in map(slice, ends, ends[1:])]

    def _rerank(self, queries: Batch, batch: Batch, ends: Ints, places: Ints) -> Vector:
        """Score query i against the documents `places[ends[i]:ends[i + 1]]` of the batch."""
        owners, scores = entry_rows(ends), np.empty(len(places))
        rows = reduce_rows(np.add, row_sizes(batch.offsets)[places], ends)
        for run in runs_within(rows, ROWS_AT_ONCE):
            at = slice(ends[run.start], ends[run.stop])
            scores[at] = self.measure.score_pairs(queries, batch, owners[at], places[at])
        return scores

    def find_unmatched(self, queries: Queries) -> list[bool]:
        """Return `misses_every_word` for each query. One look-up settles nearly all of them."""
        if queries.own is not None:
            return [False] * len(queries)
        words = queries.batch.whole.words
        is_known = self.snapshot.frequencies("words", words.terms) > 0
        has_known = reduce_rows(np.logical_or, is_known, words.offsets).tolist()
        return [
            not known and self.misses_every_word(queries.batch.texts[at])
            for at, known in enumerate(has_known)
        ]

    def misses_every_word(self, text: str) -> bool:
        """Return whether the text has words, and no document has any of them."""
        query = self.snapshot.analyse([text])
        words = query.whole.words.terms
        if not len(words) or self.snapshot.frequencies("words", words).any():
            return False
        # Frequencies leave out names and tags, and may be estimates. A search settles it.
        (found,) = self.snapshot.candidates(query, Request.top, Filter())
        return not np.isin(self.snapshot.batch(found.doc_ids).whole.words.terms, words).any()


Steer = Callable[[Ranker, Queries, Request, Sequence[Candidates] | None], Sequence[Candidates]]
"""Returns each query's final scores, given its plain ones if they are known. It is picklable."""


def _searched_rows(queries: Batch) -> Batch:
    """Return the queries with at most `MAX_SEARCHED` passages each.

    Those least like their whole text are kept, since its own search stands for the others.
    """
    sizes = row_sizes(queries.offsets)
    if sizes.max() <= MAX_SEARCHED + 1:
        return queries
    kept = []
    for first, size in zip(queries.offsets.tolist(), sizes.tolist(), strict=False):
        points = concatenated(searched(queries.views.take(first + np.arange(size)).vectors))
        unusual = np.argsort(np.vecdot(points[1:], points[0]), kind="stable")[:MAX_SEARCHED]
        kept.append(first + np.append(0, 1 + np.sort(unusual)))
    views, offsets = queries.views.take(np.concatenate(kept)), to_offsets([*map(len, kept)])
    return replace(queries, views=views, offsets=offsets)


def has_words(analysed: Batch) -> bool:
    return bool(len(analysed.views.words.terms) or len(analysed.views.concepts.terms))


def require_words(analysed: Batch, text: str, name: str = "the query") -> None:
    if not has_words(analysed):
        raise NoWordsError.about(text, name)


def require_examples(analysed: Batch) -> Batch:
    """Return the examples, or raise an error if none of them has a word."""
    if not has_words(analysed):
        raise SearcherError("the examples have only stop words and punctuation", "Choose others")
    return analysed


def find_doc_ids(snapshot: Snapshot, ids: Sequence[str], *, exact: bool) -> DocIds:
    """Return the ids' `DocId`s. Unless `exact`, an id may also be a path to an indexed file."""
    doc_ids = []
    for id, doc_id in zip(ids, snapshot.doc_ids_of(ids), strict=True):
        if doc_id is None and exact:
            raise UnknownIdError(f"no document has the id {id!r}", "It may have been removed")
        if doc_id is None and (path := id_of_argument(id)):
            (doc_id,) = snapshot.doc_ids_of([path])
        if doc_id is None:
            raise UnknownIdError(
                f"no document {id!r} in the index",
                "List the ids with: searcher export. If you removed it: searcher remove --undo ID",
            )
        doc_ids.append(doc_id)
    return np.array(doc_ids, DocId)
