"""Tells what a person typed in a cell from what a spreadsheet did to it."""

import math
import re
from datetime import date, timedelta
from unicodedata import normalize

from index.readers.own_output import unescape_formula

_ERROR = re.compile(
    r"#(?:N/[ADB]|NV|I/T|Н/Д|SAKNAS|YOK|¡?¿?[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я/0 ]*[!?])|Err:\d{3}"
)
"""A formula's error, such as #N/A or #REF!, as Excel and LibreOffice spell it."""
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d{1,2})?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = rf"(?:\d{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})"
_LIKE_A_DATE = re.compile(rf"{_PART}(?:[-/. ]+{_PART}){{1,2}}")
_HAS_MONTH_OR_YEAR = re.compile(r"[a-z]|\d{4}|/.*/")
_BOOLEANS = {
    "true": ("TRUE", "WAHR", "VRAI", "VERDADERO"),
    "false": ("FALSE", "FALSCH", "FAUX", "FALSO"),
}
_SERIAL, _SERIAL_ZERO = re.compile(r"\d{5}"), date(1899, 12, 30)
"""A spreadsheet keeps a date as a count of days."""
_EXCEL_DIGITS = 15


def typed_value(cell: str) -> str:
    """Return the cell's text with plain spaces. A formula's error is no value, and gives ""."""
    text = normalize("NFC", " ".join(unescape_formula(cell).split()))
    return "" if _ERROR.fullmatch(text) else text


def is_resaved(written: str, cell: str) -> bool:
    """Return whether opening and saving a table can turn the written value into this cell.

    A spreadsheet makes 7 of 007, TRUE of true, Jan-24 of 2024-01, and ? of a letter that its code
    page lacks.
    """
    written, cell = typed_value(written), typed_value(cell)
    if cell in (written, written.encode("cp1252", "replace").decode("cp1252")):
        return True
    if _NUMBER.fullmatch(written) and _NUMBER.fullmatch(cell):
        is_rounded = "e" in cell.lower() or len(written) > _EXCEL_DIGITS
        return math.isclose(_number(written), _number(cell), rel_tol=1e-2 if is_rounded else 0)
    return cell in _BOOLEANS.get(written.lower(), ()) or _is_same_date(written, cell)


def is_resaved_score(written: str, cell: str) -> bool:
    """Return whether the cell is the written score, rounded to no fewer than two decimals."""
    if not (_NUMBER.fullmatch(written) and _NUMBER.fullmatch(number := cell.rstrip(" %"))):
        return written == cell
    shift = 2 * cell.endswith("%")
    decimals = len(number.replace(",", ".").partition(".")[2]) + shift
    tolerance = 1e-9 + (0.5 * math.pow(10, -decimals) if decimals >= 2 else 0)
    return abs(_number(written) - _number(number) / math.pow(10, shift)) <= tolerance


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _is_same_date(written: str, cell: str) -> bool:
    written, cell = written.lower(), cell.lower().removesuffix(" 00:00:00")
    if _LIKE_A_DATE.fullmatch(written) and _SERIAL.fullmatch(cell):
        day = _SERIAL_ZERO + timedelta(days=int(cell))
        return _date_parts(written) <= _date_parts(day.isoformat())
    if not (_LIKE_A_DATE.fullmatch(written) and _LIKE_A_DATE.fullmatch(cell)):
        return False
    is_respelt = written == cell or re.sub(r"\d+", "0", written) != re.sub(r"\d+", "0", cell)
    has_parts = _date_parts(written) <= _date_parts(cell)
    return is_respelt and has_parts and bool(_HAS_MONTH_OR_YEAR.search(cell))


def _date_parts(text: str) -> set[int]:
    parts = re.findall(_PART, text)
    return {int(part) % 100 if part.isdigit() else _MONTHS.index(part[:3]) + 1 for part in parts}
