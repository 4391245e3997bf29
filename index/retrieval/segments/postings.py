"""One field of a segment as an inverted index, from terms to rows."""

from dataclasses import dataclass, fields

import numpy as np

from index.analysis.rows import passage_rows
from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Vector,
    gather_rows,
    locate,
    narrowed,
    reduce_rows,
    row_sizes,
    to_offsets,
)
from index.base.files import ArrayFile
from index.base.kernels import kernel
from index.text.bags import Bags, saturating


@dataclass(frozen=True)
class Postings:
    """A field's postings. They hold raw counts, so they stay valid when the collection changes."""

    terms: Ints
    """The sorted terms. A term's position here is its column."""
    frequencies: Ints
    """The number of documents that hold each column's term."""
    outside_texts: Ints
    """Each column, once for every document that has its term only in its descriptors."""

    column_offsets: Ints
    column_rows: Ints
    """The rows that hold each term, ascending. Only passages are posted."""
    column_counts: Ints
    """The counts in those rows, capped at 255, where BM25 has long saturated."""
    lengths: Ints
    """The sum of each passage's counts; 0 for the row of a whole long document."""

    @classmethod
    def invert(cls, bags: Bags, terms: Ints, document_offsets: Ints) -> "Postings":
        """Invert bags that hold, in place of each term, its position in `terms`."""
        wholes, passages = bags.take(document_offsets[:-1]), passage_rows(document_offsets)
        counts = np.ascontiguousarray(bags.counts, np.int32)
        offsets, rows, capped = transpose(bags.offsets, bags.terms, counts, passages, len(terms))
        lengths = np.zeros(len(bags), np.int32)
        lengths[passages] = reduce_rows(np.add, np.maximum(counts, 1), bags.offsets)[passages]
        return cls(
            terms,
            narrowed(np.bincount(wholes.terms, minlength=len(terms))),
            narrowed(np.sort(wholes.terms[wholes.counts == 0])),
            offsets,
            narrowed(rows),
            capped,
            lengths,
        )

    @classmethod
    def read(cls, file: ArrayFile, name: str) -> "Postings":
        return cls(*(file[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def select(self, kept: Mask, dropped: Bags) -> "Postings":
        """Return the rows that `kept` marks, without inverting them again. Unused terms go.

        `dropped` are the whole documents that are left out.
        """
        columns, width = self.terms.searchsorted(dropped.terms), len(self.terms)
        frequencies = self.frequencies - np.bincount(columns, minlength=width)
        outside = np.bincount(self.outside_texts, minlength=width)
        outside -= np.bincount(columns[dropped.counts == 0], minlength=width)
        is_used, postings = frequencies > 0, kept[self.column_rows]
        offsets = self.column_offsets - (~postings).nonzero()[0].searchsorted(self.column_offsets)
        return Postings(
            self.terms[is_used],
            narrowed(frequencies[is_used]),
            narrowed(np.arange(is_used.sum()).repeat(outside[is_used])),
            offsets[np.append(is_used, True)],
            narrowed(np.maximum(kept.cumsum() - 1, 0))[self.column_rows[postings]],
            self.column_counts[postings],
            self.lengths[kept],
        )

    def of_terms(self, terms: Ints) -> tuple[Ints, Ints, Vector]:
        """Return the number of rows of each term, and then their rows and counts, term by term."""
        columns = locate(self.terms, terms)
        starts = self.column_offsets[columns]
        ends = np.where(columns >= 0, self.column_offsets[columns + 1], starts)
        if ((starts < 0) | (starts > ends) | (ends > len(self.column_rows))).any():
            raise IndexError("a term's postings are out of bounds")
        runs = [slice(0), *map(slice, starts.tolist(), ends.tolist())]
        rows = np.concatenate([self.column_rows[run] for run in runs], dtype=np.intp)
        counts = np.concatenate([self.column_counts[run] for run in runs], dtype=np.float32)
        return ends - starts, rows, counts


@kernel
def transpose(
    offsets: Ints, columns: Ints, counts: Ints, rows: Ints, width: int
) -> tuple[Ints, Ints, Ints]:
    """Return some rows of a sparse matrix by column: the offsets, rows and saturated counts."""
    gathered, entries = gather_rows(offsets, rows)
    own = columns[entries]
    if own.max(initial=0) >= max(width, 1):
        raise IndexError("a column is out of bounds")
    keys = np.sort(own.astype(np.int64) << 32 | np.arange(len(own)))  # quicker than argsort
    order = keys & (2**32 - 1)
    return (
        to_offsets(np.bincount(own, minlength=width)),
        rows.astype(np.uint32).repeat(row_sizes(gathered))[order],
        saturating(counts[entries[order]]),
    )
