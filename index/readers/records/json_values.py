"""Parses JSON and JSON Lines. People swap the extensions, so the content decides which it is."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import IO

from index.readers import limits
from index.readers.context import Fields
from index.readers.records.exports import TEXTS, TITLES
from index.readers.records.lines import Record
from index.readers.records.names import find_name
from index.readers.skips import SkipKind, UnreadableError
from index.readers.streams import as_text, bounded_lines, format_suffix, record_too_large

SCAN_BYTES = 2 * limits.MB
"""Only this many bytes are scanned for the encoding, since JSON is UTF-8 by its standard."""

_CHUNK_CHARACTERS = 1 << 16
_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is allowed
_PADDING = " \t\n\ufeff\x1a"  # joining files leaves byte-order marks and DOS end marks inside
_COMMENTS = ("#", "//", "```")
_COMMENT_LINES = re.compile(rf"\A(?:(?:{'|'.join(_COMMENTS)}).*\s*)+")
_NOT_PADDING = re.compile(f"[^{_PADDING}]")
_SPANS_LINES = re.compile(r"\[\s*[{\]]|\{[ \t]*\n\s*\"")
_WHOLE_LINE = re.compile(r"\{.*\}[ \t]*\n\s*\{")
_WHOLE_SUFFIXES = (".json", ".jsonld", ".geojson")

NestedItem = tuple[int, object, dict[str, object]]
"""An item's line and value, and the fields that stand before its array."""


class JsonFile:
    """The values of a file. Each method starts a pass over it."""

    def __init__(self, stream: IO[bytes], path: Path, fields: Fields) -> None:
        self._text, self._fields = as_text(stream, scan=SCAN_BYTES), fields
        self.head = _COMMENT_LINES.sub("", self._text.read(_CHUNK_CHARACTERS).lstrip(_PADDING), 1)
        is_json = format_suffix(path) in _WHOLE_SUFFIXES
        self._by_line = (
            _WHOLE_LINE.match(self.head) if is_json else not _SPANS_LINES.match(self.head)
        )
        self.is_whole = is_json and not self._by_line
        """Whether it is JSON by name and by content, and not JSON Lines."""
        self.envelope: dict[str, object] | None = None
        """What stood around the records in the last pass, if they were in an envelope."""

    def records(self) -> Iterator[Record]:
        """Yield each line's value, each item of an array or an envelope, and any other value."""
        self._text.seek(0)
        values = _lines(self._text) if self._by_line else self._unwrapped()
        return ((line, _flatten_jira_issue(value)) for line, value in values)

    def values(self) -> Iterator[object]:
        """Yield the items of each top-level array, and each other top-level value whole."""
        self._text.seek(0)
        return (value for _, value, _ in _Scanner(self._text).values())

    def nested_items(self, name: str, parents: Container[str]) -> Iterator[NestedItem]:
        """Yield the items of each array with this name, at the top or under `parents`."""
        self._text.seek(0)
        return _Scanner(self._text).nested_items(name, parents)

    def _unwrapped(self) -> Iterator[Record]:
        for line, value, is_item in _Scanner(self._text).values():
            records = None if is_item else _find_records(value, self._fields)
            if records and isinstance(value, dict):
                self.envelope = _without(value, records)
            yield from ((line, record) for record in records or [value])


def _flatten_jira_issue(value: object) -> object:
    """Lift a Jira issue's `fields` to the top level. Other values are returned unchanged."""
    if not isinstance(value, dict) or "text" in value or "key" not in value:
        return value
    inner = value.get("fields")
    is_issue = isinstance(inner, dict) and "summary" in inner
    return {"issue key": value["key"], **value["fields"]} if is_issue else value


