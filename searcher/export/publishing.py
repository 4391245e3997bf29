"""Whether a static site generator would publish a page, by its front matter and its place."""

import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from index.readers import limits
from index.readers.formats.markdown.front_matter import split_front_matter
from index.readers.records.names import bare
from index.readers.skips import UnreadableError, failures_as_reasons
from index.readers.streams import decode
from index.text.dates import read_date, read_modified
from searcher.export.generators import Project, as_mappings

PAGE_SUFFIXES = (
    ".md",
    ".markdown",
    ".mdown",
    ".mkd",
    ".mdx",
    ".rmd",
    ".qmd",
    ".rst",
    ".adoc",
    ".html",
    ".htm",
    ".xhtml",
)

_HIDING_FLAGS = (
    "draft",
    "isdraft",
    "unpublished",
    "wip",
    "secret",
    "eleventyexcludefromcollections",
    "private",
    "hidden",
    "unlisted",
    "headless",
    "noindex",
    "password",
)
_OPT_IN_FLAGS = ("publish", "dgpublish", "share")  # Obsidian Publish, Quartz and their plugins
_SHOWING_FLAGS = (
    *_OPT_IN_FLAGS,
    "published",
    "public",
    "visible",
    "listed",
    "sitemap",
    "permalink",
    "render",
    "insearchindex",
)
_HIDING_TAGS = {"draft", "drafts", "private", "unpublished", "wip"}
_STATES = ("status", "state", "poststatus", "visibility")
_HIDDEN_STATES = {
    "draft",
    "private",
    "hidden",
    "unlisted",
    "unpublished",
    "pending",
    "future",
    "trash",
    "skip",
    "wip",
    "scheduled",
}
_START_DATES = (
    "publishdate",
    "pubdate",
    "pubdatetime",
    "publishedat",
    "publishat",
    "published",
    "date",
)
"""The names of the date from which a page is shown. The first that is given counts."""
_END_DATES = ("expirydate", "unpublishdate", "expires", "expirationdate")
_NO = ("false", "no", "off", "0")
_DRAFT_FOLDERS = {"drafts", "draft", "private", "unpublished"}
_DRAFT_NAME = re.compile(r"(?i)^_draft|[._]draft\.\w+$")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?=-)")
_BARE_FIELDS = re.compile(r"^(?::|\.\. )?(?:page-)?([A-Za-z][\w-]*)::? +(\S.*)$", re.MULTILINE)
_NOINDEX = re.compile(r"""(?i)<meta\b(?=[^<>]*name=["']?robots)[^<>]*noindex""")
_SECTION_PAGES = ("_index.md", "_index.markdown", "_index.html")
_FOLDER_FIELDS = (".meta.yml", "_metadata.yml")  # Material for MkDocs, and Quarto


