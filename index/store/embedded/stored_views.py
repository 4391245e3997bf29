"""Rows of a generation's segments as `Views`, each part read only if it is used.

A long candidate has many passages, of which a measure reads few.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from index.analysis.analysis import BAGS
from index.analysis.batch import Views
from index.base.arrays import Array, Ints, Matrix, Vector, unit_rows
from index.retrieval.segments.segment_set import SegmentSet
from index.text.bags import Bags

Value = TypeVar("Value")


class LazyMapping(Mapping[str, Value]):
    def __init__(self, names: Collection[str], compute: Callable[[str], Value]) -> None:
        self._names, self._compute = names, compute
        self._values: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            self._values[name] = self._compute(name)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass(frozen=True, kw_only=True)
class StoredViews(Views):
    rows: Ints
    segments: SegmentSet = field(repr=False)
    idf_of: Callable[[str, Ints], Vector]

    @classmethod
    def from_rows(
        cls, segments: SegmentSet, rows: Ints, idf_of: Callable[[str, Ints], Vector]
    ) -> Views:
        """Return the views of these rows, which may be in any order. There must be at least one."""
        reader = _RowReader(segments, rows)
        bags = LazyMapping(BAGS, reader.bags)
        return cls(
            bags,
            LazyMapping(BAGS, lambda name: idf_of(name, bags[name].terms)),
            LazyMapping(segments.parts[0].vectors, reader.vectors),
            reader.summaries(),
            reader.pieces,
            rows=rows,
            segments=segments,
            idf_of=idf_of,
        )

    def take(self, rows: Ints) -> Views:
        if not len(rows):
            return super().take(rows)
        return StoredViews.from_rows(self.segments, self.rows[rows], self.idf_of)


class _RowReader:
    """Reads some rows from their segments, and puts them back in the order given."""

    def __init__(self, segments: SegmentSet, rows: Ints) -> None:
        self._parts, self._restore = [(segments.parts[0], rows)], None
        if len(segments.parts) > 1:
            owners = segments.first_rows.searchsorted(rows, "right") - 1
            order = owners.argsort(kind="stable")
            ends = owners[order].searchsorted(np.arange(len(segments.first_rows))).tolist()
            own = (rows - segments.first_rows[owners])[order]
            runs = zip(segments.parts, ends, ends[1:], strict=False)
            self._parts = [(part, own[start:end]) for part, start, end in runs if start < end]
            self._restore = order.argsort() if (owners[1:] < owners[:-1]).any() else None

    def summaries(self) -> Array:
        return self._join([part.summaries.take(own) for part, own in self._parts])

    def vectors(self, space: str) -> Matrix:
        each = [part.vectors[space].take(own, axis=0) for part, own in self._parts]
        return unit_rows(self._join(each))

    def bags(self, name: str) -> Bags:
        every = Bags.join([part.segment.bags(name, own) for part, own in self._parts])
        return every if self._restore is None else every.take(self._restore)

    def pieces(self, places: Ints) -> Bags:
        every = Bags.join([part.segment.piece_bags(own) for part, own in self._parts])
        return every.take(places if self._restore is None else self._restore[places])

    def _join(self, each: list[Array]) -> Array:
        every = each[0] if len(each) == 1 else np.concatenate(each)
        return every if self._restore is None else every[self._restore]
