"""The candidate stage: BM25 over the postings that Whoosh reads too, and a scan of the vectors.

Passages are scored, and each document takes its best passage's score before any cut.
"""

from functools import cached_property
from typing import Any

import numpy as np

from index.analysis.batch import Batch, Views
from index.backends.embedded.generation import Generation
from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Vector,
    gather_rows,
    largest,
    locate,
    offsets_of,
    owners_of,
    reduce_rows,
    sizes_of,
    union,
    values_at,
)
from index.retrieval.query_terms import K1, B, query_terms
from index.text.fields import FIELDS, Field

BY_TERMS, BY_SIGNS = 2, 5  # for each candidate wanted, this many are drawn each way and compared
TERMS_SHARE = 0.2  # of the best BM25, beside the mean cosine of the vectors, when they are compared
MAX_TIES = 1000  # kept past the cut, so that the order of indexing does not choose among copies
PASSAGE_ALLOWANCE = 5  # a long query's passages together may bring this many times `count`
GROUP = 32  # rows
ROWS_AT_ONCE = 2**15  # whose signs stay in the cache


class CandidateSource:
    """Rows count through the segments, as places do."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        sizes = [sizes_of(part.segment.offsets) for part in generation.parts]
        self._offsets = offsets_of(np.concatenate([np.empty(0, np.int64), *sizes]))

    def find(self, query: Batch, count: int, allowed: Mask | None) -> tuple[Ints, Vector]:
        """Ascending places, and their BM25 scores."""
        if not self.generation.documents:
            return np.empty(0, np.int64), np.empty(0)
        rows = self._live_rows if allowed is None else allowed[self._places]
        places, similarity, bm25 = self._drawn(query.views, 0, count, rows)
        # A few by each alone: the best by words, and what only related concepts can find.
        few, by_vector = count // 5, similarity - TERMS_SHARE * _shares(bm25)
        chosen = [_best(similarity, count), _best(bm25, few), _best(by_vector, few)]
        kept = union(*chosen)
        places, bm25 = places[kept], bm25[kept]
        if len(query.views) > 1:
            more = union(places, self._by_passage(query.views, count, rows))
            return more, values_at(bm25, locate(places, more))
        return places, bm25

    def bm25(self, query: Views, row: int, allowed: Mask | None) -> Vector:
        """The score of every row; 0 where it is not allowed."""
        terms = {f: query_terms(query, row, f, self.generation.frequencies) for f in FIELDS}
        scores = np.zeros(self._offsets[-1], np.float32)
        for index, part in enumerate(self.generation.parts):
            own = scores[self._offsets[self.generation.starts[index]] :]
            for field, (wanted, weights) in terms.items():
                postings = part.segment.postings[field]
                columns = locate(postings.terms, wanted)
                if not len(found := columns[columns >= 0]):
                    continue
                starts, ends = postings.column_offsets[found], postings.column_offsets[found + 1]
                runs = [*map(slice, starts.tolist(), ends.tolist())]
                rows = np.concatenate([postings.column_rows[run] for run in runs], dtype=np.intp)
                gains = np.concatenate([postings.column_counts[r] for r in runs], dtype=np.float32)
                gains /= gains + self._length_norms[field][index].take(rows)
                gains *= weights[columns >= 0].repeat(ends - starts)
                np.add.at(own, rows, gains)
        return scores if allowed is None else scores * allowed

    def agreement(self, query: Views, row: int, allowed: Mask | None) -> Ints:
        """For every row, 1 more than the signs that it shares with the query; 0 if not allowed."""
        vectors = {space: rows[row : row + 1] for space, rows in query.vectors.items()}
        opposite, counts = ~self.generation.space.binary_codes(vectors), []
        for part in self.generation.parts:
            for first in range(0, part.segment.rows, ROWS_AT_ONCE):
                shared = np.bitwise_count(
                    part.binary_codes[:, first : first + ROWS_AT_ONCE] ^ opposite
                )
                counts.append(shared.sum(axis=0, dtype=np.int16, initial=1))
        agreement: Ints = np.concatenate(counts)
        return agreement if allowed is None else agreement * allowed

    def best_documents(self, scores: Array, count: int) -> Ints:
        """Ascending places: those of the best rows with positive scores, until there are enough."""
        rows = count + count // 4
        while True:
            # So many groups reach this floor, so at least so many rows do: and it is quick to find.
            peaks = scores[: len(scores) // GROUP * GROUP].reshape(GROUP, -1).max(axis=0)
            floor = _least_of_best(peaks, rows)
            found = (scores >= floor if floor else scores > 0).nonzero()[0]
            floor = _least_of_best(scores[found], rows)
            above, level = found[scores[found] > floor], found[scores[found] == floor]
            places = union(self._places[above], self._places[level[: rows + MAX_TIES]])
            if len(places) >= count or not floor:
                return places
            rows *= 2

    def _drawn(
        self, query: Views, row: int, count: int, allowed: Mask | None
    ) -> tuple[Ints, Vector, Vector]:
        """Ascending places, a first guess at their likeness, which is positive, and their BM25."""
        scores = self.bm25(query, row, allowed)
        places = self.best_documents(scores, BY_TERMS * count)
        if any(vectors[row].any() for vectors in query.vectors.values()):
            near = self.best_documents(self.agreement(query, row, allowed), BY_SIGNS * count)
            places = union(places, near)
        offsets, rows = gather_rows(self._offsets, places)
        bm25 = reduce_rows(np.maximum, scores[rows], offsets)
        cosines = [np.empty(0, np.float32)]
        for index, documents in self.generation.split(places):
            part, sums = self.generation.parts[index], np.float32(0)
            offsets, rows = gather_rows(part.segment.offsets, documents)
            for space, ours in query.vectors.items():
                theirs = part.vectors[space].take(rows, axis=0).astype(np.float32)
                sums = sums + theirs @ ours[row] / np.sqrt(np.vecdot(theirs, theirs) + 1e-9)
            cosines.append(np.maximum.reduceat(sums, offsets[:-1]))
        similarity = 2 + np.concatenate(cosines) / len(query.vectors) + TERMS_SHARE * _shares(bm25)
        return places, similarity, bm25

    def _by_passage(self, query: Views, count: int, allowed: Mask | None) -> Ints:
        """What any one passage of a long query finds, however little of the whole it is."""
        passages = len(query) - 1
        most = min(count * PASSAGE_ALLOWANCE, passages * count // 4)
        similarity = np.zeros(len(self.generation.live))
        for row in range(1, len(query)):
            places, own, _ = self._drawn(query, row, max(most // passages, 2), allowed)
            similarity[places] = np.maximum(similarity[places], own)
        return _best(similarity, most)

    @cached_property
    def _places(self) -> Ints:
        """Of each row."""
        return owners_of(self._offsets)

    @cached_property
    def _live_rows(self) -> Mask | None:
        live = self.generation.live
        return None if live.all() else live[self._places]

    @cached_property
    def _length_norms(self) -> dict[Field, list[Vector]]:
        """BM25's addend to a count, for each row: larger in a longer passage."""
        norms = {}
        for field in FIELDS:
            lengths = [part.segment.postings[field].lengths for part in self.generation.parts]
            live = np.concatenate(
                [
                    own[part.live.repeat(np.diff(part.segment.offsets))]
                    for own, part in zip(lengths, self.generation.parts, strict=True)
                ]
            )
            mean = max(int(live.sum()), 1) / max(int(np.count_nonzero(live)), 1)
            norms[field] = [(K1 * (1 - B + B * own / mean)).astype(np.float32) for own in lengths]
        return norms


def _least_of_best(scores: Array, count: int) -> Any:
    return np.sort(scores)[-count] if count <= len(scores) else 0


def _shares(scores: Vector) -> Vector:
    """Of the third best, since the very best may be the query itself and a copy of it."""
    shares: Vector = scores / max(
        np.sort(scores)[-3:].min(initial=np.inf), scores.max(initial=0) / 4, 1e-9
    )
    return shares


def _best(scores: Vector, count: int) -> Ints:
    """The places of the `count` highest positive scores, and of those that tie with the last."""
    positive = (scores > 0).nonzero()[0]
    best = positive[largest(scores[positive], count)]
    if len(best) < count:
        return best
    ties = (scores == scores[best].min()).nonzero()[0]
    return union(best, ties[:MAX_TIES]) if len(ties) > 1 else best
