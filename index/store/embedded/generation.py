"""One published state of the derived files: the segments, and their statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.analysis import Text
from index.analysis.batch import Batch
from index.analysis.fit import COLLECTION_SPACE, CollectionFit, blended_idf
from index.analysis.profile import Profile
from index.analysis.summaries import SUMMARY
from index.analysis.weighting import weigh
from index.base.arrays import (
    Docs,
    Ints,
    Vector,
    gather_rows,
    joined,
    locate,
    reduce_rows,
    run_starts,
    values_at,
)
from index.base.files import ArrayFile
from index.retrieval.segments.segment import Segment
from index.retrieval.segments.segment_set import ProjectedSegment, SegmentSet
from index.store.embedded.manifest import Manifest
from index.store.embedded.stored_views import StoredViews
from index.text.bags import FIELDS, Field


def open_segment(file: ArrayFile, projection: ArrayFile) -> ProjectedSegment:
    segment = Segment(file)
    vectors = segment.vectors | {COLLECTION_SPACE: projection["vectors"]}
    summaries = projection["summaries"].view(SUMMARY)
    return ProjectedSegment(segment, vectors, projection["binary_codes"], summaries)


@dataclass(frozen=True)
class Vocabulary:
    """One field's terms across all segments."""

    terms: Ints
    frequencies: Ints


class Generation:
    def __init__(self, folder: Path, manifest: Manifest, analyser: Analyser) -> None:
        self.folder, self.manifest = folder, manifest
        self.analyser = analyser.with_profile(Profile.parse(manifest.profile, manifest.stop_words))
        files = self.files = {entry: entry.open(folder) for entry in manifest.files()}
        self.segments = SegmentSet(
            [open_segment(files[at.segment], files[at.projection]) for at in manifest.segments]
        )
        space = manifest.space
        self.fit = CollectionFit.read(files[space].arrays) if space else CollectionFit()

    def __len__(self) -> int:
        return len(self.segments.doc_ids)

    @cached_property
    def vocabularies(self) -> dict[Field, Vocabulary]:
        return {field: self._vocabulary(field) for field in FIELDS}

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        vocabulary = self.vocabularies[field]
        return values_at(vocabulary.frequencies, locate(vocabulary.terms, terms))

    def text_frequencies(self, field: Field, terms: Ints) -> Ints:
        """Count the documents that have each term in their text, and not only in a name or tag."""
        outside = self._terms_outside_texts[field]
        elsewhere = outside.searchsorted(terms, "right") - outside.searchsorted(terms)
        return self.frequencies(field, terms) - elsewhere

    def idf(self, field: Field, terms: Ints) -> Vector:
        """Return BM25's idf, from the documents as they are now. Measures use the fit's idf."""
        frequencies = self.frequencies(field, terms)
        return blended_idf(self.analyser.knowledge, field, terms, frequencies, len(self))

    def analyse(self, texts: Sequence[Text]) -> Batch:
        analysis, bodies = self.analyser.analyse(texts), [text.body for text in texts]
        return weigh(analysis, self.analyser.knowledge, self.fit, lambda: bodies)

    def batch(self, docs: Docs, read_texts: Callable[[], Sequence[str]]) -> Batch:
        if not len(docs):
            return self.analyse([])
        offsets, rows = gather_rows(self.segments.row_offsets, docs)
        idf = partial(self.fit.frequencies.idf, knowledge=self.analyser.knowledge)
        views = StoredViews.from_rows(self.segments, rows, idf)
        return Batch(views, offsets, self.segments.digests[docs], read_texts)

    @cached_property
    def _terms_outside_texts(self) -> dict[Field, Ints]:
        parts = self.segments.parts
        return {
            field: np.sort(joined([part.terms_outside_texts(field) for part in parts], np.int64))
            for field in FIELDS
        }

    def _vocabulary(self, field: Field) -> Vocabulary:
        parts = self.segments.parts
        every = joined([part.segment.postings[field].terms for part in parts], np.int64)
        counts = joined([part.frequencies(field) for part in parts], np.int64)
        order = every.argsort(kind="stable")  # which merges sorted runs in linear time
        starts = run_starts(every[order])
        sums = reduce_rows(np.add, counts[order], np.append(starts, len(order)))
        return Vocabulary(every[order[starts]], sums)
