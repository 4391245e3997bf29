"""Numbers the distinct spellings of a corpus, and finds the words of scripts without spaces."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from index.text.language import Language
from index.text.tokens import is_plain_word
from index.text.words import TOKEN, Shape, word_shape

HYPHENS = "-‐‑"
SYMBOL = "|"  # This replaces a non-token such as = or /, so that no phrase spans it.
_GAPS_AND_TOKENS = regex.compile(f"({TOKEN.pattern})", TOKEN.flags).split


class Spelling(NamedTuple):
    """A token as it is written in one language."""

    language: Language
    spelling: str
    """The token, after the space or hyphen that joins it to the one before."""
    word: str = ""
    """The word that the token is a character of, in a script without spaces."""
    is_inner: bool = False
    """Whether another character of that word comes before it."""


Written = tuple[str] | tuple[str, str, bool]
"""A `Spelling` without its language."""


class Numbering(dict[Written, bytes]):
    """A cache that maps one language's spellings to their packed positions in a shared list."""

    def __init__(self, language: Language, spellings: list[Spelling]) -> None:
        self._language, self._spellings = language, spellings

    def __missing__(self, written: Written) -> bytes:
        number = self[written] = len(self._spellings).to_bytes(4, "little")
        self._spellings.append(Spelling(self._language, *written))
        return number


class Reader(dict[str, bytes]):
    """A cache that maps a string without spaces to the packed numbers of its tokens' spellings."""

    def __init__(self, language: Language, spellings: list[Spelling]) -> None:
        """Read in one language, and append each new spelling to `spellings`."""
        self._language, self._numbers = language, Numbering(language, spellings)

    def packed(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.split()))

    def __missing__(self, chunk: str) -> bytes:
        numbers = self._numbers
        if is_plain_word(chunk):
            packed = numbers[(f" {chunk}",)]
        elif chunk[-1] in ",.:;)" and len(chunk) > 4 and is_plain_word(chunk[:-1]):
            packed = self[chunk[:-1]] + numbers[(chunk[-1],)]  # a word and a stop
        else:
            packed = b"".join(map(numbers.__getitem__, _read_chunk(chunk, self._language)))
        self[chunk] = packed
        return packed


def _read_chunk(chunk: str, language: Language) -> Iterator[Written]:
    parts, offset = _GAPS_AND_TOKENS(chunk), 0
    words: list[tuple[str, bool]] = []
    for at in range(1, len(parts), 2):
        gap, token, is_first = parts[at - 1], parts[at], at == 1
        start, offset = offset + len(gap), offset + len(gap) + len(token)
        if gap and (is_first or gap not in HYPHENS):
            yield (SYMBOL,)
            gap = ""
        spelling = (" " if is_first else gap) + token
        if not token.isascii() and word_shape(token) == Shape.UNSPACED:
            words = words or _segment(chunk, language)
            yield spelling, *words[start]
        else:
            yield (spelling,)
    if parts[-1]:
        yield (SYMBOL,)


def segment_words(text: str, language: Language) -> list[str]:
    """Cut a text into words and what lies between them, by ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    return [*WordBreaker(text.encode(errors="replace").decode(), language.code)]


def _segment(chunk: str, language: Language) -> list[tuple[str, bool]]:
    """Return each character's word, and whether the character is not the first of it."""
    return [(word, at > 0) for word in segment_words(chunk, language) for at in range(len(word))]
