"""Splits compounds into their words, so that "Vertrag" finds "Mobilfunkvertrags".

As in Koehn and Knight (2003), a word is split if its parts are commoner than it is.
"""

import re
import struct
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, entry_rows, hash64, joined, to_offsets
from index.base.files import ArrayFile, bundled
from index.text.bags import Bags
from index.text.language import Language
from index.text.tokens import SpellingCache, word_key
from index.text.words import lower_case

ENDINGS = {
    "da": ("s", "e", "en", "et", "er", "erne"),
    "de": ("s", "e", "n", "en", "es"),
    "fi": ("n", "t"),
    "nl": ("s", "e", "en"),
    "no": ("s", "e", "en", "et", "er", "ene"),
    "sv": ("s", "en", "et", "er", "ar", "na"),
}
"""The languages that write compounds as one word, and what may follow a part in each."""
FREQUENCIES, FORMAT = ("compounds", "frequencies.arrays"), 1
MIN_PART = 4  # letters; shorter words turn up inside others by chance
MIN_LONE_HEAD = 6  # So long a last part counts even if what comes before it is unknown.
ENDING_COST = 10  # A word is taken to be ten times as rare with an ending: not "Gelds-trafe".

_PART = np.dtype([("compound", "<i8"), ("part", "<i8")])  # the keys of their stems
_SUFFIX = re.compile("(?:schaft|schap|skab|skap|haft|lich|isch|tion|ring|lose|fach)(?:e[mnrst]?)?")


def with_parts(texts: Sequence[str], words: Bags, language: Language) -> Bags:
    """Return the bags of the texts' words, with the parts of their compounds added.

    A part has its compound's position, and a count of 0, as the text does not have it as a word.
    """
    if language.code not in ENDINGS:
        return words
    found = [_find_parts(text, language) for text in texts]
    positions = [
        words.firsts[start:end][words.terms[start:end].searchsorted(own["compound"])]
        for own, (start, end) in zip(found, pairwise(words.offsets), strict=True)
    ]
    owners = entry_rows(to_offsets([*map(len, found)]))
    stems = joined([own["part"] for own in found], np.int64)
    parts = Bags.count(len(texts), owners, stems, 0 * owners, joined(positions, np.uint8))
    return Bags.sum(words, parts)


def part_stems(text: str, language: Language) -> list[int]:
    """Return the key of the stem of each part of each compound in the text."""
    stems: list[int] = _find_parts(text, language)["part"].tolist()
    return stems


def _find_parts(text: str, language: Language) -> Array:
    packed = _parts_in(language).packed(text) if language.code in ENDINGS else b""
    return np.frombuffer(packed, _PART)


def split_compound(word: str, code: str) -> list[str]:
    """Return a lower-case word's parts, and their parts in turn. Most words have none.

    >>> split_compound("krankenversicherung", "de")
    ['kranken', 'versicherung']
    """
    if len(word) < 2 * MIN_PART or not word.isalpha():
        return []
    known, lone = [], []
    for at in range(MIN_PART, len(word) - MIN_PART + 1):
        if not _SUFFIX.fullmatch(word, at) and (head := _frequency(word[at:], code)):
            if modifier := _frequency(word[:at], code):
                known.append((head + modifier, at))
            elif len(word) - at >= MIN_LONE_HEAD:
                lone.append(at)
    whole = _frequency(word, code)
    if known and max(known)[0] > 2 * whole:
        at = max(known)[1]
    elif lone and not whole:
        at = lone[0]
    else:
        return []
    parts = word[:at], word[at:]
    inner = (each for part in parts for each in split_compound(part, code))
    return [*(part for part in parts if _frequency(part, code)), *inner]


def _frequency(word: str, code: str) -> int:
    """Return a word's Zipf frequency in tenths, or 0 if it is unknown even without its ending."""
    table = _frequencies(code)
    bare = (word.removesuffix(ending) for ending in ENDINGS[code] if word.endswith(ending))
    levels = (table.get(word_key(each.casefold()), 0) for each in bare)
    return table.get(word_key(word.casefold())) or max(max(levels, default=0) - ENDING_COST, 0)


@cache
def _frequencies(code: str) -> dict[int, int]:
    file = ArrayFile.read(bundled(*FREQUENCIES))
    return dict(zip(file[f"{code}.keys"].tolist(), file[f"{code}.levels"].tolist(), strict=True))


@cache
def _parts_in(language: Language) -> SpellingCache:
    return SpellingCache(partial(_pack_parts, language))


def _pack_parts(language: Language, token: str) -> bytes:
    if not (whole := language.stem(token)):
        return b""
    stems = filter(None, map(language.stem, split_compound(lower_case(token), language.code)))
    return b"".join(struct.pack("<qq", hash64(whole), hash64(stem)) for stem in stems)
