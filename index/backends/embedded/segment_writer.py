"""Writing the next generation's files: new segments, merges, and the latent space.

Files only appear here, under new names. Nothing counts until the store commits the manifest.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from index.analysis.analyser import Analyser
from index.analysis.latent import COLLECTION_SPACE, MAX_SAMPLED, LatentSpace, is_stale
from index.backends.embedded.generation import Generation, Part
from index.backends.embedded.manifest import DERIVED, FileEntry, Manifest, SegmentEntry
from index.base.arrays import Ints, largest, locate
from index.base.files import write_arrays
from index.base.progress import Progress, tracked
from index.retrieval.filters.keywords import keywords_of
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.segment import Contents, Segment
from index.text.documents import Document

SMALL_SEGMENT = 1_000  # rows; so cheap to rewrite that additions always join it
MAX_SEGMENT_ROWS = 200_000  # rows; merging up to this takes under 2 GB
MERGE_RATIO = 2  # a segment merges once those after it are this many times its size
MAX_DELETED_SHARE = 0.3  # of a segment's documents; then it is rewritten without them
ROWS_AT_ONCE = 20_000


class SegmentWriter:
    def __init__(
        self, folder: Path, manifest: Manifest, analyser: Analyser, progress: Progress
    ) -> None:
        self._folder, self._analyser, self._progress = folder, analyser, progress
        self.manifest = replace(
            manifest, generation=manifest.generation + 1, fingerprint=analyser.fingerprint
        )
        current = Generation(folder, manifest, analyser)
        self._parts, self._space = current.parts, current.space
        self._serial = count()
        (folder / DERIVED).mkdir(exist_ok=True)

    def delete(self, numbers: Sequence[int]) -> None:
        gone, parts = np.array(numbers, np.int64), []
        for part in self._parts:
            places = locate(part.segment.numbers, gone)
            if (places >= 0).any():
                deleted = (*part.entry.deleted, *places[places >= 0].tolist())
                part = Part(self._folder, replace(part.entry, deleted=deleted))
            if len(part.entry.deleted) <= MAX_DELETED_SHARE * len(part.segment):
                parts.append(part)
            elif part.live.any():
                parts.append(self._write(_live_contents(part)))
        self._update(parts, len(gone))

    def add(self, documents: dict[int, Document]) -> None:
        """Their numbers ascend, and are higher than any so far."""
        if not documents:
            return
        fresh = Contents(
            np.array(list(documents), np.int64),
            self._analyser.analyse([each.text for each in documents.values()], self._progress),
            Keywords.of([keywords_of(each) for each in documents.values()]),
        )
        self._progress("Writing", 0, None)
        kept = _unmerged([part.segment.rows for part in self._parts], len(fresh.analysis.spans))
        merged = [_live_contents(part) for part in self._parts[kept:]]
        contents = Contents.join([*merged, fresh]) if merged else fresh
        self._update([*self._parts[:kept], self._write(contents)], len(documents))

    @property
    def needs_refit(self) -> bool:
        return is_stale(self.manifest.changes_since_fit, self._space.documents)

    def refit(self) -> None:
        self._progress("Fitting the latent space", 0, None)
        generation = Generation(self._folder, self.manifest, self._analyser)
        sample = generation.batch(_sample(generation), list)
        # By digest, so that the fit does not depend on the order in which documents came.
        views = sample.views.take(sample.offsets[sample.digests.argsort()])
        self._space = LatentSpace.fit(views, generation.documents)
        path = self._new_path("space")
        space = FileEntry(path.name, write_arrays(path, self._space.arrays()))
        self._update(
            [
                Part(self._folder, replace(part.entry, projection=self._project(part.segment)))
                for part in tracked(self._parts, self._progress, "Projecting", len(self._parts))
            ],
            0,
        )
        self.manifest = replace(self.manifest, space=space, changes_since_fit=0)

    def _update(self, parts: list[Part], changes: int) -> None:
        self._parts = parts
        self.manifest = replace(
            self.manifest,
            segments=tuple(part.entry for part in parts),
            changes_since_fit=self.manifest.changes_since_fit + changes,
        )

    def _write(self, contents: Contents) -> Part:
        path = self._new_path("segment")
        file = FileEntry(path.name, contents.write(path))
        projection = self._project(Segment(file.open(self._folder)))
        return Part(self._folder, SegmentEntry(file, projection))

    def _project(self, segment: Segment) -> FileEntry:
        vectors, binary_codes = [], []
        for start in range(0, segment.rows, ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, segment.rows))
            vectors.append(self._space.project(segment.postings["words"].bags(rows)[0]))
            own = {space: every[rows] for space, every in segment.vectors.items()}
            binary_codes.append(self._space.binary_codes(own | {COLLECTION_SPACE: vectors[-1]}))
        path = self._new_path("projection")
        arrays = {"vectors": np.vstack(vectors), "signs": np.hstack(binary_codes)}
        return FileEntry(path.name, write_arrays(path, arrays))

    def _new_path(self, kind: str) -> Path:
        return self._folder / DERIVED / f"{self.manifest.generation}-{next(self._serial)}.{kind}"


def _live_contents(part: Part) -> Contents:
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


def _sample(generation: Generation) -> Ints:
    """Ascending places of live documents, picked by their digests: evenly, and repeatably."""
    live = generation.live.nonzero()[0]
    digests = np.concatenate([live[:0], *(part.segment.digests for part in generation.parts)])
    return np.sort(live[largest(digests[live], MAX_SAMPLED)])
