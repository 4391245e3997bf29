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
    entry_rows,
    joined,
    largest,
    row_sizes,
    to_offsets,
)
from index.base.ragged import Ragged
from index.retrieval.segments.segment import Segment
from index.text.bags import Field


@dataclass(frozen=True)
class ProjectedSegment:
    """A segment, with the arrays that depend on the collection's fit."""

    segment: Segment
    vectors: Mapping[str, Array]
    """Quantised rows, by the name of their space. See `Segment.vectors`."""
    binary_codes: Array
    """See `CollectionFit.binary_codes`."""
    summaries: Array
    """See `index.analysis.summaries`."""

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

    def __init__(self, parts: Sequence[ProjectedSegment]) -> None:
        self.parts = parts
        self.first_docs = to_offsets([len(part.segment) for part in parts])
        self.first_rows = to_offsets([part.segment.rows for part in parts])
        self.doc_ids: DocIds = joined([part.segment.doc_ids for part in parts], DocId)
        """The stored id of each `Doc`, ascending."""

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

    def docs_of(self, doc_ids: DocIds) -> Docs:
        return np.asarray(self.doc_ids.searchsorted(doc_ids), Doc)

    def sample(self, count: int) -> Docs:
        """Return a repeatable random sample: the documents with the highest digests, in order."""
        top = largest(self.digests, count)
        return np.asarray(top[self.digests[top].argsort()[::-1]], Doc)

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
