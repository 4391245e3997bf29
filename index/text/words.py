"""What one token is: its folded form, its stem, its shape, and the integers that stand for them."""

import threading
import unicodedata
from enum import IntEnum

import regex
from Stemmer import Stemmer

from index.text.stopwords import STOP_WORDS

MAX_TOKEN_LENGTH = 80
"""A longer run of letters is read as several tokens, so nothing is dropped."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}{{1,{MAX_TOKEN_LENGTH}}}"

TOKEN = regex.compile(
    rf"""
      (?:[A-Za-z]\.){{2,9}} | (?:[A-Z]|St|Mt|Mr|Mrs|Dr)\.  # dots that end no sentence
    | \d{{1,20}}(?:[.,]\d{{1,20}}){{1,9}}
    | [CF](?:\+\+|\#)
    | {_RUN}(?:['’&]{_RUN}){{0,3}}
    | (?=[{_UNSPACED}])\X                                  # no spaces: a token a character
    | [.!?。！？]++ | ¶
    | [,;:()\[\]"“”|—，、]
    """,
    regex.VERBOSE | regex.VERSION1,
)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
_IS_NUMBER = regex.compile(r"[\d.,]+").fullmatch
_ACCENTS_AND_JOINERS = regex.compile("[\u0300-\u036f\u00ad\u200c\u200d]")
_SENTENCE_ENDS = ".!?。！？¶"
_PAUSES = ',;:()[]"“”|—，、'


class Shape(IntEnum):
    """The kinds of token. The first three are letter cases, and index the anchors' statistics."""

    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    NUMBER = 3
    UNSPACED = 4
    PAUSE = 5
    SENTENCE_END = 6


class _Porter(threading.local):
    """A stemmer has state, so each thread has its own."""

    def __init__(self) -> None:
        self.stem = Stemmer("porter", 0).stemWord


_porter = _Porter()


def fold(token: str) -> str:
    """The token without case, accents, dots of abbreviation or a possessive ending."""
    if not token.isascii():
        decomposed = unicodedata.normalize("NFKD", token.replace("’", "'"))
        token = _ACCENTS_AND_JOINERS.sub("", decomposed)
    if token.endswith("."):
        token = token.replace(".", "")
    return token.casefold().removesuffix("'s")


def stem_of(token: str) -> str | None:
    """The Porter stem; None for punctuation and stop words."""
    folded = fold(token)
    if shape_of(token) >= Shape.PAUSE or not folded:
        return None
    if folded in STOP_WORDS:
        return None
    return _porter.stem(folded) if len(folded) > 2 else folded


def shape_of(token: str) -> Shape:
    if token[0] in _SENTENCE_ENDS:
        return Shape.SENTENCE_END
    if token[0] in _PAUSES:
        return Shape.PAUSE
    if token.islower():
        return Shape.LOWER
    if token[0].isupper():
        letters = token.removesuffix("'s").removesuffix("’s")
        return Shape.UPPER if len(letters) > 1 and letters.isupper() else Shape.CAPITALISED
    if _IS_NUMBER(token):
        return Shape.NUMBER
    return Shape.UNSPACED if _IS_UNSPACED(token) else Shape.LOWER
