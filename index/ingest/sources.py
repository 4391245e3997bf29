"""The files and folders that a collection follows: what is there now, and what was stored."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from index.base.errors import SearcherError
from index.ingest.readers import Fields, FoundFile, SkipKind, Skipped, id_of, path_of, walk
from index.ingest.writer import FileState, IndexWriter, Source


@dataclass(frozen=True)
class ReadOptions:
    """How to read the paths of one run. An empty option keeps the stored value."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: Fields | None = None


@dataclass(frozen=True)
class Scan:
    """A source's files as they are now (`found`, `skipped`) and as they were stored (`known`)."""

    source: Source
    found: list[FoundFile]
    skipped: list[Skipped]
    known: dict[str, FileState]

    def missing(self) -> Iterator[str]:
        """Known files that were not found, and are not merely in a folder that cannot be listed."""
        unlisted = [skip.source for skip in self.skipped if skip.kind is SkipKind.UNREADABLE]
        for file in sorted(self.known.keys() - {file.id for file in self.found}):
            if not any(is_under(file, folder) for folder in unlisted):
                yield file

    def within(self, root: str) -> "Scan":
        return Scan(
            self.source,
            [file for file in self.found if is_under(file.id, root)],
            [skip for skip in self.skipped if is_under(skip.source, root)],
            {file: state for file, state in self.known.items() if is_under(file, root)},
        )


def is_under(path: str, root: str) -> bool:
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def scan(writer: IndexWriter, paths: Sequence[Path], options: ReadOptions) -> list[Scan]:
    """Scan the paths, or with none every source.

    A source inside another stays separate if it has options of its own, or has files that the
    outer one does not reach. Otherwise the outer one absorbs it. Inner sources come last.
    """
    sources = {source.root: source for source in writer.sources()}
    roots = {id_of(path) for path in paths} or set(sources)
    inner = {own for own in sources if any(own != root and is_under(own, root) for root in roots)}
    scans = [_scan(writer, sources, root, options) for root in sorted(roots - inner)]
    reached = {file.id for scanned in scans for file in scanned.found}
    for root in sorted(inner):
        source, known = sources[root], {state.id: state for state in writer.files(root)}
        outer = max((s for s in scans if is_under(root, s.source.root)), key=_depth)
        if _has_options(source) or (path_of(root).exists() and not reached >= known.keys()):
            scans.append(_scan(writer, sources, root, ReadOptions()))
        else:
            outer.known.update(known)
            writer.delete_source(root)
    return scans


def forget(writer: IndexWriter, root: str) -> list[str]:
    """Remove the documents of the files under a path, and the sources there. Returns their ids."""
    removed = []
    for source in writer.sources():
        is_whole = is_under(source.root, root)
        for state in writer.files(source.root) if is_whole or is_under(root, source.root) else []:
            if is_whole or is_under(state.id, root):
                removed += drop_file(writer, state.id)
        if is_whole:
            writer.delete_source(source.root)
    return removed


def drop_file(writer: IndexWriter, file: str) -> list[str]:
    ids = list(writer.documents_from(file))
    for id in ids:
        writer.delete(id)
    writer.delete_file(file)
    return ids


def _scan(writer: IndexWriter, sources: dict[str, Source], root: str, options: ReadOptions) -> Scan:
    enclosing = [own for own in sources if own != root and is_under(root, own)]
    if enclosing and root not in sources and options == ReadOptions():
        # A part of a known source keeps the labels that the source gives it.
        part = _scan(writer, sources, max(enclosing, key=len), options).within(root)
        if part.found or part.known:
            return part
    source = sources.get(root) or Source(root)
    source = replace(
        source,
        include=options.include or source.include,
        exclude=options.exclude or source.exclude,
        fields=options.fields or source.fields,
        device=_device_of(source),
    )
    entries = list(walk(path_of(root), source.include, source.exclude))
    scanned = Scan(
        source,
        [file for file in entries if isinstance(file, FoundFile)],
        [skip for skip in entries if isinstance(skip, Skipped)],
        {state.id: state for state in writer.files(root)},
    )
    # Files of an inner source with its own options are left to that source.
    inner = [own for own in sources if own != root and is_under(own, root)]
    found = [
        file
        for file in scanned.found
        if not any(is_under(file.id, own) and _has_options(sources[own]) for own in inner)
    ]
    return replace(scanned, found=found)


def _has_options(source: Source) -> bool:
    return bool(source.include or source.exclude or source.fields != Fields())


def _depth(scanned: Scan) -> int:
    return len(scanned.source.root)


def _device_of(source: Source) -> int:
    """Raises if the source is not there: an unmounted drive must not look like a mass deletion."""
    path = path_of(source.root)
    if source.device is None:
        if not path.exists():
            raise SearcherError(f"no file or folder at {source.root}. Check the path")
    elif not path.exists() or (
        path.stat().st_dev != source.device and path.is_dir() and not any(path.iterdir())
    ):
        raise SearcherError(
            f"the source {source.root} is missing, so nothing was changed. If it is on a drive, "
            f"mount it. If it has gone for good: searcher remove {source.root}"
        )
    return path.stat().st_dev
