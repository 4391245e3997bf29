"""One published state of the derived files: segments, their deletions, and statistics of all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, CollectionFit
from index.analysis.profile import Profile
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
from index.text.bags import Bags
from index.text.fields import FIELDS, Field


def open_segment(folder: Path, entry: SegmentEntry) -> LiveSegment:
    segment, projection = Segment(entry.segment.open(folder)), entry.projection.open(folder)
    live = np.ones(len(segment), bool)
    live[list(entry.deleted)] = False
    vectors = segment.vectors | {COLLECTION_SPACE: projection["vectors"]}
    return LiveSegment(segment, live, vectors, projection["binary_codes"])


@dataclass(frozen=True)
class Vocabulary:
    """One field's terms across all segments."""

    terms: Ints
    frequencies: Ints
    idf_by_segment: list[Vector]
    """For each segment's columns."""


class Generation:
    def __init__(self, folder: Path, manifest: Manifest, analyser: Analyser) -> None:
        self.folder, self.manifest = folder, manifest
        self.analyser = analyser.with_profile(Profile.parse(manifest.profile))
        self.segments = SegmentSet([open_segment(folder, entry) for entry in manifest.segments])
        self.fit = (
            CollectionFit.read(manifest.space.open(folder).arrays)
            if manifest.space
            else CollectionFit()
        )

    def __len__(self) -> int:
        return self.segments.live_count

    @cached_property
    def vocabularies(self) -> dict[Field, Vocabulary]:
        return {field: self._vocabulary(field) for field in FIELDS}

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        vocabulary = self.vocabularies[field]
        return values_at(vocabulary.frequencies, locate(vocabulary.terms, terms))

    def text_frequencies(self, field: Field, terms: Ints) -> Ints:
        """Without the documents that have a term in their descriptors alone."""
        outside = self._terms_outside_texts[field]
        elsewhere = outside.searchsorted(terms, "right") - outside.searchsorted(terms)
        return self.frequencies(field, terms) - elsewhere

    def idf(self, field: Field, terms: Ints) -> Vector:
        return self._idf(field, terms, self.frequencies(field, terms))

    def analyse(self, texts: Sequence[str]) -> Batch:
        return weigh(self.analyser.analyse(texts), self.idf, self.fit, lambda: texts)

    def batch(self, docs: Docs, read_texts: Callable[[], Sequence[str]]) -> Batch:
        """For ascending `docs`."""
        batches = [self._batch(*split) for split in self.segments.split(docs)]
        batch = Batch.join(batches) if batches else self.analyse([])
        return Batch(batch.views, batch.offsets, batch.digests, read_texts)

    @cached_property
    def _terms_outside_texts(self) -> dict[Field, Ints]:
        parts = self.segments.parts
        return {
            field: np.sort(joined([part.terms_outside_texts(field) for part in parts], np.int64))
            for field in FIELDS
        }

    def _batch(self, index: int, documents: Ints) -> Batch:
        part = self.segments.parts[index]
        offsets, rows = gather_rows(part.segment.offsets, documents)
        bags, idf = dict[str, Bags](), dict[str, Vector]()
        for field, postings in part.segment.postings.items():
            bags[field], columns = postings.bags(rows)
            idf[field] = self.vocabularies[field].idf_by_segment[index][columns]
        for name, grams in part.segment.grams.items():
            bags[name] = grams.take(rows)
            idf[name] = self.fit.frequencies[name].idf(bags[name].terms)
        vectors = {space: unit_rows(every[rows]) for space, every in part.vectors.items()}
        return Batch(Views(bags, idf, vectors), offsets, part.segment.digests[documents], list)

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
        return blended_idf(self.analyser.knowledge, field, terms, frequencies, len(self))
