"""Chooses which of the words that two documents share are worth showing."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, filterfalse

import numpy as np

from index.analysis.batch import Batch
from index.analysis.pieces import is_unspaced
from index.base.arrays import Ints, Mask, are_among
from index.text.language import ENGLISH, Language
from index.text.tokens import Tokens, spellings
from index.text.words import without_elision
from searcher.explanation.key_phrases.lemmas import lemma_of
from searcher.explanation.key_phrases.lexicon import (
    MAGNITUDES,
    VAGUE,
    are_adverbs,
    can_be_nouns,
    general_idf,
)
from searcher.explanation.key_phrases.reading import segment_words
from searcher.explanation.shown_concepts import ShownConcepts, in_passing

MAX_WORDS = 8
MAX_CANDIDATES = 5 * MAX_WORDS
MAX_UNIT_LENGTH = 6  # As in "tonnes". A longer word after a number is the thing counted.
MAX_TYPED = 20  # words
MIN_WORD_KEYNESS = -1.2  # This is lower than a phrase needs, since some hits share only words.
RARE_IDF = 4.0  # A word that is commoner in Wikipedia must be a noun, and not said in passing.
RARE_SHARE = 0.01  # A word from code or an address is shown only if so few documents have it.

_POSSESSIVE = re.compile("['’]s$")
_SLIGHT = re.compile(r".|[\d.,]{,4}|www|https?|com|org")
_WITHIN_A_SENTENCE = re.compile(r"(?<=[\w,] )\w+")
_AMOUNT = re.compile("|".join([r"[\d.,]*\d", *MAGNITUDES]))


def shared_words(
    stems: Ints, a: Batch, b: Batch, prose: Sequence[str], shown: ShownConcepts
) -> list[str]:
    """Return the best of the shared `stems`, in order, as the first text spells them."""
    knowledge, text, language = shown.knowledge, a.texts[0], a.language_of()
    ours, theirs = (bags.terms[in_passing(bags)] for bags in (a.whole.words, b.whole.words))
    is_chance = are_among(stems, ours) & are_among(stems, theirs)
    stems = stems[~is_chance | (knowledge.idf("words", stems) >= RARE_IDF)]
    stop_words = shown.profile.languages.stop_words
    if is_typed(a):
        words, _ = _spelt(stems, text, language)
        if any(map(is_unspaced, words)):
            words = [*filterfalse(is_unspaced, words), *_unspaced_words(stems, text, language)]
        return ([*compress(words, ~_are_vague(words, language, stop_words))] or words)[:MAX_WORDS]

    stems = shown.distinctive(stems, "words")
    stems = stems[shown.keyness(stems, a, b, "words") >= MIN_WORD_KEYNESS]
    stems = stems[_are_in_prose_or_rare(stems, prose, (language, b.language_of()), shown)][
        :MAX_CANDIDATES
    ]
    words, is_unit = _spelt(stems, text, language)
    is_reason = ~is_unit & ~_are_vague(words, language, stop_words)
    if language == ENGLISH:
        is_noun = can_be_nouns(words) | _are_names(words, text)
        is_reason &= is_noun | (general_idf(words, knowledge) >= RARE_IDF)
    reasons = filterfalse(is_unspaced, compress(words, is_reason))  # Those are single characters.
    return [*filterfalse(_SLIGHT.fullmatch, reasons)][:MAX_WORDS]


def is_typed(document: Batch) -> bool:
    """Return whether the text is as short as a typed query, in which every word matters."""
    return len(document.whole.words.terms) <= MAX_TYPED


def _are_in_prose_or_rare(
    stems: Ints, prose: Sequence[str], languages: Sequence[Language], shown: ShownConcepts
) -> Mask:
    """Return whether each stem is in the prose of both texts, or rare in the collection."""
    ours, theirs = (
        Tokens.from_texts([text], language).words.terms
        for text, language in zip(prose, languages, strict=True)
    )
    is_in_prose = are_among(stems, ours) & are_among(stems, theirs)
    if (snapshot := shown.snapshot) is None:
        return is_in_prose
    is_rare = snapshot.frequencies("words", stems) <= max(RARE_SHARE * len(snapshot), 2)
    return is_in_prose | is_rare


def _unspaced_words(stems: Ints, text: str, language: Language) -> list[str]:
    """Return the text's words in scripts without spaces whose terms are all among the stems."""
    words = [*filter(is_unspaced, dict.fromkeys(segment_words(text, language)))]
    bags = Tokens.from_texts(words, language).words
    shared = np.bincount(bags.owners, are_among(bags.terms, stems), len(bags))
    return [*compress(words, (shared > 0) & (shared == bags.sizes))]


def _are_vague(words: Sequence[str], language: Language, stop_words: Iterable[str]) -> Mask:
    """Return whether each word could be said of any subject, as "years" and "usually" can.

    The user's own `stop_words` count as such.
    """
    unwanted = {lemma_of(word, language) for word in stop_words}
    is_vague: Mask = np.array([lemma_of(word, language) in unwanted for word in words], bool)
    if language == ENGLISH:
        is_vague |= np.array([word in VAGUE for word in words], bool) | are_adverbs(words)
    else:
        is_vague |= np.array([*map(language.is_vague, words)], bool)
    return is_vague


def _are_names(words: Sequence[str], text: str) -> Mask:
    """Return whether the text always capitalises each word in the middle of a sentence."""
    within = set(_WITHIN_A_SENTENCE.findall(text))
    return np.array([word.title() in within and word not in within for word in words], bool)


def _spelt(stems: Ints, text: str, language: Language) -> tuple[list[str], Mask]:
    """Return each stem's first spelling in the text, and whether it is a unit.

    A unit is a short word that always follows an amount. CJK bigrams have no token, and are left
    out.
    """
    token_stems, written = Tokens.from_texts([text], language).stems, spellings(text)
    places = [found for stem in stems if len(found := (token_stems == stem).nonzero()[0])]
    is_unit = [all(at and _AMOUNT.fullmatch(written[at - 1]) for at in each) for each in places]
    words = [_POSSESSIVE.sub("", without_elision(written[each[0]]).lower()) for each in places]
    return words, np.array(is_unit, bool) & (np.array([*map(len, words)]) <= MAX_UNIT_LENGTH)
