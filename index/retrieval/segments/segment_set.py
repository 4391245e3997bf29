"""The segments of one snapshot, with their documents and rows numbered across all of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import (
    Array,
    Doc,
    DocId,
    DocIds,
    Docs,
    Ints,
    Mask,
    entry_rows,
    gather_rows,
    joined,
    largest,
    reduce_rows,
    row_sizes,
    run_starts,
    to_offsets,
    union,
)
from index.base.ragged import Ragged
from index.retrieval.segments.segment import Segment
from index.retrieval.top_k import top_columns
from index.text.bags import Field


def paired(queries: Ints, docs: Ints) -> Ints:
    """Pack each query and `Doc` into one integer. These sort by query, and then by document."""
    return queries << 32 | docs


def unpaired(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & (2**32 - 1)


@dataclass(frozen=True)
class LiveSegment:
    """A segment, with the parts that change from one snapshot to the next."""

    segment: Segment
    live: Mask
    """True for each document that has not been deleted."""
    vectors: Mapping[str, Array]
    """Quantised rows, by the name of their space."""
    binary_codes: Array
    """See `CollectionFit.binary_codes`."""
    summaries: Array
    """See `index.analysis.summaries`."""

    @cached_property
    def live_rows(self) -> Mask:
        return self.live.repeat(row_sizes(self.segment.offsets))

    def frequencies(self, field: Field) -> Ints:
        """Return the number of documents that hold each column's term."""
        return self.segment.postings[field].frequencies

    def terms_outside_texts(self, field: Field) -> Ints:
        """Return each term once for every document that has it only in its descriptors."""
        postings = self.segment.postings[field]
        terms: Ints = postings.terms[postings.outside_texts]
        return terms


class SegmentSet:
    """A snapshot's segments. A `Doc` is a document's position across all of them."""

    def __init__(self, parts: Sequence[LiveSegment]) -> None:
        self.parts = parts
        self.first_docs = to_offsets([len(part.segment) for part in parts])
        self.first_rows = to_offsets([part.segment.rows for part in parts])
        self.doc_ids: DocIds = joined([part.segment.doc_ids for part in parts], DocId)
        """The stored id of each `Doc`, ascending."""
        self.live: Mask = joined([part.live for part in parts], np.bool_)

    @cached_property
    def row_offsets(self) -> Ints:
        """Return the offsets of each `Doc`'s rows."""
        return to_offsets(
            joined([row_sizes(part.segment.offsets) for part in self.parts], np.int64)
        )

    @cached_property
    def digests(self) -> Ints:
        return joined([part.segment.digests for part in self.parts], np.int64)

    @cached_property
    def doc_of_row(self) -> Docs:
        return np.asarray(entry_rows(self.row_offsets), Doc)

    @cached_property
    def live_rows(self) -> Mask | None:
        """None if nothing is deleted."""
        return None if self.live.all() else self.live[self.doc_of_row]

    def docs_of(self, doc_ids: DocIds) -> Docs:
        return np.asarray(self.doc_ids.searchsorted(doc_ids), Doc)

    def sample(self, count: int) -> Docs:
        """Return a repeatable random sample: the documents with the highest digests, in order."""
        live = self.live.nonzero()[0].astype(Doc)
        digests = self.digests[live]
        top = largest(digests, count)
        return live[top[digests[top].argsort()[::-1]]]

    def split(self, docs: Docs) -> Iterator[tuple[int, Ints]]:
        """Yield each segment's index and its own numbers for these ascending `docs`."""
        bounds = docs.searchsorted(self.first_docs).tolist()
        for part, first in enumerate(self.first_docs[:-1]):
            if bounds[part] < bounds[part + 1]:
                yield part, docs[bounds[part] : bounds[part + 1]] - first

    def token_sequences(self, docs: Docs) -> Ragged:
        """Return the token sequences of one or more documents, in the order given."""
        order = docs.argsort()
        each = self.split(docs[order])
        parts = [self.parts[at].segment.token_sequence.take(own) for at, own in each]
        return Ragged.join(parts).take(order.argsort())

    def best_of_rows(self, scores: Array, pairs: Ints) -> Array:
        """Return each `paired` document's best score, given a score for each query and row."""
        queries, docs = unpaired(pairs)
        offsets, rows = gather_rows(self.row_offsets, docs)
        cells = rows + (queries * scores.shape[1]).repeat(row_sizes(offsets))
        return reduce_rows(np.maximum, scores.take(cells), offsets)

    def top_docs(self, scores: Array, counts: Ints) -> Ints:
        """Return at least `counts` best documents for each query, `paired` with it.

        `scores` has a cell for each query and row. A document that scores 0 is never returned.
        """
        wanted = counts + counts // 4  # a document may have several of the best rows
        queries, found = np.arange(len(counts)), []
        while True:
            places, rows = top_columns(scores, wanted)
            pairs = paired(queries[places], self.doc_of_row[rows])
            firsts = run_starts(pairs)
            found.append(pairs[firsts])
            has_more = np.bincount(places, minlength=len(counts)) >= wanted
            is_short = has_more & (np.bincount(places[firsts], minlength=len(counts)) < counts)
            if not is_short.any():
                return union(*found) if len(found) > 1 else found[0]
            scores, counts, queries = scores[is_short], counts[is_short], queries[is_short]
            wanted = 2 * wanted[is_short]
