"""The token pattern, and a token's folded form, normalised form and shape."""

import unicodedata
from enum import IntEnum

import regex

MAX_TOKEN_LENGTH = 80
"""A longer run of letters is read as several tokens, so nothing is dropped."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}{{1,{MAX_TOKEN_LENGTH}}}"

TOKEN = regex.compile(
    rf"""
      [一-鿿](?=[一-鿿])                                   # a short cut for most of Chinese
    | (?:[A-Za-z]\.){{2,9}} | (?:[A-Z]|St|Mt|Mr|Mrs|Dr)\.  # dots that end no sentence
    | \d{{1,20}}(?:[.,]\d{{1,20}}){{1,9}} | [vV]\d{{1,20}}(?:\.\d{{1,20}}){{1,9}}
    | [CcFf](?:\+\+|\#)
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
_ELISION = regex.compile(
    r"(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|co|da|de|ne|que|su)ll|quest|un)'(?=[^\W\d]{2}|[aày]$)"
)
_VERSION = regex.compile(r"v(?=\d+\.\d)")
_MARKS = regex.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u00ad\u200c\u200d]"  # й is a letter of its own
    "|[\u0591-\u05c7]|[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"  # Hebrew, Arabic
)
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıłøđðħŧŋəٱ", "iloddhtneا", strict=True)) | {"œ": "oe", "æ": "ae", "þ": "th"}
)
"""Plain forms of the letters that Unicode does not decompose into a letter and a mark."""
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


def fold(token: str) -> str:
    """Return the token without case, accents, dots of abbreviation or a possessive ending.

    Knowledge bases hold hashes of these forms, so they must never change. See `normalise`.
    """
    if not token.isascii():
        decomposed = unicodedata.normalize("NFKD", token.replace("’", "'"))
        token = _ACCENTS_AND_JOINERS.sub("", decomposed)
    if token.endswith("."):
        token = token.replace(".", "")
    return token.casefold().removesuffix("'s")


def lower_case(token: str) -> str:
    """Return the token in lower case with its accents, less an elided article or a version's v."""
    word = token.lower().replace("’", "'").removesuffix("'s")
    if prefix := _ELISION.match(word) if "'" in word else _VERSION.match(word):
        word = word[prefix.end() :]
    word = word.replace(".", "") if word.endswith(".") else word
    return word if word.isascii() else unicodedata.normalize("NFKC", word)


def without_elision(token: str) -> str:
    """Return the token less an elided article: `l'énergie` gives `énergie`. `L'Oréal` stays."""
    prefix = _ELISION.match(token.lower().replace("’", "'"))
    rest = token[prefix.end() :] if prefix else token
    return token if token[:1].isupper() and rest[:1].isupper() else rest


def normalise(token: str) -> str:
    """Return the form that all spellings of a word share, in any language: `Łódź` gives `lodz`."""
    if token.isascii() and token.isalnum():  # This fast path covers most tokens.
        return token.lower()
    word = lower_case(token)
    if word.isascii():
        return word
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", plain.translate(_PLAIN_LETTERS))


def split_words(text: str) -> list[str]:
    """Return the text's words as they are spelt, without punctuation."""
    return [token for token in TOKEN.findall(text) if word_shape(token) < Shape.PAUSE]


def word_shape(token: str) -> Shape:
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
