"""Bringing a collection up to date with files: reading what changed, and accounting for all."""

from collections.abc import Container, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from index.base.errors import SearcherError
from index.base.hashing import key_of
from index.base.progress import Progress, tracked
from index.ingest.lookahead import announced
from index.ingest.readers import FoundFile, SkipKind, Skipped, holds_records, read_documents
from index.ingest.sources import ReadOptions, Scan, drop_file, scan
from index.ingest.writer import FileState, IndexWriter, Source
from index.text.documents import Document

Status = Literal["added", "updated", "unchanged", "removed", "skipped"]
REASONS_SHOWN = 20  # for one file; the rest are counted
_RETRIED = (SkipKind.DUPLICATE_ID, SkipKind.UNREADABLE)  # may pass while the file stays the same


@dataclass(frozen=True)
class Outcome:
    """What became of one file."""

    source: str
    status: Status
    reason: str | None = None
    """Why the file, or some of its records, were skipped."""
    kind: SkipKind | None = field(default=None, compare=False)
    """The kind of that reason: the whole file's if it failed, or else its first bad record's."""


@dataclass(frozen=True)
class Shard:
    """One of several writers' shares of the sources: whole files, but single records."""

    number: int = 1
    of: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.of:
            raise SearcherError(f"there is no shard {self.number}/{self.of}. Count from 1/N to N/N")

    def has(self, id: str) -> bool:
        return self.of == 1 or key_of(id) % self.of == self.number - 1


def synchronise(
    writer: IndexWriter,
    paths: Sequence[Path],
    options: ReadOptions,
    shard: Shard,
    progress: Progress,
) -> list[Outcome]:
    """With no paths, refresh every known source. A missing one stops the run before any change."""
    return _Run(writer, shard).apply(scan(writer, paths, options), progress)


