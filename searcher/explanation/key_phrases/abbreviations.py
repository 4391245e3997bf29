"""Abbreviations that texts define, as in "large language models (LLMs)" or the other way round."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from index.text.language import Language
from index.text.phrases import MAX_PHRASE_TOKENS
from index.text.words import TOKEN, Shape, normalise, shape_of
from searcher.explanation.key_phrases.lemmas import lemma_of

MIN_AGREEMENT = 2 / 3  # of an abbreviation's definitions; with less, it is ambiguous
MAX_LETTERS = 6
REACH = 120  # characters before a bracket

_BRACKETED = re.compile(rf"\(([^()]{{2,{REACH}}})\)")


def abbreviations(texts: Iterable[str], language: Language) -> dict[str, tuple[str, ...]]:
    """From the lemma of each to the lemmas of its long form."""
    meanings = defaultdict[str, Counter[tuple[str, ...]]](Counter)
    for text in texts:
        for short, long in set(_definitions(text, language)):
            meanings[lemma_of(short, language)][tuple(lemma_of(w, language) for w in long)] += 1
    return {
        short: long
        for short, counts in sorted(meanings.items())
        for long, count in counts.items()
        if count >= MIN_AGREEMENT * counts.total()
    }


def is_abbreviation(token: str) -> bool:
    letters = token.removesuffix("s")
    return 2 <= len(letters) <= MAX_LETTERS and letters.isalpha() and letters[-1].isupper()


def _definitions(text: str, language: Language) -> Iterator[tuple[str, tuple[str, ...]]]:
    for bracket in _BRACKETED.finditer(text):
        before, inside = text[max(bracket.start() - REACH, 0) : bracket.start()], bracket[1]
        if is_abbreviation(inside):
            if long := _long_form(inside, TOKEN.findall(before), language):
                yield inside, long
        elif is_abbreviation(short := before.rstrip().rpartition(" ")[2]):
            words = TOKEN.findall(inside)
            if words and len(_long_form(short, words, language)) == len(words):
                yield short, tuple(words)


def _long_form(short: str, tokens: list[str], language: Language) -> tuple[str, ...]:
    """The last tokens, if their initials spell the abbreviation. Stop words need have no letter."""
    letters = list(normalise(short.removesuffix("s")))
    for taken, token in enumerate(reversed(tokens[-MAX_PHRASE_TOKENS:]), 1):
        if shape_of(token) >= Shape.PAUSE:
            break
        if normalise(token)[:1] == letters[-1]:
            letters.pop()
        elif taken == 1 or language.stem(token):
            break
        if not letters:
            return tuple(tokens[-taken:]) if language.stem(token) else ()
    return ()
