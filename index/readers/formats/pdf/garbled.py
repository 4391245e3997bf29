"""Tells whether a page's text layer is rubbish, as when its fonts do not name their glyphs."""

from unicodedata import normalize

import regex

SAMPLE_LENGTH = 600
MIN_CHARACTERS = 40  # Fewer are too few to judge.

MIN_WORD_SHARE = 0.5
"""The share of a text's characters, numbers and spaces aside, that must lie in likely words."""

MIN_UNNAMED_SHARE = 0.1
"""A text without words is beyond doubt rubbish if this share of its glyphs have no character."""

_UNNAMED = regex.compile(r"[\0\1\3-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd\p{Co}]")
_IGNORED = regex.compile(r"(?<![^ \r\n])\p{P}?\d[\d\p{P}]*+(?![^ \r\n])|([.·_=*-] ?)\1{2,}+")
_TOKEN = regex.compile(r"[^ \t\r\n\xa0\x02\ufffe]+")
_PART = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]+")
_ODD = regex.compile(r"(?i)^[^aeiouyæøœı]{3,}$|[b-df-hj-np-tv-xz]{6}|q[b-df-hj-np-tv-z]")


def is_doubtful(text: str) -> bool:
    """Return whether the text has few words. So has a page of formulas, which OCR can confirm."""
    tokens = _TOKEN.findall(_IGNORED.sub(" ", _sample(text)))
    length = sum(map(len, tokens))
    named = (token for token in tokens if len(_UNNAMED.findall(token)) <= 1)
    in_words = sum(len(part) for token in named for part in _PART.findall(token) if _is_word(part))
    return length >= MIN_CHARACTERS and in_words < MIN_WORD_SHARE * length


def is_unnamed(text: str) -> bool:
    """Return whether many of the text's glyphs have no character."""
    sample = _sample(text)
    return len(_UNNAMED.findall(sample)) >= MIN_UNNAMED_SHARE * len(sample)


def _sample(text: str) -> str:
    start = max(0, len(text) - SAMPLE_LENGTH) // 2
    return text[start : start + SAMPLE_LENGTH]


def _is_word(letters: str) -> bool:
    if letters.isascii():
        return not _ODD.search(letters)
    if not _LATIN.fullmatch(letters):
        return True
    # Another alphabet that was decoded as Latin-1 has accents on every letter.
    is_plausible = len(letters) <= 3 or any(map(str.isascii, letters))
    return is_plausible and not _ODD.search(normalize("NFKD", letters))
