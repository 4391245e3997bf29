"""Whoosh readers: one for each segment, and one over all of them with their statistics."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from index.base.arrays import Ints, Vector, joined
from index.retrieval.codec import KeywordColumns, WhooshSegment
from index.retrieval.quiet_whoosh import fields, reading
from index.retrieval.segments.segment_set import ProjectedSegment, SegmentSet
from index.text.bags import FIELDS, Field


class ArrayReader(reading.SegmentReader):
    def __init__(self, part: ProjectedSegment, schema: fields.Schema) -> None:
        super().__init__(None, schema, WhooshSegment(part))
        self.part, self.keywords = part, KeywordColumns(part.segment)


class SnapshotReader(reading.MultiReader):
    def __init__(
        self,
        segments: SegmentSet,
        schema: fields.Schema,
        idf: Callable[[Field, Ints], Vector],
        generation: int,
    ) -> None:
        super().__init__([ArrayReader(part, schema) for part in segments.parts], generation)
        self.segments, self.schema, self.idf = segments, schema, idf

    @cached_property
    def relative_lengths(self) -> dict[Field, Vector]:
        """Return each row's length over the mean length of the passages that have the field."""
        relative: dict[Field, Vector] = {}
        parts = self.segments.parts
        for field in FIELDS:
            lengths = joined([part.segment.postings[field].lengths for part in parts], np.int32)
            mean = max(int(lengths.sum()), 1) / max(int(np.count_nonzero(lengths)), 1)
            relative[field] = (lengths / mean).astype(np.float32)
        return relative
