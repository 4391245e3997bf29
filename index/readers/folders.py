"""Finds the files under a folder, and reports those that are skipped."""

import errno
import os
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

from index.readers.identity import escape
from index.readers.own_output import is_own_output
from index.readers.skips import SkipKind, Skipped, inaccessible

INDEX_MARKER = "searcher-index.sqlite"
HIDDEN_PREFIXES = (".", "~$")  # Office keeps a hidden ~$ file beside each open document

_ASSET = re.compile(
    r"\.(?:svgz?|eps|drawio|excalidraw|css|scss|sass|less|m?js|js\.download|map|webmanifest|lock"
    r"|aux|toc|lo[ft]|bbl|blg|fls|fdb_latexmk|synctex|sty|cls|bst|msf|emlxpart)(?:\.gz)?$"
    r"|^(?:(?:package(?:-lock)?|[jt]sconfig|composer)\.json|desktop\.ini|info\.plist|thumbs\.db)$",
    re.IGNORECASE,
)
"""The names of text files that only serve a web page, a build or a program."""

_JUNCTION_TAG = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` defines only on Windows
_MESSAGE_FOLDERS = ("cur", "new")
_MAILDIR_FILE = re.compile(r"tmp|dovecot.*|courier.*|maildir(?:folder|size)|subscriptions")

Names = tuple[str, ...]
"""The path from the root to a file or folder, with links not resolved."""


@dataclass(frozen=True)
class FoundFile:
    """A regular file, not yet opened."""

    path: Path
    """The path at which it was found. A link keeps its own name, which decides the format."""
    id: str
    label: str | None
    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def at(
        cls, path: Path, resolved: Path, label: str | None, status: os.stat_result
    ) -> "FoundFile":
        return cls(
            path, escape(resolved), label, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        )


def is_asset(name: str) -> bool:
    return bool(_ASSET.search(name))


def is_in_vault(path: Path) -> bool:
    """Return whether the path is an Obsidian vault, or lies in one."""
    return any(os.path.isdir(each / ".obsidian") for each in (path, *path.parents))  # noqa: PTH112


def walk(
    root: Path,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    follow_links: bool = False,
) -> Iterator[FoundFile | Skipped]:
    """Yield each file under `root` once, depth first in order of name.

    A link that leads out of `root` is skipped. With `follow_links` it is followed, so an id may lie
    outside `root`. A folder that cannot be listed, `root` included, gives a `Skipped` with its id.
    The globs do not apply to `root` itself.
    """
    return _Walk(root, _Globs(include), _Globs(exclude), follow_links).run()


class _Globs:
    """A set of globs.

    One without a slash matches a name at any depth, and any other matches the path from the root.
    Unlike in pathspec's gitignore patterns, `*` crosses folders, and `#` and `!` are ordinary.
    """

    def __init__(self, globs: Sequence[str]) -> None:
        tidy = [_folded(glob).removeprefix("./").rstrip("/") for glob in globs]
        self.names = [glob for glob in tidy if "/" not in glob]
        paths = [glob.lstrip("/") for glob in tidy if "/" in glob]
        self.paths = paths + [glob.replace("**/", "") for glob in paths]  # ** may match no folder
        self.given = bool(globs)

    def match(self, names: Names) -> bool:
        """Return whether a glob matches this file or folder, or a folder above it."""
        if not self.given:
            return False
        folded = [_folded(name) for name in names]
        return any(
            any(fnmatchcase(name, glob) for glob in self.names)
            or any(fnmatchcase("/".join(folded[:depth]), glob) for glob in self.paths)
            for depth, name in enumerate(folded, 1)
        )

    def match_file(self, names: Names) -> bool:
        """Return whether a glob asks for this kind of file, and not just for its folder."""
        endings = (glob.rpartition("/")[2] for glob in (*self.names, *self.paths))
        return any("." in glob and fnmatchcase(_folded(names[-1]), glob) for glob in endings)


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


class _Walk:
    def __init__(self, root: Path, include: _Globs, exclude: _Globs, follow_links: bool) -> None:
        self.given_root = root.absolute()
        self.root = Path(os.path.realpath(root))
        self.include, self.exclude = include, exclude
        self.follow_links = follow_links
        self.seen: set[str] = set()
        self.maildirs: set[Path] = set()
        self.pending: list[tuple[Path, Names]] = [(self.given_root, ())]

    def run(self) -> Iterator[FoundFile | Skipped]:
        while self.pending:
            path, names = self.pending.pop()
            if not self.exclude.match(names) and (outcome := self._visit(path, names)):
                yield outcome

    def _visit(self, path: Path, names: Names) -> FoundFile | Skipped | None:
        """Return the file at `path` or the reason to skip it, or queue a folder's children.

        Links in `path` must be resolved, except for its last name.
        """
        is_link = _is_link(path)
        resolved = Path(os.path.realpath(path)) if is_link or not names else path
        hidden = bool(names) and names[-1].startswith(HIDDEN_PREFIXES)
        if hidden and path.parent in self.maildirs:
            hidden = not os.path.isdir(path / "cur")  # noqa: PTH112 (unlike Path's, it never raises)
        try:
            status = path.stat()
        except OSError as error:
            if is_link and error.errno in (errno.ENOENT, errno.ELOOP) and names:
                return self._broken_link(path, names, resolved)
            return inaccessible(error).skipped(escape(resolved))

        is_folder = stat.S_ISDIR(status.st_mode)
        if _is_index(resolved) if is_folder else not self._included(names):
            return None
        if hidden:
            return Skipped.because(
                escape(path), SkipKind.HIDDEN, f"its name starts with {names[-1][0]!r}"
            )
        if is_link and names and is_folder and path.is_relative_to(resolved):
            return Skipped.because(
                escape(path), SkipKind.LINK_LOOP, "it leads to a folder that holds it"
            )
        if is_link and not self.follow_links and not resolved.is_relative_to(self.root):
            cause = f"it leads to {escape(resolved)}. To read it, use --follow-links"
            return Skipped.because(escape(path), SkipKind.OUTSIDE_LINK, cause)
        if str(resolved) in self.seen or (is_link and names and self._reaches(resolved, is_folder)):
            if not is_link:
                return None  # it was read through a link, under this same id
            return Skipped.because(
                escape(path), SkipKind.DUPLICATE, f"a link to {escape(resolved)}"
            )
        self.seen.add(str(resolved))
        if is_folder:
            return self._enter(resolved, names)
        if not stat.S_ISREG(status.st_mode):
            return Skipped.because(escape(path), SkipKind.NOT_REGULAR, "a pipe, socket or device")
        if names and is_asset(names[-1]) and not self.include.match_file(names):
            cause = "not a document. To read it all the same, use --include"
            return Skipped.because(escape(path), SkipKind.ASSET, cause)
        if names and is_own_output(path):
            cause = "results that --out wrote. To index them all the same, name the file itself"
            return Skipped.because(escape(path), SkipKind.OWN_OUTPUT, cause)
        return FoundFile.at(path, resolved, self._label(path, names), status)

    def _label(self, path: Path, names: Names) -> str | None:
        """Return the name of the file's top folder, which is its label.

        In a Maildir, `cur` and `new` do not count, and `.Sent` gives Sent.
        """
        if path.parent.parent in self.maildirs and path.parent.name in _MESSAGE_FOLDERS:
            return escape(names[0].removeprefix(".")) if len(names) > 2 else None
        return escape(names[0]) if len(names) > 1 else None

    def _enter(self, folder: Path, names: Names) -> Skipped | None:
        try:
            children = sorted((child.name for child in folder.iterdir()), reverse=True)
        except OSError as error:
            return inaccessible(error).skipped(escape(folder))
        if "cur" in children and {"new", "tmp"} & set(children) and (folder / "cur").is_dir():
            self.maildirs.add(folder)
            children = [name for name in children if not _MAILDIR_FILE.fullmatch(name)]
        self.pending += [(folder / name, (*names, name)) for name in children]
        return None

    def _broken_link(self, path: Path, names: Names, target: Path) -> Skipped | None:
        if not self._included(names):
            return None
        return Skipped.because(
            escape(path), SkipKind.UNREADABLE, f"a broken link to {escape(target)}"
        )

    def _included(self, names: Names) -> bool:
        return not names or not self.include.given or self.include.match(names)

    def _reaches(self, target: Path, is_folder: bool) -> bool:
        """Return whether the walk reaches `target` without a link, which gives its true label."""
        if not target.is_relative_to(self.root):
            return False
        names = target.relative_to(self.root).parts
        return (
            not any(name.startswith(HIDDEN_PREFIXES) for name in names)
            and not self.exclude.match(names)
            and (is_folder or self._included(names))
        )


def _is_link(path: Path) -> bool:
    """Return whether the path is a symbolic link, or a junction on Windows."""
    try:
        status = path.lstat()
    except OSError:
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def _is_index(folder: Path) -> bool:
    return os.path.isfile(folder / INDEX_MARKER)  # noqa: PTH113 (unlike Path's, it never raises)
