"""Chooses which fields of a file's records are the text, the title, the id and so on."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from index.readers.context import Fields
from index.readers.records.exports import (
    CITING,
    DATES,
    DOIS,
    EXPORTS,
    IDS,
    SHORT_TITLE,
    TEXTS,
    TITLES,
    Export,
)
from index.readers.records.lines import Record
from index.readers.records.names import find_name, listed
from index.readers.skips import SkipKind, UnreadableError

SAMPLED_RECORDS = 1000
"""A file is refused as a whole if this many records at its start all lack a field."""

MIN_PROSE_WORDS = 12
"""A value this long may be the text of its record, whatever its field is called."""

_WORD = re.compile(r"(?<!\S)(?![^\s\d@]*+[\d@]|\S*://)\S*?[^\W\d_]{2}")
"""Matches a word, but not a code, an address or a link."""


class MissingFieldError(UnreadableError):
    def __init__(self, role: str, wanted: str, names: Sequence[str], cause: str = "") -> None:
        cause = cause or f"{wanted!r} is not"
        super().__init__(
            SkipKind.MISSING_FIELD,
            f"{cause} among the fields ({listed(names)}). Name the right one with --{role}-field",
            heading=f"no {role} field",
        )
        self.role = role


class AmbiguousTextError(MissingFieldError):
    def __init__(self, candidates: Sequence[str], names: Sequence[str]) -> None:
        super().__init__("text", "", names, f"it could be any of {listed(candidates)},")


@dataclass(frozen=True)
class Columns:
    """The field that plays each role in a file's records. A single record may lack any of them."""

    text: tuple[str, ...] = ("text",)
    title: str = "title"
    id: str = "id"
    label: str = "label"
    modified: str = "modified"
    is_id_required: bool = False
    is_id_local: bool = False
    export: Export | None = None
    is_id_a_field: bool = False
    """Whether the id column also stays among the record's fields."""
    has_dois: bool = True
    id_prefix: str = ""
    """What stands between the file's name and a local id."""
    are_texts_fields: bool = False
    """Whether the text columns also stay among the record's fields."""
    is_wiki: bool = False
    """Whether the text is in Jira's wiki markup."""
    former: "Columns | None" = None
    """The columns that formats 1 and 2 took, if they took others."""


def choose_columns(
    records: Callable[[], Iterable[Record]], fields: Fields, is_table: bool = False
) -> tuple[Columns, str | None]:
    """Return the columns, and a note that names them if they were recognised and not given.

    `records` starts a pass over the records.
    """
    given = Columns(
        fields.text or ("text",),
        fields.title or "title",
        fields.id or "id",
        fields.label or "label",
        is_id_required=bool(fields.id),
    )
    required = [pair for pair in fields.given() if pair[0] != "label"]
    names, prose = _survey(records(), [*given.text, *(name for _, name in required)])
    if not names:
        return given, None  # each record is refused for its own fault
    for role, name in required:
        if not find_name(name, names):
            raise MissingFieldError(role, name, names)
    given = replace(given, has_dois=bool(_first(DOIS, names)), is_wiki=_is_jira(names))
    if not fields.id:
        given = _with_id_column(given, names)
    if len(fields.text) > 1 and not find_name(given.title, names):
        return replace(given, title=_first(TITLES, fields.text[:1]) or given.title), None
    if fields.text or find_name("text", names):
        return given, None
    columns = _recognise_columns(given, fields, names, prose)
    if columns.title.replace("_", " ") == SHORT_TITLE and not fields.title:
        columns = replace(columns, former=Columns(columns.text))
    elif is_table and not (columns.text or columns.export or fields.title):
        columns = _with_wordy_columns(columns, records(), names)
    return columns, _describe_columns(columns, names)


def _is_jira(names: Sequence[str]) -> bool:
    """Return whether these are Jira's own fields. A table that has `text` came from elsewhere."""
    return not find_name("text", names) and any(
        export.name == "Jira" and all(find_name(mark, names) for mark in export.marks)
        for export in EXPORTS
    )


