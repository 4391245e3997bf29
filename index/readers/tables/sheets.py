"""Reads spreadsheets. A sheet with a column of text is a table, and any other is one document."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from index.readers import limits
from index.readers.cleaning import clean_text
from index.readers.content import Content
from index.readers.context import ReadContext
from index.readers.documents import build_document, title_from_name
from index.readers.records.builder import DocumentBuilder
from index.readers.records.columns import (
    AmbiguousTextError,
    Columns,
    MissingFieldError,
    choose_columns,
    is_prose,
)
from index.readers.records.lines import Revised
from index.readers.records.markup import cell_text
from index.readers.records.names import find_name, listed
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.tables.headers import Cells, Header, RowNamer, describe_titles, header_for
from index.readers.tables.workbooks import Row, Sheet, read_sheets
from index.text.documents import Document

MAX_TITLE_CELLS = 3
"""More cells than this above a header, or two in one row, are content and not a title."""


@dataclass(frozen=True)
class _Table:
    sheet: Sheet
    header: Header
    body: list[Row]
    columns: Columns

    def records(self) -> Iterator[tuple[int, Cells]]:
        namer = RowNamer(self.header)
        for number, cells in self.body:
            unpadded = self.sheet.unpadded.get(number)
            yield number, Revised(namer(cells), namer(unpadded)) if unpadded else namer(cells)

    def keys(self, *names: str) -> list[str]:
        """Return the header's spelling of each of these columns that it has."""
        return [key for name in names if (key := find_name(name, self.header.names))]

    @property
    def is_form(self) -> bool:
        """Whether the rows may be the items of an invoice or the like, and not its whole point."""
        roles = self.keys(self.columns.id, self.columns.title, "text")
        return not roles and not _is_mostly_prose(self.body)


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    sheets = read_sheets(stream)
    if hidden := [sheet.name for sheet in sheets if sheet.is_hidden]:
        context.note(f"left out the hidden sheets ({listed(hidden)})")
    sheets = [sheet for sheet in sheets if not sheet.is_hidden]
    tables = [_find_table(sheet, context) for sheet in sheets]
    if not any(tables):
        raise UnreadableError(SkipKind.EMPTY, "the workbook has no rows")
    errors = [table for table in tables if isinstance(table, MissingFieldError)]
    if context.fields.text and len(errors) == len(tables):
        raise errors[0]

    builder = DocumentBuilder(context, cell_text)
    restarting = _sheets_whose_ids_clash([table for table in tables if isinstance(table, _Table)])
    if restarting:
        context.note("the sheets have the same ids for other rows, so these are FILE#SHEET#ID")
    for sheet, table in zip(sheets, tables, strict=True):
        name = sheet.name if len(sheets) > 1 else None
        outcomes, rest = list[Document | Skipped](), list[Row]()
        if isinstance(table, MissingFieldError):
            context.note(_explain_whole_sheet(sheet, table))
            rest = sheet.rows
        elif table:
            columns = table.columns
            if sheet.name in restarting:
                former, prefix = columns.former or columns, f"{sheet.name}#"
                columns = replace(columns, former=former, is_id_local=True, id_prefix=prefix)
            outcomes = [*builder.documents(table.records, columns)]
            rest, outcomes = _take_rest(table, outcomes, context)
        if rest:
            whole = _as_document(rest, name, context)
            outcomes.append(
                whole if sheet is sheets[0] else replace(whole, id=f"{whole.id}#{name}")
            )
        yield from (_in_sheet(outcome, name) if name else outcome for outcome in outcomes)


def _find_table(sheet: Sheet, context: ReadContext) -> _Table | MissingFieldError | None:
    """Return the sheet's table, the error if it has no text column, or None if it is a header."""
    try:
        top = [Header.from_cells(*row) for row in sheet.rows[: limits.MAX_TITLE_ROWS]]
        header = header_for(context.fields, top)
        body = [
            row for row in sheet.rows if row[0] > header.line and not header.is_repeated_by(row[1])
        ]
        if not body:
            if len(sheet.rows) == 1 and (header.filled == 1 or header.reads_like_names):
                return None
            raise MissingFieldError("text", "text", top[0].names)
        table = _Table(sheet, header, body, Columns())
        columns, note = choose_columns(table.records, context.fields, is_table=True)
    except MissingFieldError as error:
        return error
    if note:
        context.note(note)
    return replace(table, columns=columns)


def _sheets_whose_ids_clash(tables: list[_Table]) -> set[str]:
    """Return the sheets that give one id to rows with different texts, as when each counts from 1.

    None of them keeps its bare ids, or moving a sheet would hand its labels to another's rows.
    """
    texts = defaultdict[object, dict[str, int]](dict)
    for table in tables if len(tables) > 1 else ():
        text_keys = table.keys(table.columns.title, *table.columns.text)
        for key in table.keys(table.columns.id):
            for _, row in table.records():
                text = hash(tuple(row[each] for each in text_keys))
                texts[row[key]].setdefault(table.sheet.name, text)
    clashes = (by_sheet for id, by_sheet in texts.items() if id and len({*by_sheet.values()}) > 1)
    return {name for by_sheet in clashes for name in by_sheet}


def _take_rest(
    table: _Table, outcomes: list[Document | Skipped], context: ReadContext
) -> tuple[list[Row], list[Document | Skipped]]:
    """Return the rows that make a document beside the table's, and the outcomes that remain.

    Those rows stand above the header, or have nothing in a form's text column, as its total has.
    """
    above = [row for row in table.sheet.rows if row[0] < table.header.line]
    cells = [cell for _, row in above for cell in row if cell]
    is_title = len(cells) == len(above) <= MAX_TITLE_CELLS and not any(map(is_prose, cells))
    if not above or context.fields.text or (is_title and not table.is_form):
        if cells:
            context.note(describe_titles(cells))
        return [], outcomes
    empty = [each for each in outcomes if isinstance(each, Skipped) and each.kind is SkipKind.EMPTY]
    lines = {each.line for each in empty} if table.is_form else set()
    kept = [each for each in outcomes if not (isinstance(each, Skipped) and each.line in lines)]
    return above + [row for row in table.body if row[0] in lines], kept


def _explain_whole_sheet(sheet: Sheet, error: MissingFieldError) -> str:
    """Return the note that says why a sheet was read as one document.

    It lists the columns only if the sheet may be a table of texts.
    """
    if isinstance(error, AmbiguousTextError) or _is_mostly_prose(sheet.rows):
        return f"read the sheet {sheet.name!r} as one document, for it has {error}"
    return "read each sheet with no text column as one document"


def _is_mostly_prose(rows: list[Row]) -> bool:
    return 2 * sum(any(map(is_prose, cells)) for _, cells in rows) >= len(rows)


def _as_document(rows: list[Row], name: str | None, context: ReadContext) -> Document:
    text = "\n".join("\t".join(filter(None, cells)) for _, cells in rows)
    title = title_from_name(context.file.path) + (f": {name}" if name else "")
    return build_document(Content(clean_text(text), title), context.file)


def _in_sheet(outcome: Document | Skipped, name: str) -> Document | Skipped:
    if isinstance(outcome, Skipped):
        return replace(outcome, reason=f"{outcome.reason} (in the sheet {name!r})")
    return replace(outcome, metadata={"sheet": name, **outcome.metadata})
