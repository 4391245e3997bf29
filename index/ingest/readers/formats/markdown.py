"""Markdown, as its reader sees it once rendered, with the front matter as metadata."""

import re
from typing import IO, Any

from cmarkgfm import markdown_to_html_with_extensions
from cmarkgfm.cmark import Options

from index.ingest.readers import limits
from index.ingest.readers.cleaning import clean_value, one_line, with_title
from index.ingest.readers.formats.content import Content
from index.ingest.readers.formats.html import UNSEEN, fragment_paragraphs, joined
from index.ingest.readers.formats.plain import read_text

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.M)

_CLOSING_TAG = re.compile(r"</(\w+)")
_SWALLOWING_TAGS = UNSEEN | {"title", "textarea", "xmp", "plaintext", "noembed", "noframes"}
_EXTENSIONS = ["table", "strikethrough", "tasklist"]
_OPTIONS = Options.CMARK_OPT_UNSAFE  # keeps embedded HTML, which is only ever read for its text


def read(stream: IO[bytes]) -> Content:
    metadata, body = _split_front_matter(read_text(stream))
    paragraphs = fragment_paragraphs(_rendered(body))
    key = next((key for key in metadata if key.lower() == "title"), None)
    if key and isinstance(metadata[key], str | int):
        title = one_line(str(metadata.pop(key)))
    else:
        title = paragraphs[0].text if paragraphs and paragraphs[0].is_heading else ""
    return Content(with_title(title, joined(paragraphs)), title or None, metadata)


def _rendered(source: str) -> str:
    html = markdown_to_html_with_extensions(source, options=_OPTIONS, extensions=_EXTENSIONS)
    # A <script> that is merely mentioned, and so never closed, would swallow the rest of the file.
    closed = {name.lower() for name in _CLOSING_TAG.findall(html)}
    mentioned = "|".join(_SWALLOWING_TAGS - closed)
    return re.sub(rf"<(?=(?:{mentioned})[\s>])", "<x-", html, flags=re.IGNORECASE)


def _split_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """A block that is not a mapping in YAML or TOML stays in the text."""
    if match := _FRONT_MATTER.match(source, 0, limits.MAX_FRONT_MATTER_CHARACTERS):
        parsed = _parse_yaml(match[2]) if match[1] == "---" else _parse_toml(match[2])
        if isinstance(parsed, dict):
            return clean_value(parsed), source[match.end() :]
    return {}, source


def _parse_yaml(block: str) -> object:
    import yaml

    try:
        if not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(block)):
            return yaml.safe_load(block)
    except (yaml.YAMLError, ValueError, RecursionError):
        pass
    # What people type is often not YAML ("title: Mars: a history"), and aliases can expand
    # without bound. Either is taken line by line.
    pairs = [line.partition(": ") for line in block.splitlines() if line.strip()]
    if all(colon for _, colon, _ in pairs):
        return {key.strip(): value.strip() for key, _, value in pairs}
    return None


def _parse_toml(block: str) -> object:
    import tomllib

    try:
        return tomllib.loads(block)
    except tomllib.TOMLDecodeError:
        return None
