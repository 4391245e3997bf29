"""Finds the sections that otherwise different documents share.

One sort of every document's shingles finds the pairs that share many. Each pair is then aligned:
its matching shingles are chained into sections, across small edits.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from index.base.arrays import Array, DocIds, Ints, joined, locate, row_sizes, run_starts, union
from index.base.errors import SearcherError
from index.base.progress import Progress
from index.store.collection import Snapshot
from index.text.boilerplate import MIN_DOCUMENTS
from index.text.documents import Document
from index.text.tokens import Tokens, spans
from index.text.words import Shape
from searcher.duplicates.copies import sorted_by_id
from searcher.results import Duplicate, Passage
from searcher.search.copies import (
    MIN_RESEMBLANCE,
    PARTNERS,
    RUN,
    TEXTS_AT_ONCE,
    partners,
    resemblances,
    run_hashes,
)

SHINGLE = 6  # Few runs of this many words recur by chance.
MIN_WORDS = 40  # A section has this many words. A stock sentence or a quotation has fewer.
MIN_SHINGLES = 15  # So many distinct shingles of 40 words still match after three edits.
MAX_GAP = 25  # So many words may lie between a section's matches: room for a new clause.
DOCUMENT_BITS = np.uint64(24)  # A shingle's hash and its document share 64 bits, to sort as one.


@dataclass(frozen=True)
class _Text:
    document: Document
    tokens: Tokens

    @cached_property
    def shingles(self) -> Array:
        """The hash of the shingle at each word, for as long as a whole shingle fits."""
        return run_hashes(self.tokens.sequence, SHINGLE)[: 1 - SHINGLE] >> DOCUMENT_BITS

    def passage(self, words: slice) -> Passage:
        start, end = self._spans[words.start][0], self._spans[words.stop - 1][1]
        return Passage(self.document.text[start:end], start, end, self.document.page_at(start))

    def runs(self, words: slice) -> set[tuple[int, ...]]:
        keys = self.tokens.sequence.values[words].tolist()
        return set(zip(*(keys[step:] for step in range(RUN)), strict=False))

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return list(compress(spans(self.document.text), self.tokens.shapes < Shape.PAUSE.value))


def find_shared_sections(
    snapshot: Snapshot, min_score: float, where: str | None, progress: Progress
) -> list[Duplicate]:
    """Return one duplicate for each section that a pair shares, the longest first."""
    if not 0 <= min_score <= 1:
        raise SearcherError(f"min_score is {min_score}", "Choose from 0 to 1")
    doc_ids, _ = sorted_by_id(snapshot, where)
    rows, boilerplate = _likely_pairs(_sorted_shingles(snapshot, doc_ids, progress), len(doc_ids))
    pairs, found = doc_ids[rows], list[Duplicate]()
    pairs = pairs[resemblances(snapshot, pairs, progress) < MIN_RESEMBLANCE]
    for at in range(0, len(pairs), TEXTS_AT_ONCE):
        progress("Aligning them", at, len(pairs))
        involved, rows = np.unique(pairs[at : at + TEXTS_AT_ONCE], return_inverse=True)
        texts = [
            _Text(each, Tokens.from_texts([each.text])) for each in snapshot.documents(involved)
        ]
        for a, b in rows.reshape(-1, 2).tolist():
            found += _shared(texts[a], texts[b], boilerplate, min_score)
    return sorted(found, key=lambda each: (-(each.words or 0), each.id_a, each.id_b))


def _sorted_shingles(snapshot: Snapshot, doc_ids: DocIds, progress: Progress) -> Array:
    """Return every document's distinct shingles, sorted, with its row in their low bits."""
    parts = []
    for at in range(0, len(doc_ids), TEXTS_AT_ONCE):
        progress("Looking for shared passages", at, len(doc_ids))
        words = snapshot.token_sequences(doc_ids[at : at + TEXTS_AT_ONCE])
        hashes = run_hashes(words, SHINGLE) >> DOCUMENT_BITS << DOCUMENT_BITS
        parts.append(union(hashes | (at + words.owners).astype(np.uint64)))
    shingles = joined(parts, np.uint64)
    shingles.sort()
    return shingles


def _likely_pairs(shingles: Array, count: int) -> tuple[Ints, Array]:
    """Return the pairs of rows that share enough shingles, and the boilerplate shingles.

    A shingle is boilerplate if so many documents have it that it does not count.
    """
    repeats = (shingles[1:] ^ shingles[:-1]) >> DOCUMENT_BITS == 0
    shingles = shingles[union(repeats.nonzero()[0], repeats.nonzero()[0] + 1)]
    hashes = shingles >> DOCUMENT_BITS
    rows = (shingles ^ hashes << DOCUMENT_BITS).astype(np.int64)
    starts = run_starts(hashes)
    sizes = row_sizes(np.append(starts, len(hashes)))
    is_common = sizes > np.clip(count**0.5, MIN_DOCUMENTS, PARTNERS)
    is_rare = ~is_common.repeat(sizes)
    rows, cells, shared = rows[is_rare], np.empty(0, np.int64), np.empty(0, np.int64)
    for lower, higher in partners(hashes[is_rare]):
        more, counts = np.unique(rows[lower] * count + rows[higher], return_counts=True)
        cells, places = np.unique(np.append(cells, more), return_inverse=True)
        shared = np.bincount(places, np.append(shared, counts))
    pairs = np.column_stack(np.divmod(cells[shared >= MIN_SHINGLES], max(count, 1)))
    return pairs, hashes[starts[is_common]]


def _shared(a: _Text, b: _Text, boilerplate: Array, min_score: float) -> Iterator[Duplicate]:
    for chain in _chains(a.shingles, b.shingles, boilerplate):
        ours, theirs = (
            slice(first, last + SHINGLE) for first, last in zip(chain[0], chain[-1], strict=True)
        )
        words = min(ours.stop - ours.start, theirs.stop - theirs.start)
        if words >= MIN_WORDS and len({a.shingles[at] for at, _ in chain}) >= MIN_SHINGLES:
            here, there = a.runs(ours), b.runs(theirs)
            if (score := round(len(here & there) / len(here | there), 6)) >= min_score:
                ids, passages = (a.document.id, b.document.id), (a.passage(ours), b.passage(theirs))
                yield Duplicate(*ids, score, None, words, *passages)


def _chains(ours: Array, theirs: Array, boilerplate: Array) -> list[list[tuple[int, int]]]:
    """Return the runs of matching shingles that advance together in both texts.

    A match is a position in our text and one in theirs.
    """
    wanted = np.intersect1d(ours, theirs)
    wanted, positions = wanted[locate(boilerplate, wanted) < 0], dict[int, list[int]]()
    for there in np.flatnonzero(locate(wanted, theirs) >= 0).tolist():
        positions.setdefault(theirs[there], []).append(there)
    chains: list[list[tuple[int, int]]] = []
    unfinished: list[list[tuple[int, int]]] = []  # a stray match must not end the chain around it
    for here in np.flatnonzero(locate(wanted, ours) >= 0).tolist():
        options = positions[ours[here]]
        unfinished = [chain for chain in unfinished if here - chain[-1][0] <= SHINGLE + MAX_GAP]
        for chain in unfinished:
            after = bisect_right(options, last := chain[-1][1])
            if after < len(options) and options[after] - last <= SHINGLE + MAX_GAP:
                chain.append((here, options[after]))
                break
        else:
            chains.append([(here, options[0])])
            unfinished.append(chains[-1])
    return chains
