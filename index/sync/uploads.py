"""Uploads: files that arrive as bytes. Each becomes a source, under the same rules as a file."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from pathlib import PurePosixPath

from index.base.errors import SearcherError
from index.readers import Fields, SkipKind, Skipped, read_bytes
from index.readers.folders import is_asset
from index.readers.identity import is_hashed
from index.sync.likeness import are_versions
from index.sync.writer import UPLOAD, FileState, IndexWriter, Source, is_upload, name_of
from index.text.documents import Document, is_date

_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=(\.\w+)*$)")  # as a browser numbers a second download

Outcomes = list[Document | Skipped]


class TooLargeError(SearcherError):
    """An upload is past a limit."""


@dataclass(frozen=True)
class Upload:
    """A file in memory."""

    name: str
    """The file's name, which tells its format and names the source. It may include folders."""
    content: bytes
    label: str | None = None
    """The label of the documents that bring none."""
    modified: float | None = None
    """The file's date, in seconds since 1970. By default, now."""


@dataclass(frozen=True)
class Receipt:
    """What became of one upload. The tuples hold ids."""

    name: str
    stored_as: str | None = None
    """The name of its source, which differs if an unrelated upload has its name."""
    added: tuple[str, ...] = ()
    updated: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    """The records of the older upload that this one does not have."""
    skips: tuple[Skipped, ...] = ()
    """The records that were not read. If `stored_as` is None, the reason why nothing was."""
    notes: tuple[str, ...] = ()


@dataclass
class Allowance:
    """How much more one batch of uploads may hold."""

    documents: float
    characters: float


def tidy_name(name: str) -> str:
    """Make an upload's name a relative path, so that it cannot pass for a file on this machine."""
    name = re.sub(r"^[A-Za-z]:(\\fakepath)?(?=[/\\])", "", name.encode(errors="replace").decode())
    return "/".join(p for p in re.split(r"[/\\]", name) if p not in ("", ".", "..")) or "upload"


def store_uploads(
    writer: IndexWriter, uploads: Iterable[Upload], fields: Fields, allowance: Allowance
) -> list[Receipt]:
    """Store each upload as a source. One that cannot be read is skipped, and changes nothing."""
    batch = _Batch(writer, fields, allowance)
    receipts = [batch.store(upload) for upload in uploads]
    removed = {removal.id for removal in batch.reconciler.follower.settle()}
    return [replace(r, added=tuple(id for id in r.added if id not in removed)) for r in receipts]


