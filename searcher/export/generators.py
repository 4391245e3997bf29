"""Reads what a static site generator's configuration leaves out of the site."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import regex
import yaml
from pathspec import GitIgnoreSpec

from index.base.errors import SearcherError
from index.readers.skips import UnreadableError, failures_as_reasons
from index.readers.streams import decode

_HUGO = tuple(
    f"{folder}{name}.{format}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "config")
    for format in ("toml", "yaml", "yml", "json")
)
_HUGO_ALONE = (*(name for name in _HUGO if "hugo" in name), "config.toml")
_MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
_JEKYLL = ("_config.yml", "_config.yaml", "_config.toml")
_QUARTZ = "quartz.config.ts"
_QUARTZ_IGNORED = re.compile(r"ignorePatterns\s*:\s*\[([^\]]*)\]")
_QUARTZ_OPT_IN = re.compile(r"^(?:(?!//).)*ExplicitPublish\(", re.MULTILINE)
_DOCUSAURUS_EXCLUSIONS = ("_*", "/README.md", "/build", "/static", "node_modules")
_EXCLUSIONS = {
    **{f"docusaurus.config.{end}": _DOCUSAURUS_EXCLUSIONS for end in ("js", "ts", "mjs", "cjs")},
    **{f"astro.config.{end}": ("_*", "/README.md", "node_modules") for end in ("mjs", "js", "ts")},
    "_quarto.yml": ("_*", "README.md"),
    **dict.fromkeys(("eleventy.config.js", ".eleventy.js"), ("_includes", "node_modules")),
    "pelicanconf.py": (),
}
"""What each of the other generators leaves out by default, by its configuration's name."""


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
    ignored: tuple[str, ...] = ()
    """Regular expressions for the absolute paths that are left out."""
    is_opt_in: bool = False
    """Whether a page is published only if its front matter says so."""

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        """Return the project whose configuration is in this folder, if there is one."""
        nothing = GitIgnoreSpec.from_lines([])
        if (config := _config(folder, _MKDOCS)) is not None:
            content = folder / str(config.get("docs_dir", "docs"))
            return cls(
                folder, content.resolve(), GitIgnoreSpec.from_lines(_mkdocs_exclusions(config))
            )
        if (config := _config(folder, _JEKYLL)) is not None:
            excluded = GitIgnoreSpec.from_lines(_jekyll_exclusions(config))
            return cls(folder, folder, excluded, tuple(_jekyll_defaults(config)))
        # Many other programs have a config.yaml, so that name counts only beside Hugo's folder.
        names = _HUGO if (folder / "content").is_dir() else _HUGO_ALONE
        if (config := _config(folder, names)) is not None:
            config = {name.lower(): value for name, value in config.items()}
            content = (folder / str(config.get("contentdir", "content"))).resolve()
            if content.is_dir():
                defaults, ignored = _hugo_defaults(config), _as_texts(config.get("ignorefiles"))
                return cls(folder, content, nothing, (*defaults,), True, (*ignored,))
        if (folder / _QUARTZ).is_file():
            script = decode((folder / _QUARTZ).read_bytes())
            lines = re.findall(r"""["'`]([^"'`]+)["'`]""", "".join(_QUARTZ_IGNORED.findall(script)))
            excluded, is_opt_in = GitIgnoreSpec.from_lines(lines), _QUARTZ_OPT_IN.search(script)
            return cls(folder, (folder / "content").resolve(), excluded, is_opt_in=bool(is_opt_in))
        for name, patterns in _EXCLUSIONS.items():
            if (folder / name).is_file():
                return cls(folder, folder, GitIgnoreSpec.from_lines(patterns))
        return None

    def overlaps(self, source: Path) -> bool:
        """Return whether the source holds the project's pages, and not just its output."""
        is_inside = source.is_relative_to(self.content) and "_site" not in source.parts
        return is_inside or self.content.is_relative_to(source)

    def publishes(self, path: Path) -> bool:
        try:
            is_ignored = any(regex.search(each, path.as_posix()) for each in self.ignored)
        except regex.error as error:
            raise SearcherError(
                "cannot tell what the site publishes", f"Mend ignoreFiles in {self.root} ({error})"
            ) from error
        is_content = path.is_relative_to(self.content) and not is_ignored
        return is_content and not self.excluded.match_file(path.relative_to(self.content))

    def defaults_for(self, path: Path) -> dict[str, Any]:
        relative = path.relative_to(self.content)
        matching = (fields for pages, fields in self.defaults if pages.match_file(relative))
        return {name: value for fields in matching for name, value in fields.items()}


