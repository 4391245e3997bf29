"""Collects the candidates for a group's name: key phrases, single words and concept titles.

A title counts only where the texts spell it out, so a wrong sense never names a group.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from index.analysis.profile import Profile
from index.base.arrays import Mask, Vector, joined, to_offsets
from index.text.documents import Document
from index.text.phrases import MAX_PHRASE_TOKENS, Matches, Phrases, phrase_keys, prefix_keys
from index.text.prose import extract_prose
from index.text.tokens import is_plain_word
from index.text.words import split_words
from searcher.explanation.key_phrases.collocations import Occurrences
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.dictionary import KeyPhrases
from searcher.explanation.key_phrases.lemmas import lemma_keys
from searcher.explanation.key_phrases.noun_phrases import NounPhrases

OPENING_LENGTH = 1_000  # A text says what it is about within this many characters.
BODY_WEIGHT = 0.3  # A term outside the title has this weight, and one in the title has 1.
MIN_TITLE_SHARE = 0.05  # "Windows NT" is in many tickets, but in a smaller share of their titles.
CONCEPT_BONUS = 1.2
# Each of these flaws scales a term's quality: it is no noun, is vague, is in no title, has only a
# letter or two, or is part of a phrase.
PENALTY = 0.35

_LAST_WORD = re.compile(r"\s\S+\Z")


@dataclass(frozen=True)
class Terms:
    """The candidate terms of some texts."""

    spellings: list[str]
    presence: Any
    """A sparse matrix of how strongly each text (row) has each term (column), from 0 to 1."""
    quality: Vector
    """How well each term would serve in a name, whatever the group."""
    is_phrase: Mask

    @classmethod
    def from_corpus(cls, corpus: Corpus, concepts: Sequence[str], phrases: KeyPhrases) -> "Terms":
        keyed, titles = phrases.find(corpus.keys), _spelt_out(concepts, corpus)
        word_starts, word_ends = corpus.word_spans()
        unwanted = to_offsets(corpus.is_unwanted)
        is_wanted = unwanted[titles.ends] == unwanted[titles.starts]
        long = titles.take(is_wanted & (titles.ends - titles.starts > 1))
        keyed = keyed.take(~corpus.is_inner[keyed.starts] & ~corpus.is_inner[keyed.ends])
        starts = np.concatenate([keyed.starts, long.starts, word_starts])
        ends = np.concatenate([keyed.ends, long.ends, word_ends])
        keys = phrase_keys(corpus.keys, starts, ends)
        is_concept = np.isin(keys, phrase_keys(corpus.keys, titles.starts, titles.ends))
        is_keyed = np.arange(len(keys)) < len(keyed.starts)
        counted = is_keyed | ~np.isin(keys, keys[is_keyed])
        keys[is_keyed] = keyed.phrases  # so that an abbreviation counts with its long form
        terms = np.unique(keys[counted], return_inverse=True)[1]
        found = Occurrences(corpus, starts[counted], ends[counted], terms)

        spellings = corpus.usual_spellings(terms, found.starts, found.ends)
        for term, phrase in set(zip(terms.tolist(), keyed.phrases.tolist(), strict=False)):
            spellings[term] = phrases.spellings[phrase]
        is_phrase = np.array(
            [not is_plain_word(each) and len(split_words(each)) > 1 for each in spellings], bool
        )
        quality = _quality(found, is_phrase, found.share(is_concept[counted]) > 0)
        quality[[len(each) <= 1 + (not each.isupper()) for each in spellings]] *= PENALTY
        longer = keyed.take(keyed.ends - keyed.starts > 1)
        quality[found.are_mostly_within(longer.starts, longer.ends) & ~is_phrase] *= PENALTY
        return cls(spellings, _presence(found), quality, is_phrase)


def read_opening(document: Document, profile: Profile) -> str:
    """Return the document's title and the start of its prose."""
    for length in 3 * OPENING_LENGTH // 2, 5 * OPENING_LENGTH:  # Most texts open with prose.
        text = profile.extract_prose(document.text[:length])
        text = re.sub(r"¶[¶\s]*", "¶ ", text).lstrip("¶ \n")
        if len(text) > OPENING_LENGTH or len(document.text) <= length:
            break
    if len(text) > OPENING_LENGTH:
        half_a_word = _LAST_WORD.search(text, OPENING_LENGTH - 31, OPENING_LENGTH)
        text = text[: half_a_word.start() if half_a_word else OPENING_LENGTH]
    title = extract_prose((document.title or "")[:OPENING_LENGTH])
    return text if title[:30] in text else f"{title}\n\n{text}"


def _spelt_out(titles: Sequence[str], corpus: Corpus) -> Matches:
    """Find where the corpus spells out the titles, ignoring qualifiers such as "(film)"."""
    lemmas = [
        lemma_keys(title.partition(" (")[0], language)[:-1]
        for title in titles
        for language in corpus.languages
    ]
    lemmas = [each for each in lemmas if 0 < len(each) <= MAX_PHRASE_TOKENS]
    offsets = to_offsets([*map(len, lemmas)])
    spans = joined(lemmas, np.int64), offsets[:-1], offsets[1:]
    return Phrases(np.unique(phrase_keys(*spans)), prefix_keys(*spans)).find(corpus.keys)


def _quality(found: Occurrences, is_phrase: Mask, is_concept: Mask) -> Vector:
    nouns = NounPhrases(found.corpus)
    is_vague = nouns.are_vague(found) & ~is_phrase
    is_noun = is_phrase | nouns.among(found) | (is_concept & ~is_vague)
    heads_texts = found.share(found.corpus.in_title[found.starts]) >= MIN_TITLE_SHARE
    heads_texts |= found.counts < 1 / MIN_TITLE_SHARE  # too few to tell
    quality: Vector = CONCEPT_BONUS**is_concept * PENALTY ** np.sum(
        [~is_noun, is_vague, ~heads_texts], 0
    )
    return quality


def _presence(found: Occurrences) -> Any:
    def having(spans: Mask) -> Any:
        cells = found.corpus.owners[found.starts[spans]], found.groups[spans]
        shape = len(found.corpus), len(found.counts)
        return csr_array((np.ones(spans.sum()), cells), shape).sign()

    in_title = found.corpus.in_title[found.starts]
    return BODY_WEIGHT * having(np.ones_like(in_title)) + (1 - BODY_WEIGHT) * having(in_title)
