"""One field of a segment, as a forward index (rows to terms) and an inverted index."""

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
from index.text.bags import Bags, saturating


@dataclass(frozen=True)
class Postings:
    """A field's postings. They hold raw counts, so they stay valid when the collection changes."""

    terms: Ints
    """The sorted terms. A term's position here is its column."""
    frequencies: Ints
    """The number of documents that hold each column's term."""

    row_offsets: Ints
    row_columns: Ints
    row_counts: Ints
    row_firsts: Ints

    column_offsets: Ints
    column_rows: Ints
    """The rows that hold each term, ascending. Only passages are posted."""
    column_counts: Ints
    """The counts in those rows, capped at 255, where BM25 has long saturated."""
    lengths: Ints
    """The sum of each passage's counts; 0 for the row of a whole long document."""

    @classmethod
    def invert(cls, bags: Bags, document_offsets: Ints) -> "Postings":
        from scipy.sparse import csr_array

        terms, columns = np.unique(bags.terms, return_inverse=True)
        wholes = gather_rows(bags.offsets, document_offsets[:-1])[1]
        is_passage = np.zeros(len(bags), bool)
        is_passage[passage_rows(document_offsets)] = True
        entries = is_passage.repeat(bags.sizes)
        lengths = reduce_rows(np.add, np.maximum(bags.counts, 1), bags.offsets)
        inverse = csr_array(
            (bags.counts[entries], columns[entries], to_offsets(bags.sizes * is_passage)),
            shape=(len(bags), len(terms)),
        ).tocsc()
        return cls(
            terms,
            np.bincount(columns[wholes], minlength=len(terms)).astype(np.int32),
            bags.offsets,
            narrowed(columns),
            narrowed(bags.counts),
            bags.firsts,
            inverse.indptr.astype(np.int64),
            narrowed(inverse.indices),
            saturating(inverse.data),
            (lengths * is_passage).astype(np.int32),
        )

    @classmethod
    def read(cls, file: ArrayFile, name: str) -> "Postings":
        return cls(*(file[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def select(self, kept: Mask, dropped_wholes: Ints) -> "Postings":
        """Return the rows that `kept` marks, without inverting them again. Unused terms go.

        `dropped_wholes` are the first rows of the documents that are left out.
        """
        dropped = self.row_columns[gather_rows(self.row_offsets, dropped_wholes)[1]]
        frequencies = self.frequencies - np.bincount(dropped, minlength=len(self.terms))
        is_used, sizes = frequencies > 0, row_sizes(self.row_offsets)
        entries, postings = kept.repeat(sizes), kept[self.column_rows]
        column_offsets = self.column_offsets - (~postings).nonzero()[0].searchsorted(
            self.column_offsets
        )
        return Postings(
            self.terms[is_used],
            frequencies[is_used].astype(np.int32),
            to_offsets(sizes[kept]),
            _ranks(is_used)[self.row_columns[entries]],
            narrowed(self.row_counts[entries]),
            self.row_firsts[entries],
            column_offsets[np.append(is_used, True)],
            _ranks(kept)[self.column_rows[postings]],
            self.column_counts[postings],
            self.lengths[kept],
        )

    def of_terms(self, terms: Ints) -> tuple[Ints, Ints, Vector]:
        """Return the number of rows of each term, and then their rows and counts, term by term."""
        columns = locate(self.terms, terms)
        starts = self.column_offsets[columns]
        ends = np.where(columns >= 0, self.column_offsets[columns + 1], starts)
        runs = [slice(0), *map(slice, starts.tolist(), ends.tolist())]
        rows = np.concatenate([self.column_rows[run] for run in runs], dtype=np.intp)
        counts = np.concatenate([self.column_counts[run] for run in runs], dtype=np.float32)
        return ends - starts, rows, counts

    def bags(self, rows: Ints) -> tuple[Bags, Ints]:
        """Return the bags of these rows, and the column of each of their entries."""
        offsets, entries = gather_rows(self.row_offsets, rows)
        columns = self.row_columns[entries].astype(np.intp)
        counts = self.row_counts[entries].astype(np.int32)
        return Bags(offsets, self.terms[columns], counts, self.row_firsts[entries]), columns


def _ranks(kept: Mask) -> Ints:
    """Return, for each marked place, how many marked places come before it."""
    return narrowed(np.maximum(kept.cumsum() - 1, 0))