def as_mappings(value: object) -> list[dict[str, Any]]:
    """Return a setting that is one mapping, or a list of them, as a list."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def _config(folder: Path, names: tuple[str, ...]) -> dict[str, Any] | None:
    if not (path := next((folder / name for name in names if (folder / name).is_file()), None)):
        return None
    try:
        with failures_as_reasons():
            text = decode(path.read_bytes())
            # The base loader builds only strings, and passes over tags such as !ENV.
            load = {".toml": tomllib.loads, ".json": json.loads}.get(path.suffix)
            config = load(text) if load else yaml.load(text, yaml.BaseLoader)
    except UnreadableError as error:
        raise SearcherError(
            "cannot tell what the site publishes", f"Mend {path} ({error})"
        ) from error
    return config if isinstance(config, dict) else {}


def _as_texts(value: object) -> list[str]:
    """Return a setting that is one string, or a list of them, as a list."""
    return [*map(str, value)] if isinstance(value, list) else [str(value)] * bool(value)


def _mkdocs_exclusions(config: Mapping[str, Any]) -> list[str]:
    """Return patterns for what MkDocs leaves out, and for what its plugin `exclude` does."""
    settings = [*_as_texts(config.get("exclude_docs")), *_as_texts(config.get("draft_docs"))]
    for plugins in as_mappings(config.get("plugins")):
        for plugin in as_mappings(plugins.get("exclude")):
            settings += _as_texts(plugin.get("glob"))
    return ["/templates/", *(line.strip() for each in settings for line in each.splitlines())]


def _jekyll_exclusions(config: Mapping[str, Any]) -> list[str]:
    """Return patterns for what Jekyll leaves out: `exclude`, and names that start with _."""
    collections = config.get("collections")
    shown = [
        f"_{name}"
        for name, own in (collections.items() if isinstance(collections, dict) else ())
        if isinstance(own, dict) and str(own.get("output")).lower() == "true"
    ]
    kept = [f"!{name}" for name in ("_posts", *shown, *_as_texts(config.get("include")))]
    excluded = [
        f"/{name.removeprefix('./').lstrip('/')}" for name in _as_texts(config.get("exclude"))
    ]
    return ["_*", "/node_modules", "/vendor", *kept, *excluded]


def _jekyll_defaults(config: Mapping[str, Any]) -> Iterator[tuple[GitIgnoreSpec, dict[str, Any]]]:
    for default in as_mappings(config.get("defaults")):
        scope = next(iter(as_mappings(default.get("scope"))), {})
        path, kind = str(scope.get("path", "")).strip("./"), scope.get("type")
        patterns = [f"/{path}" if path else "*"]
        if kind == "pages":
            patterns.append("!**/_posts/**")
        elif kind and not path:
            patterns = [f"_{kind}/"]
        for values in as_mappings(default.get("values")):
            yield GitIgnoreSpec.from_lines(patterns), values


def _hugo_defaults(config: Mapping[str, Any]) -> Iterator[tuple[GitIgnoreSpec, dict[str, Any]]]:
    for cascade in as_mappings(config.get("cascade")):
        target = next(iter(as_mappings(cascade.get("target", cascade.get("_target")))), {})
        if target.get("kind", "page") == "page":
            paths = str(target.get("path", "*")).strip("{}").split(",")
            yield GitIgnoreSpec.from_lines(paths), cascade
