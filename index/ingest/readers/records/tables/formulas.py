"""The apostrophe that keeps a spreadsheet from running a CSV cell, put on and taken off."""

import re

_FORMULA = re.compile(r"'*\s*(?![-+]\d+(?:\.\d+)?(?:e-?\d+)?\Z)[-+=@－＋＝＠]")
"""A signed number is none. Apostrophes count in, so that escaping can always be undone."""


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
