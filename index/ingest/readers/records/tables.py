"""CSV and TSV as spreadsheets and scripts really write them.

The caller knows which columns it needs, so nothing is guessed from statistics: the separator and
the header are those that give a row with these columns.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO

from index.ingest.readers import limits
from index.ingest.readers.cleaning import one_line
from index.ingest.readers.records.fields import Fields, MissingFieldError
from index.ingest.readers.records.lines import Record, bounded_lines, record_too_large
from index.ingest.readers.records.names import find_name, listed
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.ingest.readers.streams import as_text

SEPARATORS = ",\t;|"
_LONGEST_HEADER = 100_000
_LONGEST_NAME_WORDS = 4


class MissingColumnsError(UnreadableError):
    def __init__(self, missing: Sequence[str], found: Sequence[str]) -> None:
        cause = f"no column {listed(missing)} (the columns are {listed(found)})"
        super().__init__(SkipKind.MISSING_FIELD, cause)
        self.missing, self.found = missing, found


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]
    """In lower case, and empty for a column without one."""
    missing: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))

    @property
    def reads_like_names(self) -> bool:
        return self.filled >= max(2, len(self.names) - 1) and not any(
            len(name.split()) > _LONGEST_NAME_WORDS or any(map(str.isdigit, name))
            for name in self.names
        )

    def merit(self) -> tuple[int, int, int]:
        """A title may mention a column too, but it is narrower than the header."""
        return -len(self.missing), self.filled, -self.line


def read(stream: IO[bytes], suffix: str, fields: Fields) -> Iterator[Record]:
    text, required = as_text(stream), fields.required()
    try:
        yield from table_rows(text, list(required.values()), suffix)
    except MissingColumnsError as error:
        role = next(role for role, name in required.items() if name in error.missing)
        raise MissingFieldError(role, required[role], tuple(error.found)) from error


def table_rows(
    text: IO[str], columns: Sequence[str], suffix: str
) -> Iterator[tuple[int, dict[str, str] | UnreadableError]]:
    """Each row's first line, and its cells by column or else what is wrong with it.

    The keys are the header's names in lower case, but `columns` keep the caller's spelling.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
    header = _find_header(text, columns, suffix)
    keys = _keys(header.names, columns)
    quoted = header.separator != "\t" or _quotes_are_syntax(text, header)
    for line, cells in _split(text, header, quoted):
        if isinstance(cells, UnreadableError):
            yield line, cells
        elif any(cells) and not _repeats(header, cells):
            yield line, _row(keys, header, cells)


def _find_header(text: IO[str], columns: Sequence[str], suffix: str) -> _Header:
    filled = (pair for pair in enumerate(_lines(text), 1) if pair[1].strip(f'{SEPARATORS} \n"'))
    top = [
        (number, line[:_LONGEST_HEADER]) for number, line in islice(filled, limits.MAX_TITLE_ROWS)
    ]
    if not top:
        raise UnreadableError(SkipKind.EMPTY, "the file has no rows")
    usual = SEPARATORS if suffix == ".csv" else "\t" + SEPARATORS.replace("\t", "")
    headers = [_header(*line, separator, columns) for separator in usual for line in top]
    if len(columns) > 1 and all(header.missing for header in headers):  # as TREC's tools write
        spaced = (_header(*line, " ", columns) for line in top)
        headers += [header for header in spaced if not header.missing]
    best = max(_without_data(headers), key=_Header.merit)
    if len(best.missing) == len(columns) > 0:
        best = _likeliest(headers)
    if best.missing:
        raise MissingColumnsError(best.missing, best.names)
    return best


def _header(number: int, line: str, separator: str, columns: Sequence[str]) -> _Header:
    names = [one_line(cell).lower() for cell in _cells(line, separator)]
    missing = [column for column in columns if not find_name(column, names)]
    return _Header(number, separator, names, missing)


def _without_data(rows: list[_Header]) -> Iterator[_Header]:
    """A cell may well say "text". Its row is data if it stands under names and is unlike them."""
    headed: set[tuple[str, int]] = set()
    for row in rows:
        if row.reads_like_names:
            headed.add((row.separator, len(row.names)))
        if row.reads_like_names or (row.separator, len(row.names)) not in headed:
            yield row


def _likeliest(headers: list[_Header]) -> _Header:
    """With no known name to go by: the first row of the shape that most rows have."""
    split = [header for header in headers if header.filled > 1] or headers
    shapes = Counter((header.separator, len(header.names)) for header in split)
    return max(split, key=lambda header: shapes[header.separator, len(header.names)])


def _keys(names: list[str], columns: Sequence[str]) -> list[str]:
    """A distinct key for each column."""
    spelling = {find_name(column, names): column for column in columns}
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        key = spelling.get(name, name)
        keys[key if key and key not in keys else f"{key or 'column'} {number}"] = None
    return list(keys)


def _quotes_are_syntax(text: IO[str], header: _Header) -> bool:
    """Spreadsheets quote the cells of a TSV. Scripts do not, and their cells hold stray quotes.

    Read as syntax, those either break its rules or fold whole rows into one cell.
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
    text: IO[str], header: _Header, quoted: bool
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
            yield first, [cell.strip() for cell in next(reader)]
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


def _repeats(header: _Header, cells: list[str]) -> bool:
    """Joined files and printed pages repeat the header."""
    return len(cells) == len(header.names) and all(
        len(cell) == len(name) and cell.lower() == name
        for cell, name in zip(cells, header.names, strict=True)
    )


def _row(keys: list[str], header: _Header, cells: list[str]) -> dict[str, str] | UnreadableError:
    if any(cells[len(keys) :]):
        if len(keys) == 1:  # with one column, a separator can only be punctuation
            return {keys[0]: f"{header.separator} ".join(cells)}
        return UnreadableError(
            SkipKind.MALFORMED,
            f"{len(cells)} cells under {len(keys)} columns. "
            f"Put quotes round a cell that holds {header.separator!r}",
        )
    cells += [""] * (len(keys) - len(cells))
    columns = zip(keys, header.names, cells, strict=False)
    return {key: cell for key, name, cell in columns if name or cell}
