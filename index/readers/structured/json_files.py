"""Reads JSON: as a known export, as records with the usual fields, or else as its text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

from index.readers import limits
from index.readers.content import Content
from index.readers.context import Fields, ReadContext
from index.readers.credentials import holds_secret
from index.readers.documents import build_document
from index.readers.records.builder import DocumentBuilder, Records
from index.readers.records.columns import Columns, MissingFieldError, choose_columns, is_prose
from index.readers.records.exports import CITING, TITLES
from index.readers.records.json_values import JsonFile
from index.readers.records.lines import Record, Revised
from index.readers.records.markup import value_text
from index.readers.records.names import find_name, listed
from index.readers.references.csl import convert_csl, is_csl
from index.readers.references.fields import FIELDS, build_documents
from index.readers.skips import SkipKind, Skipped, UnreadableError, too_large
from index.readers.structured import chats
from index.readers.structured.chats import Object
from index.readers.structured.free_text import is_phrase, join_paragraphs, json_texts, setting_name
from index.text.documents import Document

SAMPLED_RECORDS = 20
"""So many records at the start of a file show what kind it is."""

MAX_FIELD_LENGTH = 200
"""A longer string of a record that is read as text is not kept as a field too."""

_CHATS: dict[str, tuple[set[str], Callable[[Object, ReadContext], Object | None]]] = {
    "Slack": ({"type", "ts", "text"}, chats.convert_slack),
    "ChatGPT": ({"mapping", "create_time"}, chats.convert_chatgpt),
    "Claude": ({"chat_messages", "uuid"}, chats.convert_claude),
}
"""The fields by which each export's records are known, and the function that converts one."""

_SLACK_LISTS = ({"id", "real_name"}, {"id", "team_id", "profile"}, {"id", "created", "members"})
_TELEGRAM = re.compile(r'"(?:text_entities|date_unixtime|from_id|actor_id|personal_information)"')
_TELEGRAM_LISTS = ("chats", "left_chats", "list")

Outcomes = Iterator[Document | Skipped]


def read(stream: IO[bytes], context: ReadContext) -> Outcomes:
    source, fields = JsonFile(stream, context.file.path, context.fields), context.fields
    reads_text = fields.text in ((), ("text",))
    if reads_text and _is_telegram(source):
        return _read_chat("Telegram", lambda: _telegram_records(source), context)
    sample = [value for _, value in islice(source.records(), SAMPLED_RECORDS)]
    objects = [value for value in sample if isinstance(value, dict)]
    for name, (marks, convert) in _CHATS.items():
        if reads_text and _are_of_chat(name, marks, objects):
            return _read_chat(name, partial(_converted, source, convert, context), context)
    if _are_references(objects, fields):
        return build_documents(lambda: _references(source), context)
    return _read_records(source, sample, context)


def _are_of_chat(name: str, marks: set[str], objects: list[Object]) -> bool:
    marked = (each for each in objects if marks <= each.keys())
    return any(name != "Slack" or each["type"] == "message" for each in marked)


def _are_references(objects: list[Object], fields: Fields) -> bool:
    """Return whether the records are CSL, and no option asks for a field that references lack."""
    asked = (name for role, name in fields.given() if role != "label")
    return (
        any(map(is_csl, objects))
        and not any(find_name("text", [*each]) for each in objects)
        and all(find_name(name, (*FIELDS, "id")) for name in asked)
    )


def _is_telegram(source: JsonFile) -> bool:
    is_object = source.is_whole and source.head.startswith("{")
    has_chats = '"messages"' in source.head or '"about"' in source.head
    return is_object and has_chats and bool(_TELEGRAM.search(source.head))


def _telegram_records(source: JsonFile) -> Iterator[Record]:
    for line, message, chat in source.nested_items("messages", _TELEGRAM_LISTS):
        if isinstance(message, dict) and (record := chats.convert_telegram(message, chat)):
            yield line, Revised(_filled(record), message)


def _converted(
    source: JsonFile, convert: Callable[[Object, ReadContext], Object | None], context: ReadContext
) -> Iterator[Record]:
    for line, value in source.records():
        if not isinstance(value, dict):
            yield line, value
        elif record := convert(value, context):
            yield line, Revised(_filled(record), value)


def _filled(record: Object) -> Object:
    return {"text": ""} | {
        key: value for key, value in record.items() if value not in (None, "", [])
    }


def _references(source: JsonFile) -> Iterator[Record]:
    return ((line, convert_csl(x) if isinstance(x, dict) else x) for line, x in source.records())


def _read_chat(name: str, records: Records, context: ReadContext) -> Outcomes:
    context.note(f"read it as an export of {name}")
    return DocumentBuilder(context, str).documents(
        records, choose_columns(records, context.fields)[0]
    )


