"""Keeps what the user has removed out of the index, as files are edited, renamed and deleted."""

import os
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import xxhash

from index.readers import FoundFile, path_of
from index.readers.streams import BLOCK_BYTES
from index.sync.following import describe_departure, has_left_its_source, is_missing, set_aside_id
from index.sync.overlaps import is_newer
from index.sync.sources import folders_above, is_under
from index.sync.writer import FileStamp, IndexWriter, Removal, Trace, all_files, rebase_id
from index.text.documents import Document


class Removals:
    """The removals, as one run consults and updates them."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self._by_id = {removal.id: removal for removal in writer.removals()}

    def __iter__(self) -> Iterator[Removal]:
        return iter(list(self._by_id.values()))

    def get(self, id: str) -> Removal | None:
        return self._by_id.get(id)

    def put(self, removal: Removal) -> None:
        if removal != self._by_id.get(removal.id):
            self._writer.put_removal(removal)
            self._by_id[removal.id] = removal
            self._ids_by_file[removal.file].add(removal.id)

    def delete(self, id: str) -> None:
        self._writer.delete_removal(id)
        del self._by_id[id]

    def covering(self, file: str) -> str | None:
        """Return the removed path that is this file or holds it, if there is one."""
        return find_covering(file, self._by_id)

    def ids_in(self, file: str) -> list[str]:
        """Return the ids of the removed records that were last seen in this file."""
        removals = filter(None, map(self._by_id.get, self._ids_by_file.get(file, ())))
        return [each.id for each in removals if each.file == file and not each.is_path]

    def keeps_out(self, document: Document, file: str, modified: float) -> bool:
        """Return whether a document that was just read is removed, and note where it is now."""
        if (removal := self._by_id.get(document.id)) is None:
            return False
        has_moved = has_left_its_source(removal, self._by_id)
        if removal.file == file or has_moved or is_newer(file, modified, removal.file):
            seen = record_removal(document, file)
            self.put(replace(seen, stamp=stamp_file(file)) if seen.is_path else seen)
        return True

    def mark_absent(self, ids: Iterable[str]) -> None:
        """Note that these removed records or files are no longer where they were."""
        for id in ids:
            self.put(replace(self._by_id[id], is_absent=True))

    def lift(self, id: str) -> Removal:
        """Delete a removal, and return it. If its document has gone, a trace takes its place."""
        removal = self._by_id[id]
        self.delete(id)
        if removal.sketch and (removal.is_absent or is_missing(removal.file)):
            keys = removal.text_key, removal.record_key, removal.sketch
            self._writer.put_trace(Trace("left", id, *keys, removal.file, with_file=True))
        return removal

    def lift_path(self, path: str) -> list[Removal]:
        """Let a removed file or folder back in, and return the removals that were deleted.

        What was removed from it separately stays out, and so does the rest of a folder around it.
        """
        lifted = []
        while outer := self.covering(path):
            if outer == path:
                lifted.append(self.lift(path))
            else:
                folder = self._by_id[outer]
                exceptions = (*folder.exceptions, os.path.relpath(path, outer))
                self.put(replace(folder, exceptions=exceptions))
        inside = [] if path_of(path).is_file() else [r for r in self if is_under(r.file, path)]
        for removal in sorted(inside, key=lambda each: each.id):
            if removal.with_folder and not self.covering(next(folders_above(removal.file))):
                lifted.append(self.lift(removal.id))
        return lifted

    def set_aside(self, ids: Iterable[str]) -> dict[str, str]:
        """Rename the removal records of these ids, so that new documents can use the ids.

        Mark each record as absent, and return a map from its old id to its new one.
        """
        new_ids = {}
        for removal in filter(None, map(self._by_id.get, ids)):
            self.delete(removal.id)
            new_ids[removal.id] = id = set_aside_id(removal.id, removal.text_key)
            self.put(replace(removal, id=id, is_absent=True))
        return new_ids

    def follow_files(
        self, found: Mapping[str, FoundFile], known: Container[str], scanned: Collection[str]
    ) -> None:
        """Update the removals of whole files, before any of the `found` files is read.

        A removal follows its file to a new path. If the file is simply gone, the removal is marked
        as absent. `scanned` are the paths of this run, and none stands for all.
        """
        missing = []
        for removal in (each for each in self if each.stamp):
            if removal.is_path and removal.id in found:
                self._refresh_stamp(removal, found[removal.id])
            elif not removal.is_path or is_missing(removal.file):
                missing.append(removal)
        if missing:
            new_files = [f for id, f in found.items() if id not in known and not self.covering(id)]
            self._move_files(self._match_files(missing, new_files))
        self.mark_absent(
            each.id
            for each in missing
            if each.id in self._by_id
            and (not scanned or any(is_under(each.file, path) for path in scanned))
        )

    @cached_property
    def _ids_by_file(self) -> defaultdict[str, set[str]]:
        """The ids that have been seen in each file. `ids_in` drops those that are out of date."""
        ids = defaultdict[str, set[str]](set)
        for removal in self._by_id.values():
            ids[removal.file].add(removal.id)
        return ids

    def _refresh_stamp(self, removal: Removal, file: FoundFile) -> None:
        old = removal.stamp
        if not removal.is_absent and old and old[:2] == (file.size, file.modified_ns):
            return
        stamp = stamp_file(file.id) or old
        if not removal.is_absent or (stamp and old and stamp.digest == old.digest):
            self.put(replace(removal, stamp=stamp, is_absent=False))
        elif not removal.sketch:  # another table has the name. A document is judged by its text
            self.delete(removal.id)

    def _match_files(self, missing: Sequence[Removal], new: Sequence[FoundFile]) -> dict[str, str]:
        """Return the new path of each removed file that is among the new files, byte for byte."""
        removed, arrived = defaultdict[int, list[Removal]](list), defaultdict[int, list[str]](list)
        for removal in missing:
            removed[removal.stamp.digest if removal.stamp else 0].append(removal)
        sizes = {removal.stamp.size for removal in missing if removal.stamp}
        for file in new:
            if file.size in sizes and (stamp := stamp_file(file.id)):
                arrived[stamp.digest].append(file.id)
        paths: dict[str, str] = {}
        for digest in removed.keys() & arrived.keys():
            removals, files = removed[digest], arrived[digest]
            kept = self._missing_kept_files.get(removals[0].text_key, [])
            pairs = _pair_by_path([*(each.file for each in removals), *kept], files)
            is_sole_explanation = not kept and not any(each.is_absent for each in removals)
            if is_sole_explanation and len(pairs) < len(removals) == len(files):
                pairs = dict(zip(sorted(r.file for r in removals), sorted(files), strict=True))
            paths |= {each.id: pairs[each.file] for each in removals if each.file in pairs}
        return paths

    @cached_property
    def _missing_kept_files(self) -> dict[int, list[str]]:
        """The files that have gone without being removed, by the hash of their text.

        A new file may be one of these, and not its removed copy. Tables are all under the key 0.
        """
        gone = [state.id for state in all_files(self._writer) if is_missing(state.id)]
        keys = dict.fromkeys(gone, 0) | self._writer.text_keys(gone)
        keys |= {t.id: t.text_key for t in self._writer.traces() if t.event == "left"}
        files = defaultdict[int, list[str]](list)
        for file in keys.keys() - self._by_id.keys():
            files[keys[file]].append(file)
        return files

    def _move_files(self, paths: Mapping[str, str]) -> None:
        """Move removed files to new paths, with the decisions about them and their records."""
        if not paths:
            return
        files, new_ids = {self._by_id[id].file: path for id, path in paths.items()}, {}
        for each in self:
            if each.id in paths:
                new_ids[each.id] = path = paths[each.id]
                moved = replace(each, id=path, file=path, is_absent=False, with_folder=False)
            elif each.file in files and not each.stamp:
                new_ids[each.id] = id = rebase_id(each.id, each.file, files[each.file])
                moved = replace(each, id=id, file=files[each.file])
            else:
                continue
            self.delete(each.id)
            self.put(moved)
        for trace in self._writer.traces():
            if trace.file in files:
                self._writer.put_trace(replace(trace, file=files[trace.file]))
        self._writer.rename_annotations(new_ids)


def find_covering(file: str, removals: Mapping[str, Removal]) -> str | None:
    """Return the removed path that is this file or holds it. `removals` are by id."""
    for path in (file, *folders_above(file)) if removals else ():
        if (removal := removals.get(path)) and removal.is_path and not removal.is_absent:
            if any(is_under(file, os.path.join(path, each)) for each in removal.exceptions):  # noqa: PTH118
                return None
            return path
    return None


def record_removal(document: Document, file: str) -> Removal:
    trace = describe_departure(document, file, with_sketch=True)
    return Removal(document.id, file, trace.text_key, trace.record_key, trace.sketch)


def stamp_file(file: str) -> FileStamp | None:
    """Return the size, date and hash of a file on disk, or None if it cannot be read."""
    with suppress(OSError), path_of(file).open("rb") as stream:
        facts, digest = os.fstat(stream.fileno()), xxhash.xxh3_64()
        while block := stream.read(BLOCK_BYTES):
            digest.update(block)
        return FileStamp(facts.st_size, facts.st_mtime_ns, digest.intdigest())
    return None


def _pair_by_path(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Pair the paths that end alike, in a way that no other old or new path does."""
    pairs: dict[str, str] = {}
    for length in range(1, 1 + max(path.count(os.sep) for path in old)):
        sides = defaultdict[tuple[str, ...], tuple[list[str], list[str]]](lambda: ([], []))
        for side, paths in enumerate((old, new)):
            for path in paths:
                sides[tuple(path.split(os.sep)[-length:])][side].append(path)  # noqa: PTH206
        pairs |= {olds[0]: news[0] for olds, news in sides.values() if len(olds) == len(news) == 1}
    return pairs
