"""Reads Markdown as it looks once rendered, with its front matter as metadata."""

import json
import re
from functools import cache
from typing import IO, Any

from markdown_it import MarkdownIt

from index.readers import limits
from index.readers.cleaning import one_line, with_title
from index.readers.content import Content
from index.readers.formats.html.paragraphs import UNSEEN, Paragraph, fragment_paragraphs, joined
from index.readers.formats.markdown.dialects import to_commonmark
from index.readers.formats.markdown.front_matter import split_front_matter
from index.readers.formats.plain import read_text

_CLOSING_TAG = re.compile(r"</(\w+)")
_SWALLOWING_TAGS = UNSEEN | {
    "button",
    "title",
    "textarea",
    "xmp",
    "plaintext",
    "noembed",
    "noframes",
}
_BRACKET_OR_BREAK = re.compile(r"[\[\]]|\n\n")
_CHECKBOX = re.compile(r"(<li>(?:\n<p>)?)\[[ xX]\] ")


def read(stream: IO[bytes]) -> Content:
    metadata, body = split_front_matter(read_text(stream))
    title = _pop_title(metadata)
    if _is_slow_to_render(body):
        text, heading = body.strip(), None
    else:
        common = to_commonmark(body)
        paragraphs = markdown_paragraphs(common.source, common.indents_prose)
        text, heading = joined(paragraphs), _main_heading(paragraphs)
    return Content(
        with_title(title, text),
        title or heading,
        metadata,
        is_titled_by_name=True,
        is_titled_by_heading=not title,
    )


def markdown_paragraphs(source: str, indents_prose: bool = False) -> list[Paragraph]:
    """Return the paragraphs of CommonMark with GitHub's tables. Embedded HTML gives its text."""
    html = _CHECKBOX.sub(r"\1", _parser(indents_prose).render(source))
    # A <script> that is merely mentioned, and so never closed, would swallow the rest of the file.
    closed = {name.lower() for name in _CLOSING_TAG.findall(html)}
    mentioned = "|".join(sorted(_SWALLOWING_TAGS - closed))
    return fragment_paragraphs(re.sub(rf"(?i)<(?=(?:{mentioned})[\s>])", "<x-", html))


def _is_slow_to_render(source: str) -> bool:
    if len(source) > limits.MAX_RENDERED_CHARACTERS:
        return True
    depth = 0
    for mark in _BRACKET_OR_BREAK.findall(source):
        depth = depth + 1 if mark == "[" else max(depth - 1, 0) if mark == "]" else 0
        if depth > limits.MAX_RENDERED_BRACKETS:
            return True
    return False


@cache
def _parser(indents_prose: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": True}).disable(["code"] if indents_prose else [])
    # No link is followed. Unchecked, every target stays out of the text, and parsing is faster.
    vars(parser).update(validateLink=lambda _: True, normalizeLink=lambda _: "")
    parser.parse("*x*")  # The rules are compiled at first use, which is not thread-safe.
    return parser


def _pop_title(metadata: dict[str, Any]) -> str:
    key = next((key for key in metadata if key.lower() == "title"), None)
    if key is None or not isinstance(metadata[key], str | int | float):
        return ""
    title = metadata.pop(key)
    return one_line(title if isinstance(title, str) else json.dumps(title))


def _main_heading(paragraphs: list[Paragraph]) -> str | None:
    """Return the opening heading, or else the only first-level heading."""
    if paragraphs and paragraphs[0].level:
        return paragraphs[0].text
    tops = [paragraph.text for paragraph in paragraphs if paragraph.level == 1]
    return tops[0] if len(tops) == 1 else None