def _read_records(source: JsonFile, sample: list[object], context: ReadContext) -> Outcomes:
    """Read records by their usual fields, unless a .json file would lose its words that way."""
    fields = context.fields
    is_lone = len(sample) == 1 and source.head.startswith("{") and source.envelope is None
    may_guess = source.is_whole and not (fields.text or fields.title)
    try:
        columns, note = choose_columns(source.records, fields)
        if note and is_lone:
            _refuse_settings(sample[0], columns)
    except MissingFieldError as error:
        if not (may_guess and error.role == "text"):
            raise
        yield from _read_unknown(source, sample, is_lone, error, context)
        return
    if may_guess and sample and not any(isinstance(value, dict) for value in sample):
        yield _as_document(source, UnreadableError(SkipKind.EMPTY, "the file has no text"), context)
    elif may_guess and note and any(_has_other_words(each, columns, is_lone) for each in sample):
        yield from _read_as_texts(source, columns, context)
    else:
        if note:
            context.note(note)
        yield from DocumentBuilder(context, value_text).documents(source.records, columns)
    if may_guess and any(map(is_prose, around := [*json_texts(source.envelope)])):
        yield build_document(Content(join_paragraphs(around)), context.file)


def _refuse_settings(record: object, columns: Columns) -> None:
    """Raise for a lone object with a description but no title, such as package.json."""
    names = list(record) if isinstance(record, dict) else []
    has_both = columns.text and find_name(columns.title, names)
    if not has_both and len(names) > 2 and not columns.export:
        raise MissingFieldError("text", "text", names)


def _has_other_words(record: object, columns: Columns, is_lone: bool) -> bool:
    """Return whether the chosen fields miss what the record says."""
    if not isinstance(record, dict) or columns.export:
        return False
    keys = tuple(record)
    for value in (record.get(find_name(name, keys)) for name in columns.text):
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict) and item.get("type") != "doc" for item in items):
            return True
    taken = {
        find_name(name, keys) for name in (*columns.text, columns.title, columns.label, *CITING)
    }
    others = json_texts({key: value for key, value in record.items() if key not in taken})
    return (is_lone or not columns.text) and any(map(is_phrase, others))


def _read_unknown(
    source: JsonFile,
    sample: list[object],
    is_lone: bool,
    error: UnreadableError,
    context: ReadContext,
) -> Outcomes:
    first = sample[0] if isinstance(sample[0], dict) else {}
    if any(marks <= first.keys() for marks in _SLACK_LISTS) and context.file.path.stem.isalpha():
        raise UnreadableError(SkipKind.ASSET, "a list of Slack's members or channels")
    if is_lone or any(map(is_phrase, json_texts(source.envelope))):
        yield _as_document(source, error, context)
    elif any(map(is_phrase, json_texts(sample))):
        fields = context.fields
        columns = Columns(id=fields.id or "id", label=fields.label or "label")
        yield from _read_as_texts(source, replace(columns, is_id_local=not fields.id), context)
    else:
        raise error


def _as_document(source: JsonFile, error: UnreadableError, context: ReadContext) -> Document:
    """Return the whole file as one document, or raise `error` if it holds only data."""
    texts, size, title = [], 0, None
    for value in source.values():
        title = title or (_title(value) if isinstance(value, dict) else None)
        for text in json_texts(value):
            texts.append(text)
            if (size := size + len(text)) > limits.MAX_TEXT_BYTES:
                raise too_large("its text", limits.MAX_TEXT_BYTES)
    if not any(map(is_phrase, texts)):
        raise error
    context.note("read its text as one document")
    return build_document(
        Content(join_paragraphs(texts), title, is_titled_by_name=True), context.file
    )


def _read_as_texts(source: JsonFile, former: Columns, context: ReadContext) -> Outcomes:
    def records() -> Iterator[Record]:
        for line, value in source.records():
            yield line, _with_text(value, former) if isinstance(value, dict) else value

    names = next((value for _, value in source.records() if isinstance(value, dict)), {})
    context.note(f"took the words of all fields ({listed(names)}). To choose, use --text-field")
    columns = replace(former, text=("text",), title="title", former=former)
    return DocumentBuilder(context, str).documents(records, columns)


def _with_text(record: Object, columns: Columns) -> Object:
    keys, title = tuple(record), _title(record)
    unsaid = {find_name(name, keys) for name in (columns.id, columns.label, columns.modified)}
    texts = [*json_texts({key: value for key, value in record.items() if key not in unsaid})]
    if title in texts:
        texts.remove(title)
    setting = setting_name(record)
    fields = {k: v for k, v in record.items() if _is_field(setting if k == "value" else k, v)}
    return Revised(fields | {"title": title, "text": join_paragraphs(texts)}, record)


def _is_field(name: str, value: Any) -> bool:
    if isinstance(value, list):
        return all(_is_field(name, item) for item in value)
    if isinstance(value, str):
        return len(value) <= MAX_FIELD_LENGTH and not holds_secret(name, value)
    return not isinstance(value, dict)


def _title(record: Object) -> str | None:
    keys = tuple(record)
    values = (record[key] for name in (*TITLES, "name") if (key := find_name(name, keys)))
    texts = (text for value in values if not isinstance(value, list) for text in json_texts(value))
    return next((text for text in texts if len(text) <= MAX_FIELD_LENGTH), None)
