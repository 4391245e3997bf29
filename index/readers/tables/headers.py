"""Finds the header of a table, and names the cells under it.

Nothing is guessed from statistics: the header is the row that has the columns that are needed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from index.readers.cleaning import one_line
from index.readers.context import Fields
from index.readers.records.columns import MissingFieldError
from index.readers.records.exports import EXPORTS, TEXTS, TITLES
from index.readers.records.names import bare, find_name, listed
from index.readers.skips import SkipKind, UnreadableError

_MAX_NAME_WORDS = 4
_USUAL_NAMES = {bare(name) for name in (*TITLES, *TEXTS, *(export.title for export in EXPORTS))}

Cells = dict[str, str | tuple[str, ...]]
"""A row's cells by column name. Columns that share a name give a tuple of their filled cells."""


class MissingColumnsError(UnreadableError):
    def __init__(self, missing: Sequence[str], found: Sequence[str]) -> None:
        cause = f"no column {listed(missing)} (the columns are {listed(found)})"
        super().__init__(SkipKind.MISSING_FIELD, cause)
        self.missing, self.found = missing, found


@dataclass(frozen=True)
class Header:
    """A row near the top of a table, which may be its header."""

    line: int
    """The number of the row's last line."""
    names: list[str]
    """The column names in lower case. A column without a name has an empty string."""
    separator: str = ""

    @classmethod
    def from_cells(cls, line: int, cells: Sequence[str], separator: str = "") -> "Header":
        return cls(line, [one_line(cell).lower() for cell in cells], separator)

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))

    @property
    def shape(self) -> tuple[str, int]:
        return self.separator, len(self.names)

    @property
    def reads_like_names(self) -> bool:
        return self.filled >= max(2, len(self.names) - 1) and not any(
            len(name.split()) > _MAX_NAME_WORDS or any(map(str.isdigit, name))
            for name in self.names
        )

    def missing(self, columns: Sequence[str]) -> list[str]:
        return [column for column in columns if not find_name(column, self.names)]

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        """Return whether a row repeats this header, as joined files and printed pages do."""
        return len(cells) == len(self.names) and all(
            len(cell) == len(name) and cell.lower().replace("\n", " ") == name
            for cell, name in zip(cells, self.names, strict=True)
        )


class RowNamer:
    """Maps a row's cells to the header's names. Names in `spellings` keep the caller's spelling."""

    def __init__(self, header: Header, spellings: Sequence[str] = ()) -> None:
        spelt = {find_name(name, header.names): name for name in spellings}
        self._names = header.names
        self._keys = [spelt.get(x, x) or f"column {n}" for n, x in enumerate(header.names, 1)]
        self._repeated = [key for key, count in Counter(self._keys).items() if count > 1]

    def __call__(self, cells: list[str]) -> Cells:
        cells = cells + [""] * (len(self._keys) - len(cells))
        columns = zip(self._keys, self._names, cells, strict=False)
        row: Cells = {key: cell for key, name, cell in columns if name or cell}
        if self._repeated:
            lists: dict[str, list[str]] = {key: [] for key in self._repeated}
            for key, cell in zip(self._keys, cells, strict=False):
                if cell and key in lists:
                    lists[key].append(cell)
            row |= {key: tuple(filled) for key, filled in lists.items()}
        return row


def header_with(columns: Sequence[str], rows: Sequence[Header]) -> Header:
    # A title may mention a column too, but it is narrower than the header.
    best = max(
        _without_data(rows), key=lambda row: (-len(row.missing(columns)), row.filled, -row.line)
    )
    if len(best.missing(columns)) == len(columns) > 0:
        best = _likeliest(rows)
    if missing := best.missing(columns):
        raise MissingColumnsError(missing, best.names)
    return best


def header_for(fields: Fields, rows: Sequence[Header]) -> Header:
    """Return the header of a table of documents."""
    roles = {name: role for role, name in fields.given()}
    if not fields.text:
        named = [row for row in _without_data(rows) if not row.missing(list(roles))]
        usual = [row for row in named if fields.title or _has_usual_names(row, rows)]
        exact = [row for row in named if not row.missing(["text"])]
        # A cell that says "text" does not make a header of a row under a wider one.
        best = max(
            exact + usual, key=lambda row: (row.filled, row in exact, -row.line), default=None
        )
        if best is not None:
            above = [row for row in usual if row.shape == best.shape and row.line < best.line]
            return above[0] if above and above[0].filled == best.filled > 2 else best
        roles = roles if fields.title else {"text": "text"} | roles
    try:
        return header_with(list(roles), rows)
    except MissingColumnsError as error:
        has_usual = not fields.text and any(bare(name) in _USUAL_NAMES for name in error.found)
        missing = error.missing[-1 if has_usual else 0]
        raise MissingFieldError(roles[missing], missing, error.found) from error


def describe_titles(cells: Sequence[str]) -> str:
    """Return the note that says what stood above a table's header."""
    return f"left out what stands above the header ({listed(cells)})"


def _has_usual_names(row: Header, rows: Sequence[Header]) -> bool:
    """Return whether the row is a header with a usual name for a title or a text.

    A heading may say "Summary" too, but it is narrower than the rows under it.
    """
    if not any(bare(name) in _USUAL_NAMES for name in row.names):
        return False
    same = [each for each in rows if each.separator == row.separator]
    below = [each.filled for each in same if each.line > row.line]
    has_number = any(name.isdigit() and len(name) != 4 for name in row.names)  # 4 may be a year
    is_first = not any(each.line < row.line and each.filled >= row.filled for each in same)
    return (
        2 * row.filled > median_low(below or [0])
        and not has_number
        and (is_first or row.reads_like_names)
    )


def _without_data(rows: Sequence[Header]) -> Iterator[Header]:
    """Yield the rows that may be a header, dropping data rows that stand under a row of names."""
    headed: set[tuple[str, int]] = set()
    for row in rows:
        if row.reads_like_names:
            headed.add(row.shape)
        if row.reads_like_names or row.shape not in headed:
            yield row


def _likeliest(rows: Sequence[Header]) -> Header:
    """Return the first row of the most common shape, for a table with no known column name."""
    split = [row for row in rows if row.filled > 1] or rows
    shapes = Counter(row.shape for row in split)
    return max(split, key=lambda row: shapes[row.shape])
