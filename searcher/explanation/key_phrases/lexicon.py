"""Classifies English words without their context: as nouns, adverbs or vague words."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import numpy as np

from index.base.arrays import Ints, Mask, Vector, hash64, locate
from index.base.files import ArrayFile, bundled
from index.knowledge.knowledge import WORDNET, Knowledge
from index.knowledge.system import WORDNET_FILE
from index.knowledge.wordnet.inflections import with_s
from index.text.tokens import Tokens


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


MAGNITUDES = word_set("hundred thousand million billion mln bln")
VAGUE = MAGNITUDES | word_set(
    """new old last next first second third fourth 1st 2nd 3rd 4th
    previous following current existing recent earlier later
    early late different various similar certain specific particular given additional further
    possible important main major significant good better best bad worse little higher lower
    two three four five six seven eight nine ten pct
    use uses used using based including include includes need needs want wants try trying see
    show shows shown take takes give gives provide provides work works working look looks
    way ways thing things lot kind example examples number today yesterday tomorrow ago
    day days week weeks month months year years paper article http https www et al
    seen lowers raises buys sells non proposed relevant multiple currently able unable
    foo baz obj fix
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday
    thursday friday saturday sunday"""
)
"""Words that can open or close a phrase on any subject."""
_VERBS = word_set(
    """rose rise rises fell fall falls grows sees appear appears fail fails happens occurs exists
    contains requires allows causes remains means proposes presents describes found true missing
    rising falling add remove continue continues decides"""
)
"""Verbs that often follow a noun, where neither their form nor their context marks them."""
_ADJECTIVE_ENDINGS = ("ible", "ous", "ful", "less")


def can_be_nouns(words: Sequence[str], seen: Collection[str] = ()) -> Mask:
    """Return whether each word can be a noun.

    A word that WordNet knows must have a plural there too. Any other is judged by its ending.
    A word is also a noun if its plural is among the words, or has been `seen`.

    >>> can_be_nouns(["build", "supply", "docstring", "stuck", "usually", "refactored"]).tolist()
    [True, True, True, False, False, False]
    """
    plurals, given = [*map(with_s, words)], set(words)
    pairs = zip(words, plurals, strict=True)
    has_plural = _in_wordnet(word if word.endswith("s") else plural for word, plural in pairs)
    by_ending = np.array([not word.endswith(("ed", "ly")) for word in words], bool)
    is_gerund = np.array([word.endswith("ing") for word in words], bool)
    is_verb = np.array([word in _VERBS for word in words], bool)
    is_adjective = np.array([word.endswith(_ADJECTIVE_ENDINGS) for word in words], bool)
    is_counted = np.array([each in given or each in seen for each in plurals], bool)  # "callables"
    is_noun = np.where(_in_wordnet(words), has_plural | is_gerund, by_ending) & ~is_adjective
    can_be: Mask = (is_noun | is_counted) & ~is_verb
    return can_be


def are_adverbs(words: Sequence[str]) -> Mask:
    """Return whether each word is an adverb that is made from another word with "ly".

    >>> are_adverbs(["usually", "easily", "probably", "italy", "supply"]).tolist()
    [True, True, True, False, False]
    """
    bases = (re.sub("ly$", "", re.sub("ily$", "y", re.sub("bly$", "ble", word))) for word in words)
    has_ending = np.array([word.endswith("ly") for word in words], bool)
    is_adverb: Mask = has_ending & _in_wordnet(bases) & ~can_be_nouns(words)
    return is_adverb


def general_idf(terms: Sequence[str], knowledge: Knowledge) -> Vector:
    """Return the idf in Wikipedia of each term's rarest word."""
    words = Tokens.from_texts(terms, knowledge.language).words
    idf = np.zeros(len(terms))
    np.maximum.at(idf, words.owners, knowledge.idf("words", words.terms))
    return idf


def _in_wordnet(words: Iterable[str]) -> Mask:
    return locate(_wordnet_keys(), np.array([*map(hash64, words)], np.int64)) >= 0


@cache
def _wordnet_keys() -> Ints:
    return ArrayFile.open(bundled(WORDNET, WORDNET_FILE))["phrases.keys"]