class _Batch:
    def __init__(self, writer: IndexWriter, fields: Fields, allowance: Allowance) -> None:
        from index.sync.reconcile import Reconciler  # A search imports this module for its types.

        self._writer, self._fields, self._allowance = writer, fields, allowance
        self._sources = {name_of(s.root): s for s in writer.sources() if is_upload(s.root)}
        self._stored_now: set[str] = set()
        self._columns: dict[str, Fields] = {}
        self.reconciler = Reconciler(writer)

    def store(self, upload: Upload) -> Receipt:
        from index.sync.reconcile import Reading

        date = upload.modified if is_date(upload.modified) else None
        upload = replace(upload, modified=time.time() if date is None else date)
        if is_asset(tidy_name(upload.name).rpartition("/")[2]):
            skip = Skipped(upload.name, SkipKind.ASSET, "not a document")
            return Receipt(upload.name, skips=(skip,))
        source, outcomes = self._place(upload)
        if failures := [
            each for each in outcomes if isinstance(each, Skipped) and each.line is None
        ]:
            return Receipt(upload.name, skips=tuple(failures))
        name, file = name_of(source.root), source.root
        self._sources[name] = source
        self._stored_now.add(name)
        self._allowance.documents -= len(outcomes)
        self._allowance.characters -= sum(map(_size, outcomes))

        before = next(iter(self._writer.files(file)), None)
        self._writer.put_source(source)
        self._writer.put_file(before or FileState(file, file, ""))
        if before is None:  # formats 1 and 2 stored an upload's documents without a source
            for document in list(self._writer.documents(self._unsourced_records(name))):
                self._writer.put(document, file)
        tolerated = before.tolerated if before else None
        changes = self.reconciler.reconcile(
            Reading(file, outcomes, upload.modified or 0, tolerated)
        )
        ids = changes.added, changes.updated, changes.unchanged, changes.deleted
        added, updated, unchanged, removed = map(tuple, ids)
        skips, notes = tuple(changes.skips), tuple(changes.notes)
        columns = self._columns.get(name)
        shadowed = tuple(id for ids in changes.shadowed.values() for id in ids)
        self._writer.put_file(
            FileState(file, file, "", skips, changes.tolerated, columns, shadowed)
        )
        return Receipt(upload.name, name, added, updated, unchanged, removed, skips, notes)

    def _place(self, upload: Upload) -> tuple[Source, Outcomes]:
        """Find the upload's source: that of an older version of it, or else a new one."""
        name = tidy_name(upload.name)
        family = _COPY_NUMBER.sub("", name)
        namesakes = [other for other in self._sources if _COPY_NUMBER.sub("", other) == family]
        fields = self._fields
        for other in sorted(namesakes, key=lambda other: other != name):
            if other != name and other in self._stored_now:
                continue  # files that were sent together are not versions of each other
            source = self._sources[other]
            source = source if self._fields == Fields() else replace(source, fields=self._fields)
            outcomes = self._read(upload, source)
            if self._is_newer_version(outcomes, source.root, is_same_name=other == name):
                return source, outcomes
            if any(_documents(outcomes)):
                fields = source.fields  # the namesake's columns fit this file too
        path = PurePosixPath(name)
        stem, dot, ending = path.name.partition(".")
        numbered = (str(path.with_name(f"{stem} ({number}){dot}{ending}")) for number in count(2))
        while True:
            if name not in self._sources:
                outcomes = self._read(upload, source := Source(UPLOAD + name, fields=fields))
                stored, texts = (
                    self._writer.documents([name]),
                    [d.text for d in _documents(outcomes)],
                )
                if all(any(are_versions(old.text, text) for text in texts) for old in stored):
                    return source, outcomes
            name = next(numbered)

    def _is_newer_version(self, outcomes: Outcomes, file: str, *, is_same_name: bool) -> bool:
        """Return whether at least half of the stored documents recur in the upload."""
        new = {document.id: document for document in _documents(outcomes)}
        old = list(self._writer.documents([*self._writer.documents_from(file)]))
        name, texts = name_of(file), {document.text for document in new.values()}
        if len(old) == len(new) == 1 and not is_same_name and old[0].id == name:
            return old[0].text in texts  # "minutes (2).pdf" may be another meeting's

        def recurs(document: Document) -> bool:
            twin = new.get(document.id) or new.get(document.id.removeprefix(f"{name}#"))
            is_same_record = twin and document.id != name and is_hashed(document.id)
            return bool(
                document.text in texts
                or is_same_record
                or (twin and are_versions(document.text, twin.text))
            )

        needed = len(old) if is_same_name else len(old) or 1
        return bool(new) and 2 * sum(map(recurs, old)) >= needed

    def _read(self, upload: Upload, source: Source) -> Outcomes:
        name, outcomes, size = name_of(source.root), Outcomes(), 0
        note_columns = partial(self._columns.__setitem__, name)
        for each in read_bytes(name, upload.content, source.fields, note_columns):
            if isinstance(each, Document):
                label, modified = each.label or upload.label, each.modified or upload.modified
                each = replace(each, label=label, path=name, modified=modified)
            outcomes.append(each)
            size += _size(each)
            if len(outcomes) > self._allowance.documents or size > self._allowance.characters:
                cause = "too many records or characters. Add it with: searcher index FILE"
                return [Skipped.because(name, SkipKind.TOO_LARGE, cause)]
        return outcomes

    def _unsourced_records(self, name: str) -> Sequence[str]:
        return [id for id in self._unsourced if id.startswith(f"{name}#")]

    @cached_property
    def _unsourced(self) -> list[str]:
        return [id for id in self._writer.documents_from("") if "#" in id]


def _documents(outcomes: Outcomes) -> Iterator[Document]:
    return (each for each in outcomes if isinstance(each, Document))


def _size(outcome: Document | Skipped) -> int:
    return len(outcome.text) + len(str(outcome.metadata)) if isinstance(outcome, Document) else 0
