"""Parses numbers as people and spreadsheets write them: `12,50`, `CHF 1'200`, `(45 %)`."""

import re

import regex

DECIMAL_POINT, DECIMAL_COMMA = "decimal point", "decimal comma"
MAX_NUMBER_LENGTH = 60

# Any three capitals would also take the ticket `ABC 123` for money.
_CODES = """USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|RUB|TRY
    |KRW|SGD|HKD|ILS|AED"""
_CURRENCY = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{_CODES}|kr\.?|Fr\.|Rs\.?|zł|Kč|Ft)"
_AMOUNT = regex.compile(
    rf"""(?P<sign>[-+−])?\ ?(?:(?P<currency>{_CURRENCY})\ ?)?(?P<sign>[-+−])?(?P<open>\()?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’\ ]*[0-9])?)(?P<exponent>[eE][-+]?[0-9]{{1,3}})?(?:[.,][-–])?
    \ ?(?:%|{_CURRENCY})?(?(open)\))(?P<sign>-)?""",
    regex.VERBOSE,
)


def _digits_pattern(decimal: str, separator: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?P<mark>[{separator}'’ ])\d{{3}}(?:(?P=mark)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}" if separator == "," else "(?!)"
    return re.compile(rf"(?P<whole>\d*|{thousands}|{lakhs})(?:[{decimal}](?P<fraction>\d+))?")


_DIGITS = {DECIMAL_POINT: _digits_pattern(".", ","), DECIMAL_COMMA: _digits_pattern(",", ".")}


def read_number(text: str) -> dict[str, str]:
    """Return the number, spelt plainly, under each decimal mark with which the text is valid.

    `12,50` has one reading, `1,234` has two that differ, and `15` has two that agree.
    """
    if len(text) > MAX_NUMBER_LENGTH:
        return {}
    text = " ".join(text.split())  # Spreadsheets group digits with no-break spaces.
    is_bracketed = text.startswith("(") and text.endswith(")")  # Accountants write a loss so.
    amount = _AMOUNT.fullmatch(text[1:-1] if is_bracketed else text)
    if not amount or len(signs := amount.captures("sign")) > 1:
        return {}
    sign = "-" if is_bracketed or amount["open"] or signs not in ([], ["+"]) else ""
    readings = {}
    for convention, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(amount["digits"]):
            whole = re.sub(r"\D", "", digits["whole"]) or "0"
            fraction = f".{digits['fraction']}" if digits["fraction"] else ""
            readings[convention] = f"{sign}{whole}{fraction}{amount['exponent'] or ''}"
    if DECIMAL_POINT in readings and amount["currency"] in ("$", "£", "¥") and "," in text:
        return {DECIMAL_POINT: readings[DECIMAL_POINT]}  # $1,234 is never a dollar and a bit.
    return readings
