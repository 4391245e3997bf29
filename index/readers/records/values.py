"""Converts the values of fields from the shapes in which programs write them.

A tuple is the filled cells of a table's repeated columns.
"""

from typing import Any

from index.readers.cleaning import clean_text
from index.readers.records.exports import Export
from index.readers.records.names import find_name
from index.readers.skips import SkipKind, UnreadableError

_NAME_KEYS = ("login", "displayName", "name")


def as_name(value: object) -> str | None:
    """Return an id, title or label as a string."""
    if isinstance(value, str):
        return clean_text(value).strip() or None
    if isinstance(value, float) and value.is_integer():  # pandas writes 7 as 7.0 beside a gap
        return str(int(value))
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, dict) and list(value) == ["$oid"]:  # MongoDB
        return as_name(value["$oid"])
    if (isinstance(value, tuple) and value) or (isinstance(value, list) and len(value) == 1):
        return as_name(value[0])
    return None


def as_text(value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, list | tuple):
        return "\n\n".join(map(as_text, value))
    if isinstance(value, dict):
        if value.get("type") == "doc":
            return clean_text(_rich_text(value)).strip()
        raise UnreadableError(SkipKind.MALFORMED, "its text is an object, not a string")
    return as_name(value) or ""


def with_lists(metadata: dict[str, Any], export: Export) -> dict[str, Any]:
    """Split the export's lists and replace its objects by their names, for filters to match."""
    metadata = {
        key: _named(value) for key, value in metadata.items() if value not in ("", None, [])
    }
    keywords: list[str] = []
    for name in (*export.keywords, *export.lists):
        if (key := find_name(name, tuple(metadata))) and isinstance(metadata[key], str):
            items = [*filter(None, map(str.strip, metadata[key].split(export.separator)))]
            metadata[key] = items
            if name in export.keywords:
                keywords += metadata.pop(key)
    return metadata | ({"keywords": [*dict.fromkeys(keywords)]} if keywords else {})


def _named(value: Any) -> Any:
    """Replace an object by its name. Issue trackers give labels, users and statuses as objects."""
    if isinstance(value, dict):
        return next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), value)
    return [*map(_named, value)] if isinstance(value, list) else value


def _rich_text(node: object) -> str:
    """Return the text of a node of the Atlassian Document Format, which Jira's API uses."""
    if not isinstance(node, dict):
        return ""
    if not isinstance(children := node.get("content"), list):
        return "\n" if node.get("type") == "hardBreak" else str(node.get("text", ""))
    return "".join(map(_rich_text, children)).strip() + "\n\n"
