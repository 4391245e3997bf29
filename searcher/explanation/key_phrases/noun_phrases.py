"""Tells noun phrases from other collocations by the words around them, without a tagger."""

from functools import cached_property

import numpy as np

from index.base.arrays import Ints, Mask, to_offsets
from index.text.language import ENGLISH
from index.text.words import Shape
from searcher.explanation.key_phrases.collocations import Occurrences
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.lexicon import MAGNITUDES, VAGUE, word_set

MAX_VERB_SHARE = 0.35  # A phrase that has a verb's neighbours more often is a verb.
MAX_MODIFIER_SHARE = 0.75  # A content word follows a modifier such as "long-term" more often.
MAX_UNIT_SHARE = 0.5  # A unit such as "cubic feet" follows a number more often.
MAX_ATTRIBUTE_SHARE = 0.04  # Words such as "neue" and "seit" are in a greater share of texts.
MAX_SLIGHT_LENGTH = 5  # letters, as in "sowie" and "aussi"
FEW_TEXTS = 100  # This is added to the count of texts. Among few, any word has a large share.


_BEFORE_A_VERB = word_set(
    """to can cannot could may might must shall should will would not don't doesn't didn't can't
    won't i we you they he she it who which please"""
)
_AFTER_A_VERB = word_set(
    "a an the this these those its their our my your it them me us whether how"
)
_COMPANY_ENDINGS = word_set("co corp inc ltd plc")


class NounPhrases:
    """Recognises noun phrases, using rules for each language of the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._is_stop_word = corpus.is_word & ~corpus.is_content
        is_vague = np.where(corpus.is_in(ENGLISH), corpus.is_among(VAGUE), corpus.is_vague)
        self._is_vague = is_vague & ~corpus.follows_hyphen
        self._is_in = {language: corpus.is_in(language) for language in corpus.languages}

    def among(self, found: Occurrences) -> Mask:
        """Return whether each group seems to be a noun phrase."""
        by_language = {"en": self._english_faults, "de": self._german_faults}
        is_sound = np.ones(len(found.counts), bool)
        for language, is_own in self._is_in.items():
            faults = by_language.get(language.code, self._any_faults)(found)
            is_usual = found.share(is_own[found.starts]) >= 1 / len(self._is_in)
            is_sound &= ~(is_usual & np.logical_or.reduce(faults))
        return is_sound

    def are_vague(self, found: Occurrences) -> Mask:
        """Return whether each group's first or last word could be said of any subject."""
        return _mostly(found, self._is_vague[found.starts] | self._is_vague[found.ends - 1])

    def _any_faults(self, found: Occurrences) -> list[Mask]:
        """Flag the groups with several stop words, or a vague word alone or at an end.

        One stop word may link nouns, as in "taux de change".
        """
        starts, ends, is_slight = found.starts, found.ends, self._is_slight
        return [
            _mostly(found, _count_within(found, self._is_stop_word) > 1),
            _mostly(found, _count_within(found, self._is_vague) == ends - starts),
            _mostly(found, is_slight[starts] | is_slight[ends - 1]),
        ]

    @cached_property
    def _is_slight(self) -> Mask:
        """Whether each token is vague, and too short to be a noun such as "trabajo"."""
        corpus = self._corpus
        is_short = corpus.each_token([len(word) <= MAX_SLIGHT_LENGTH for word in corpus.words])
        return self._is_vague & is_short & (corpus.is_small | corpus.is_unspaced)

    def _german_faults(self, found: Occurrences) -> list[Mask]:
        """Flag the groups that end in a lower-case word, or start with a common one.

        German nouns have capitals.
        """
        corpus, starts = self._corpus, found.starts
        shares = corpus.document_frequencies[corpus.lemmas[starts]] / (len(corpus) + FEW_TEXTS)
        return [
            *self._any_faults(found),
            _mostly(found, corpus.is_small[found.ends - 1]),
            _mostly(found, corpus.is_small[starts] & (shares > MAX_ATTRIBUTE_SHARE)),
        ]

    def _english_faults(self, found: Occurrences) -> list[Mask]:
        corpus, starts, ends = self._corpus, found.starts, found.ends
        precedes_verb, follows_verb, follows_number, is_gap = self._english_tokens
        is_verbal = follows_verb[ends] | (precedes_verb[starts - 1] & corpus.is_small[starts])
        is_name = _mostly(found, corpus.shapes[starts] == Shape.CAPITALISED.value, 0.9)
        is_name &= _mostly(found, corpus.shapes[ends - 1] == Shape.CAPITALISED.value, 0.9)
        is_compound = _mostly(found, corpus.follows_hyphen[ends - 1])
        modifying = np.where(is_compound, MAX_MODIFIER_SHARE / 2, MAX_MODIFIER_SHARE)
        return [
            _mostly(found, _count_within(found, is_gap) > 0),
            _mostly(found, corpus.is_among(_COMPANY_ENDINGS)[ends - 1]),
            _mostly(found, is_verbal, MAX_VERB_SHARE),
            _mostly(found, ~corpus.can_be_nouns(ends - 1)) & ~is_name,
            self.are_vague(found) & ~(is_name & _mostly(found, ends - starts > 1)),  # but New York
            _mostly(found, follows_number[starts] & corpus.is_small[starts], MAX_UNIT_SHARE),
            (found.share(corpus.is_content[ends]) > modifying) & ~is_name,
        ]

    @cached_property
    def _english_tokens(self) -> tuple[Mask, ...]:
        corpus = self._corpus
        return (
            corpus.is_among(_BEFORE_A_VERB),
            corpus.is_among(_AFTER_A_VERB),
            np.roll((corpus.shapes == Shape.NUMBER.value) | corpus.is_among(MAGNITUDES), 1),
            self._is_stop_word & ~corpus.is_among({"of"}) & ~corpus.follows_hyphen,
        )


def _mostly(found: Occurrences, spans: Mask, share: float = 0.5) -> Mask:
    return found.share(spans) > share


def _count_within(found: Occurrences, tokens: Mask) -> Ints:
    before = to_offsets(tokens)
    return before[found.ends] - before[found.starts]
