"""Removes documents, files and sources at the user's request, and brings them back."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import replace

from index.base.errors import SearcherError
from index.base.progress import Progress
from index.readers import id_of_argument, path_of
from index.readers.identity import spellings
from index.sync.following import is_missing, is_on_disk
from index.sync.overlaps import Overlaps, is_shadowed
from index.sync.reconcile import Reconciler, Shard
from index.sync.refresh import synchronise
from index.sync.removals import Removals, find_covering, record_removal, stamp_file
from index.sync.sources import ReadOptions, folders_above, is_under
from index.sync.writer import UPLOAD, IndexWriter, Removal, Trace, is_upload, name_of


def remove_documents(writer: IndexWriter, names: Sequence[str], progress: Progress) -> list[str]:
    """Remove documents, files, folders or uploads, and return the ids of the documents that went.

    If one name is unknown, nothing is removed.
    """
    reconciler, sources = Reconciler(writer), {each.root: each for each in writer.sources()}
    removals = reconciler.removals
    records, paths = _look_up(writer, names, sources)
    files = _files_under(writer, paths, sources)
    holding = {path for file in files for path in (file, *folders_above(file))}
    for path in paths.keys() - holding - sources.keys():
        _refuse_to_remove(paths[path], path, removals)

    for id, file in records.items():
        for document in writer.documents([id] if file else []):  # else no file could bring it back
            removals.put(record_removal(document, file))
        reconciler.follower.delete([id], file)
        if not file:
            reconciler.overlaps.mark_all_unread()
    dropped = [root for root in sources if _is_in(root, paths)]
    # The files of a dropped folder get no removals, since it may be added again in another place.
    single_files = [file for file, root in files.items() if file == root or root not in dropped]
    for path in filter(is_on_disk, dict.fromkeys([*paths, *dropped, *single_files])):
        removal = _record_path_removal(writer, path)
        removals.put(replace(removal, with_folder=path not in paths, source=sources.get(path)))
    gone = [*records]
    for file in files:
        gone += reconciler.drop_file(file)
        if is_upload(file):
            removals.mark_absent(removals.ids_in(file))
    for root in dropped:
        writer.delete_source(root)

    if not _read_again(writer, reconciler.overlaps.to_read - files.keys(), progress):
        reconciler.follower.settle()
    return sorted(set(gone) - writer.text_keys(gone).keys())


def reinstate_documents(writer: IndexWriter, names: Sequence[str], progress: Progress) -> None:
    """Undo the removals of these ids or paths, and read their files again.

    If one name is unknown, nothing is changed.
    """
    removals, overlaps = Removals(writer), Overlaps(writer)
    paths, records = set[str](), list[Removal]()
    for name in names:
        path = id_of_argument(name) or ""
        by_id = [each for each in map(removals.get, spellings(name)) if each and not each.is_path]
        inside = [
            each
            for each in (() if by_id else removals)
            if (path and is_under(each.file, path)) or each.file in (name, UPLOAD + name)
        ]
        if not by_id and removals.covering(path):
            paths.add(path)
        elif by_id or inside:
            records += by_id[:1] or inside
        else:
            raise SearcherError(
                f"{name!r} has not been removed by that name, so nothing was changed",
                "If it went with its file, name the file. For the names: searcher remove --list",
            )
    lifted = [removal for path in paths for removal in removals.lift_path(path)]
    lifted += [removals.lift(each.id) for each in records if removals.get(each.id)]
    for removal in lifted:
        if removal.source and not is_missing(removal.id):
            writer.put_source(replace(removal.source, root=removal.id, home=writer.home))
        writer.mark_unread(removal.file)
    if not all(removal.is_path for removal in lifted):
        overlaps.mark_all_unread()
    _read_again(writer, {*paths, *overlaps.to_read, *(each.file for each in lifted)}, progress)


def list_removed(removals: Iterable[Removal]) -> list[str]:
    """Return the removed ids and paths. A removed file or folder stands for all that it holds."""
    by_id = {removal.id: removal for removal in removals}

    def is_inside_another(removal: Removal) -> bool:
        place = next(folders_above(removal.file), "") if removal.is_path else removal.file
        return find_covering(place, by_id) is not None

    return [
        removal.id
        for removal in by_id.values()
        if not (removal.is_absent or is_missing(removal.file) or is_inside_another(removal))
    ]


def find_removed_ids(removals: Iterable[Removal], traces: Iterable[Trace]) -> set[str]:
    """Return the ids that are out of the index because they, or their files, were removed."""
    by_id = {removal.id: removal for removal in removals}
    with_files = (t.id for t in traces if find_covering(t.file, by_id) and not is_missing(t.file))
    return {*by_id, *with_files}


def _look_up(
    writer: IndexWriter, names: Sequence[str], roots: Container[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the named records with their files, and the named paths with their spellings."""
    records, paths = dict[str, str](), dict[str, str]()
    writer.prefetch_ids(names)
    for name in names:
        found = ((id, writer.source_file(id)) for id in spellings(name))
        id, file = next((pair for pair in found if pair[1] is not None), ("", None))
        if file is None:
            root = next((each for each in (UPLOAD + name, name) if each in roots), None)
            paths[root or id_of_argument(name) or ""] = name
        elif id == name_of(file):
            paths[file] = name
        else:
            records[id] = file
    return records, paths


def _refuse_to_remove(name: str, path: str, removals: Removals) -> None:
    if removals.covering(path) or any(map(removals.get, spellings(name))):
        raise SearcherError(
            f"{name!r} was already removed, so nothing was changed",
            "To see all that was, run: searcher remove --list",
        )
    raise SearcherError(
        f"no document {name!r} in the index, so nothing was removed",
        "List the ids with: searcher export",
    )


def _record_path_removal(writer: IndexWriter, path: str) -> Removal:
    """Return the removal of a file or folder. It says nothing of a table's records.

    So another export may still bring those.
    """
    document = next(writer.documents([path]), None)
    removal = record_removal(document, path) if document else Removal(path, path)
    return replace(removal, stamp=stamp_file(path))


def _read_again(writer: IndexWriter, files: Collection[str], progress: Progress) -> bool:
    """Refresh those of the files and folders that are on disk. Return whether any was."""
    present = set(filter(is_on_disk, files))
    if paths := [path_of(each) for each in present if present.isdisjoint(folders_above(each))]:
        synchronise(writer, paths, ReadOptions(), Shard(), progress, keep_removed=True)
    return bool(paths)


def _files_under(
    writer: IndexWriter, paths: Collection[str], roots: Iterable[str]
) -> dict[str, str]:
    """Return the root of each file that has records and lies at or below one of the paths."""
    above = {folder for path in paths for folder in folders_above(path)}
    return {
        state.id: root
        for root in roots
        if root in above or _is_in(root, paths)
        for state in writer.files(root)
        if _is_in(root, paths)
        or (_is_in(state.id, paths) and (is_shadowed(state) or writer.documents_from(state.id)))
    }


def _is_in(path: str, folders: Container[str]) -> bool:
    return any(each in folders for each in (path, *folders_above(path)))
