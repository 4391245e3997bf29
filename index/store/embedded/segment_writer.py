"""The Whoosh writer: new segments, deletions, merges, and the fit to the collection.

It only adds files, under new names. Nothing counts until the store commits the new manifest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from index.analysis.analysis import Analysis
from index.analysis.fit import COLLECTION_SPACE, MAX_SAMPLED, CollectionFit, is_stale, searched
from index.analysis.profile import Profile
from index.analysis.rows import with_wholes
from index.analysis.summaries import SUMMARY, summarise
from index.base.arrays import (
    Array,
    DocId,
    Ints,
    Mask,
    gather_rows,
    joined,
    largest,
    row_sizes,
    to_offsets,
)
from index.base.files import sync_folder, write_arrays
from index.base.parallel import in_threads
from index.base.progress import Progress
from index.retrieval.keywords import keywords_of
from index.retrieval.quiet_whoosh import writing
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.segment import LAYOUT, Contents, Segment
from index.store.embedded.backlog import Backlog
from index.store.embedded.generation import Generation
from index.store.embedded.manifest import DERIVED, FileEntry, Manifest, SegmentEntry
from index.text.documents import Document

SMALL_SEGMENT = 1_000  # Additions always merge into a segment with fewer rows than this.
MAX_SEGMENT_ROWS = 200_000  # merging up to this takes under 2 GB
MERGE_RATIO = 2  # a segment merges once those after it are this many times its size
DOCUMENTS_AT_ONCE = 1_000
UNPROJECTED = FileEntry("", "")  # until the commit, when the fit is settled


@dataclass(frozen=True)
class _PendingSegment:
    """A segment between commits. A committed segment never holds a deleted document."""

    segment: Segment
    kept: Mask
    """Whether each document is still in the index."""

    def contents(self) -> Contents:
        self.segment.file.verify()  # or damage would get a new checksum
        return self.segment.contents(self.kept.nonzero()[0])


class SegmentWriter(writing.IndexWriter):
    """A writer that takes documents in batches, since analysing them together is much quicker."""

    def __init__(self, current: Generation, progress: Progress) -> None:
        self._folder, self._analyser, self._progress = current.folder, current.analyser, progress
        self._previous, self._fit = current.manifest, current.fit
        self._segments = {
            entry: _PendingSegment(part.segment, np.ones(len(part.segment), bool))
            for entry, part in zip(current.manifest.segments, current.segments.parts, strict=True)
        }
        self._space, self._changes = current.manifest.space, current.manifest.changes_since_fit
        self._serial = count()
        if not (self._folder / DERIVED).is_dir():
            (self._folder / DERIVED).mkdir()
            sync_folder(self._folder)

    def delete_documents(self, doc_ids: Sequence[int]) -> None:
        """Mark the documents as deleted. A merge or the commit then erases them."""
        gone, before, self._segments = np.array(doc_ids, DocId), self._segments, {}
        for entry, part in before.items():
            if (kept := part.kept & ~np.isin(part.segment.doc_ids, gone)).any():
                self._segments[entry] = replace(part, kept=kept)
        self._changes += len(gone)

    def add_documents(self, backlog: Backlog, refit: bool = False) -> None:
        """Add documents whose `DocId`s are higher than any so far.

        With `refit`, no more follow. A stale fit is then made again as soon as its sample has been
        analysed, while the workers go on with the rest.
        """
        if not backlog.documents:
            return
        self._changes += len(backlog.documents)
        # An encoder comes after the workers, and leaves no core idle.
        fits_early = refit and self.is_stale() and not self._analyser.encoder
        older, sampled = self._sample(backlog.digests) if fits_early else ({}, [])
        with backlog.analysing(self._analyser, urgent=sampled):
            if fits_early:
                parts = [backlog.analysis(sampled, self._progress)] if sampled else []
                self._refit(older, parts, len(backlog.documents))
                del parts
            fresh = backlog.contents(self._progress)
        self._progress("Writing", 0, None)
        sizes = [part.segment.rows for part in self._segments.values()]
        merging = list(self._segments)[_count_unmerged(sizes, len(fresh.analysis.spans)) :]
        if merging:
            fresh = Contents.join([*(self._segments.pop(e).contents() for e in merging), fresh])
        self._write_segment(fresh)

    def change_keywords(
        self, doc_ids: Sequence[int], read: Callable[[Sequence[int]], list[Document]]
    ) -> None:
        """Update the keywords of documents that have moved. Their analysis stays as it is."""
        segments, self._segments = self._segments, {}
        for entry, part in segments.items():
            if not np.isin(part.segment.doc_ids[part.kept], doc_ids).any():
                self._segments[entry] = part
                continue
            old = part.contents()
            documents = (each for doc_id in old.doc_ids.tolist() for each in read([doc_id]))
            self._write_segment(replace(old, keywords=_keywords(documents, old.analysis)))

    def change_profile(
        self,
        profile: Profile,
        documents: Iterable[tuple[int, Document]],
        read: Callable[[Sequence[int]], list[Document]],
    ) -> None:
        """Switch to another profile, and redo the affected documents."""
        before, self._analyser = self._analyser.profile, self._analyser.with_profile(profile)
        if profile == before:
            return
        affected = {at: each for at, each in documents if profile.differs_on(each.text, before)}
        segments, self._segments = self._segments, {}
        for entry, part in segments.items():
            stale = np.isin(part.segment.doc_ids[part.kept], list(affected)).nonzero()[0]
            if not len(stale):
                self._segments[entry] = part
                continue
            old = part.contents()
            fresh = self._analyser.analyse([affected[at] for at in old.doc_ids[stale]])
            order = np.arange(len(old.doc_ids))
            order[stale] = len(order) + np.arange(len(stale))
            analysis = Analysis.join([old.analysis, fresh]).take(order)
            keywords = old.keywords
            if not np.array_equal(analysis.languages, old.analysis.languages):
                every = (each for doc_id in old.doc_ids.tolist() for each in read([doc_id]))
                keywords = _keywords(every, analysis)
            self._write_segment(Contents(old.doc_ids, analysis, keywords))

    def is_stale(self, further_changes: int = 0) -> bool:
        return is_stale(self._changes + further_changes, self._fit.documents)

    def commit(self, refit: bool = True) -> Manifest:
        """Return the next generation's manifest. With `refit`, a stale fit is made again."""
        if refit and self.is_stale():
            self._refit(self._sample({})[0], [], 0)
        self._erase_deleted()
        entries = list(self._segments)
        if self._space and any(entry.projection == UNPROJECTED for entry in entries):
            self._space.open(self._folder).verify()
        for at, entry in enumerate(entries):
            if entry.projection == UNPROJECTED:
                self._progress("Projecting", at, len(entries))
                entries[at] = replace(entry, projection=self._project(self._reopen(entry)))
        numbers = joined([part.segment.languages for part in self._segments.values()], np.uint8)
        return replace(
            self._previous,
            generation=self._previous.generation + 1,
            fingerprint=self._analyser.fingerprint,
            layout=LAYOUT,
            profile=str(self._analyser.profile.including(np.bincount(numbers).nonzero()[0])),
            segments=tuple(entries),
            space=self._space,
            changes_since_fit=self._changes,
        )

    def _erase_deleted(self) -> None:
        """Copy each segment without its deleted documents, whose text could be read back."""
        segments, self._segments = self._segments, {}
        for entry, part in segments.items():
            if part.kept.all():
                self._segments[entry] = part
                continue
            segment, path = self._reopen(entry), self._new_path("segment")
            segment.file.verify()  # or damage would get a new checksum
            file = FileEntry(path.name, segment.write_selection(part.kept, path))
            if entry.projection == UNPROJECTED:
                self._add_segment(SegmentEntry(file, UNPROJECTED))
                continue
            old = entry.projection.open(self._folder)
            old.verify()
            rows = part.kept.repeat(row_sizes(segment.offsets))
            projection = self._write_projection(
                old["vectors"][rows],
                old["binary_codes"][:, rows],
                old["summaries"].view(SUMMARY)[rows],
            )
            self._add_segment(SegmentEntry(file, projection))

    def _sample(self, fresh: Mapping[int, int]) -> tuple[dict[SegmentEntry, Ints], list[int]]:
        """Return the documents with the highest digests: those of each segment, and fresh ones.

        `fresh` has the digests of the documents that are being added, by `DocId`.
        """
        digests = [part.segment.digests[part.kept] for part in self._segments.values()]
        digests.append(np.array(list(fresh.values()), np.int64))
        firsts = to_offsets([*map(len, digests)])
        docs = np.sort(largest(np.concatenate(digests), MAX_SAMPLED))
        *older, new = map(np.subtract, np.split(docs, docs.searchsorted(firsts[1:-1])), firsts)
        groups = zip(self._segments.items(), older, strict=True)
        return (
            {entry: part.kept.nonzero()[0][own] for (entry, part), own in groups if len(own)},
            np.array(list(fresh), np.int64)[new].tolist(),
        )

    def _refit(self, older: Mapping[SegmentEntry, Ints], fresh: list[Analysis], added: int) -> None:
        """Fit to a `_sample`, given the analysis of its part of the `added` documents."""
        self._progress("Tuning to the collection", 0, None)
        for entry in self._segments:  # The fit and the projections would hide damage.
            entry.segment.open(self._folder).verify()
        documents = added + sum(int(part.kept.sum()) for part in self._segments.values())
        parts = [*(self._reopen(entry).analysis(own) for entry, own in older.items()), *fresh]
        sample = Analysis.join(parts) if parts else self._analyser.analyse([])
        self._fit, path = CollectionFit.of(sample, documents), self._new_path("space")
        self._space, self._changes = FileEntry(path.name, write_arrays(path, self._fit.arrays())), 0
        self._segments = {
            replace(entry, projection=UNPROJECTED): part for entry, part in self._segments.items()
        }

    def _reopen(self, entry: SegmentEntry) -> Segment:
        """Open a segment for one pass. A mapping that we kept would keep its pages in memory."""
        return Segment(entry.segment.open(self._folder))

    def _write_segment(self, contents: Contents) -> None:
        path = self._new_path("segment")
        self._add_segment(SegmentEntry(FileEntry(path.name, contents.write(path)), UNPROJECTED))

    def _add_segment(self, entry: SegmentEntry) -> None:
        segment = self._reopen(entry)
        self._segments[entry] = _PendingSegment(segment, np.ones(len(segment), bool))

    def _project(self, segment: Segment) -> FileEntry:
        knowledge, frequencies = self._analyser.knowledge, self._fit.frequencies
        column_idf = {
            name: frequencies.idf(name, forward.table, knowledge)
            for name, forward in segment.forward.items()
            if len(forward.table)
        }

        def projected(first: int) -> tuple[Array, Array, Array]:
            documents = np.arange(first, min(first + DOCUMENTS_AT_ONCE, len(segment)))
            offsets, rows = gather_rows(segment.offsets, documents)
            pieces = with_wholes(segment.pieces_of(documents).bags(), offsets)
            vectors = self._fit.project(pieces, segment.languages[rows])
            own = {space: every[rows] for space, every in searched(segment.vectors).items()}
            codes = self._fit.binary_codes(own | {COLLECTION_SPACE: vectors})
            bags = {name: forward.bags(rows) for name, forward in segment.forward.items()}
            idf = {
                name: column_idf[name].take(segment.forward[name].columns(rows).terms)
                if name in column_idf
                else frequencies.idf(name, own.terms, knowledge)
                for name, own in bags.items()
            }
            return vectors, codes, summarise(bags, idf, segment.languages[rows], knowledge)

        parts = in_threads(projected, range(0, len(segment), DOCUMENTS_AT_ONCE))
        vectors, codes, summaries = zip(*parts, strict=True)
        return self._write_projection(
            np.vstack(vectors), np.hstack(codes), np.concatenate(summaries)
        )

    def _write_projection(self, vectors: Array, codes: Array, summaries: Array) -> FileEntry:
        path = self._new_path("projection")
        arrays = {"vectors": vectors, "binary_codes": codes, "summaries": summaries.view(np.uint8)}
        return FileEntry(path.name, write_arrays(path, arrays))

    def _new_path(self, kind: str) -> Path:
        name = f"{self._previous.generation + 1}-{next(self._serial)}.{kind}"
        return self._folder / DERIVED / name


def _keywords(documents: Iterable[Document], analysis: Analysis) -> Keywords:
    return Keywords.of([*map(keywords_of, documents, analysis.document_languages)])


def _count_unmerged(sizes: list[int], fresh: int) -> int:
    """Count the leading segments that stay as they are. The rest merge with the new rows."""
    for first, size in enumerate(sizes):
        later = sum(sizes[first + 1 :]) + fresh
        if size + later <= MAX_SEGMENT_ROWS and (
            size <= SMALL_SEGMENT or size * MERGE_RATIO <= later
        ):
            return first
    return len(sizes)
