"""Decides what happens when a record arrives with an id that is already spoken for.

An id is claimed by a stored document, by a removal, or by decisions about a document that has gone.
All the claims that come from one other file are judged together. If at least half of them are about
the same records, the two files are exports of one collection, and they share their ids. Otherwise
the files are unrelated, and neither may touch the other's documents or decisions.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from index.readers import Skipped
from index.readers.identity import is_hashed
from index.sync.following import Follower, hash_text, is_missing
from index.sync.likeness import MIN_OVERLAP, estimate_overlap, sketch_text
from index.sync.prefetch import with_prefetch
from index.sync.removals import Removals
from index.sync.writer import IndexWriter, Removal, Trace, is_derived, name_of
from index.text.documents import Document

SAMPLED_RECORDS = 200  # enough to tell whether two files are related
MIN_LEAD = 0.25
"""How much more a claim must overlap with its record than with another one from the same form."""


@dataclass(frozen=True)
class _Claim:
    """An arriving record, and what already has its id."""

    record: Document
    file: str
    """The file that the claim comes from."""
    is_live: bool
    """Whether that file still has a record with the id."""
    remnant: Trace | Removal | None = None
    """What is known of the earlier document, if it is not in the index."""


class Claims:
    """Gives the records of one file their final ids."""

    def __init__(
        self,
        writer: IndexWriter,
        follower: Follower,
        removals: Removals,
        file: str,
        stored_ids: Collection[str],
        *,
        is_new: bool,
        is_in_shard: Callable[[str], bool],
    ) -> None:
        self._writer, self._follower, self._removals = writer, follower, removals
        self._file, self._name, self._is_in_shard = file, name_of(file), is_in_shard
        self._is_new = is_new
        self._own_ids = {*stored_ids, *(() if is_new else removals.ids_in(file))}
        self._is_related: dict[str, bool] = {}
        self._controls: list[Document] = []
        self.has_renamed = False
        """Whether the file's name has just been put before some of its ids."""

    def assign_ids(self, outcomes: Iterable[Document | Skipped]) -> Iterator[Document | Skipped]:
        """Yield the outcomes with their final ids. Records with a claimed id may come later."""
        outcomes = iter(outcomes)
        first = list(islice(outcomes, SAMPLED_RECORDS))
        self._controls = [each for each in first if isinstance(each, Document)]
        prefixes_all = self._prefixes_all([each for each in self._controls if self._is_bare(each)])
        waiting = defaultdict[str, list[_Claim]](list)
        for each in with_prefetch(chain(first, outcomes), self._prefetch):
            if isinstance(each, Skipped):
                yield each
                continue
            if self._is_bare(each) and (prefixes_all or self._prefixed_id(each) in self._own_ids):
                each = self._prefix(each)
            if (claim := self._find_claim(each)) is None:
                yield each
                continue
            waiting[claim.file].append(claim)
            if len(waiting[claim.file]) == SAMPLED_RECORDS:
                yield from self._resolve(waiting.pop(claim.file))
        for claims in waiting.values():
            yield from self._resolve(claims)

    def _prefixes_all(self, sample: Sequence[Document]) -> bool:
        """Return whether the whole table takes ids of the form FILE#ID, as its start suggests."""
        if not sample or not all(id.startswith(self._name) for id in self._own_ids):
            return False
        if any(self._prefixed_id(each) in self._own_ids for each in sample):
            return True
        if any(map(self._are_related, self._group_claims(map(self._prefix, sample)))):
            return True  # the table had such ids before it went away
        self._prefetch(sample)
        groups = self._group_claims(sample)
        is_clashing = sum(claim.is_live for claims in groups for claim in claims) > 1
        self.has_renamed = is_clashing and not any(map(self._are_related, groups))
        return self.has_renamed

    def _resolve(self, claims: Sequence[_Claim]) -> Iterator[Document]:
        """Yield the records. An unrelated one gives way to a live claim, and ousts any other."""
        file = claims[0].file
        if file not in self._is_related:
            self._is_related[file] = self._are_related(claims)
        if self._is_related[file]:
            yield from (claim.record for claim in claims)
            return
        ousting = [each.record for each in claims if not self._must_give_way(each)]
        ids = [record.id for record in ousting if self._is_in_shard(record.id)]
        self._follower.set_aside(ids, self._removals.set_aside(ids))
        yield from ousting
        for record in (self._prefix(each.record) for each in claims if self._must_give_way(each)):
            self.has_renamed = True
            claim = self._find_claim(record)
            yield from self._resolve([claim]) if claim else [record]

    def _must_give_way(self, claim: _Claim) -> bool:
        return claim.is_live and self._is_bare(claim.record)

    def _group_claims(self, records: Iterable[Document]) -> list[list[_Claim]]:
        by_file = defaultdict[str, list[_Claim]](list)
        for claim in filter(None, map(self._find_claim, records)):
            by_file[claim.file].append(claim)
        return list(by_file.values())

    def _find_claim(self, record: Document) -> _Claim | None:
        """Return the claim on the record's id, unless it is this file's own."""
        id = record.id
        if id in self._own_ids or is_hashed(id):
            return None
        if removal := self._removals.get(id):
            is_live = removal.file != self._file and not removal.is_absent
            return _Claim(record, removal.file, is_live and not is_missing(removal.file), removal)
        if self._is_bare(record) and (holder := self._writer.source_file(id)) is not None:
            return None if holder == self._file else _Claim(record, holder, is_live=True)
        if (trace := self._follower.departures.get(id)) is None:
            return None
        is_own = trace.file == self._file and not (self._is_new or trace.with_file)
        return None if is_own else _Claim(record, trace.file, is_live=False, remnant=trace)

    def _are_related(self, claims: Sequence[_Claim]) -> bool:
        ids = [claim.record.id for claim in claims if claim.remnant is None]
        stored = {document.id: document for document in self._writer.documents(ids)}
        matches = sum(self._is_same_record(each, stored.get(each.record.id)) for each in claims)
        return 2 * matches >= len(claims)

    def _is_same_record(self, claim: _Claim, stored: Document | None) -> bool:
        record = claim.record
        control = next((each for each in self._controls if each.text != record.text), None)
        if claim.remnant:
            text_key, sketch = claim.remnant.text_key, claim.remnant.sketch
            if text_key == hash_text(record):
                return True
        elif stored is None:  # another writer has just deleted it
            return True
        else:
            is_exported = stored.path == self._file or record.path == claim.file
            has_own_title = record.title and not (control and control.title == record.title)
            is_namesake = has_own_title and stored.title == record.title
            if is_exported or is_namesake or stored.text == record.text:
                return True
            sketch = sketch_text(stored.text)
        overlap = estimate_overlap(sketch, sketch_text(record.text))
        by_form = estimate_overlap(sketch, sketch_text(control.text)) if control else 0
        return overlap > MIN_OVERLAP and overlap - by_form > MIN_LEAD

    def _prefetch(self, batch: Sequence[Document | Skipped]) -> None:
        records = (each for each in batch if isinstance(each, Document) and self._is_bare(each))
        self._writer.prefetch_ids([each.id for each in records if each.id not in self._own_ids])

    def _is_bare(self, record: Document) -> bool:
        """Return whether the record's id lacks its file's name, so that other files may have it."""
        return not is_derived(record.id, self._file)

    def _prefixed_id(self, record: Document) -> str:
        return f"{self._name}#{record.id}"

    def _prefix(self, record: Document) -> Document:
        return replace(record, id=self._prefixed_id(record))