class _Run:
    def __init__(self, writer: IndexWriter, shard: Shard) -> None:
        self.writer, self.shard = writer, shard
        self.outcomes: dict[str, Outcome] = {}
        self.with_taken_ids: set[str] = set()
        self.vanished: dict[int, list[str]] = {}
        """Ids of documents whose files have gone, by their text: they may turn up renamed."""

    def apply(self, scans: Sequence[Scan], progress: Progress) -> list[Outcome]:
        known = {file: state for scanned in scans for file, state in scanned.known.items()}
        found = {file.id: (file, scanned.source) for scanned in scans for file in scanned.found}
        for scanned in scans:
            self.writer.put_source(scanned.source)
            for skip in scanned.passed_over:
                self.outcomes[skip.source] = Outcome(skip.source, "skipped", skip.reason, skip.kind)
            for gone in scanned.vanished():
                if gone not in found and self.shard.has(gone):
                    self._remove(gone)
        found = {
            id: pair
            for id, pair in found.items()
            if self.shard.has(id) or holds_records(pair[0].path)
        }
        ids = announced(found, partial(self._expect_files, known))
        for id in tracked(ids, progress, "Reading files", len(found)):
            self._refresh(*found[id], known.get(id))
        # An id that was taken may have been let go since, by a file that came later.
        for file, source in found.values():
            first = self.outcomes[file.id]
            if file.id in self.with_taken_ids:
                self._refresh(file, source, known.get(file.id))
                if self.outcomes[file.id].status == "unchanged":
                    self.outcomes[file.id] = replace(self.outcomes[file.id], status=first.status)
        return sorted(self.outcomes.values(), key=lambda outcome: outcome.source)

    def _remove(self, file: str) -> None:
        if self.writer.holder(file) == file:
            self.vanished.setdefault(self.writer.text_key(file), []).append(file)
        if drop_file(self.writer, file):
            self.outcomes.setdefault(file, Outcome(file, "removed"))

    def _refresh(self, file: FoundFile, source: Source, before: FileState | None) -> None:
        stamps = (file.size, file.modified_ns, file.changed_ns, file.label, *astuple(self.shard))
        signature = f"{key_of(repr((*stamps, *vars(source.fields).values()))):x}"
        status: Status
        if before and before.signature == signature:
            state = replace(before, root=source.root)
            status = "unchanged" if self._gave_documents(state) else "skipped"
        else:
            state, status = self._read(file, source, before)
            if not any(skip.kind in _RETRIED for skip in state.skips):
                state = replace(state, signature=signature)
        if state != before:
            self.writer.put_file(state)
        if any(skip.kind is SkipKind.DUPLICATE_ID for skip in state.skips):
            self.with_taken_ids.add(file.id)
        chief = min(state.skips, key=lambda skip: skip.line is not None, default=None)
        kind = chief.kind if chief else None
        self.outcomes[file.id] = Outcome(file.id, status, _describe(state.skips), kind)
        self.writer.checkpoint()

    def _gave_documents(self, state: FileState) -> bool:
        whole_file_failed = any(skip.line is None for skip in state.skips)
        return not state.skips or (
            not whole_file_failed and bool(self.writer.documents_from(state.id))
        )

    def _read(
        self, file: FoundFile, source: Source, before: FileState | None
    ) -> tuple[FileState, Status]:
        stored = self.writer.documents_from(file.id)
        unseen, skips, held = set(filter(self.shard.has, stored)), list[Skipped](), list[Skipped]()
        read = changed = 0
        if before is None:  # so that an interrupted run knows whose documents these are
            self.writer.put_file(FileState(file.id, source.root, ""))
        documents = read_documents(file, source.fields)
        for document in announced(documents, partial(self._expect_documents, stored)):
            if isinstance(document, Skipped):
                skips.append(document)
            elif not self.shard.has(document.id):
                read += 1
            elif document.id not in stored and (holder := self._holder(document)):
                cause = f"{document.id!r} is held by {holder}"
                held.append(Skipped.because(file.id, SkipKind.DUPLICATE_ID, cause, 0))
            else:
                read += 1
                unseen.discard(document.id)
                old = stored.get(document.id)
                if old is None or old.fingerprint != document.fingerprint:
                    changed += 1
                    self._put(document, file.id)
                elif old.modified != document.modified and _has_own_date(document, file):
                    self._put(document, file.id)

        # A document that seems to have gone may be behind a fault that is new, so it stays.
        bad_records = sum(skip.line is not None for skip in skips)
        failed = [skip for skip in skips if skip.line is None]
        tolerated = before.tolerated if before and stored else bad_records
        if bad_records <= tolerated and all(skip.kind is SkipKind.EMPTY for skip in failed):
            tolerated = bad_records
            changed += len(unseen)
            for id in unseen:
                self.writer.delete(id)

        state = FileState(file.id, source.root, "", (*skips, *held), tolerated)
        if not read or (failed and not changed):
            return state, "skipped"
        return state, "added" if not stored else "updated" if changed else "unchanged"

    def _expect_files(self, known: Container[str], run: Sequence[str]) -> None:
        self.writer.expect_files([file for file in run if file not in known])

    def _expect_documents(self, stored: Container[str], run: Sequence[Document | Skipped]) -> None:
        ids = (document.id for document in run if isinstance(document, Document))
        self.writer.expect_documents([id for id in ids if self.shard.has(id) and id not in stored])

    def _holder(self, document: Document) -> str | None:
        holder = self.writer.holder(document.id)
        return "a document that was added directly" if holder == "" else holder

    def _put(self, document: Document, file: str) -> None:
        if self.vanished and (namesakes := self.vanished.get(key_of(document.text))):
            self.writer.rename_in_ratings(namesakes.pop(), document.id)
        self.writer.put(document, file)
        self.writer.checkpoint()


def _has_own_date(document: Document, file: FoundFile) -> bool:
    """A record that only has its file's date keeps the date of its own last change."""
    return document.id == file.id or abs((document.modified or 0) - file.modified_ns / 1e9) > 1e-3


def _describe(skips: Sequence[Skipped]) -> str | None:
    reasons = [
        f"line {skip.line}: {skip.reason}" if skip.line else skip.reason
        for skip in skips[:REASONS_SHOWN]
    ]
    if len(skips) > REASONS_SHOWN:
        reasons.append(f"and {len(skips) - REASONS_SHOWN} more records")
    return "; ".join(reasons) or None