def _lines(text: IO[str]) -> Iterator[Record]:
    for number, line in enumerate(bounded_lines(text), 1):
        if line is None:
            yield number, record_too_large()
        elif (line := line.strip(_PADDING)) and not line.startswith(_COMMENTS):
            try:
                value, end = _DECODER.raw_decode(line)
                if end < len(line) and line[end:].strip() != ",":
                    raise json.JSONDecodeError("Extra data", line, end)
            except (ValueError, RecursionError) as error:
                value = UnreadableError(SkipKind.MALFORMED, f"not valid JSON ({_cause(error)})")
            yield number, value


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return (
        "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    )


class _Scanner:
    """Reads JSON values that may span lines, holding little more than one at a time.

    ijson gives no line numbers, and refuses the raw tabs and NaNs that real exports have.
    """

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._line = 1

    def values(self) -> Iterator[tuple[int, object, bool]]:
        """Yield each top-level value with its line, or its items if it is an array, and which."""
        while character := self._next_character():
            if character == "[":
                yield from ((*self._value(), True) for _ in self._entries("]"))
            else:
                yield *self._value(), False

    def nested_items(self, name: str, parents: Container[str]) -> Iterator[NestedItem]:
        if (character := self._next_character()) == "[":
            for _ in self._entries("]"):
                yield from self.nested_items(name, parents)
        elif character == "{":
            owner: dict[str, object] = {}
            for _ in self._entries("}"):
                key = str(self._value()[1])
                if self._next_character() == ":":
                    self._advance(self._position + 1)
                if self._next_character() == "[" and key == name:
                    yield from ((*self._value(), owner) for _ in self._entries("]"))
                elif key in parents:
                    yield from self.nested_items(name, parents)
                else:
                    owner[key] = self._value()[1]
        else:
            self._value()

    def _entries(self, closing: str) -> Iterator[None]:
        """Stop at the start of each entry of an array or an object, for the caller to read it."""
        self._advance(self._position + 1)
        while (character := self._next_character()) != closing:
            if not character:
                raise UnreadableError(
                    SkipKind.UNREADABLE, f"the JSON is cut short at line {self._line}"
                )
            if character == ",":
                self._advance(self._position + 1)
            else:
                yield
        self._advance(self._position + 1)

    def _value(self) -> Record:
        line = self._line
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                if len(self._buffer) - self._position > limits.MAX_RECORD_CHARACTERS:
                    raise UnreadableError(
                        SkipKind.TOO_LARGE,
                        f"{record_too_large().cause}, or mend the JSON from line {line}",
                    ) from error
                line_of_error = line + self._buffer.count("\n", self._position, error.pos)
                if not self._refill():
                    cause = error.msg.removesuffix(" at").lower()
                    raise UnreadableError(
                        SkipKind.UNREADABLE, f"not valid JSON at line {line_of_error} ({cause})"
                    ) from error
            else:
                self._advance(end)
                return line, value

    def _next_character(self) -> str:
        """Move to the next character that is no padding or comment, and return it, if any."""
        while True:
            match = _NOT_PADDING.search(self._buffer, self._position)
            self._advance(match.start() if match else len(self._buffer))
            if match and match[0] not in "#/`":
                return match[0]
            if match and (end := self._buffer.find("\n", self._position)) >= 0:
                self._advance(end)
            elif not self._refill():
                return ""

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _refill(self) -> bool:
        """Read more text, and return whether there was any.

        The unread buffer doubles each time, so that parsing a long value again stays linear.
        """
        rest = self._buffer[self._position :]
        more = self._text.read(max(_CHUNK_CHARACTERS, len(rest)))
        self._buffer, self._position = rest + more, 0
        return bool(more)


def _find_records(value: object, fields: Fields) -> list[object] | None:
    """Return the records in an envelope such as {"results": [...]}, or None if it is none."""
    if not isinstance(value, dict) or _has_any(value, fields.text or ["text"]):
        return None
    if value.get("message-type") == "work-list":  # Crossref has two envelopes.
        return _find_records(value.get("message"), fields)
    lists = [
        items
        for items in value.values()
        if isinstance(items, list) and items and isinstance(items[0], dict)
    ]
    if fields.text or not _has_any(value, TITLES):
        wanted: Sequence[str] = fields.text or ("text", *TITLES, *TEXTS, "fields")
        lists = [items for items in lists if _has_any(items[0], wanted)] or lists
    else:  # an issue with a list of labels is no envelope, but a titled feed of articles is
        lists = [items for items in lists if _has_any(items[0], ("text", *TITLES))]
    return lists[0] if len(lists) == 1 else None


def _without(envelope: dict[str, object], records: list[object]) -> dict[str, object]:
    return {
        name: _without(value, records) if isinstance(value, dict) else value
        for name, value in envelope.items()
        if value is not records
    }


def _has_any(record: dict[str, object], names: Sequence[str]) -> bool:
    return any(find_name(name, list(record)) for name in names)
