"""Follows files that have moved, on their own or together with the index."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.readers import id_of, path_of
from index.readers.folders import INDEX_MARKER
from index.readers.identity import spellings
from index.sync.following import describe_departure, is_on_disk, set_aside_id
from index.sync.likeness import are_versions
from index.sync.prefetch import with_prefetch
from index.sync.sources import folders_above, is_under
from index.sync.writer import (
    FileState,
    IndexWriter,
    KnownFiles,
    Source,
    all_files,
    is_upload,
    rebase_id,
)

SAMPLED_FILES = 50  # This many of a source's files are looked for in its new place.


@dataclass(frozen=True)
class Move:
    """A move from the id of one file or folder to that of another."""

    old: str
    new: str
    staying: frozenset[str] = frozenset()
    """Sources under `old` that did not come along."""

    def map_path(self, path: str) -> str:
        if not is_under(path, self.old) or (
            self.staying and not self.staying.isdisjoint([path, *folders_above(path)])
        ):
            return path
        rest = path.removeprefix(self.old).lstrip(os.sep)
        return self.new.rstrip(os.sep) + os.sep + rest if rest else self.new

    def map_id(self, id: str, file: str) -> str:
        """Return a document's id after the move. A record keeps an id that it gave itself."""
        return rebase_id(id, file, self.map_path(file))


def move_files(writer: IndexWriter, old: str, new: str) -> list[str]:
    """Record a move that the user has made, and return the ids that its documents have now.

    It also attaches the decisions of ids that have gone to the documents at the new place.
    """
    unattached = _unattached_ids(writer)
    old_id = next((id for id in spellings(old) if id in unattached), None)
    new_id = next((id for id in spellings(new) if writer.source_file(id) is not None), None)
    if old_id and new_id:
        _merge_annotations(writer, {old_id: new_id})
        return [new_id]
    move = Move(id_of(Path(old)), id_of(Path(new)))
    if not is_on_disk(move.new):
        raise SearcherError(f"no file or folder at {new}", "Move it there first, or check the path")
    if move.old == move.new:
        raise SearcherError(
            f"{old} and {new} are the same place", "Give the old path, then the new"
        )
    files = [state.id for state in _files_under(writer, move)]
    left = [*unattached, *(removal.file for removal in writer.removals())]
    places = [*files, *(source.root for source in writer.sources()), *left]
    if not any(is_under(id, move.old) or id.startswith(f"{move.old}#") for id in places):
        raise SearcherError(
            f"the index has no files at {move.old}", "See its sources with: searcher info"
        )
    if files and not any(path_of(move.map_path(file)).is_file() for file in files):
        raise SearcherError(
            f"none of the files of {old} is at {new}, so nothing was changed",
            f"It would hold {move.map_path(files[0])}, for one. Check the path",
        )
    moved = _apply_move(writer, move)
    attached = writer.text_keys([_move_id(move, id, None) for id in unattached])
    return list(dict.fromkeys([*moved, *attached]))


def _unattached_ids(writer: IndexWriter) -> set[str]:
    decided = writer.annotated_ids() - {removal.id for removal in writer.removals()}
    return decided - writer.text_keys([*decided]).keys()


def follow_index(writer: IndexWriter, named: Sequence[str] = ()) -> None:
    """Follow the sources that were moved or copied together with the index."""
    for _ in writer.sources():  # each move takes at least one
        if not (move := find_move(writer, named)):
            break
        _apply_move(writer, move)
    for source in writer.sources():
        if writer.home and not source.home and is_on_disk(source.root):
            writer.put_source(replace(source, home=writer.home))


def find_move(known: KnownFiles, named: Sequence[str] = ()) -> Move | None:
    """Return the move of a source that went with the index, if there is one.

    Such a source lies in the same place relative to the index as before.

    `named` are paths that the user has just given.
    """
    if not (here := known.home):
        return None
    sources = [source for source in known.sources() if not is_upload(source.root)]
    for source in (source for source in sources if source.home != here):
        for home in [source.home] if source.home else _likely_homes(source, here):
            move = _move_with_index(source.root, home, here)
            if move is None or not is_on_disk(root := move.map_path(source.root)):
                continue
            is_named = any(is_under(path, root) or is_under(root, path) for path in named)
            is_likely = source.home or is_named or is_on_disk(source.root)
            if is_likely and _has_files_of(known, source, move):
                others = (each for each in sources if not is_under(source.root, each.root))
                staying = (each.root for each in others if _stays_behind(each, move, here))
                return replace(move, staying=frozenset(staying))
    return None


def found_with_index(path: str, home: str, here: str) -> str:
    """Return the path or, if nothing is there any more, the place where it went with the index."""
    move = _move_with_index(path, home, here) if home and not is_on_disk(path) else None
    return move.map_path(path) if move and is_on_disk(move.map_path(path)) else path


def _stays_behind(source: Source, move: Move, here: str) -> bool:
    return is_under(source.root, move.old) and (
        source.home == here
        or (is_on_disk(source.root) and not is_on_disk(move.map_path(source.root)))
    )


def _likely_homes(source: Source, here: str) -> Iterator[str]:
    """Yield the folders where the index may have been, which format 1 did not record."""
    for folder in source.root, *folders_above(source.root):
        home = str(Path(folder, Path(here).name))
        if not is_on_disk(source.root) or is_on_disk(str(Path(home, INDEX_MARKER))):
            yield home


def _move_with_index(root: str, home: str, here: str) -> Move | None:
    """Return the move of the folder that holds both the source and the index."""
    with suppress(ValueError, IndexError):  # another drive, or no such folder above the index
        old = os.path.commonpath([root, home])
        new = str([Path(here), *Path(here).parents][len(Path(home).relative_to(old).parts)])
        return Move(old, new) if old != new else None
    return None


