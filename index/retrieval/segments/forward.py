"""A segment's forward index: each row's bag of terms, packed into few bits and read in place."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from index.base.arrays import Array, Ints, Mask, reduce_rows, row_sizes, to_offsets
from index.base.kernels import kernel
from index.base.packing import erase_unused, rank_values
from index.base.ragged import Ragged
from index.text.bags import Bags
from index.text.grams import PAIR_BITS

LOWEST_KEY = -(2 ** (PAIR_BITS - 1))
_NO_TERMS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Forward:
    """Packed bags. An entry is the gap to the previous term's column and, below it, a mark.

    A mark numbers a combination of a count and a first position, with the commonest first. A row's
    entries are all as wide as its largest gap and its largest mark need, and take at least a byte,
    so that the row's bytes show how many there are.
    """

    headers: Ints
    """Each row's first byte, and then six bits each for the widths of its gaps and its marks."""
    entries: Array
    """The bits, low ones first, and eight more bytes so that any entry can be loaded at once."""
    table: Ints
    """The term of each column. If it is empty, a column is a pair's key less `LOWEST_KEY`."""
    counts: Ints
    """The count that each mark stands for."""
    firsts: Ints

    @classmethod
    def pack(cls, bags: Bags, terms: Ints | None = None) -> "Forward":
        """Pack bags of word pairs or, if `terms` is given, of columns in it."""
        marked, marks = rank_values(bags.counts.astype(np.int64) << 8 | bags.firsts)
        columns = np.subtract(bags.terms, LOWEST_KEY if terms is None else 0, dtype=np.int64)
        return cls(
            *pack_bags(bags.offsets, columns, marks),
            _NO_TERMS if terms is None else terms,
            (marked >> 8).astype(np.int32),
            marked.astype(np.uint8),
        )

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Forward":
        return cls(*(arrays[f"{name}.{part.name}"] for part in fields(cls)))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def bags(self, rows: Ints) -> Bags:
        return self._unpack(rows, self.table, LOWEST_KEY)

    def columns(self, rows: Ints) -> Bags:
        """Return the rows' bags with each term's column in its place."""
        return self._unpack(rows, _NO_TERMS, 0)

    def select(self, kept: Mask, unused_terms: Ints | None = None) -> "Forward":
        """Return the rows that `kept` marks. Terms that only the others have become 0.

        Giving those as `unused_terms` saves reading every row.
        """
        if unused_terms is not None:
            table = np.where(np.isin(self.table, unused_terms), 0, self.table)
        else:
            table = erase_unused(self.table, kept, lambda rows: self.columns(rows).terms)
        rows = Ragged(self.headers >> 12, self.entries[:-8]).select(kept)
        headers = rows.offsets << 12 | np.append(self.headers[:-1][kept] & 4095, 0)
        return Forward(headers, np.pad(rows.values, (0, 8)), table, self.counts, self.firsts)

    def _unpack(self, rows: Ints, terms: Ints, lowest: int) -> Bags:
        packed = self.headers, self.entries, terms, self.counts, self.firsts
        return Bags(*unpack_bags(*packed, np.ascontiguousarray(rows, np.int64), lowest))


@kernel
def pack_bags(offsets: Ints, columns: Ints, marks: Ints) -> tuple[Ints, Array]:
    """Return a `Forward`'s headers and entries. Each row's columns must ascend."""
    sizes, gaps = row_sizes(offsets), np.diff(columns, prepend=0)
    gaps[offsets[:-1][sizes > 0]] = columns[offsets[:-1][sizes > 0]]
    gap_bits, mark_bits = (
        np.frexp(reduce_rows(np.maximum, each, offsets))[1] for each in (gaps, marks)
    )
    gap_bits = np.maximum(gap_bits, 8)
    widths = gap_bits + mark_bits
    starts = to_offsets((widths * sizes + 7) // 8)
    bits = _first_bits(starts[:-1], widths, offsets)
    numbers = (gaps << mark_bits.repeat(sizes) | marks).view(np.uint64)
    words, shifts = np.zeros(starts[-1] // 8 + 2, "<u8"), (bits & 63).view(np.uint64)
    np.add.at(words, bits >> 6, numbers << shifts)
    np.add.at(words, (bits >> 6) + 1, numbers >> 1 >> (63 - shifts))  # the bits that did not fit
    headers = starts << 12 | np.append(gap_bits << 6 | mark_bits, 0)
    return headers, words.view(np.uint8)[: starts[-1] + 8]


@kernel
def unpack_bags(
    headers: Ints, entries: Array, terms: Ints, counts: Ints, firsts: Ints, rows: Ints, lowest: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the parts of some rows' `Bags`. Without `terms`, columns count from `lowest`."""
    own = headers[rows]
    starts, widths = own >> 12, (own >> 6 & 63) + (own & 63)
    ends = headers[rows + 1] >> 12
    if ((starts < 0) | (starts > ends) | (ends > len(entries) - 8) | (widths < 8)).any():
        raise IndexError("a packed bag is out of bounds")
    sizes = 8 * (ends - starts) // widths
    offsets, width, mark_bits = to_offsets(sizes), widths.repeat(sizes), (own & 63).repeat(sizes)
    bits = _first_bits(starts, widths, offsets)
    loads: Array = np.ndarray(len(entries) - 7, "<i8", entries, strides=(1,))
    numbers = loads[bits >> 3] >> (bits & 7) & ((1 << width) - 1)
    gaps = numbers >> mark_bits
    sums, marks = to_offsets(gaps), numbers - (gaps << mark_bits)
    columns = sums[1:] - sums[offsets[:-1]].repeat(sizes)
    found = terms.take(columns) if len(terms) else columns + lowest
    return offsets, found, counts.take(marks), firsts.take(marks)


def _first_bits(starts: Ints, widths: Ints, offsets: Ints) -> Ints:
    """Return each entry's first bit, given each row's first byte, width and entries."""
    sizes = row_sizes(offsets)
    shifts = 8 * starts - offsets[:-1] * widths
    return np.arange(offsets[-1]) * widths.repeat(sizes) + shifts.repeat(sizes)
