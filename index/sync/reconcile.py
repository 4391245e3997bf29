"""Makes the stored documents of one file or upload equal to those that were just read from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.readers import SkipKind, Skipped
from index.readers.skips import WITHOUT_DOCUMENTS
from index.sync.claims import Claims
from index.sync.following import Follower, is_missing
from index.sync.overlaps import Overlaps, describe_overlap, is_newer
from index.sync.prefetch import with_prefetch
from index.sync.removals import Removals
from index.sync.writer import IndexWriter, Stored, is_derived, is_upload, name_of
from index.text.documents import Document

_HIDING_KINDS = (SkipKind.MALFORMED, SkipKind.UNREADABLE, SkipKind.TOO_LARGE, SkipKind.ENCRYPTED)
"""A record that is skipped for one of these reasons may be one that seems to have gone."""
_RENAMED = "an unrelated table has the same ids, so this file's name comes before them: FILE#ID"


@dataclass(frozen=True)
class Shard:
    """One writer's share of the sources. A file of records is shared out record by record."""

    number: int = 1
    of: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.of:
            raise SearcherError(
                f"there is no shard {self.number}/{self.of}", "Count from 1/N to N/N"
            )

    def has(self, id: str) -> bool:
        return self.of == 1 or hash64(id) % self.of == self.number - 1


@dataclass
class Changes:
    """What reading one file did to the index."""

    was_stored: bool
    """Whether the index had documents from the file before."""
    read: int = 0
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    shadowed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The ids of the records that newer files supply, by those files."""
    skips: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tolerated: int = 0
    """How many bad records the file had when its documents were last known to be complete."""


@dataclass(frozen=True)
class Reading:
    """One pass over a file."""

    file: str
    outcomes: Iterable[Document | Skipped]
    modified: float
    """The file's own date, which a record without a date takes."""
    tolerated: int | None = None
    """How many bad records the file had before, as in `Changes`. None if the file is new."""
    shard: Shard = field(default_factory=Shard)
    format_2_ids: Mapping[str, str] = field(default_factory=dict)
    """Each record's id by the one that older formats gave it. Reading `outcomes` fills it."""
    is_untouched: bool = False
    """Whether the file is as it was when those older ids were given."""

    def has_own_date(self, document: Document) -> bool:
        return abs((document.modified or 0) - self.modified) > 1e-3


