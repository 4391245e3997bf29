"""Reads CSV and TSV as spreadsheets and scripts really write them."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO

from index.readers import limits
from index.readers.context import ReadContext
from index.readers.own_output import unescape_formula
from index.readers.records.builder import DocumentBuilder
from index.readers.records.markup import cell_text
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import as_text, bounded_lines, format_suffix, record_too_large
from index.readers.tables.headers import (
    Cells,
    Header,
    RowNamer,
    describe_titles,
    header_for,
    header_with,
)
from index.text.documents import Document

SEPARATORS = ",\t;|"
_FENCE = "```"  # ends a table that was copied from Markdown
_MAX_HEADER_LENGTH = 100_000
_MAX_HEADER_LINES = 20

Rows = Iterator[tuple[int, Cells | UnreadableError]]
"""Each row's first line, and its cells or else what is wrong with it."""


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    text = as_text(stream)
    top = _top_rows(text, _separators(format_suffix(context.file.path)))
    header = header_for(context.fields, top)
    above = (row for row in top if row.separator == header.separator and row.line < header.line)
    if titles := [name for row in above for name in row.names if name]:
        context.note(describe_titles(titles))
    quoted, namer = _is_quoted(text, header), RowNamer(header)
    builder = DocumentBuilder(context, cell_text)
    return builder.documents(lambda: _rows(text, header, quoted, namer))


def table_rows(text: IO[str], columns: Sequence[str], suffix: str) -> Rows:
    """Return the rows of a table that has these columns, which keep the caller's spelling."""
    top = _top_rows(text, _separators(suffix))
    if len(columns) > 1 and all(row.missing(columns) for row in top):  # as TREC's tools write
        top += [row for row in _top_rows(text, " ") if not row.missing(columns)]
    header = header_with(columns, top)
    return _rows(text, header, _is_quoted(text, header), RowNamer(header, columns))


def _separators(suffix: str) -> str:
    """Return the separators to try for this extension, the likeliest first."""
    return SEPARATORS if suffix == ".csv" else "\t" + SEPARATORS.replace("\t", "")


def _top_rows(text: IO[str], separators: str) -> list[Header]:
    """Return the row that starts on each of the first lines, under each separator."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
    filled = (pair for pair in enumerate(_lines(text), 1) if pair[1].strip(f'{SEPARATORS} \n"'))
    starts = [number for number, _ in islice(filled, limits.MAX_TITLE_ROWS)]
    if not starts:
        raise UnreadableError(SkipKind.EMPTY, "the file has no rows")
    wanted = {start + more for start in starts for more in range(_MAX_HEADER_LINES)}
    numbered = islice(enumerate(_lines(text), 1), max(wanted))
    lines = {number: line[:_MAX_HEADER_LENGTH] for number, line in numbered if number in wanted}
    return [_row_at(lines, start, separator) for separator in separators for start in starts]


def _row_at(lines: dict[int, str], start: int, separator: str) -> Header:
    """Parse the row that starts on this line. It may span lines, if a quoted name has a break."""
    following = (lines.get(number, "") for number in range(start, start + _MAX_HEADER_LINES))
    reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        cells = next(reader)
        return Header.from_cells(
            start + reader.line_num - 1, [*map(unescape_formula, cells)], separator
        )
    return Header.from_cells(start, _cells(lines[start], separator), separator)


def _rows(text: IO[str], header: Header, quoted: bool, namer: RowNamer) -> Rows:
    width = len(header.names)
    for line, cells in _split(text, header, quoted):
        if isinstance(cells, UnreadableError):
            yield line, cells
        elif cells == [_FENCE] or not any(cells) or header.is_repeated_by(cells):
            continue
        elif not any(cells[width:]):
            yield line, namer(cells)
        elif width == 1:  # with one column, a separator can only be punctuation
            yield line, namer([f"{header.separator} ".join(cells)])
        else:
            cause = (
                f"{len(cells)} cells under {width} columns. "
                f"Put quotes round a cell that holds {header.separator!r}"
            )
            yield line, UnreadableError(SkipKind.MALFORMED, cause)


def _is_quoted(text: IO[str], header: Header) -> bool:
    return header.separator != "\t" or _quotes_are_syntax(text, header)


def _quotes_are_syntax(text: IO[str], header: Header) -> bool:
    """Return whether the quotes in a TSV file are CSV syntax, and not part of the text.

    Spreadsheets quote their cells. Scripts do not, and their cells hold stray quotes. Read as
    syntax, those either break its rules or fold whole rows into one cell.
    """
    spans_lines = False
    for _, cells in _split(text, header, quoted=True):
        if isinstance(cells, UnreadableError):
            return False
        spans_lines = spans_lines or any("\n" in cell for cell in cells)
    tabs = len(header.names) - 1
    lines = filter(str.strip, islice(_lines(text), header.line, None))
    return not (spans_lines and tabs and all(line.count("\t") == tabs for line in lines))


def _split(
    text: IO[str], header: Header, quoted: bool
) -> Iterator[tuple[int, list[str] | UnreadableError]]:
    latest = ""
    reader = csv.reader(
        (latest := line for line in islice(_lines(text), header.line, None)),
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,  # or else a quote left open swallows the following rows unnoticed
    )
    while True:
        first = header.line + reader.line_num + 1
        try:
            yield first, [unescape_formula(cell).strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            last = header.line + reader.line_num
            if last == first and header.separator != "\t" and latest.count('"') % 2 == 0:
                yield first, _cells(latest, header.separator)  # typed as: "Yes" she said
            else:
                extent = f", and the row runs on to line {last}" if last > first else ""
                yield (
                    first,
                    UnreadableError(
                        SkipKind.MALFORMED,
                        f"a quote is not closed where its cell ends{extent}. "
                        'Write a quote inside a cell as ""',
                    ),
                )


def _cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def _lines(text: IO[str]) -> Iterator[str]:
    text.seek(0)
    for line in bounded_lines(text):
        if line is None:
            raise record_too_large()
        yield line.removeprefix("\ufeff").removesuffix("\x1a")
