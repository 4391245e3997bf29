"""Reads JSON and JSON Lines. People swap the extensions, so the content decides which it is."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from index.readers import limits
from index.readers.context import Fields, ReadContext
from index.readers.records.builder import DocumentBuilder
from index.readers.records.columns import Columns, MissingFieldError, choose_columns
from index.readers.records.exports import TEXTS, TITLES
from index.readers.records.lines import Record
from index.readers.records.markup import value_text
from index.readers.records.names import find_name
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import as_text, bounded_lines, format_suffix, record_too_large
from index.text.documents import Document

SCAN_BYTES = 2 * limits.MB
"""Only this many bytes are scanned for the encoding, since JSON is UTF-8 by its standard."""

_CHUNK_CHARACTERS = 1 << 16
_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is allowed
_PADDING = " \t\n\ufeff\x1a"  # joining files leaves byte-order marks and DOS end marks inside
_COMMENTS = ("#", "//", "```")
_NOT_PADDING = re.compile(f"[^{_PADDING}]")
_SPANS_LINES = re.compile(r"\[\s*[{\]]|\{[ \t]*\n\s*\"")
_WHOLE_LINE = re.compile(r"\{.*\}[ \t]*\n\s*\{")


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    text = as_text(stream, scan=SCAN_BYTES)
    head = text.read(_CHUNK_CHARACTERS).lstrip(_PADDING)
    is_json = format_suffix(context.file.path) == ".json"
    by_line = _WHOLE_LINE.match(head) if is_json else not _SPANS_LINES.match(head)

    def records() -> Iterator[Record]:
        text.seek(0)
        values = _lines(text) if by_line else _Scanner(text).records(context.fields)
        return ((line, _flatten_jira_issue(value)) for line, value in values)

    columns, note = choose_columns(records, context.fields)
    if note:
        _refuse_settings([value for _, value in islice(records(), 2)], columns, head)
        context.note(note)
    return DocumentBuilder(context, value_text).documents(records, columns)


def _refuse_settings(first: list[object], columns: Columns, head: str) -> None:
    """Raise for a lone object with a description but no title, such as package.json."""
    if head.startswith("{") and len(first) == 1 and isinstance(first[0], dict):
        names = list(first[0])
        has_both = columns.text and find_name(columns.title, names)
        if not has_both and len(names) > 2 and not columns.export:
            raise MissingFieldError("text", "text", names)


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

    def records(self, fields: Fields) -> Iterator[Record]:
        """Yield the items of each top-level array, and each other top-level value."""
        while character := self._next_character():
            if character == "[":
                yield from self._items()
            else:
                line, value = self._value()
                for record in _unwrap(value, fields):
                    yield line, record

    def _items(self) -> Iterator[Record]:
        self._advance(self._position + 1)
        while (character := self._next_character()) != "]":
            if not character:
                raise UnreadableError(
                    SkipKind.UNREADABLE, f"the JSON is cut short at line {self._line}"
                )
            if character == ",":
                self._advance(self._position + 1)
            else:
                yield self._value()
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
        """Move to the next character that is not padding, and return it, or "" at the end."""
        while not (match := _NOT_PADDING.search(self._buffer, self._position)):
            self._advance(len(self._buffer))
            if not self._refill():
                return ""
        self._advance(match.start())
        return match[0]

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


def _unwrap(value: object, fields: Fields) -> list[object]:
    """Return the records in an envelope such as {"results": [...]}, or else the value itself."""
    if not isinstance(value, dict) or _has_any(value, fields.text or ["text"]):
        return [value]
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
    return lists[0] if len(lists) == 1 else [value]


def _has_any(record: dict[str, object], names: Sequence[str]) -> bool:
    return any(find_name(name, list(record)) for name in names)
