"""Removes code, addresses, field labels and lines of figures, whose words name no subject."""

import re
from itertools import filterfalse

# A line belongs to a log or a table if this many of its words, and this share, have digits.
MIN_FIGURES = 4
MIN_FIGURE_SHARE = 0.4
MIN_CODE_WORDS, MIN_CODE_SHARE = 4, 0.25  # These are the same limits for words of code.

_CODE = re.compile(
    r"\w_\w|://|\\|/\w+/|\w=\S|<[/a-z]|[a-z]/\d|^--\w|\w::|:\w+:|@\w|(?<![\w.])[a-z]{2,}\.[a-z]{2}"
)
# Every match of `_CODE` has one of these, which are far quicker to look for.
_SIGN_OF_CODE = re.compile(r"[_/\\=<:@]|--|\.[a-z]")
_CODE_LINE = re.compile(r"\s*+>>> |\s.*(?: = |\w\(|[{}]|\s# |\bimport \w+$)")
_LABEL = re.compile(r"\n[>*\t -]{0,8}[A-Z][\w-]{1,20}(?: [\w/-]{1,20}){0,2}\*{0,2}:\*{0,2}(?=\s)")
_DIGIT = re.compile(r"\d")


def extract_prose(text: str) -> str:
    """Return the text's prose. A comma replaces each removed part, so that no phrase spans it.

    >>> extract_prose("Import spam.py from https://example.org into Node.js")
    'Import , from , into Node.js'
    >>> extract_prose("Call it so:\\n    eggs = spam(ham)")
    'Call it so:\\n,'
    >>> extract_prose("Slow: tabs\\nOperating system: Linux")
    'Slow: tabs\\n, Linux'
    """
    return "\n".join(map(_prose_in_line, _LABEL.sub("\n,", text).split("\n")))


def _prose_in_line(line: str) -> str:
    if _CODE_LINE.match(line):
        return ","
    words = line.split()
    unusual = [*filterfalse(str.isalpha, words)]
    enough = max(MIN_FIGURES, MIN_FIGURE_SHARE * len(words))
    if len(unusual) >= enough and sum(map(bool, map(_DIGIT.search, unusual))) >= enough:
        return ","
    if not _SIGN_OF_CODE.search(" ".join(unusual)):
        return line
    code = set(filter(_CODE.search, filter(_SIGN_OF_CODE.search, unusual)))
    if len(code) >= max(MIN_CODE_WORDS, MIN_CODE_SHARE * len(words)):
        return ","
    return " ".join("," if word in code else word for word in words) if code else line
