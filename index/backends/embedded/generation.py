"""One published state of the derived files: segments, their deletions, and statistics of all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.batch import Batch, Views
from index.analysis.latent import COLLECTION_SPACE, LatentSpace
from index.analysis.weighting import blended_idf, weigh
from index.backends.embedded.manifest import Manifest, SegmentEntry
from index.base.arrays import (
    Ints,
    Vector,
    gather_rows,
    joined,
    locate,
    offsets_of,
    unit_rows,
    values_at,
)
from index.base.doc_ids import Docs
from index.retrieval.segments.segment import Segment
from index.retrieval.segments.segment_set import LiveSegment, SegmentSet
from index.text.fields import FIELDS, Field


def open_segment(folder: Path, entry: SegmentEntry) -> LiveSegment:
    segment, projection = Segment(entry.segment.open(folder)), entry.projection.open(folder)
    live = np.ones(len(segment), bool)
    live[list(entry.deleted)] = False
    vectors = segment.vectors | {COLLECTION_SPACE: projection["vectors"]}
    return LiveSegment(segment, live, vectors, projection["signs"])


@dataclass(frozen=True)
class Vocabulary:
    """One field's terms across all segments."""

    terms: Ints
    frequencies: Ints
    idf_by_segment: list[Vector]
    """For each segment's columns."""


class Generation:
    def __init__(self, folder: Path, manifest: Manifest, analyser: Analyser) -> None:
        self.folder, self.manifest, self.analyser = folder, manifest, analyser
        self.segments = SegmentSet([open_segment(folder, entry) for entry in manifest.segments])
        self.space = (
            LatentSpace.read(manifest.space.open(folder).arrays)
            if manifest.space
            else LatentSpace.unfitted()
        )

    def __len__(self) -> int:
        return self.segments.live_count

    @cached_property
    def vocabularies(self) -> dict[Field, Vocabulary]:
        return {field: self._vocabulary(field) for field in FIELDS}

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        vocabulary = self.vocabularies[field]
        return values_at(vocabulary.frequencies, locate(vocabulary.terms, terms))

    def idf(self, field: Field, terms: Ints) -> Vector:
        return self._idf(field, terms, self.frequencies(field, terms))

    def analyse(self, texts: Sequence[str]) -> Batch:
        return weigh(self.analyser.analyse(texts), self.idf, self.space, lambda: texts)

    def batch(self, docs: Docs, read_texts: Callable[[], Sequence[str]]) -> Batch:
        """For ascending `docs`."""
        batches = [self._batch(*split) for split in self.segments.split(docs)]
        batch = Batch.join(batches) if batches else self.analyse([])
        return Batch(batch.views, batch.offsets, batch.digests, read_texts)

    def _batch(self, index: int, documents: Ints) -> Batch:
        part = self.segments.parts[index]
        offsets, rows = gather_rows(part.segment.offsets, documents)
        words, word_columns = part.segment.postings["words"].bags(rows)
        concepts, concept_columns = part.segment.postings["concepts"].bags(rows)
        views = Views(
            words,
            concepts,
            self.vocabularies["words"].idf_by_segment[index][word_columns],
            self.vocabularies["concepts"].idf_by_segment[index][concept_columns],
            {space: unit_rows(vectors[rows]) for space, vectors in part.vectors.items()},
        )
        return Batch(views, offsets, part.segment.digests[documents], list)

    def _vocabulary(self, field: Field) -> Vocabulary:
        parts = self.segments.parts
        own = [part.segment.postings[field].terms for part in parts]
        every = joined(own, np.int64)
        order = every.argsort(kind="stable")  # which merges sorted runs in linear time
        is_new = np.diff(every[order], prepend=every[order[:1]] + 1) != 0
        terms, columns = every[order[is_new]], np.empty(len(every), np.intp)
        columns[order] = is_new.cumsum() - 1
        counts = joined([part.frequencies(field) for part in parts], np.int64)
        frequencies = np.bincount(columns, counts).astype(np.int64)
        idf = self._idf(field, terms, frequencies)[columns]
        return Vocabulary(terms, frequencies, np.split(idf, offsets_of([*map(len, own)])[1:-1]))

    def _idf(self, field: Field, terms: Ints, frequencies: Ints) -> Vector:
        return blended_idf(frequencies, len(self), self.analyser.knowledge.idf(field, terms))
