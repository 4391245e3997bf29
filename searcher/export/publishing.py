"""Whether a static site generator would publish a page, by its front matter and its place."""

import re
import time
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml
from pathspec import GitIgnoreSpec

from index.base.errors import SearcherError
from index.readers import limits
from index.readers.formats.markdown.front_matter import split_front_matter
from index.readers.records.names import bare
from index.readers.skips import UnreadableError, failures_as_reasons
from index.readers.streams import decode
from index.text.dates import read_modified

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

_HIDING_FLAGS = ("draft", "private", "hidden", "unlisted", "headless", "noindex", "password")
_SHOWING_FLAGS = ("published", "publish", "public", "sitemap")
_STATES = ("status", "poststatus", "visibility")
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
}
_START_DATES = ("publishdate", "pubdate", "published", "date")  # The first that is given counts.
_END_DATES = ("expirydate", "unpublishdate")
_NO = ("false", "no", "off", "0")
_DRAFT_FOLDERS = {"_drafts", "drafts", "_draft", "_private", "private"}
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?=-)")
_BARE_FIELDS = re.compile(r"^:?([A-Za-z]\w*): +(\S.*)$", re.MULTILINE)
_NOINDEX = re.compile(r"""(?i)<meta\b(?=[^<>]*name=["']?robots)[^<>]*noindex""")
_SECTION_PAGES = ("_index.md", "_index.markdown", "_index.html")

_HUGO = ("hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json", "config.toml")
_MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
_JEKYLL = ("_config.yml", "_config.yaml")
_OTHERS = (
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "astro.config.mjs",
    "pelicanconf.py",
    "_quarto.yml",
    "eleventy.config.js",
    ".eleventy.js",
)


@dataclass(frozen=True)
class Project:
    """A folder that holds a generator's configuration, and what that leaves out of the site."""

    root: Path
    content: Path
    """The folder whose pages are published."""
    excluded: GitIgnoreSpec
    defaults: tuple[tuple[GitIgnoreSpec, Mapping[str, Any]], ...] = ()
    """Front matter that the configuration gives to the pages that match a pattern."""
    has_bundles: bool = False
    """Whether a folder's index.md speaks for the files beside it, as in Hugo."""

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        nothing = GitIgnoreSpec.from_lines([])
        if (config := _config(folder, _MKDOCS)) is not None:
            lines = f"{config.get('exclude_docs', '')}\n{config.get('draft_docs', '')}".splitlines()
            content = folder / str(config.get("docs_dir", "docs"))
            return cls(folder, content.resolve(), GitIgnoreSpec.from_lines(map(str.strip, lines)))
        if (config := _config(folder, _JEKYLL)) is not None:
            excluded = GitIgnoreSpec.from_lines(_jekyll_exclusions(config))
            return cls(folder, folder, excluded, tuple(_jekyll_defaults(config)))
        if (config := _config(folder, _HUGO)) is not None:
            content = folder / str(config.get("contentDir", "content"))
            if content.is_dir():  # Many other programs have a config.toml.
                return cls(folder, content.resolve(), nothing, tuple(_hugo_defaults(config)), True)
        if any((folder / name).is_file() for name in _OTHERS):
            return cls(folder, folder, nothing)
        return None

    def overlaps(self, source: Path) -> bool:
        """Return whether the source holds the project's pages, and not just its output."""
        is_inside = source.is_relative_to(self.content) and "_site" not in source.parts
        return is_inside or self.content.is_relative_to(source)

    def publishes(self, path: Path) -> bool:
        is_content = path.is_relative_to(self.content)
        return is_content and not self.excluded.match_file(path.relative_to(self.content))

    def defaults_for(self, path: Path) -> dict[str, Any]:
        relative = path.relative_to(self.content)
        matching = (fields for pages, fields in self.defaults if pages.match_file(relative))
        return {name: value for fields in matching for name, value in fields.items()}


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
        dated = _DATED_NAME.match(path.name) if "_posts" in path.parts else None
        defaults = project.defaults_for(path) if project else {}
        return is_published(defaults | ({"date": dated[0]} if dated else {}) | _front_matter(path))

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
            is_named = folder.name.lower() in _DRAFT_FOLDERS and (
                folder != self._root or folder.name.startswith("_")
            )
            is_bundled = project is not None and project.has_bundles and folder != project.content
            names = (*_SECTION_PAGES, *["index.md"] * is_bundled)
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
    starts = [date for name in _START_DATES if (date := read_modified(words.get(name, "").upper()))]
    ends = [date for name in _END_DATES if (date := read_modified(words.get(name, "").upper()))]
    return not (
        any(words.get(name, "") not in ("", *_NO) for name in _HIDING_FLAGS)
        or any(words.get(name) in _NO for name in _SHOWING_FLAGS)
        or any(words.get(name) in _HIDDEN_STATES for name in _STATES)
        or "noindex" in words.get("robots", "")
        or (
            isinstance(build, dict)
            and any(
                str(build.get(name)).lower() in ("never", "false") for name in ("list", "render")
            )
        )
        or any(date > time.time() for date in starts[:1])
        or any(date <= time.time() for date in ends)
    )


