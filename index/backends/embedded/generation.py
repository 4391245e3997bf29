"""One published state of the derived files: segments, their deletions, and the statistics of all.

A document's *place* counts through the segments in order, deleted documents included.
"""

from collections.abc import Callable, Iterator, Sequence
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
    Array,
    Ints,
    Mask,
    Vector,
    gather_rows,
    locate,
    offsets_of,
    unit_rows,
    values_at,
)
from index.retrieval.segments.segment import Segment
from index.text.fields import FIELDS, Field


class Part:
    """A segment as one generation has it."""

    def __init__(self, folder: Path, entry: SegmentEntry) -> None:
        self.entry = entry
        self.segment = Segment(entry.segment.open(folder))
        projection = entry.projection.open(folder)
        self.vectors = self.segment.vectors | {COLLECTION_SPACE: projection["vectors"]}
        self.binary_codes: Array = projection["signs"]
        self.live: Mask = np.ones(len(self.segment), bool)
        self.live[list(entry.deleted)] = False

    def frequencies(self, field: Field) -> Ints:
        """For each column, the live documents that hold it."""
        postings = self.segment.postings[field]
        _, columns = postings.bags(self.segment.offsets[:-1][~self.live])
        return postings.frequencies - np.bincount(columns, minlength=len(postings.terms))


@dataclass(frozen=True)
class Vocabulary:
    """One field's terms across all segments."""

    terms: Ints
    frequencies: Ints
    idf_by_part: list[Vector]
    """For each segment's columns."""


class Generation:
    def __init__(self, folder: Path, manifest: Manifest, analyser: Analyser) -> None:
        self.manifest, self.analyser = manifest, analyser
        self.parts = [Part(folder, entry) for entry in manifest.segments]
        self.space = (
            LatentSpace.read(manifest.space.open(folder).arrays)
            if manifest.space
            else LatentSpace.unfitted()
        )
        self.starts = offsets_of([len(part.segment) for part in self.parts])
        """The first place of each part."""
        self.numbers: Ints = _joined([part.segment.numbers for part in self.parts], np.int64)
        """The store's number for each place; ascending."""
        self.live: Mask = _joined([part.live for part in self.parts], np.bool_)
        self.documents = int(self.live.sum())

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

    def batch(self, places: Ints, read_texts: Callable[[], Sequence[str]]) -> Batch:
        """For ascending `places`."""
        batches = [self._batch(*split) for split in self.split(places)]
        joined = Batch.join(batches) if batches else self.analyse([])
        return Batch(joined.views, joined.offsets, joined.digests, read_texts)

    def split(self, places: Ints) -> Iterator[tuple[int, Ints]]:
        """Ascending places, as each part's index and its own documents among them."""
        bounds = places.searchsorted(self.starts).tolist()
        for part, start in enumerate(self.starts[:-1]):
            if bounds[part] < bounds[part + 1]:
                yield part, places[bounds[part] : bounds[part + 1]] - start

    def _batch(self, index: int, documents: Ints) -> Batch:
        part = self.parts[index]
        offsets, rows = gather_rows(part.segment.offsets, documents)
        words, word_columns = part.segment.postings["words"].bags(rows)
        concepts, concept_columns = part.segment.postings["concepts"].bags(rows)
        views = Views(
            words,
            concepts,
            self.vocabularies["words"].idf_by_part[index][word_columns],
            self.vocabularies["concepts"].idf_by_part[index][concept_columns],
            {space: unit_rows(vectors[rows]) for space, vectors in part.vectors.items()},
        )
        return Batch(views, offsets, part.segment.digests[documents], list)

    def _vocabulary(self, field: Field) -> Vocabulary:
        own = [part.segment.postings[field].terms for part in self.parts]
        every = _joined(own, np.int64)
        order = every.argsort(kind="stable")  # which merges sorted runs in linear time
        is_new = np.diff(every[order], prepend=every[order[:1]] + 1) != 0
        terms, places = every[order[is_new]], np.empty(len(every), np.intp)
        places[order] = is_new.cumsum() - 1
        counts = _joined([part.frequencies(field) for part in self.parts], np.int64)
        frequencies = np.bincount(places, counts).astype(np.int64)
        idf = self._idf(field, terms, frequencies)[places]
        return Vocabulary(terms, frequencies, np.split(idf, offsets_of([*map(len, own)])[1:-1]))

    def _idf(self, field: Field, terms: Ints, frequencies: Ints) -> Vector:
        return blended_idf(frequencies, self.documents, self.analyser.knowledge.idf(field, terms))


def _joined(parts: list[Array], dtype: type[np.generic]) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts])
