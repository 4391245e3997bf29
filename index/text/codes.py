"""Codes, such as ticket keys, DOIs, and phone and part numbers, whose separators do not count."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

MIN_LENGTH = 5  # digits. In a shorter number a separator matters: 3.5 is not 35
MIN_DIGITS_IN_TEXT = 3  # with fewer it is a word, such as COVID-19
MAX_LENGTH_IN_TEXT = 34  # letters and digits, as in the longest IBAN
MAX_WORDS = 2  # groups of letters alone. With more, it is a headline in capitals
MIN_PHONE_DIGITS = 9  # with the country's code

_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi:? ?)?(10\.\d+/\S+)", re.IGNORECASE)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DIGIT = re.compile(r"\d")
_ENOUGH_DIGITS = re.compile(r"\D*+\d" * MIN_DIGITS_IN_TEXT)
_SEPARATOR = r"(?:[-./ \u00a0\u202f\u2011\u2013]|\) ?| ?\()"
_GROUPS = re.compile(rf"[+0-9A-Z](?<!\w.)[0-9A-Z]*+(?:{_SEPARATOR}[0-9A-Z]++(?!\w))++")
"""Groups of capitals and digits. It starts with a set of characters, which is quick to scan for."""
_DIGIT_GROUPS = re.compile(rf"(?<![\w-])\+?\d++(?:{_SEPARATOR}\d++(?!\w))++")
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d).*|\d\d?([-/.])\d\d?\2\d{2}(\d\d)?(\s.*)?"
    r"|(19|20)\d\d[-–/]\d{2,4}|\d+[.,]\d+"
)


def code_key(text: str) -> str:
    """Return the form that all spellings of a code share: `AB-12 34` gives `ab1234`.

    A text that is no code, such as a word or a short number, loses only its case and a leading #.
    """
    if doi := _DOI.fullmatch(text):
        text = unquote(doi[1])
    compact = _NOT_ALPHANUMERIC.sub("", text).casefold()
    is_code = len(compact) >= MIN_LENGTH if compact.isdigit() else _DIGIT.search(compact)
    return compact if is_code else text.casefold().removeprefix("#")


def code_keys(text: str) -> list[str]:
    """Return a code's key and, for a phone number with a country's code, the national forms."""
    key = code_key(text.replace("(0)", ""))
    if not (text.startswith("+") and key.isdigit() and len(key) >= MIN_PHONE_DIGITS):
        return [key]
    return [key, *(trunk + key[country:] for country in (1, 2, 3) for trunk in ("", "0"))]


def looks_like_code(text: str) -> bool:
    """Return whether a text is a code by its shape alone, and not words, a date or an amount."""
    if not _ENOUGH_DIGITS.match(text) or _DATE_OR_AMOUNT.fullmatch(text):
        return False
    words = [part for part in text.split() if part.isalpha()]
    return (
        len(words) <= MAX_WORDS
        and all(map(str.isupper, words))
        and MIN_LENGTH <= len(_NOT_ALPHANUMERIC.sub("", text)) <= MAX_LENGTH_IN_TEXT
    )


def find_codes(text: str) -> Iterator[str]:
    """Yield the codes that a text spells with separators. One without any is an ordinary word."""
    for run in filter(_ENOUGH_DIGITS.match, _GROUPS.findall(text)):
        if len(run) <= MIN_LENGTH:  # It has a separator too.
            continue
        # A space may join a code's groups, or part it from the next word: TEL 020 7946 0321.
        spellings = dict.fromkeys([run, *_DIGIT_GROUPS.findall(run), *run.split()])
        yield from (each for each in spellings if not each.isalnum() and looks_like_code(each))
