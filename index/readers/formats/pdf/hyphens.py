"""Decides whether a hyphen at a line's end wraps a word or belongs to it ("drug-resistant")."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from index.knowledge.knowledge import Knowledge
from index.text.language import ENGLISH
from index.text.tokens import Tokens

RARE_IDF, COMMON_IDF = 7.5, 3.2
"""The idf limits of a rare and a common word.

A hyphen stays between two common words whose closed form is rare, as "longterm" is.
"""

_WORD = re.compile(r"[^\W_]+")
_LAST_WORD = re.compile(r"[^\W_]+$")
_COMPOUND = re.compile(r"(?<![^\W_])([^\W_]++)[-‐](?=([^\W_]+))")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw"})
_MAX_WORD_LENGTH = 60
_MIN_PART_LENGTH = 3
_WORDS_PER_ENGLISH_WORD = 100  # in English prose, one word in ten is "the", "and", "of" or "with"


class Hyphenation:
    """Resolves line-end hyphens by the document's own spelling, and then by Wikipedia's."""

    def __init__(self, lines: Iterable[str]) -> None:
        # Without the halves of wrapped words, which would pass for words themselves.
        text = re.sub(r"(?<![^\W_])[^\W_]++[-‐]\n[^\W_]*", " ", "\n".join(lines).lower())
        self._words = Counter(_WORD.findall(text))
        self._compounds = Counter(_COMPOUND.findall(text))
        english = sum(self._words[word] for word in ("the", "and", "of", "with"))
        self._may_be_english = english >= self._words.total() // _WORDS_PER_ENGLISH_WORD

    def ending(self, before: str, after: str) -> str:
        """Return what replaces the hyphen and line break between two lines: "", "-" or "- "."""
        first, second = _LAST_WORD.search(before[-_MAX_WORD_LENGTH:]), _WORD.match(after)
        if not first or not second:
            return "-" if first or before[-1:].strip() else "- "
        head, tail = first[0].lower(), second[0].lower()
        closed, hyphenated = self._words[head + tail], self._compounds[head, tail]
        if closed or hyphenated:
            return "" if closed >= hyphenated else "-"
        if head[-1].isdigit() or tail[0].isdigit():  # "COVID-19"
            return "- " if tail in _CONJUNCTIONS else "-"
        if first[0][-1].islower() and second[0][0].isupper():  # "anti-American"
            return "-"
        are_common = self._may_be_english and max(_idf(head), _idf(tail)) <= COMMON_IDF
        if _is_word(head + tail):
            return "-" if are_common and _idf(head + tail) >= RARE_IDF else ""
        if are_common and after.startswith("-", len(tail)):  # "day-to-day"
            return "-"
        if tail in _CONJUNCTIONS:  # "pre- and post-war"
            return "- "
        is_after_initials = first[0].isupper() and second[0].islower()  # "HIV-positive"
        return "-" if is_after_initials or self._are_words(head, tail) else ""

    def _are_words(self, head: str, tail: str) -> bool:
        """Return whether both halves are English words in a text that may be English.

        German closes its compounds, and its syllables can pass for rare English words.
        """
        if not self._may_be_english or min(len(head) + 1, len(tail)) < _MIN_PART_LENGTH:
            return False
        return _is_word(tail) and (head in self._words or _is_word(head))


def _is_word(word: str) -> bool:
    return _idf(word) < math.inf


def _idf(word: str) -> float:
    """Return the word's idf in Wikipedia: 0 for a stop word, and infinity for an unknown one."""
    if ENGLISH.stem(word) is None:
        return 0
    knowledge, terms = Knowledge.open(), Tokens.from_texts([word]).words.terms
    is_known = knowledge.directions("words", terms).any()
    return float(knowledge.idf("words", terms).max()) if is_known else math.inf