def _inherited(section: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Yield the fields that a section's page passes down to the pages under it."""
    yield {name: value for name, value in section.items() if bare(name) != "build"}
    yield from _mappings(section.get("cascade"))


def _mappings(value: object) -> list[dict[str, Any]]:
    """Return a setting that is one mapping, or a list of them, as a list."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def _front_matter(path: Path) -> dict[str, Any]:
    """Read a page's fields from disk. Generators also take them from HTML, or without fences."""
    if path.suffix.lower() not in PAGE_SUFFIXES:
        return {}
    try:
        with failures_as_reasons(), path.open("rb") as file:
            head = decode(file.read(limits.MAX_FRONT_MATTER_CHARACTERS))
            fields = split_front_matter(head.lstrip())[0]
    except UnreadableError:  # The index may be shared with a machine that lacks the files.
        return {}
    if not fields:
        opening = head.split("\n\n")[: 2 if path.suffix.lower() == ".rst" else 1]
        fields = dict(_BARE_FIELDS.findall("\n".join(opening)))
    is_html = "htm" in path.suffix.lower()
    return fields | ({"noindex": True} if is_html and _NOINDEX.search(head) else {})


def _config(folder: Path, names: tuple[str, ...]) -> dict[str, Any] | None:
    if not (path := next((folder / name for name in names if (folder / name).is_file()), None)):
        return None
    try:
        with failures_as_reasons():
            text = decode(path.read_bytes())
            # The base loader builds only strings, and passes over tags such as !ENV.
            config = (
                tomllib.loads(text) if path.suffix == ".toml" else yaml.load(text, yaml.BaseLoader)
            )
    except UnreadableError as error:
        raise SearcherError(
            "cannot tell what the site publishes", f"Mend {path} ({error})"
        ) from error
    return config if isinstance(config, dict) else {}


def _jekyll_exclusions(config: Mapping[str, Any]) -> list[str]:
    """Return patterns for what Jekyll leaves out: `exclude`, and names that start with _."""

    def listed(name: str) -> list[str]:
        return [*map(str, value)] if isinstance(value := config.get(name), list) else []

    collections = config.get("collections")
    shown = [
        f"_{name}"
        for name, own in (collections.items() if isinstance(collections, dict) else ())
        if isinstance(own, dict) and str(own.get("output")).lower() == "true"
    ]
    kept = [f"!{name}" for name in ("_posts", *shown, *listed("include"))]
    excluded = [f"/{name.removeprefix('./').lstrip('/')}" for name in listed("exclude")]
    return ["_*", "/node_modules", "/vendor", *kept, *excluded]


def _jekyll_defaults(config: Mapping[str, Any]) -> Iterator[tuple[GitIgnoreSpec, dict[str, Any]]]:
    for default in _mappings(config.get("defaults")):
        scope = next(iter(_mappings(default.get("scope"))), {})
        path, kind = str(scope.get("path", "")).strip("./"), scope.get("type")
        patterns = [f"/{path}" if path else "*"]
        if kind == "pages":
            patterns.append("!**/_posts/**")
        elif kind and not path:
            patterns = [f"_{kind}/"]
        for values in _mappings(default.get("values")):
            yield GitIgnoreSpec.from_lines(patterns), values


def _hugo_defaults(config: Mapping[str, Any]) -> Iterator[tuple[GitIgnoreSpec, dict[str, Any]]]:
    for cascade in _mappings(config.get("cascade")):
        target = next(iter(_mappings(cascade.get("target", cascade.get("_target")))), {})
        if target.get("kind", "page") == "page":
            paths = str(target.get("path", "*")).strip("{}").split(",")
            yield GitIgnoreSpec.from_lines(paths), cascade
