"""Pairs abbreviations with their long forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from index.base.arrays import Mask, hash64
from index.text.language import Language
from index.text.phrases import MAX_PHRASE_TOKENS
from index.text.words import TOKEN, Shape, normalise, word_shape
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.lemmas import lemma_of

MIN_CAPITALS = 0.8  # An abbreviation that is in capitals less often is also an ordinary word.
MIN_AGREEMENT = 2 / 3  # An abbreviation is ambiguous if fewer of its definitions agree.
MAX_LETTERS = 6
MIN_GUESSED_LETTERS = 3
GUESSED_TOKENS = 300  # Among more, some words would have the right initials by chance.
REACH = 120  # characters before a bracket

_BRACKETED = re.compile(rf"\(([^()]{{2,{REACH}}})\)")


def find_long_forms(corpus: Corpus) -> dict[int, list[int]]:
    """Map the key of each abbreviation to the keys of the lemmas that it stands for."""
    usual = set(corpus.keys[_are_abbreviations(corpus)].tolist())
    unwanted = set(corpus.keys[corpus.is_unwanted].tolist())
    return {
        hash64(short): [*map(hash64, long)]
        for language in corpus.languages
        for short, long in abbreviations(corpus.texts_in(language), language).items()
        if hash64(short) in usual and unwanted.isdisjoint(map(hash64, (short, *long)))
    }


def guess_long_forms(corpus: Corpus) -> dict[int, list[int]]:
    """Map each abbreviation that only one of two texts has to words with its initials in the other.

    Only the texts' openings are read. The keys are those of `find_long_forms`.
    """
    is_short, guessed = _are_abbreviations(corpus), {}
    texts = [np.arange(*corpus.offsets[at : at + 2]) for at in (0, 1)]
    for ours, theirs in texts, texts[::-1]:
        ours, opening = ours[:GUESSED_TOKENS], theirs[:GUESSED_TOKENS]
        if not len(shorts := ours[is_short[ours]]):
            continue
        words = zip(corpus.numbers[opening].tolist(), corpus.is_content[opening], strict=True)
        initials = "".join(
            corpus.words[at][:1] or " " if is_content else " " for at, is_content in words
        )
        for at in shorts.tolist():
            letters = normalise(corpus.tokens[corpus.numbers[at]].removesuffix("s"))
            start = initials.find(letters) if len(letters) >= MIN_GUESSED_LETTERS else -1
            if start >= 0 and corpus.keys[at] not in corpus.keys[theirs]:
                long_form = opening[start : start + len(letters)]
                guessed[int(corpus.keys[at])] = corpus.keys[long_form].tolist()
    return guessed


def abbreviates(token: str, words: Sequence[str], language: Language) -> bool:
    """Return whether the token is an abbreviation of exactly these words."""
    return is_abbreviation(token) and 0 < len(words) == len(_long_form(token, words, language))


def _are_abbreviations(corpus: Corpus) -> Mask:
    """Return whether each token is an abbreviation, and is usually written as one."""
    is_short = corpus.each_token([*map(is_abbreviation, corpus.tokens)])
    shares = np.bincount(corpus.lemmas, is_short) / np.bincount(corpus.lemmas)
    is_usual: Mask = is_short & (shares[corpus.lemmas] >= MIN_CAPITALS)
    return is_usual


def abbreviations(texts: Iterable[str], language: Language) -> dict[str, tuple[str, ...]]:
    """Map the lemma of each abbreviation that the texts define to the lemmas of its long form.

    A definition looks like "large language models (LLMs)", or the other way round.
    """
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
            if abbreviates(short, words, language):
                yield short, tuple(words)


def _long_form(short: str, tokens: Sequence[str], language: Language) -> tuple[str, ...]:
    """Return the last tokens if their initials spell the abbreviation, or else nothing.

    A stop word need not have a letter in the abbreviation.
    """
    letters = list(normalise(short.removesuffix("s")))
    for taken, token in enumerate(reversed(tokens[-MAX_PHRASE_TOKENS:]), 1):
        if word_shape(token) >= Shape.PAUSE:
            break
        if normalise(token)[:1] == letters[-1]:
            letters.pop()
        elif taken == 1 or language.stem(token):
            break
        if not letters:
            return tuple(tokens[-taken:]) if language.stem(token) else ()
    return ()
