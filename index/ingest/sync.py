"""Bringing a collection up to date with files: reading what changed, and reporting on each."""

from collections.abc import Container, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from index.base.errors import SearcherError
from index.base.hashing import key_of
from index.base.progress import Progress, tracked
from index.ingest.following import Follower
from index.ingest.moves import follow_index
from index.ingest.prefetch import with_prefetch
from index.ingest.readers import (
    FoundFile,
    ReadContext,
    SkipKind,
    Skipped,
    TextCache,
    holds_records,
    id_of,
    path_of,
    read_documents,
)
from index.ingest.signatures import Signature, prune_text_cache
from index.ingest.sources import ReadOptions, Scan, drop_file, scan
from index.ingest.writer import FileState, IndexWriter, Source
from index.text.documents import Document

Status = Literal["added", "updated", "unchanged", "removed", "skipped"]
MAX_REASONS = 20  # in one file's outcome; the rest are counted

_WITHOUT_TEXT = (SkipKind.EMPTY, SkipKind.SCANNED)
"""The file was read in full and holds no document. After any other failure, old ones stay."""


@dataclass(frozen=True)
class Outcome:
    """What became of one file."""

    source: str
    status: Status
    reason: str | None = None
    """Why the file, or some of its records, were skipped."""
    kind: SkipKind | None = field(default=None, compare=False)
    """The kind of that reason: the whole file's if it failed, or else its first bad record's."""
    note: str | None = field(default=None, compare=False)
    """What the reader chose for itself in this run, such as the columns of a table."""


@dataclass(frozen=True)
class Shard:
    """One writer's share of the sources. A file of records is shared out record by record."""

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
    writer.verify()
    if paths:
        follow_index(writer, [*map(id_of, paths)])
    with closing(TextCache(writer.cache_folder)) as cache:
        run = _Run(writer, shard, cache)
        outcomes = run.apply(scan(writer, paths, options), progress)
    if run.has_changed_files:
        prune_text_cache(writer)  # last, so that a moved file still finds its text
    return outcomes


