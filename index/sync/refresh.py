"""Brings a collection up to date with its files, and reports what became of each."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from index.analysis.analyser import warm_up_workers
from index.base.progress import Progress, tracked
from index.readers import (
    Fields,
    FoundFile,
    ReadContext,
    SkipKind,
    Skipped,
    TextCache,
    holds_records,
    id_of,
    read_documents,
)
from index.readers.documents import may_hold_scans
from index.readers.ocr.recogniser import Recogniser
from index.readers.skips import DELIBERATE
from index.sync.moves import follow_index
from index.sync.overlaps import is_shadowed
from index.sync.prefetch import with_prefetch
from index.sync.reconcile import Reading, Reconciler, Shard
from index.sync.removals import Removals
from index.sync.signatures import Signature
from index.sync.sources import ReadOptions, Scan, scan
from index.sync.writer import FileState, IndexWriter, Source

Status = Literal["added", "updated", "unchanged", "removed", "skipped"]
MANY_RECORDS_BYTES = 5_000_000  # A file of records this large will need the workers.
MAX_REASONS = 20  # One file's outcome lists this many reasons, and counts the rest.

_REMOVED = "you removed it from the index. To bring it back, run: searcher remove --undo PATH"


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

    @property
    def is_faulty(self) -> bool:
        """Whether something was skipped that was not left out on purpose."""
        return self.kind not in (None, *DELIBERATE)


def synchronise(
    writer: IndexWriter,
    paths: Sequence[Path],
    options: ReadOptions,
    shard: Shard,
    progress: Progress,
    *,
    keep_removed: bool = False,
) -> list[Outcome]:
    """Refresh these paths, or with none every source. A missing one stops the run at its start.

    A run that names only removed paths asks for them back, unless `keep_removed`. One that names
    others too, as `docs/*` does, leaves them out.
    """
    writer.verify()
    named = [*map(id_of, paths)]
    if named:
        follow_index(writer, named)
        removals = Removals(writer)
        if not keep_removed and all(map(removals.covering, named)):
            for path in named:
                removals.lift_path(path)
    with closing(TextCache(writer.cache_folder)) as cache:
        run = _Run(writer, shard, cache, progress)
        with closing(run.recogniser):
            return run.apply(scan(writer, paths, options), named)


class _Run:
    """One refresh, which collects an outcome for each file."""

    def __init__(
        self, writer: IndexWriter, shard: Shard, cache: TextCache, progress: Progress
    ) -> None:
        self.writer, self.shard, self.cache, self.progress = writer, shard, cache, progress
        self.recogniser = Recogniser(cache, self._report_pages)
        self.file_count = 0
        self.outcomes: dict[str, Outcome] = {}
        self.notes: dict[str, list[str]] = {}
        self.states: dict[str, FileState] = {}
        self.reconciler = Reconciler(writer)
        self.follower, self.removals = self.reconciler.follower, self.reconciler.removals

    def apply(self, scans: Sequence[Scan], named: Sequence[str]) -> list[Outcome]:
        known = {file: state for scanned in scans for file, state in scanned.known.items()}
        found = {file.id: (file, scanned.source) for scanned in scans for file in scanned.found}
        self.removals.follow_files({id: each[0] for id, each in found.items()}, known, named)
        for scanned in scans:
            if scanned.is_deleted and self.shard.has(scanned.source.root):
                self.writer.delete_source(scanned.source.root)
            elif not (scanned.is_deleted or self.removals.covering(scanned.source.root)):
                self.writer.put_source(scanned.source)
            for skip in scanned.skipped:
                if not self.removals.covering(skip.source):
                    self.outcomes[skip.source] = _outcome(skip.source, "skipped", [skip])
            for missing in scanned.missing():
                if missing not in found and self.shard.has(missing):
                    self._remove(missing)
        for id in [*found]:
            if path := self.removals.covering(id):
                self.outcomes[path] = Outcome(path, "skipped", _REMOVED)
            if path or not (self.shard.has(id) or holds_records(found[id][0].path)):
                del found[id]
        ids = with_prefetch(found, partial(self._prefetch_files, known))
        self.file_count = len(found)
        self.recogniser.scout_with(self._read_ahead(found, known))
        for id in tracked(ids, self.progress, "Reading files", len(found)):
            self._refresh(*found[id], known.get(id))
        self._refresh_shadowed(found)
        if gone := {file for scanned in scans for file in scanned.gone_elsewhere}:
            for file in gone & {self.writer.source_file(id) for id in self.follower.copied()}:
                self._remove(file)
        for refusal in self.writer.take_refusals():
            self.outcomes[refusal.source] = _with_refusal(self.outcomes[refusal.source], refusal)
        for removal in self.follower.settle(is_shard=self.shard.of > 1):
            if removal.is_path:
                self.outcomes[removal.id] = Outcome(removal.id, "skipped", _REMOVED)
        return sorted(self.outcomes.values(), key=lambda outcome: outcome.source)

    def _read_ahead(
        self, found: Mapping[str, tuple[FoundFile, Source]], known: Mapping[str, FileState]
    ) -> Iterator[object]:
        """Read the coming files that may have new scans, for the recogniser to start on."""
        for id, (file, source) in found.items():
            is_coming = id not in self.states and may_hold_scans(file.path)
            if is_coming and not self._is_current(self._sign(file, source), known.get(id)):
                yield from read_documents(ReadContext(file, source.fields))

    def _report_pages(self, pages: int) -> None:
        self.progress(f"Reading files (scanned page {pages:,})", len(self.states), self.file_count)

    def _sign(self, file: FoundFile, source: Source) -> Signature:
        return Signature.from_file(file, source.fields, astuple(self.shard))

    def _is_current(self, signature: Signature, before: FileState | None) -> bool:
        earlier = Signature.parse(before.signature if before else "")
        return signature.matches(earlier) and not self.recogniser.may_improve_on(earlier.languages)

    def _remove(self, file: str) -> None:
        if self.reconciler.drop_file(file):
            self.outcomes.setdefault(file, Outcome(file, "removed"))

    def _refresh(self, file: FoundFile, source: Source, before: FileState | None) -> None:
        signature = self._sign(file, source)
        status: Status
        if before and self._is_current(signature, before):
            state = replace(before, root=source.root)
            status = "unchanged" if self._gave_documents(state) else "skipped"
        else:
            with (ocr := self.recogniser).reading_file():
                state, status = self._read(file, source, before, signature)
            keys = (*self.cache.take_used_keys(), *ocr.used_keys)
            languages = ocr.languages if ocr.has_met_scans else ""
            signature = replace(signature, cache_keys=keys, languages=languages)
            if not any(map(_may_be_temporary, state.skips)):
                state = replace(state, signature=str(signature))
        if state != before:
            self.writer.put_file(state)
        self.states[file.id] = state
        notes = list(dict.fromkeys(self.notes.pop(file.id, [])))
        outcome = _outcome(file.id, status, state.skips)
        self.outcomes[file.id] = (
            replace(outcome, note="; ".join(notes[:MAX_REASONS])) if notes else outcome
        )
        if notes and self.removals.covering(file.id):  # its text shows that it is a removed file
            self.writer.delete_file(file.id)
            self.outcomes[file.id] = Outcome(file.id, "skipped", _REMOVED)
        self.writer.checkpoint()

    def _refresh_shadowed(self, found: Mapping[str, tuple[FoundFile, Source]]) -> None:
        """Read again the files that have lost records to newer ones, or may now regain some."""
        overlaps, done = self.reconciler.overlaps, set[str]()
        if overlaps.has_freed_ids:
            overlaps.to_read |= {id for id, state in self.states.items() if is_shadowed(state)}
        while pending := (overlaps.to_read & found.keys()) - done:
            # The newest goes first, so that each record is stored only once.
            done.add(id := max(pending, key=lambda id: (found[id][0].modified_ns, id)))
            first = self.outcomes[id]
            self._refresh(*found[id], replace(self.states[id], signature=""))
            last = self.outcomes[id]
            status = first.status if first.status in ("added", "updated") else last.status
            self.outcomes[id] = replace(last, status=status, note=first.note or last.note)

    def _gave_documents(self, state: FileState) -> bool:
        whole_file_failed = any(skip.line is None for skip in state.skips)
        return not state.skips or (
            not whole_file_failed and bool(self.writer.documents_from(state.id))
        )

    def _read(
        self, file: FoundFile, source: Source, before: FileState | None, signature: Signature
    ) -> tuple[FileState, Status]:
        if before is None:  # so that an interrupted run knows whose documents these are
            self.writer.put_file(FileState(file.id, source.root, ""))
            if file.size >= MANY_RECORDS_BYTES and holds_records(file.path):
                warm_up_workers()
        notes, format_2_ids = list[str](), dict[str, str]()
        earlier = Signature.parse(before.signature) if before else signature
        may_migrate = earlier.readers != signature.readers or self.follower.untraced
        renamed = format_2_ids.__setitem__ if may_migrate else None
        columns: list[Fields] = []
        context = ReadContext(
            file, source.fields, self.cache, notes.append, columns.append, renamed=renamed
        )
        # A file whose name does not show that it holds records has gone to one writer, whole.
        shard = self.shard if holds_records(file.path) else Shard()
        changes = self.reconciler.reconcile(
            Reading(
                file.id,
                read_documents(context),
                modified=file.modified_ns / 1e9,
                tolerated=before.tolerated if before else None,
                shard=shard,
                format_2_ids=format_2_ids,
                is_untouched=before is not None and earlier.file == signature.file,
            )
        )
        self.notes[file.id] = notes + changes.notes
        state = FileState(
            file.id,
            source.root,
            "",
            tuple(changes.skips),
            changes.tolerated,
            next(iter(columns), None),
        )
        has_changed = bool(changes.added or changes.updated or changes.deleted)
        has_failed = any(skip.line is None for skip in changes.skips)
        if not changes.read or (has_failed and not has_changed):
            return state, "skipped"
        if not changes.was_stored and (has_changed or shard.of > 1):  # another shard may have it
            return state, "added"
        return state, "updated" if has_changed else "unchanged"

    def _prefetch_files(self, known: Container[str], files: Sequence[str]) -> None:
        self.writer.prefetch_files([file for file in files if file not in known])


def _may_be_temporary(skip: Skipped) -> bool:
    """Return whether a skip may end while its file stays the same, which must be read again."""
    return skip.kind is SkipKind.UNREADABLE and skip.line is None


def _with_refusal(outcome: Outcome, refusal: Skipped) -> Outcome:
    reasons = [str(refusal), *(outcome.reason.split("; ") if outcome.reason else [])]
    status = "skipped" if refusal.line is None else outcome.status
    reason = "; ".join(reasons[: MAX_REASONS + 1])
    return replace(outcome, status=status, reason=reason, kind=refusal.kind)


def _outcome(file: str, status: Status, skips: Sequence[Skipped]) -> Outcome:
    if not skips:
        return Outcome(file, status)
    # The whole file's failure comes first, and what was left out on purpose comes last.
    skips = sorted(skips, key=lambda skip: (skip.line is not None, skip.kind in DELIBERATE))
    reasons = [*map(str, skips[:MAX_REASONS])]
    if len(skips) > MAX_REASONS:
        reasons.append(f"and {len(skips) - MAX_REASONS} more records")
    return Outcome(file, status, "; ".join(reasons), skips[0].kind)
