"""Recognises the files that `--out` writes, so that indexing a folder does not read them back."""

import re
from pathlib import Path
from typing import IO

from index.readers.skips import UnreadableError, failures_as_reasons
from index.readers.streams import BLOCK_BYTES, format_suffix, open_bytes

STAMP_COLUMN = "searcher_stamp"
"""The column in every exported table that records what each row held when it was written."""
GRAPH_CREATOR = "searcher"
RIS_ID_PREFIX, BIBTEX_MARK = "searcher", "% Written by searcher."
"""The marks of our files of references, which a reference manager drops when it saves them.

RIS has its mark in the first record, because ASReview refuses a file with a header.
"""
PLOT_CREATOR = "Drawn by searcher"

_STAMP = re.compile(rf'(?:^|[,;\t|">]){STAMP_COLUMN}(?:$|[,;\t|"<\r])'.encode(), re.MULTILINE)
_RESULT_HEADER = re.compile(
    rb"\xef\xbb\xbf(?:(?:query,)?rank,id,score,|id,cluster,name,label,|id_a,id_b,score,.*,text_a,"
    rb"|id,(?:filed,)?label,(?:label_status,)?confidence,neighbors,)".replace(b",", rb"[,\t]")
)
"""Tables that were written without a stamp still start with the result's own columns."""
_SITE_MAP = re.compile(
    rb'\{\r?\n(?:".*":\[\],\r?\n)*+".*":\[(?:\{"path":".*"score":|\]\r?\n\}\s*\Z)'
)
_GRAPH = re.compile(rf'<graph [^>]*>\s*<data key="\w+">{GRAPH_CREATOR}</data>'.encode())
_WORKBOOK_TEXTS = re.compile(r"xl/sharedStrings\.xml|xl/worksheets/[^/]+\.xml|content\.xml")
_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_PLOTS = (".png", ".jpg")
_OPENINGS = {
    ".ris": re.compile(rf"TY  - [A-Z]+\r?\nID  - {RIS_ID_PREFIX}1\r?\n".encode()),
    ".bib": re.compile(re.escape(BIBTEX_MARK).encode()),
}
_SUFFIXES = (
    *_WORKBOOKS,
    *_OPENINGS,
    ".csv",
    ".tsv",
    ".tab",
    ".jsonl",
    ".ndjson",
    ".json",
    ".graphml",
    *_PLOTS,
)


def is_own_output(path: Path) -> bool:
    """Return whether searcher wrote this table, map, graph or plot, even if it was saved again."""
    if (suffix := format_suffix(path)) not in _SUFFIXES:
        return False
    try:
        with failures_as_reasons(), open_bytes(path) as stream:
            return _has_mark(stream, suffix)
    except UnreadableError:  # Its reader reports the cause.
        return False


def _has_mark(stream: IO[bytes], suffix: str) -> bool:
    if suffix in _WORKBOOKS:
        from index.readers.zips import open_zip

        with open_zip(stream) as workbook:
            parts = filter(_WORKBOOK_TEXTS.fullmatch, workbook.namelist())
            return any(_STAMP.search(workbook.open(part).read(BLOCK_BYTES)) for part in parts)
    if suffix in _PLOTS:
        return PLOT_CREATOR.encode() in stream.read(1024)
    if suffix in _OPENINGS:
        return bool(_OPENINGS[suffix].match(stream.read(BLOCK_BYTES)))
    if suffix == ".graphml":
        return bool(_GRAPH.search(stream.read(BLOCK_BYTES)))
    if suffix == ".json":
        return bool(_SITE_MAP.match(stream.read(BLOCK_BYTES)))
    if suffix in (".jsonl", ".ndjson"):
        return f'"{STAMP_COLUMN}":'.encode() in stream.readline(256 * BLOCK_BYTES)
    head = stream.read(BLOCK_BYTES).replace(b"\0", b"")  # Excel can save it as UTF-16.
    return bool(_STAMP.search(head.removeprefix(b"\xef\xbb\xbf")) or _RESULT_HEADER.match(head))


_FORMULA = re.compile(r"'*\s*(?![-+]\d+(?:\.\d+)?(?:e-?\d+)?\Z)[-+=@－＋＝＠]")
"""Matches a cell that a spreadsheet would run as a formula, but not a signed number.

Leading apostrophes match too, so that escaping can always be undone.
"""


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