def _with_wordy_columns(columns: Columns, records: Iterable[Record], names: list[str]) -> Columns:
    """Make the text of a table that has only a title, such as a list of contacts.

    A column counts if most of its cells differ and hold words, which a status does not.
    """
    roles = (columns.title, columns.id, columns.label, columns.modified, *CITING)
    cells = defaultdict[str, list[object]](list)
    for _, record in islice(records, SAMPLED_RECORDS):
        for name, cell in record.items() if isinstance(record, dict) else ():
            cells[name] += [cell] if cell else []
    texts = [
        name
        for name, filled in cells.items()
        if 2 * len({cell for cell in filled if _WORD.search(str(cell)[:200])}) > len(filled)
        and not _first(roles, [name])
    ]
    if not texts:
        return columns
    title = columns.title
    if name := _first(("name", "full name"), texts):  # Beside a name, the title is a job's.
        title, texts = name, [columns.title, *(each for each in texts if each != name)]
    return replace(columns, text=tuple(texts), title=title, are_texts_fields=True, former=columns)


def _with_id_column(columns: Columns, names: Sequence[str]) -> Columns:
    """Choose the id column. Without `id`, it is a known export's id or another usual name."""
    if find_name("id", names):
        return columns
    for export in EXPORTS:
        if all(find_name(name, names) for name in (*export.marks, export.id)):
            return replace(
                columns, id=export.id, is_id_local=export.is_id_local, is_id_a_field=True
            )
    name = _first(IDS, names)
    return replace(columns, id=name, is_id_a_field=True) if name else columns


def _survey(records: Iterable[Record], wanted: list[str]) -> tuple[list[str], list[str]]:
    """Return the names of all fields, and of those that hold prose.

    The survey stops once it has seen all of `wanted`.
    """
    names: dict[str, None] = {}
    prose: dict[str, None] = {}
    for _, record in islice(records, SAMPLED_RECORDS):
        if isinstance(record, dict):
            if not names.keys() >= record.keys():
                names |= dict.fromkeys(record)
                if all(find_name(name, list(names)) for name in wanted):
                    break
            prose |= {name: None for name, value in record.items() if is_prose(value)}
    return list(names), list(prose)


def is_prose(value: object) -> bool:
    return isinstance(value, str) and len(value.split(None, MIN_PROSE_WORDS)) >= MIN_PROSE_WORDS


def _recognise_columns(
    given: Columns, fields: Fields, names: list[str], prose: list[str]
) -> Columns:
    given = replace(given, modified=_first(DATES, names) or given.modified)
    for export in EXPORTS:
        has_marks = all(find_name(mark, names) for mark in export.marks)
        has_marks &= bool(_first((export.title, export.text), names))
        # A table that only borrows an export's id has its text under another name.
        if has_marks and (find_name(export.text, names) or not _texts(names, export.title)):
            own_id = None if fields.id else _first((export.id, *export.other_ids), names)
            is_own_id = own_id is not None
            return replace(
                given,
                text=(export.text,),
                title=fields.title or export.title,
                id=own_id or given.id,
                is_id_local=export.is_id_local if is_own_id else given.is_id_local,
                is_id_a_field=True,
                export=export,
            )
    title = find_name(fields.title, names) if fields.title else _first(TITLES, names)
    texts = _texts(names, title)
    if len(texts) > 1:
        raise AmbiguousTextError(texts, names)
    if not texts and not title:
        raise MissingFieldError("text", "text", names)
    if not texts and not fields.title and (others := [name for name in prose if name != title]):
        raise AmbiguousTextError([title or "", *others], names)
    return replace(given, text=tuple(texts), title=title or given.title)


def _texts(names: Sequence[str], title: str | None) -> list[str]:
    found = (find_name(name, names) for name in TEXTS)
    return [name for name in found if name and not (title and find_name(title, [name]))]


def _first(usual: Iterable[str], names: Sequence[str]) -> str | None:
    return next(filter(None, (find_name(name, names) for name in usual)), None)


def _describe_columns(columns: Columns, names: Sequence[str]) -> str:
    roles = [("title", columns.title), *(("text", name) for name in columns.text)]
    roles += [("id", columns.id), ("label", columns.label), ("date", columns.modified)]
    taken = [f"{found!r} as {role}" for role, name in roles if (found := find_name(name, names))]
    return f"took {', '.join(taken)}" + (f" ({columns.export.name})" if columns.export else "")