class _Run:
    def __init__(self, writer: IndexWriter, shard: Shard, cache: TextCache) -> None:
        self.writer, self.shard, self.cache = writer, shard, cache
        self.outcomes: dict[str, Outcome] = {}
        self.notes: dict[str, list[str]] = {}
        self.has_changed_files = False
        self.files_with_taken_ids: set[str] = set()
        self.follower = Follower(writer)

    def apply(self, scans: Sequence[Scan], progress: Progress) -> list[Outcome]:
        known = {file: state for scanned in scans for file, state in scanned.known.items()}
        found = {file.id: (file, scanned.source) for scanned in scans for file in scanned.found}
        for scanned in scans:
            if not scanned.is_deleted:
                self.writer.put_source(scanned.source)
            elif self.shard.has(scanned.source.root):
                self.writer.delete_source(scanned.source.root)
            for skip in scanned.skipped:
                self.outcomes[skip.source] = Outcome(skip.source, "skipped", skip.reason, skip.kind)
            for missing in scanned.missing():
                if missing not in found and self.shard.has(missing):
                    self._remove(missing)
        found = {
            id: pair
            for id, pair in found.items()
            if self.shard.has(id) or holds_records(pair[0].path)
        }
        ids = with_prefetch(found, partial(self._prefetch_files, known))
        for id in tracked(ids, progress, "Reading files", len(found)):
            self._refresh(*found[id], known.get(id))
        # A record that moved to an earlier file found its id taken. That id is free by now.
        for id in [id for id in found if id in self.files_with_taken_ids]:
            first = self.outcomes[id]
            self._refresh(*found[id], known.get(id))
            if self.outcomes[id].status == "unchanged":
                self.outcomes[id] = replace(self.outcomes[id], status=first.status)
        if gone := {file for scanned in scans for file in scanned.gone_elsewhere}:
            for file in gone & {self.writer.holder(id) for id in self.follower.copied()}:
                self._remove(file)
        for refusal in self.writer.take_refusals():
            self.outcomes[refusal.source] = _with_refusal(self.outcomes[refusal.source], refusal)
        self.follower.settle()
        return sorted(self.outcomes.values(), key=lambda outcome: outcome.source)

    def _remove(self, file: str) -> None:
        self.has_changed_files = True
        if drop_file(self.writer, self.follower, file):
            self.outcomes.setdefault(file, Outcome(file, "removed"))

    def _refresh(self, file: FoundFile, source: Source, before: FileState | None) -> None:
        signature = Signature.of(file, source.fields, astuple(self.shard))
        status: Status
        if before and signature.matches(Signature.parse(before.signature)):
            state = replace(before, root=source.root)
            status = "unchanged" if self._gave_documents(state) else "skipped"
        else:
            state, status = self._read(file, source, before)
            signature = replace(signature, cache_keys=tuple(self.cache.take_used_keys()))
            if not any(map(_may_clear, state.skips)):
                state = replace(state, signature=str(signature))
        if state != before:
            self.writer.put_file(state)
            self.has_changed_files = True
        if any(skip.kind is SkipKind.DUPLICATE_ID for skip in state.skips):
            self.files_with_taken_ids.add(file.id)
        notes = list(dict.fromkeys(self.notes.pop(file.id, [])))
        outcome = _outcome(file.id, status, state.skips)
        self.outcomes[file.id] = (
            replace(outcome, note="; ".join(notes[:MAX_REASONS])) if notes else outcome
        )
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
        # A file whose name does not show that it holds records has gone to one writer, whole.
        shard = self.shard if holds_records(file.path) else Shard()
        unseen, skips, taken = set(filter(shard.has, stored)), list[Skipped](), list[Skipped]()
        read = changed = 0
        if before is None:  # so that an interrupted run knows whose documents these are
            self.writer.put_file(FileState(file.id, source.root, ""))
        notes = self.notes[file.id] = []
        documents = read_documents(ReadContext(file, source.fields, self.cache, notes.append))
        for document in with_prefetch(documents, partial(self._prefetch_documents, stored)):
            if isinstance(document, Skipped):
                skips.append(document)
            elif not shard.has(document.id):
                read += 1
            elif document.id not in stored and (holder := self._claim(document, file)):
                if holder == document.path:  # an export, beside the file that it came from
                    read += 1
                    continue
                cause = f"{document.id!r} is held by {holder}"
                taken.append(Skipped.because(file.id, SkipKind.DUPLICATE_ID, cause, 0))
            else:
                read += 1
                unseen.discard(document.id)
                old = stored.get(document.id)
                if old is None or old.fingerprint != document.fingerprint:
                    changed += 1
                    self.follower.put(document, file.id, replaces=old is not None)
                elif old.modified != document.modified and _has_own_date(document, file):
                    self.writer.put(document, file.id)
                self.writer.checkpoint()

        # A record that seems to have gone may be one of the bad ones. So documents are deleted
        # only if there are no more bad records than when the file was last in step.
        bad_records = sum(map(_may_hide_a_record, skips))
        failures = [skip for skip in skips if skip.line is None]
        had_records = bool(stored.keys() - {file.id})
        tolerated = before.tolerated if before and had_records else bad_records
        if bad_records <= tolerated and all(skip.kind in _WITHOUT_TEXT for skip in failures):
            tolerated = bad_records
            changed += len(unseen)
            self.follower.delete([*unseen], file.id)

        state = FileState(file.id, source.root, "", (*skips, *taken), tolerated)
        if not read or (failures and not changed):
            return state, "skipped"
        # Another shard may hold all of a new file's records.
        is_unchanged = not changed and (stored or shard.of == 1)
        return state, "unchanged" if is_unchanged else "updated" if stored else "added"

    def _prefetch_files(self, known: Container[str], files: Sequence[str]) -> None:
        self.writer.expect_files([file for file in files if file not in known])

    def _prefetch_documents(
        self, stored: Container[str], batch: Sequence[Document | Skipped]
    ) -> None:
        ids = (document.id for document in batch if isinstance(document, Document))
        self.writer.expect_documents([id for id in ids if self.shard.has(id) and id not in stored])

    def _claim(self, document: Document, file: FoundFile) -> str | None:
        """Frees its id, or names what keeps that.

        A file takes over what was exported from it, and the records of a file that has gone.
        """
        if (holder := self.writer.holder(document.id)) is None:
            return None
        for held in self.writer.documents([document.id]):
            has_moved = holder and held.text == document.text and not path_of(holder).exists()
            if held.path != file.id and not has_moved:
                return holder or "a document that was added directly"
        self.follower.delete([document.id], holder)
        return None


def _may_clear(skip: Skipped) -> bool:
    """Whether it may go while the file stays the same, which is then read on every run."""
    is_inaccessible = skip.kind is SkipKind.UNREADABLE and skip.line is None
    return is_inaccessible or skip.kind is SkipKind.DUPLICATE_ID


def _may_hide_a_record(skip: Skipped) -> bool:
    """A picture in an archive does not."""
    is_textless_member = skip.line == 0 and skip.kind in (SkipKind.BINARY, *_WITHOUT_TEXT)
    return skip.line is not None and not is_textless_member


def _has_own_date(document: Document, file: FoundFile) -> bool:
    """False for a record dated by its file: editing other records must not redate it."""
    return document.id == file.id or abs((document.modified or 0) - file.modified_ns / 1e9) > 1e-3


def _with_refusal(outcome: Outcome, refusal: Skipped) -> Outcome:
    reasons = [str(refusal), *(outcome.reason.split("; ") if outcome.reason else [])]
    status = "skipped" if refusal.line is None else outcome.status
    reason = "; ".join(reasons[: MAX_REASONS + 1])
    return replace(outcome, status=status, reason=reason, kind=refusal.kind)


def _outcome(file: str, status: Status, skips: Sequence[Skipped]) -> Outcome:
    if not skips:
        return Outcome(file, status)
    skips = sorted(skips, key=lambda skip: skip.line is not None)  # the whole file's failure first
    reasons = [*map(str, skips[:MAX_REASONS])]
    if len(skips) > MAX_REASONS:
        reasons.append(f"and {len(skips) - MAX_REASONS} more records")
    return Outcome(file, status, "; ".join(reasons), skips[0].kind)
