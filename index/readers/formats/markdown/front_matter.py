"""Parses the YAML, TOML or JSON at the top of a Markdown file, keeping values as typed."""

import json
import re
from typing import Any

from index.readers import limits
from index.readers.cleaning import clean_value, parse_number

_FENCED = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_JSON_START = re.compile(r'\{\s*"')
_END_OF_LINE = re.compile(r"[ \t]*\n")
_TOML_PAIR = re.compile(r"^([\w-]+)[ \t]*=(.*)", re.MULTILINE)
_DOTTED_KEY = re.compile(rf"^(?:[^=.\n]*+\.){{{limits.MAX_FRONT_MATTER_DEPTH}}}", re.MULTILINE)


def split_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """Return the metadata and the remaining text. A block with no named values stays text."""
    head = source[: limits.MAX_FRONT_MATTER_CHARACTERS]
    if match := _FENCED.match(head):
        parsed = _yaml(match[2]) if match[1] == "---" else _toml(match[2])
        end = match.end()
    else:
        parsed, end = _json(head)
    return (clean_value(parsed), source[end:]) if parsed else ({}, source)


def _yaml(block: str) -> dict[str, Any] | None:
    from index.readers.formats.markdown.loose_yaml import parse_yaml

    return parse_yaml(block)


def _toml(block: str) -> dict[str, Any]:
    import tomllib

    try:
        if not _DOTTED_KEY.search(block):  # a key of many parts takes quadratic time
            return tomllib.loads(block, parse_float=parse_number)
    except ValueError:
        pass
    return {key: value.strip(" \t\"'") for key, value in _TOML_PAIR.findall(block)}


def _json(head: str) -> tuple[dict[str, Any] | None, int]:
    if not _JSON_START.match(head):
        return None, 0
    try:
        parsed, end = json.JSONDecoder(parse_float=parse_number, strict=False).raw_decode(head)
    except ValueError:
        return None, 0
    return (parsed, end) if _END_OF_LINE.match(head, end) else (None, 0)
