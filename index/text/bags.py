"""Bags of words or concepts: a sparse matrix of counts whose columns are 64-bit terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from index.base.arrays import (
    Ints,
    Vector,
    gather_rows,
    locate,
    offsets_of,
    owners_of,
    run_starts,
    sizes_of,
)

FAR = 255  # a place so far into a text that nothing tells it from a later one; it fits a byte
LEAD_WEIGHT = 1.5  # of a text's very first word, on top of the 1 for a mention anywhere
LEAD_WORDS = 20  # over which that fades to a third: about a title and a sentence
_LEAD = (LEAD_WEIGHT * np.exp(-np.arange(FAR + 1) / LEAD_WORDS)).astype(np.float32)


@dataclass(frozen=True)
class Bags:
    """One bag a row. Within a row the terms are distinct and ascending."""

    offsets: Ints
    terms: Ints
    """Keys of stems, or numbers of concepts."""
    counts: Ints
    firsts: Ints
    """How many content words come before each term's first mention, up to `FAR`."""

    @classmethod
    def count(
        cls,
        rows: int,
        owners: Ints,
        terms: Ints,
        counts: Ints | None = None,
        places: Ints | int = FAR,
    ) -> "Bags":
        """Add up occurrences: `terms[i]` occurs in row `owners[i]`, `counts[i]` times or once."""
        vocabulary, columns = np.unique(terms, return_inverse=True)
        # With the place in its last byte, a cell's first mention sorts first.
        keys = (owners.astype(np.int64) * len(vocabulary) + columns) << 8 | np.minimum(places, FAR)
        if counts is None:
            keys.sort()
            starts = run_starts(keys >> 8)
            totals = sizes_of(np.append(starts, len(keys)))
        else:
            order = keys.argsort()
            keys = keys[order]
            starts = run_starts(keys >> 8)
            totals = np.add.reduceat(counts[order], starts, dtype=np.int64)
        keys = keys[starts]
        owners, columns = np.divmod(keys >> 8, max(len(vocabulary), 1))
        return cls(
            offsets_of(np.bincount(owners, minlength=rows)),
            vocabulary[columns].astype(np.int64),
            totals.astype(np.int32),
            keys.astype(np.uint8),
        )

    @classmethod
    def join(cls, parts: Sequence["Bags"]) -> "Bags":
        if len(parts) == 1:
            return parts[0]
        return cls(
            offsets_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.firsts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Ints:
        """The distinct terms in each row."""
        return sizes_of(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """The row of each entry."""
        return owners_of(self.offsets)

    @cached_property
    def damped(self) -> Vector:
        """1 + log(count): a term's tenth mention says less than its first."""
        damped: Vector = 1 + np.log(self.counts, dtype=np.float32)
        return damped

    @cached_property
    def term_weights(self) -> Vector:
        """The damped count, and more for an early mention: a text opens with what it is about."""
        term_weights: Vector = self.damped + _LEAD.take(self.firsts)
        return term_weights

    def take(self, rows: Ints) -> "Bags":
        offsets, entries = gather_rows(self.offsets, rows)
        return Bags(offsets, self.terms[entries], self.counts[entries], self.firsts[entries])

    def sparse(self, values: Vector, vocabulary: Ints) -> Any:
        """A SciPy matrix of one value an entry, over a sorted vocabulary. Other terms drop out."""
        from scipy.sparse import csr_array

        columns = locate(vocabulary, self.terms)
        known = columns >= 0
        return csr_array(
            (values[known], columns[known], offsets_of(known)[self.offsets]),
            shape=(len(self), len(vocabulary)),
        )
