"""Cleans text and metadata for storage. Text that is already clean is not copied."""

import math
import re
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # in a saved log, it would join the next word
_REPLACEMENTS = (("\0", ""), ("\r\n", "\n"), ("\r", "\n"), ("\f", "\n\n"))


def clean_text(text: str) -> str:
    """Return the text with Unix line ends, and without NULs, colour codes or lone surrogates."""
    if "\0" in text or "\r" in text or "\f" in text:
        for old, new in _REPLACEMENTS:
            text = text.replace(old, new)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def folded(text: str) -> str:
    """Return a form of the text that ignores spacing, case and how accents are composed."""
    return normalize("NFC", one_line(text)).casefold()


def clean_value(value: Any) -> Any:
    """Return the nearest value that strict JSON can hold."""
    if isinstance(value, str):
        return clean_text(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {clean_text(str(key)): clean_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_value(item) for item in value]
    return str(value)


def with_title(title: str | None, text: str) -> str:
    """Return the text with the title in front, unless it already starts with the title."""
    if not title or text.startswith(title):
        return text
    if folded(text.lstrip()[: 4 * len(title)]).startswith(folded(title)):
        return text
    return f"{title}\n\n{text}" if text else title


def parse_number(spelling: str) -> int | float | str:
    """Return a number if it prints back the same, and otherwise the text, as for 01234 or 1.10."""
    for kind in (int, float):
        try:
            if str(number := kind(spelling)) == spelling and spelling[-1].isdigit():
                return number
        except ValueError:
            continue
    return spelling
