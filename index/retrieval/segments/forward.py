"""A segment's forward index: each row's bag of terms, packed into few bits and read in place."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from index.base.arrays import Array, Ints, gather_rows
from index.base.kernels import kernel
from index.base.packing import number_values, pack_bits, unpack_bits
from index.text.bags import Bags

_NO_TERMS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Forward:
    """Bags whose entries take equally many bits: a term's column, and below it a mark.

    A mark numbers a combination of a count and a first position. Few combinations occur.
    """

    offsets: Ints
    entries: Array
    """See `pack_bits`."""
    layout: Ints
    """The bits of an entry, the bits of its mark, and the lowest term if `terms` is empty."""
    terms: Ints
    """The sorted terms, by column. If it is empty, a column is a term less the lowest one."""
    counts: Ints
    """The count that each mark stands for."""
    firsts: Ints

    @classmethod
    def pack(cls, bags: Bags, terms: Ints = _NO_TERMS) -> "Forward":
        """Pack the bags. If `terms` is given, their own terms are columns in it."""
        marked, marks = number_values(bags.counts.astype(np.int64) << 8 | bags.firsts)
        mark_bits = max(len(marked) - 1, 0).bit_length()
        entries = bags.terms.astype(np.int64)
        entries -= (lowest := entries.min(initial=0))
        entries <<= mark_bits
        entries |= marks
        width = int(entries.max(initial=1)).bit_length()
        return cls(
            bags.offsets,
            pack_bits(entries, width),
            np.array([width, mark_bits, lowest]),
            terms,
            (marked >> 8).astype(np.int32),
            marked.astype(np.uint8),
        )

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Forward":
        return cls(*(arrays[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def bags(self, rows: Ints) -> Bags:
        return self._unpack(rows, self.terms)

    def columns(self, rows: Ints) -> Bags:
        """Return the rows' bags with each term's column in its place."""
        return self._unpack(rows, _NO_TERMS)

    def _unpack(self, rows: Ints, terms: Ints) -> Bags:
        packed = self.offsets, self.entries, self.layout, terms, self.counts, self.firsts
        return Bags(*unpack_bags(*packed, np.ascontiguousarray(rows, np.int64)))


@kernel
def unpack_bags(
    offsets: Ints, entries: Array, layout: Ints, terms: Ints, counts: Ints, firsts: Ints, rows: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the parts of some rows' `Bags`, given those of a `Forward`."""
    width, mark_bits, lowest = layout.tolist()
    gathered, places = gather_rows(offsets, rows)
    numbers = unpack_bits(entries, width, places)
    columns, marks = numbers >> mark_bits, numbers & (2**mark_bits - 1)
    found = terms.take(columns) if len(terms) else columns + lowest
    return gathered, found, counts.take(marks), firsts.take(marks)
