"""Bags of words or concepts: a sparse matrix of counts whose columns are 64-bit terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from index.base.arrays import (
    Array,
    Ints,
    Vector,
    entry_rows,
    gather_rows,
    locate,
    narrowed,
    row_sizes,
    run_starts,
    to_offsets,
)
from index.base.kernels import kernel

Field = Literal["words", "concepts"]
FIELDS: tuple[Field, ...] = ("words", "concepts")

FAR = 254  # Later positions are capped at this one, so that a position fits in a byte.
BOILERPLATE = 255  # the position of a mention in boilerplate
BOILERPLATE_WEIGHT = 0.1
LEAD_WEIGHT = 1.5  # The extra weight of a text's first word. Any mention weighs 1.
LEAD_WORDS = 20  # The bonus fades to a third over this many words: a title and a sentence.
_LEAD = (LEAD_WEIGHT * np.exp(-np.arange(256) / LEAD_WORDS)).astype(np.float32)
_SCALES = np.where(np.arange(256) == BOILERPLATE, BOILERPLATE_WEIGHT, 1).astype(np.float32)


def damped(counts: Ints) -> Vector:
    """Return 1 + log(count), because a term's tenth mention says less than its first."""
    values: Vector = 1 + np.log(np.maximum(counts, 1), dtype=np.float32)
    return values


def saturating(counts: Ints) -> Ints:
    """Return the counts capped to one byte.

    One extreme text would otherwise double the size of a whole segment's counts.
    """
    return np.minimum(counts, 255).astype(np.uint8)


def term_weights(counts: Ints, firsts: Ints) -> Vector:
    """Return damped counts plus a bonus for early mentions, since a text opens with its topic."""
    return weigh_terms(counts, firsts, _LEAD, _SCALES)


@kernel
def weigh_terms(counts: Ints, firsts: Ints, bonuses: Vector, scales: Vector) -> Vector:
    """Return the damped counts, given a bonus and a factor for each position."""
    weights: Vector = (damped(counts) + bonuses.take(firsts)) * scales.take(firsts)
    return weights


@kernel
def count_terms(
    rows: int, owners: Ints, terms: Ints, counts: Ints | None, positions: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the arrays of `Bags.count`."""
    vocabulary, columns = np.unique(terms, return_inverse=True)
    # With the position in its last byte, a cell's first mention sorts first.
    keys = (owners.astype(np.int64) * len(vocabulary) + columns) << 8 | positions
    order = keys.argsort()
    starts = run_starts(keys[order] >> 8)
    firsts = order[starts]
    times = np.ones(len(terms), np.int32) if counts is None else counts[order]
    return (
        owners[firsts].searchsorted(np.arange(rows + 1)),
        terms[firsts].astype(np.int64),
        np.add.reduceat(times, starts, dtype=np.int32),
        positions[firsts].astype(np.uint8),
    )


@dataclass(frozen=True)
class Bags:
    """A bag of terms for each row. Within a row, the terms are distinct and ascending."""

    offsets: Ints
    terms: Ints
    """The keys of stems, or the numbers of concepts."""
    counts: Ints
    """Each term's count in the text. It is 0 for a word found only in the name, title or tags,
    or only inside compounds."""
    firsts: Ints
    """How many content words come before each term's first mention outside boilerplate."""

    @classmethod
    def count(
        cls,
        rows: int,
        owners: Ints,
        terms: Ints,
        counts: Ints | None = None,
        positions: Ints | int = FAR,
    ) -> "Bags":
        """Add up occurrences: `terms[i]` occurs in row `owners[i]`, `counts[i]` times or once."""
        if isinstance(positions, int):
            positions = np.full(len(terms), positions, np.uint8)
        return cls(*count_terms(rows, owners, terms, counts, positions))

    @classmethod
    def join(cls, parts: Sequence["Bags"]) -> "Bags":
        if len(parts) == 1:
            return parts[0]
        return cls(
            to_offsets(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.firsts for part in parts]),
        )

    @classmethod
    def sum(cls, *parts: "Bags") -> "Bags":
        """Add up bags that have the same rows."""
        return cls.count(
            len(parts[0]),
            np.concatenate([part.owners for part in parts]),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.firsts for part in parts]),
        )

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Bags":
        """Load bags from stored arrays, keeping the narrow types of the terms and counts."""
        return cls(*(arrays[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str, term_type: type[np.integer[Any]] = np.int64) -> dict[str, Array]:
        parts = self.offsets, self.terms.astype(term_type), narrowed(self.counts), self.firsts
        return {f"{name}.{part.name}": a for part, a in zip(fields(self), parts, strict=True)}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Ints:
        """The number of distinct terms in each row."""
        return row_sizes(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """The row of each entry."""
        return entry_rows(self.offsets)

    @cached_property
    def damped(self) -> Vector:
        return damped(self.counts)

    @cached_property
    def term_weights(self) -> Vector:
        return term_weights(self.counts, self.firsts)

    def take(self, rows: Ints) -> "Bags":
        offsets, entries = gather_rows(self.offsets, rows)
        return Bags(offsets, self.terms[entries], self.counts[entries], self.firsts[entries])

    def sparse(self, values: Vector, vocabulary: Ints) -> Any:
        """Return a SciPy matrix of `values` over a sorted vocabulary. Other terms are dropped."""
        from scipy.sparse import csr_array

        columns = locate(vocabulary, self.terms)
        known = columns >= 0
        return csr_array(
            (values[known], columns[known], to_offsets(known)[self.offsets]),
            shape=(len(self), len(vocabulary)),
        )