class Reconciler:
    """Applies the readings of one run. Its owner calls `follower.settle` last."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self.follower, self.removals = Follower(writer), Removals(writer)
        self.overlaps = Overlaps(writer)
        self._rivals: dict[str, Document] = {}
        """The documents from other files that have the ids of the current batch."""

    def drop_file(self, file: str) -> list[str]:
        """Forget a file, delete its documents, and return their ids."""
        ids = self.overlaps.release([*self._writer.documents_from(file)], file)
        self.follower.delete(ids, file, with_file=True)
        self._writer.delete_file(file)
        return ids

    def reconcile(self, reading: Reading) -> Changes:
        """Add, replace and delete the file's documents."""
        writer, file = self._writer, reading.file
        stored = writer.documents_from(file)
        changes = Changes(was_stored=bool(stored))
        unseen = set(filter(reading.shard.has, stored))
        unseen_removals, left_out = set(self.removals.ids_in(file)), 0

        def prefetch(batch: Sequence[Document | Skipped]) -> None:
            ids = (each.id for each in batch if isinstance(each, Document))
            new_ids = [id for id in ids if reading.shard.has(id) and id not in stored]
            writer.prefetch_ids(new_ids)
            rivals = writer.documents([id for id in new_ids if not is_derived(id, file)])
            self._rivals = {each.id: each for each in rivals}

        is_new = reading.tolerated is None
        claims = Claims(
            writer,
            self.follower,
            self.removals,
            file,
            stored,
            is_new=is_new,
            is_in_shard=reading.shard.has,
        )
        for document in with_prefetch(claims.assign_ids(reading.outcomes), prefetch):
            if isinstance(document, Skipped):
                changes.skips.append(document)
                continue
            changes.read += 1
            unseen_removals.discard(document.id)
            if not reading.shard.has(document.id):
                continue
            if self.removals.keeps_out(document, file, reading.modified):
                left_out += 1
            else:
                unseen.discard(document.id)
                self._store(document, stored.get(document.id), reading, changes)
                writer.checkpoint()
        self.overlaps.save()
        changes.skips += [describe_overlap(file, *each) for each in changes.shadowed.items()]
        if claims.has_renamed:
            changes.notes.append(_RENAMED)
        if left_out:
            changes.notes.append(
                f"left out {_count_records(left_out)} that you removed. "
                "To see which, run: searcher remove --list"
            )

        # Documents are deleted only if there are no more bad records than when the file was
        # last in step, since a record that seems to have gone may be one of the bad ones.
        bad_records = sum(s.line is not None and s.kind in _HIDING_KINDS for s in changes.skips)
        has_failed = any(s.line is None and s.kind not in WITHOUT_DOCUMENTS for s in changes.skips)
        had_records = bool(stored.keys() - {name_of(file)})
        is_known = reading.tolerated is not None and had_records
        changes.tolerated = (reading.tolerated or 0) if is_known else bad_records
        if bad_records <= changes.tolerated and not has_failed:
            changes.tolerated = bad_records
            changes.deleted = self.overlaps.release(sorted(unseen), file)
            self._migrate_ids(reading, unseen)
            self._split_decisions(reading, unseen, changes.added)
            self.follower.delete(changes.deleted, file)
            self.removals.mark_absent(unseen_removals)
        elif unseen and not has_failed:
            changes.notes.append(
                f"kept {_count_records(len(unseen))} that the file no longer shows, in case a bad "
                "line hides them. Mend that line"
            )
        return changes

    def _store(
        self, document: Document, old: Stored | None, reading: Reading, changes: Changes
    ) -> None:
        writer, file = self._writer, reading.file
        if old is not None:
            is_edited = old.fingerprint != document.fingerprint
            # Editing other records must not redate one that only has its file's date.
            has_own_date = reading.has_own_date(document)
            is_redated = old.modified != document.modified and (has_own_date or document.id == file)
            if is_edited or is_redated:
                writer.put(document, file)
            (changes.updated if is_edited else changes.unchanged).append(document.id)
        elif (other_file := writer.source_file(document.id)) is None:
            self.follower.add(document, file)
            changes.added.append(document.id)
        elif other_file == document.path != file:
            return  # this file is an export of ours, and the document's own file is indexed too
        elif self._supersedes(document, reading, other_file):
            self.overlaps.take_over(document, file, other_file)
            changes.updated.append(document.id)
        else:
            changes.shadowed[other_file].append(document.id)
            changes.read -= 1

    def _supersedes(self, document: Document, reading: Reading, other_file: str) -> bool:
        """Return whether a record is a later version than the one stored from another file."""
        stored = self._rivals.get(document.id) or next(self._writer.documents([document.id]), None)
        if stored is None or stored.path == reading.file or is_missing(other_file):
            return True
        if not other_file:  # formats 1 and 2 stored the documents of uploads without a file
            return is_upload(reading.file)
        dates = document.modified or 0, stored.modified or 0
        if reading.has_own_date(document) and dates[0] != dates[1]:
            return dates[0] > dates[1]
        return is_newer(reading.file, reading.modified, other_file, stored)

    def _split_decisions(self, reading: Reading, gone: set[str], added: Sequence[str]) -> None:
        """Pass on the labels of a file that was one document, and that is now read as records.

        A rating is about the whole, so it moves only if there is one record.
        """
        if not (reading.is_untouched and gone and added):
            return
        decided = self._writer.annotated_ids()
        parts = defaultdict[str, list[str]](list)
        for id in (id for id in added if id not in decided):
            parts[name_of(reading.file)].append(id)
            if (member := id.rpartition("#")[0]) != name_of(reading.file):  # of an archive
                parts[member].append(id)
        for whole in gone & decided & parts.keys():
            if len(heirs := parts[whole]) == 1:
                self._writer.rename_annotations({whole: heirs[0]})
            else:
                self._writer.hand_down_labels(whole, heirs)

    def _migrate_ids(self, reading: Reading, gone: set[str]) -> None:
        """Move decisions from ids that hashed a record's text, even if it is now read otherwise."""
        if not reading.format_2_ids:
            return
        if not (old_ids := reading.format_2_ids.keys() & (gone | self.follower.untraced)):
            return
        decided = self._writer.annotated_ids()
        new_ids = {id: reading.format_2_ids[id] for id in old_ids & decided}
        texts = self._writer.text_keys([*new_ids, *new_ids.values()])
        every = gone | reading.format_2_ids.keys()

        def is_certain(old: str, new: str) -> bool:
            """Rule out copies, which were numbered by position, and unchanged texts."""
            has_copies = "-" in old.rpartition("#")[2] or f"{old}-2" in every
            return reading.is_untouched or (texts.get(old) != texts[new] and not has_copies)

        self._writer.rename_annotations(
            {
                old: new
                for old, new in new_ids.items()
                if new in texts and new not in decided and is_certain(old, new)
            }
        )


def _count_records(count: int) -> str:
    return "1 record" if count == 1 else f"{count:,} records"
