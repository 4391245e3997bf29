"""Reduces words to lemmas, so that a key phrase matches its inflections.

Porter's stems would make one phrase of "generic function" and "generator function", so English
only loses its plurals. Other languages inflect more, and use their stems.
"""

import re
import struct
from functools import cache

import numpy as np

from index.base.arrays import Ints, hash64
from index.text.language import ENGLISH, Language
from index.text.stop_words import STOP_WORDS
from index.text.tokens import SpellingCache, mark_block_ends
from index.text.words import normalise

# A singular loses its e too, since "caches" and "patches" do not show which of them has one.
# "Status" is no plural, but "GPUs" is.
_ENDING = re.compile(
    r"(?<=..)(?:(ies?)|(?:(?<=[sxz])|(?<=[cs]h))es?|(?<![su])(?<!si)s|(?<=^[^aeiou]{2}u)s)$"
)
_NOT_PLURALS = STOP_WORDS | {"news", "https", "ios", "aids", "alias", "bias", "canvas", "gas"}


def lemma_of(token: str, language: Language, normalised: str | None = None) -> str:
    word = normalised or normalise(token)
    if language.code != ENGLISH.code:
        return language.stem(token) or word or token
    if not word.endswith(("s", "e")) or word in _NOT_PLURALS:
        return word or token
    return _ENDING.sub(lambda ending: "y" if ending[1] else "", word)


def regular_forms(token: str, language: Language) -> list[str]:
    """Return the normalised words that share this token's lemma by rule alone."""
    lemma = lemma_of(token, language)
    guesses = [lemma + ending for ending in ("", "s", "e", "es")]
    guesses += [lemma[:-1] + ending for ending in ("ie", "ies")]
    regular = [word for word in guesses if language == ENGLISH and lemma_of(word, ENGLISH) == lemma]
    return [normalise(token), *regular]


def lemma_keys(text: str, language: Language) -> Ints:
    """Return the key of each token's lemma. A sentence end is added last, as in `Tokens`."""
    return np.frombuffer(_keys_in(language).packed(f"{mark_block_ends(text)} ¶"), "<i8")


def find_sequence(keys: Ints, wanted: Ints) -> Ints:
    """Return each place at which a text's `lemma_keys` have the wanted ones in a row."""
    starts = np.arange(max(len(keys) - len(wanted), 0))
    for step, key in enumerate(wanted.tolist()):
        starts = starts[keys[starts + step] == key]
    return starts


@cache
def _keys_in(language: Language) -> SpellingCache:
    return SpellingCache(lambda token: struct.pack("<q", hash64(lemma_of(token, language))))
