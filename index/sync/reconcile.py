"""Makes the stored documents of one file or upload equal to those that were just read from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.readers import SkipKind, Skipped
from index.readers.skips import WITHOUT_DOCUMENTS
from index.sync.following import Follower, are_versions, is_missing, key_text
from index.sync.prefetch import with_prefetch
from index.sync.removals import Removals
from index.sync.writer import IndexWriter, Stored, is_upload, name_of
from index.text.documents import Document

SAMPLED_RECORDS = 200  # that show whether a table's ids are another table's
MAX_CHANCE_AGREEMENT = 0.1  # unrelated tables may share a form's wording in a few rows

_HIDING_KINDS = (SkipKind.MALFORMED, SkipKind.UNREADABLE, SkipKind.TOO_LARGE, SkipKind.ENCRYPTED)
"""A record that is skipped for one of these reasons may be one that seems to have gone."""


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
    """As in `Changes`. None if the file is new."""
    shard: Shard = field(default_factory=Shard)
    is_returning: bool = False
    """Whether the user has just asked for this removed file back."""
    format_2_ids: Mapping[str, str] = field(default_factory=dict)
    """Each record's id by the one that older formats gave it. Reading `outcomes` fills it."""
    is_untouched: bool = False
    """Whether the file is as it was when those older ids were given."""


class Reconciler:
    """Applies the readings of one run. Whoever makes one calls `follower.settle` last."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self.follower, self.removals = Follower(writer), Removals(writer)

    def reconcile(self, reading: Reading) -> Changes:
        """Add, replace and delete the file's documents."""
        writer, file = self._writer, reading.file
        stored = writer.documents_from(file)
        changes = Changes(was_stored=bool(stored))
        unseen = set(filter(reading.shard.has, stored))
        unseen_removals, left_out = set(self.removals.ids_in(file)), 0

        def prefetch(batch: Sequence[Document | Skipped]) -> None:
            ids = (each.id for each in batch if isinstance(each, Document))
            writer.expect_documents(
                [id for id in ids if reading.shard.has(id) and id not in stored]
            )

        for document in with_prefetch(self._with_free_ids(reading, stored, changes), prefetch):
            if isinstance(document, Skipped):
                changes.skips.append(document)
                continue
            changes.read += 1
            unseen_removals.discard(document.id)
            if not reading.shard.has(document.id):
                continue
            if self.removals.keeps_out(document, file):
                left_out += 1
            else:
                unseen.discard(document.id)
                self._store(document, stored.get(document.id), reading, changes)
                writer.checkpoint()
        if left_out:
            changes.notes.append(f"left out {left_out:,} removed (see: searcher remove --list)")

        # Documents are deleted only if there are no more bad records than when the file was
        # last in step, since a record that seems to have gone may be one of the bad ones.
        bad_records = sum(s.line is not None and s.kind in _HIDING_KINDS for s in changes.skips)
        has_failed = any(s.line is None and s.kind not in WITHOUT_DOCUMENTS for s in changes.skips)
        had_records = bool(stored.keys() - {name_of(file)})
        is_known = reading.tolerated is not None and had_records
        changes.tolerated = (reading.tolerated or 0) if is_known else bad_records
        if bad_records <= changes.tolerated and not has_failed:
            changes.tolerated, changes.deleted = bad_records, sorted(unseen)
            self._migrate_ids(reading, unseen)
            self._split_decisions(reading, unseen, changes.added)
            self.follower.delete(changes.deleted, file)
            self.removals.note_absent(file, unseen_removals)
        elif unseen and not has_failed:
            changes.notes.append(f"kept {len(unseen):,} that a bad record may hide. Mend it")
        return changes

    def _store(
        self, document: Document, old: Stored | None, reading: Reading, changes: Changes
    ) -> None:
        writer, file = self._writer, reading.file
        if old is not None:
            is_edited = old.fingerprint != document.fingerprint
            # Editing other records must not redate one that only has its file's date.
            has_own_date = abs((document.modified or 0) - reading.modified) > 1e-3
            is_redated = old.modified != document.modified and (has_own_date or document.id == file)
            if is_edited or is_redated:
                writer.put(document, file)
            (changes.updated if is_edited else changes.unchanged).append(document.id)
        elif (holder := writer.holder(document.id)) is None:
            self.follower.add(document, file)
            changes.added.append(document.id)
        elif self._may_take_over(document, file, holder):
            writer.delete(document.id)
            writer.put(document, file)
            changes.updated.append(document.id)
        elif holder != document.path:  # else it is an export, beside the file that it came from
            cause = f"{document.id!r} is held by {holder or 'a document that was added directly'}"
            changes.skips.append(Skipped.because(file, SkipKind.DUPLICATE_ID, cause, 0))
            changes.read -= 1

    def _may_take_over(self, document: Document, file: str, holder: str) -> bool:
        """A file takes what was exported from it, and its own records from a file that has gone."""
        is_abandoned = is_missing(holder) or (is_upload(file) and not holder)
        return any(
            held.path == file or (is_abandoned and are_versions(held, document))
            for held in self._writer.documents([document.id])
        )

    def _with_free_ids(
        self, reading: Reading, stored: Mapping[str, Stored], changes: Changes
    ) -> Iterator[Document | Skipped]:
        """Put the file's name before its records' ids, if an unrelated table has the same ids."""
        outcomes, name = iter(reading.outcomes), name_of(reading.file)
        first = list(islice(outcomes, SAMPLED_RECORDS))
        sample = {
            each.id: each
            for each in first
            if isinstance(each, Document) and each.path == name and not each.id.startswith(name)
        }
        known = {*stored, *self.removals.ids_in(reading.file)}
        is_local = any(f"{name}#{id}" in known for id in sample)
        if sample and not is_local and all(id.startswith(name) for id in known):
            is_local = self._are_taken(sample, reading)
            if is_local:
                changes.notes.append("other records have the same ids, so these are FILE#ID")
        for each in chain(first, outcomes):
            if is_local and isinstance(each, Document) and not each.id.startswith(name):
                each = replace(each, id=f"{name}#{each.id}")
            yield each

    def _are_taken(self, sample: Mapping[str, Document], reading: Reading) -> bool:
        """Tell whether these ids belong to other documents, or to decisions about others."""
        agreed = Counter(
            held.path == reading.file or are_versions(held, sample[held.id])
            for held in self._writer.documents([*sample])
        )
        if reading.tolerated is None and not reading.is_returning:
            departures = self.follower.departures
            counters = (id for id in sample if id.isdecimal() and id in departures)
            agreed.update(departures[id].text_key == key_text(sample[id]) for id in counters)
        return agreed[False] > 1 and agreed[True] <= MAX_CHANCE_AGREEMENT * agreed.total()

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
            """Copies were numbered by position, and an unchanged text is left to the follower."""
            has_copies = "-" in old.rpartition("#")[2] or f"{old}-2" in every
            return reading.is_untouched or (texts.get(old) != texts[new] and not has_copies)

        self._writer.rename_annotations(
            {
                old: new
                for old, new in new_ids.items()
                if new in texts and new not in decided and is_certain(old, new)
            }
        )
