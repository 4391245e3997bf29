"""The files and folders that a collection follows: what is there now, and what was stored."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import Fields, FoundFile, SkipKind, Skipped, id_of, path_of, walk
from index.sync.writer import FileState, IndexWriter, Source, is_upload


@dataclass(frozen=True)
class ReadOptions:
    """How to read the paths of one run. An empty option keeps the stored value."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: Fields | None = None
    follow_links: bool | None = None


@dataclass(frozen=True)
class Scan:
    """A source's files as they are now (`found`, `skipped`) and as they were stored (`known`)."""

    source: Source
    found: list[FoundFile]
    skipped: list[Skipped]
    known: dict[str, FileState]
    is_deleted: bool = False
    """Whether the source itself has gone for good."""
    gone_elsewhere: frozenset[str] = frozenset()
    """The missing files outside the scanned part of a source. They may have moved into it."""

    def missing(self) -> Iterator[str]:
        """Yield the known files that have gone. A folder that cannot be listed proves nothing."""
        unlisted = {skip.source for skip in self.skipped if skip.kind is SkipKind.UNREADABLE}
        for file in sorted(self.known.keys() - {file.id for file in self.found}):
            if not _nearest(file, unlisted):
                yield file

    def within(self, roots: Container[str]) -> "Scan":
        return Scan(
            self.source,
            [file for file in self.found if _nearest(file.id, roots)],
            [skip for skip in self.skipped if _nearest(skip.source, roots)],
            {file: state for file, state in self.known.items() if _nearest(file, roots)},
            gone_elsewhere=frozenset(file for file in self.missing() if not _nearest(file, roots)),
        )


def is_under(path: str, root: str) -> bool:
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, the nearest first."""
    while (folder := _parent_folder(path)) != path:
        yield (path := folder)


def scan(writer: IndexWriter, paths: Sequence[Path], options: ReadOptions) -> list[Scan]:
    """Scan the paths, or with none every source.

    A source inside another stays separate if it has options of its own, or has files that the
    outer one does not reach. Otherwise the outer one absorbs it. Inner sources come last.
    """
    scanner = _Scanner(writer)
    sources = scanner.sources
    roots = {id_of(path) for path in paths} or set(sources)
    inner = {own for own in sources if _above(own, roots)}
    scans = scanner.scan_each(roots - inner, options)
    reached = {file.id for scanned in scans for file in scanned.found}
    by_root = {scanned.source.root: scanned for scanned in scans}
    for root in sorted(inner):
        source, known = sources[root], {state.id: state for state in writer.files(root)}
        if _has_options(source) or (path_of(root).exists() and not reached >= known.keys()):
            by_root[root] = scanner.scan(root, ReadOptions())
            scans.append(by_root[root])
        else:
            by_root[_above(root, by_root) or ""].known.update(known)
            writer.delete_source(root)
    return scans


class _Scanner:
    def __init__(self, writer: IndexWriter) -> None:
        self.writer = writer
        self.sources = {
            source.root: source for source in writer.sources() if not is_upload(source.root)
        }
        self.with_options = {root for root, source in self.sources.items() if _has_options(source)}

    def scan_each(self, roots: set[str], options: ReadOptions) -> list[Scan]:
        """Scan these paths. A part of a known source is scanned as such, to keep its labels."""
        parts = defaultdict[str, set[str]](set)
        for root in roots - self.sources.keys() if options == ReadOptions() else ():
            if outer := _above(root, self.sources):
                parts[outer].add(root)
        scans = []
        for outer, own in parts.items():
            part = self.scan(outer, options).within(own)
            files = [*part.known, *(file.id for file in part.found)]
            roots = roots - {path for file in files for path in (file, *folders_above(file))}
            scans += [part] if files else []
        scans += [self.scan(root, options) for root in roots]
        return sorted(scans, key=lambda scanned: scanned.source.root)

    def scan(self, root: str, options: ReadOptions) -> Scan:
        source, path = self.sources.get(root) or Source(root), path_of(root)
        known = {state.id: state for state in self.writer.files(root)}
        if not _is_there(source):
            self._require_deleted(source, known)
            return Scan(source, [], [], known, is_deleted=True)
        source = replace(
            source,
            include=options.include or source.include,
            exclude=options.exclude or source.exclude,
            fields=options.fields or source.fields,
            follow_links=source.follow_links
            if options.follow_links is None
            else options.follow_links,
            device=path.stat().st_dev,
            home=self.writer.home,
        )
        entries = list(walk(path, source.include, source.exclude, source.follow_links))
        found = [file for file in entries if isinstance(file, FoundFile)]
        if self.with_options - {root}:
            found = [file for file in found if not self._is_left_to_inner_source(file.id, root)]
        return Scan(source, found, [skip for skip in entries if isinstance(skip, Skipped)], known)

    def _is_left_to_inner_source(self, file: str, root: str) -> bool:
        own = _nearest(file, self.with_options)
        return own is not None and own != root and is_under(own, root)

    def _require_deleted(self, source: Source, known: Mapping[str, FileState]) -> None:
        """Raise an error unless a missing source was surely deleted, and not unmounted or moved.

        A file counts as deleted while its folder is there. For a file of records, which may be a
        whole collection, another file must have been named beside it.
        """
        root, folder = source.root, _parent_folder(source.root)
        if source.device is None:
            raise SearcherError(f"no file or folder at {root}", "Check the path")
        if known.keys() == {root}:
            ids = self.writer.documents_from(root).keys()
            is_in_place = _is_there(replace(source, root=folder))
            if not ids or (is_in_place and (ids == {root} or folder in self._folders_of_files)):
                return
        raise SearcherError(
            f"the source {root} is missing, so nothing was changed",
            f"If it is on a drive, mount it. If it has moved: searcher move {root} NEW. If it has "
            f"gone for good: searcher remove {root}",
        )

    @cached_property
    def _folders_of_files(self) -> set[str]:
        return {_parent_folder(root) for root in self.sources if path_of(root).is_file()}


def _parent_folder(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120 (many times quicker than Path)


def _above(path: str, roots: Container[str]) -> str | None:
    return next((folder for folder in folders_above(path) if folder in roots), None)


def _nearest(path: str, roots: Container[str]) -> str | None:
    return path if path in roots else _above(path, roots)


def _has_options(source: Source) -> bool:
    return bool(
        source.include or source.exclude or source.follow_links or source.fields != Fields()
    )


def _is_there(source: Source) -> bool:
    """Return whether a source is there. An empty folder on another device is a mount point."""
    path = path_of(source.root)
    if not path.exists():
        return False
    is_same_device = source.device in (None, path.stat().st_dev)
    return is_same_device or not path.is_dir() or any(path.iterdir())
