"""Handles the records that several exports of one collection have in common.

The index holds the newest file's version of such a record. Each other file is said to be shadowed,
and supplies the record again once the newest has lost it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from index.readers import SkipKind, Skipped, path_of
from index.sync.writer import FileState, IndexWriter, all_files, is_derived, is_upload, name_of
from index.text.documents import Document


class Overlaps:
    """Keeps track of the shadowed files during one run."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self.to_read: set[str] = set()
        """The files that must be read again, since they have lost records or may regain some."""
        self._lost_by_uploads = defaultdict[str, set[str]](set)
        self.has_freed_ids = False
        """Whether a record has gone that a shadowed file may have too."""

    def take_over(self, document: Document, file: str, old_file: str) -> None:
        """Replace the version of a record that came from `old_file`."""
        if is_upload(old_file):
            self._lost_by_uploads[old_file].add(document.id)
        elif old_file:
            self._mark_unread([old_file])
        self._writer.delete(document.id)
        self._writer.put(document, file)

    def save(self) -> None:
        """Store which records the uploads have lost to newer files."""
        for file, ids in self._lost_by_uploads.items():
            for state in self._writer.files(file):
                shadowed_ids = tuple(sorted({*state.shadowed_ids, *ids}))
                self._writer.put_file(replace(state, shadowed_ids=shadowed_ids))
        self._lost_by_uploads.clear()

    def release(self, ids: Sequence[str], file: str) -> list[str]:
        """Offer the records that a file has lost to the shadowed files. Return those to delete.

        An upload cannot be read again, so it takes each of its records as it is stored.
        """
        if all(is_derived(id, file) for id in ids):
            return list(ids)
        self.mark_all_unread()
        roots = (source.root for source in self._writer.sources() if is_upload(source.root))
        uploads = [state for root in roots if root != file for state in self._writer.files(root)]
        heirs = {id: state.id for state in uploads for id in state.shadowed_ids}
        for document in list(self._writer.documents([id for id in ids if id in heirs])):
            self._writer.delete(document.id)
            heir = heirs[document.id]
            self._writer.put(replace(document, path=name_of(heir)), heir)
        return [id for id in ids if id not in heirs]

    def mark_all_unread(self) -> None:
        """Have every shadowed file read again."""
        if not self.has_freed_ids:
            self.has_freed_ids = True
            self._mark_unread([state.id for state in all_files(self._writer) if is_shadowed(state)])

    def _mark_unread(self, files: Iterable[str]) -> None:
        for file in files:
            if file not in self.to_read:
                self.to_read.add(file)
                self._writer.mark_unread(file)


def is_shadowed(state: FileState) -> bool:
    """Return whether a file may have records that the index holds from another file."""
    is_unread_table = state.columns is not None and not state.signature
    return is_unread_table or any(skip.kind is SkipKind.DUPLICATE_ID for skip in state.skips)


def is_newer(file: str, modified: float, other: str, other_record: Document | None = None) -> bool:
    """Return whether a file with this date is newer than another. Their names break a tie.

    An upload's date is that of its record, and a missing file is older than any.
    """
    if is_upload(other):
        return other_record is None or modified >= (other_record.modified or 0)
    try:
        return (modified, file) > (path_of(other).stat().st_mtime_ns / 1e9, other)
    except OSError:
        return True


def describe_overlap(file: str, other: str, ids: Sequence[str]) -> Skipped:
    """Return the skip that tells the user which file's versions of these records are in use."""
    records = f"the record {ids[0]!r} is"
    if len(ids) > 1:
        records = f"{len(ids):,} records, such as {ids[0]!r}, are"
    cause = f"{records} also in {name_of(other)}, which is newer, so the index uses that file's"
    if not other:
        cause = f"{records} already in the index, added by a program, so the index keeps that"
    return Skipped.because(file, SkipKind.DUPLICATE_ID, f"{cause} version", 0)
