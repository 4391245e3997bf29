"""Takes documents out of a collection, and keeps them out until the user asks for them back."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from index.base.errors import SearcherError
from index.readers import id_of_argument
from index.readers.identity import spellings
from index.sync.following import Follower, has_left_its_source, is_missing, key_departure
from index.sync.sources import drop_file, folders_above, is_under
from index.sync.writer import UPLOAD, IndexWriter, Removal, is_upload, name_of
from index.text.documents import Document


class Removals:
    """What the user has removed, as one run consults and updates it."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self._by_id = {removal.id: removal for removal in writer.removals()}
        self._ids_by_file = defaultdict[str, list[str]](list)
        for removal in self._by_id.values():
            self._ids_by_file[removal.file].append(removal.id)

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def covering(self, file: str) -> str | None:
        """Return the removed path that is this file or holds it, if there is one."""
        paths = (file, *folders_above(file)) if self._by_id else ()
        return next((path for path in paths if path in self._ids_by_file.get(path, ())), None)

    def keeps_out(self, document: Document, file: str) -> bool:
        """Tell whether a document that was just read is removed, and note where it is now."""
        if (removal := self._by_id.get(document.id)) is None:
            return False
        if removal.file == file or has_left_its_source(removal):
            self._update(Removal(document.id, file, *key_departure(document, file)))
        return True

    def note_absent(self, file: str, is_absent: Container[str]) -> None:
        """Note the removed records that their file has lost. Their removal may follow the text."""
        for id in self.ids_in(file):
            if id in is_absent:
                self._update(replace(self._by_id[id], file=""))

    def ids_in(self, file: str) -> list[str]:
        return self._ids_by_file.get(file, [])

    def _update(self, removal: Removal) -> None:
        if removal != self._by_id[removal.id]:
            self._writer.put_removal(removal)
            self._by_id[removal.id] = removal


def remove_documents(writer: IndexWriter, names: Sequence[str]) -> list[str]:
    """Remove documents, files, folders or uploads, and return the ids of their documents.

    If one name is unknown, nothing is removed.
    """
    follower, roots = Follower(writer), {source.root for source in writer.sources()}
    records, paths = dict[str, str](), dict[str, str]()
    writer.expect_documents(names)
    for name in names:
        found = ((id, writer.holder(id)) for id in spellings(name))
        id, file = next((pair for pair in found if pair[1] is not None), ("", None))
        if file is None:
            paths[UPLOAD + name if UPLOAD + name in roots else _path_of(name, roots)] = name
        elif id == name_of(file):
            paths[file] = name
        else:
            records[id] = file
    files = _files_under(writer, paths, roots)
    holding = {path for file in files for path in (file, *folders_above(file))}
    if unknown := [name for path, name in paths.items() if path not in holding | roots]:
        raise SearcherError(
            f"no document {unknown[0]!r} in the index, so nothing was removed",
            "List the ids with: searcher export",
        )

    for id, file in records.items():
        _record_removals(writer, [id], file)
        follower.delete([id], file)
    removed = [*records]
    for path in paths:
        if not (is_upload(path) or is_missing(path)):
            writer.put_removal(Removal(path, path))
    for file, root in files.items():
        # A source that is dropped whole may be indexed again in another place.
        if not (is_missing(file) or is_upload(file)) and (file == root or not _is_in(root, paths)):
            ids = [*writer.documents_from(file)]
            _record_removals(writer, ids if file != root or ids == [file] else [], file)
        removed += drop_file(writer, follower, file)
    for root in roots:
        if _is_in(root, paths):
            writer.delete_source(root)
    follower.settle()
    return list(dict.fromkeys(removed))


def lift_removals(writer: IndexWriter, names: Sequence[str]) -> list[Removal]:
    """Forget the removals of these ids, and of all below these paths. Returns them.

    Their documents come back when their files are next read. If one name is unknown, none do.
    """
    removals = {removal.id: removal for removal in writer.removals()}
    lifted: dict[str, Removal] = {}
    for name in names:
        path = id_of_argument(name) or ""
        found = [
            removals[id] for id in spellings(name) if id in removals and removals[id].file != id
        ]
        found = found[:1] or [
            each
            for each in removals.values()
            if (path and is_under(each.file, path)) or each.file in (name, UPLOAD + name)
        ]
        if not found:
            raise SearcherError(
                f"{name!r} has not been removed, so nothing was changed",
                "List what has with: searcher remove --list",
            )
        lifted |= {each.id: each for each in found}
    for removal in lifted.values():
        writer.delete_removal(removal.id)
    for file in {removal.file for removal in lifted.values() if removal.file}:
        writer.mark_unread(file)
        for path in removals.keys() & {file, *folders_above(file)}:
            writer.delete_removal(path)  # the other documents there have removals of their own
    return list(lifted.values())


def lift_if_named_alone(writer: IndexWriter, paths: Sequence[str]) -> list[str]:
    """A run that names only removed paths asks for them back. Returns those paths.

    One that names others too, as `docs/*` does, leaves them out.
    """
    removals = Removals(writer)
    if not paths or not all(map(removals.covering, paths)):
        return []
    roots = {source.root for source in writer.sources()}
    known = {each.file for each in writer.removals()}
    for path in paths:
        if _is_in(path, roots) and any(is_under(file, path) for file in known):
            lift_removals(writer, [path])
        else:  # a source that was dropped whole keeps the removals of its rows and files
            writer.delete_removal(removals.covering(path) or path)
    return list(paths)


def _record_removals(writer: IndexWriter, ids: Sequence[str], file: str) -> None:
    """A document that was added directly has no source that could bring it back."""
    for document in writer.documents(ids if file else []):
        writer.put_removal(Removal(document.id, file, *key_departure(document, file)))


def _files_under(writer: IndexWriter, paths: Iterable[str], roots: Iterable[str]) -> dict[str, str]:
    """Return the root of each file that has documents and lies at or below one of the paths."""
    paths = set(paths)
    above = {folder for path in paths for folder in folders_above(path)}
    return {
        state.id: root
        for root in roots
        if root in above or _is_in(root, paths)
        for state in writer.files(root)
        if _is_in(root, paths) or (_is_in(state.id, paths) and writer.documents_from(state.id))
    }


def _path_of(name: str, roots: Container[str]) -> str:
    return name if name in roots else id_of_argument(name) or ""


def _is_in(path: str, folders: Container[str]) -> bool:
    return any(each in folders for each in (path, *folders_above(path)))