def _has_files_of(known: KnownFiles, source: Source, move: Move) -> bool:
    """Return whether a source's files are at the new place.

    Half of them must be, if the original is still there too.
    """
    files = [state.id for state in known.files(source.root) if is_under(state.id, source.root)]
    sample = files[:: len(files) // SAMPLED_FILES + 1]
    found = sum(is_on_disk(move.map_path(file)) for file in sample)
    return 2 * found >= len(sample) if is_on_disk(source.root) else found > 0 or not sample


def _files_under(writer: IndexWriter, move: Move) -> list[FileState]:
    return [
        s
        for s in all_files(writer)
        if move.map_path(s.id) != s.id or move.map_path(s.root) != s.root
    ]


def _apply_move(writer: IndexWriter, move: Move) -> list[str]:
    """Apply a move, and return the new ids. Documents at the new place are replaced."""
    before, states = (
        {source.root: source for source in writer.sources()},
        _files_under(writer, move),
    )
    after = {root: source for root, source in before.items() if move.map_path(root) == root}
    after |= {
        move.map_path(root): source
        for root, source in before.items()
        if move.map_path(root) != root
    }
    # Files that leave their source join the one at the new place, or become one.
    outer = next((root for root in (move.new, *folders_above(move.new)) if root in after), move.new)
    for at, state in enumerate(states):
        if (root := move.map_path(state.root)) == state.root and is_under(state.id, root):
            after.setdefault(root := outer, before[state.root])
        states[at] = replace(state, root=root)

    _set_aside_overwritten(writer, move, states)
    _move_decisions(writer, move)
    for root, source in after.items():
        if root != source.root:
            device = path_of(root).stat().st_dev if is_on_disk(root) else source.device
            writer.put_source(replace(source, root=root, device=device, home=writer.home))
    # A folder may move into itself, or out. In this order no file lands on one that has yet to go.
    states.sort(key=lambda state: len(state.id), reverse=len(move.new) > len(move.old))
    moved = [id for state in states for id in _move_file(writer, move, state)]
    for root in before.keys() - after.keys():
        writer.delete_source(root)
    return moved


def _move_file(writer: IndexWriter, move: Move, state: FileState) -> list[str]:
    old, new = state.id, move.map_path(state.id)
    ids = list(writer.documents_from(old))
    if new != old and ids:
        for id in writer.documents_from(new):
            writer.delete(id)
    writer.put_file(
        replace(state, id=new, skips=tuple(replace(skip, source=new) for skip in state.skips))
    )
    for document in writer.documents(ids):
        path = new if document.path == old else document.path
        writer.move(
            document.id, replace(document, id=move.map_id(document.id, old), path=path), new
        )
        writer.checkpoint()
    if new != old:
        writer.delete_file(old)
    return [move.map_id(id, old) for id in ids]


def _set_aside_overwritten(writer: IndexWriter, move: Move, states: Sequence[FileState]) -> None:
    """Set aside the decisions about each file that another was moved over."""
    decided, moving, new_ids = writer.annotated_ids(), {state.id for state in states}, {}
    for file in (
        id for id in moving if move.map_path(id) in decided and move.map_path(id) not in moving
    ):
        pair = {document.id: document for document in writer.documents([file, move.map_path(file)])}
        if len(pair) == 2 and not are_versions(*(document.text for document in pair.values())):
            trace = describe_departure(pair[id := move.map_path(file)], id)
            new_ids[id] = set_aside_id(id, trace.text_key)
            writer.put_trace(replace(trace, id=new_ids[id]))
    writer.rename_annotations(new_ids)


def _move_id(move: Move, id: str, file: str | None) -> str:
    """Return an id after the move. `file` is None if its document has gone."""
    if file is None:
        file = move.old if id.startswith(f"{move.old}#") else id
    return move.map_id(id, file)


def _move_decisions(writer: IndexWriter, move: Move) -> None:
    """Move labels, ratings and removals, even for missing documents, which may return."""
    removals = [each for each in writer.removals() if move.map_path(each.file) != each.file]
    for removal in removals:
        writer.delete_removal(removal.id)
    for removal in removals:
        id, file = move.map_id(removal.id, removal.file), move.map_path(removal.file)
        writer.put_removal(replace(removal, id=id, file=file))
        if (
            writer.source_file(id) == file and move.map_path(file) == file
        ):  # indexed at the new place since
            writer.delete(id)
    traces, new_ids = writer.traces(), {}
    ids = writer.annotated_ids() | {trace.id for trace in traces}
    nearby = (id for id in ids if id.startswith(move.old))
    for id in with_prefetch(nearby, writer.prefetch_ids):
        if (new := _move_id(move, id, writer.source_file(id))) != id:
            new_ids[id] = new
    traces = [
        each for each in traces if each.id in new_ids or move.map_path(each.file) != each.file
    ]
    for trace in traces:
        writer.delete_trace(trace)
    for trace in traces:
        id, file = new_ids.get(trace.id, trace.id), move.map_path(trace.file)
        writer.put_trace(replace(trace, id=id, file=file))
    _merge_annotations(writer, new_ids)


def _merge_annotations(writer: IndexWriter, new_ids: Mapping[str, str]) -> None:
    """Move decisions to ids that may have their own. Of two labels, one is kept as unattached.

    The label that moves wins, unless it was cleared.
    """
    labels, renames = writer.manual_labels(), dict(new_ids)
    for old, new in new_ids.items():
        if old in labels and new in labels and new not in new_ids and labels[old] != labels[new]:
            loser = old if labels[old] is None else new
            renames[loser] = set_aside_id(new, hash64(f"{old} {labels[loser]}"))
    writer.rename_annotations(renames)