class Publisher:
    """Decides which files under a site's folder are published now."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._hidden_folders: dict[Path, bool] = {}
        self._projects: dict[Path, Project | None] = {}

    def publishes(self, path: Path) -> bool:
        """Return whether the file is published. It is read again, since it may have changed."""
        project = self.find_project(path.parent)
        if (project and not project.publishes(path)) or self._is_hidden(path.parent):
            return False
        if _DRAFT_NAME.search(path.name):
            return False
        dated = _DATED_NAME.match(path.name) if "_posts" in path.parts else None
        defaults = project.defaults_for(path) if project else {}
        fields = defaults | ({"date": dated[0]} if dated else {}) | _front_matter(path)
        return is_published(fields) and (not (project and project.is_opt_in) or opts_in(fields))

    def find_project(self, folder: Path) -> Project | None:
        """Return the nearest project at or above this folder whose pages the site has."""
        if folder not in self._projects:
            above = self.find_project(folder.parent) if folder.parent != folder else None
            own = Project.at(folder)
            self._projects[folder] = own if own and own.overlaps(self._root) else above
        return self._projects[folder]

    def _is_hidden(self, folder: Path) -> bool:
        project = self.find_project(folder)
        if not (
            folder.is_relative_to(self._root) or (project and project.content in folder.parents)
        ):
            return False
        if folder not in self._hidden_folders:
            is_named = folder.name.lower().lstrip("_") in _DRAFT_FOLDERS and (
                folder != self._root or folder.name.startswith("_")
            )
            is_bundled = project is not None and project.has_bundles and folder != project.content
            names = (*_SECTION_PAGES, *_FOLDER_FIELDS, *["index.md"] * is_bundled)
            inherited = (
                each for name in names for each in _inherited(_front_matter(folder / name))
            )
            self._hidden_folders[folder] = (
                is_named
                or not all(map(is_published, inherited))
                or (folder.parent != folder and self._is_hidden(folder.parent))
            )
        return self._hidden_folders[folder]


def is_published(front_matter: Mapping[str, Any]) -> bool:
    """Return whether nothing in the fields marks a draft, or a hidden, future or expired page."""
    fields = {bare(str(name)): value for name, value in front_matter.items()}
    words = {
        name: str(value).strip().lower() for name, value in fields.items() if value is not None
    }
    build = fields.get("build")
    starts = next(filter(None, (_times(fields.get(name)) for name in _START_DATES)), ())
    ends = [date for name in _END_DATES for date in _times(fields.get(name))]
    tags = re.split(r"[\s,#'\[\]]+", f"{words.get('tags')} {words.get('tag')}")
    return not (
        any(words.get(name, "") not in ("", *_NO) for name in _HIDING_FLAGS)
        or any(words.get(name) in _NO for name in _SHOWING_FLAGS)
        or any(words.get(name, "").strip("[']") in _HIDDEN_STATES for name in _STATES)
        or not _HIDING_TAGS.isdisjoint(tags)
        or "noindex" in words.get("robots", "")
        or (
            isinstance(build, dict)
            and any(
                str(build.get(name)).lower() in ("never", "false") for name in ("list", "render")
            )
        )
        or any(date > time.time() for date in starts)
        or any(date <= time.time() for date in ends)
    )


def opts_in(front_matter: Mapping[str, Any]) -> bool:
    """Return whether the fields ask for the page to be published, as a vault's notes do."""
    flags = (value for name, value in front_matter.items() if bare(str(name)) in _OPT_IN_FLAGS)
    return any(str(value).lower() in ("true", "yes") for value in flags)


def _times(value: object) -> set[float]:
    """Return each time that a field may mean. Material for MkDocs nests it under `created`."""
    text = str(value.get("created") if isinstance(value, dict) else value).strip()
    return read_date(text) or {*filter(None, [read_modified(text)])}


def _inherited(section: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Yield the fields that a section's page passes down to the pages under it."""
    yield {name: value for name, value in section.items() if bare(name) != "build"}
    yield from as_mappings(section.get("cascade"))


def _front_matter(path: Path) -> dict[str, Any]:
    """Read a page's fields from disk. Generators also take them from HTML, or without fences."""
    if path.suffix.lower() not in PAGE_SUFFIXES and path.name not in _FOLDER_FIELDS:
        return {}
    try:
        with failures_as_reasons(), path.open("rb") as file:
            head = decode(file.read(limits.MAX_FRONT_MATTER_CHARACTERS))
            fenced = f"---\n{head}\n---\n" if path.name in _FOLDER_FIELDS else head.lstrip()
            fields = split_front_matter(fenced.replace("\r\n", "\n"))[0]
    except UnreadableError:  # The index may be shared with a machine that lacks the files.
        return {}
    if not fields:
        opening = head.split("\n\n")[: 2 if path.suffix.lower() == ".rst" else 1]
        fields = dict(_BARE_FIELDS.findall("\n".join(opening)))
    is_html = "htm" in path.suffix.lower()
    return fields | ({"noindex": True} if is_html and _NOINDEX.search(head) else {})
