"""Suggests the collection's nearest spelling for each word of a query that no document has.

The index holds only hashes of stems. So the spellings are read from the stored texts when a word
is first found to be missing, and cached until the collection changes.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from string import punctuation

import numpy as np

from index.base.arrays import Array, hash64
from index.text.words import TOKEN, lower_case, normalise
from searcher.search.ranking import Ranker

MAX_QUERY_LENGTH = 300  # characters. A longer text was pasted, and always has some new word
MIN_LETTERS = 4  # a shorter word is one edit away from dozens
TWO_EDITS_FROM = 7  # letters; a shorter word gets one
MAX_STRING_LENGTH = 40  # characters between spaces. A longer string is an address or encoded data
MAX_CHARACTERS = 100_000_000  # how much of the collection is read: about ten seconds' worth


def did_you_mean(ranker: Ranker, text: str) -> str | None:
    """Return the text with its unknown words corrected, or None if none could be."""
    if len(text) > MAX_QUERY_LENGTH:
        return None
    speller = _Speller(ranker)
    corrected: str = TOKEN.sub(lambda token: speller.correct(token[0]), text)
    return None if corrected == text else corrected


class _Speller:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker, self._snapshot = ranker, ranker.snapshot

    def correct(self, token: str) -> str:
        word, stem = normalise(token), self._snapshot.knowledge.language.stem(token)
        if stem is None or len(word) < MIN_LETTERS or not word.isalpha():
            return token
        if self._snapshot.frequencies("words", np.array([hash64(stem)], np.int64)).any():
            return token
        from rapidfuzz.distance import OSA  # in which two swapped letters are one edit
        from rapidfuzz.process import extractOne

        words, spellings = self._vocabulary
        edits = 1 + (len(word) >= TWO_EDITS_FROM)
        nearest = extractOne(word, words, scorer=OSA.distance, score_cutoff=edits)
        if nearest is None or nearest[0] == word or not self._ranker.misses_every_word(token):
            return token
        return spellings[nearest[2]]

    @cached_property
    def _vocabulary(self) -> tuple[list[str], list[str]]:
        kept = self._snapshot.cached(
            "spellings 1", lambda: _read_vocabulary(self._snapshot.texts())
        )
        words, spellings = (kept[n].tobytes().decode().split("\n") for n in ("words", "spellings"))
        return words, spellings


def _read_vocabulary(texts: Iterable[str]) -> dict[str, Array]:
    """Return the normalised words and their spellings, as two arrays of UTF-8 lines.

    The commonest word comes first, so that it wins a tie.
    """
    strings, characters = Counter[str](), 0
    for text in texts:
        strings.update(text.lower().split())  # far quicker than tokenising it
        if (characters := characters + len(text)) > MAX_CHARACTERS:
            break
    counts = Counter[str]()
    for string, count in strings.items():
        bare = string.strip(punctuation)
        if bare.isascii() and bare.isalpha():  # most are, and need no tokeniser
            counts[bare] += count
        elif len(bare) <= MAX_STRING_LENGTH:
            for token in TOKEN.findall(bare):
                counts[token] += count
    spelt: dict[str, str] = {}
    for token in sorted(sorted(counts), key=counts.__getitem__, reverse=True):
        if (word := normalise(token)).isalpha():
            spelt.setdefault(word, lower_case(token))
    lines = {"words": [*spelt], "spellings": [*spelt.values()]}
    return {name: np.frombuffer("\n".join(own).encode(), np.uint8) for name, own in lines.items()}
