"""Parses front matter that is often not quite YAML, such as `title: Mars: a history`."""

import re
from typing import Any

import yaml

from index.readers import limits
from index.readers.cleaning import parse_number
from index.readers.skips import SkipKind, UnreadableError

_KEY = re.compile(r"^(\w[\w .-]{0,60}?)[ \t]*:(?!//)", re.MULTILINE)
_UNINDENTED = re.compile(r"^[^\s#\]}-]", re.MULTILINE)
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse_yaml(block: str) -> dict[str, Any] | None:
    """Return the block's values, or None if it is prose. An invalid entry is kept as text."""
    if isinstance(parsed := _load(block), dict):
        return parsed
    before, *pieces = _KEY.split(block)
    keys, values = pieces[::2], pieces[1::2]
    if _UNINDENTED.search(before) or 2 * len(keys) <= len(_UNINDENTED.findall(block)):
        return None  # prose between two rules
    return dict(zip(keys, map(_value, values), strict=True))


def _value(typed: str) -> Any:
    parsed = _load(f"key: {typed.expandtabs(2)}")
    if isinstance(parsed, dict) and len(parsed) == 1:
        return parsed["key"]
    lines = [line.strip() for line in typed.strip().splitlines()]
    if all(line.startswith("- ") for line in lines):
        return [line.removeprefix("- ") for line in lines]
    return " ".join(lines)


def _load(source: str) -> object:
    try:
        return yaml.load(source, _Loader)
    except (yaml.YAMLError, ValueError, OverflowError):
        return None


class _Loader(yaml.BaseLoader):
    """A loader of plain values. YAML's own rules would make `No` false and `01234` octal."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if isinstance(self.peek_event(), yaml.AliasEvent):  # type: ignore[no-untyped-call]
            raise yaml.YAMLError("aliases can expand without bound")
        if self.depth > limits.MAX_FRONT_MATTER_DEPTH:
            cause = f"its front matter nests over {limits.MAX_FRONT_MATTER_DEPTH} deep. Flatten it"
            raise UnreadableError(SkipKind.TOO_LARGE, cause)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_scalar(self, node: Any) -> Any:
        if node.style:  # in quotes, or a block of text
            return node.value
        return _CONSTANTS[node.value] if node.value in _CONSTANTS else parse_number(node.value)
