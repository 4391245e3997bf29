"""The Whoosh writer: new segments, deletions, merges, and the fit of the latent space.

It only adds files, under new names. Nothing counts until the store commits the new manifest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from index.analysis.latent import COLLECTION_SPACE, MAX_SAMPLED, LatentSpace, is_stale
from index.backends.embedded.generation import Generation, open_segment
from index.backends.embedded.manifest import DERIVED, FileEntry, Manifest, SegmentEntry
from index.base.arrays import joined, largest, locate
from index.base.doc_ids import Doc, DocId, Docs
from index.base.files import sync_folder, write_arrays
from index.base.progress import Progress, tracked
from index.retrieval.keywords import keywords_of
from index.retrieval.quiet_whoosh import writing
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.segment import Contents, Segment
from index.retrieval.segments.segment_set import LiveSegment, SegmentSet
from index.text.documents import Document

SMALL_SEGMENT = 1_000  # rows; so cheap to rewrite that additions always join it
MAX_SEGMENT_ROWS = 200_000  # merging up to this takes under 2 GB
MERGE_RATIO = 2  # a segment merges once those after it are this many times its size
MAX_DELETED_SHARE = 0.3  # past this, a segment is rewritten without its deleted documents
ROWS_AT_ONCE = 20_000


class SegmentWriter(writing.IndexWriter):
    """Takes documents in batches, since analysing them together is many times quicker."""

    def __init__(self, current: Generation, progress: Progress) -> None:
        self._folder, self._analyser, self._progress = current.folder, current.analyser, progress
        self._previous, self._space = current.manifest, current.space
        self._segments = dict(zip(current.manifest.segments, current.segments.parts, strict=True))
        self._changes = current.manifest.changes_since_fit
        self._serial = count()
        if not (self._folder / DERIVED).is_dir():
            (self._folder / DERIVED).mkdir()
            sync_folder(self._folder)

    def delete_documents(self, doc_ids: Sequence[int]) -> None:
        gone, before, self._segments = np.array(doc_ids, DocId), self._segments, {}
        for entry, part in before.items():
            found = locate(part.segment.doc_ids, gone)
            if (found >= 0).any():
                entry = replace(entry, deleted=(*entry.deleted, *found[found >= 0].tolist()))
                part = open_segment(self._folder, entry)
            if len(entry.deleted) <= MAX_DELETED_SHARE * len(part.segment):
                self._segments[entry] = part
            elif part.live.any():
                self._write_segment(_live_contents(part))
        self._changes += len(gone)

    def add_documents(self, documents: Mapping[int, Document]) -> None:
        """By `DocId`. Those ascend, and are higher than any so far."""
        if not documents:
            return
        fresh = Contents(
            np.array(list(documents), DocId),
            self._analyser.analyse([each.text for each in documents.values()], self._progress),
            Keywords.of([keywords_of(each) for each in documents.values()]),
        )
        self._progress("Writing", 0, None)
        sizes = [part.segment.rows for part in self._segments.values()]
        merging = list(self._segments)[_unmerged(sizes, len(fresh.analysis.spans)) :]
        merged = [_live_contents(self._segments.pop(entry)) for entry in merging]
        self._write_segment(Contents.join([*merged, fresh]) if merged else fresh)
        self._changes += len(documents)

    def commit(self, refit: bool = True) -> Manifest:
        """The next generation, for the store to publish. `refit` allows a stale space a new fit."""
        manifest = self._manifest()
        if not refit or not is_stale(self._changes, self._space.documents):
            return manifest
        self._progress("Fitting the latent space", 0, None)
        self._space = _fitted_space(Generation(self._folder, manifest, self._analyser))
        path = self._new_path("space")
        space = FileEntry(path.name, write_arrays(path, self._space.arrays()))
        segments = tracked(
            self._segments.items(), self._progress, "Projecting", len(self._segments)
        )
        entries = [replace(e, projection=self._project(part.segment)) for e, part in segments]
        return replace(manifest, segments=tuple(entries), space=space, changes_since_fit=0)

    def _manifest(self) -> Manifest:
        return replace(
            self._previous,
            generation=self._previous.generation + 1,
            fingerprint=self._analyser.fingerprint,
            segments=tuple(self._segments),
            changes_since_fit=self._changes,
        )

    def _write_segment(self, contents: Contents) -> None:
        path = self._new_path("segment")
        file = FileEntry(path.name, contents.write(path))
        entry = SegmentEntry(file, self._project(Segment(file.open(self._folder))))
        self._segments[entry] = open_segment(self._folder, entry)

    def _project(self, segment: Segment) -> FileEntry:
        vectors, codes = [], []
        for start in range(0, segment.rows, ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, segment.rows))
            vectors.append(self._space.project(segment.postings["words"].bags(rows)[0]))
            own = {space: every[rows] for space, every in segment.vectors.items()}
            codes.append(self._space.binary_codes(own | {COLLECTION_SPACE: vectors[-1]}))
        path = self._new_path("projection")
        arrays = {"vectors": np.vstack(vectors), "signs": np.hstack(codes)}
        return FileEntry(path.name, write_arrays(path, arrays))

    def _new_path(self, kind: str) -> Path:
        name = f"{self._previous.generation + 1}-{next(self._serial)}.{kind}"
        return self._folder / DERIVED / name


def _live_contents(part: LiveSegment) -> Contents:
    return part.segment.contents(part.live.nonzero()[0])


def _unmerged(sizes: list[int], fresh: int) -> int:
    """How many of the leading segments stay as they are, while the rest join the fresh rows."""
    for first, size in enumerate(sizes):
        later = sum(sizes[first + 1 :]) + fresh
        if size + later <= MAX_SEGMENT_ROWS and (
            size <= SMALL_SEGMENT or size * MERGE_RATIO <= later
        ):
            return first
    return len(sizes)


def _fitted_space(generation: Generation) -> LatentSpace:
    sample = generation.batch(_sample(generation.segments), list)
    # In the order of the digests, so that the order in which documents came does not matter.
    views = sample.views.take(sample.offsets[sample.digests.argsort()])
    return LatentSpace.fit(views, len(generation))


def _sample(segments: SegmentSet) -> Docs:
    """Ascending live documents, picked by their digests: evenly, and repeatably."""
    live = segments.live.nonzero()[0]
    digests = joined([part.segment.digests for part in segments.parts], np.int64)
    return np.sort(live[largest(digests[live], MAX_SAMPLED)]).astype(Doc)
