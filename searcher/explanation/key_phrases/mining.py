"""Mines a collection's key phrases, and their abbreviations, from a sample of its texts."""

from collections.abc import Iterable, Sequence

import numpy as np

from index.analysis.profile import Profile
from index.base.arrays import Ints, Mask, Vector, hash64, joined, locate, run_starts, to_offsets
from index.base.ragged import Ragged, Strings
from index.knowledge.knowledge import Knowledge
from index.text.language import ENGLISH
from index.text.phrases import Phrases, phrase_keys, prefix_keys
from index.text.tokens import word_key
from searcher.explanation.key_phrases.abbreviations import find_long_forms
from searcher.explanation.key_phrases.collocations import (
    Occurrences,
    collocations,
    established,
    single_words,
)
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.dictionary import KeyPhrases
from searcher.explanation.key_phrases.lexicon import general_idf
from searcher.explanation.key_phrases.noun_phrases import NounPhrases

MAX_CHARACTERS = 3_000_000
MIN_SHARE = 1_000  # A text may give this many characters, however many others there are.
STRETCH = 5_000  # A text is cut into parts of so many characters, so a few books are many texts.
MIN_TEXTS = 2  # A phrase must occur in this many texts.
MIN_PROMINENCE = 0.1  # See `_prominence`.
MIN_WORD_PROMINENCE = 0.25  # A single word needs more than a phrase.
MIN_WORD_IDF = 2.7  # By idf in Wikipedia, "strike" passes as a subject and "problem" does not.
MIN_SPELT_OUT = 0.1  # A phrase that is spelt out less often is shown as its abbreviation.


def mine(texts: Iterable[str], profile: Profile, knowledge: Knowledge) -> KeyPhrases:
    """Return the key phrases of the texts.

    If there are many texts, only the first are read, so pass them in a random order.
    """
    if not (stretches := _sample(texts)):
        return KeyPhrases.none(profile)
    sample = [*map(profile.extract_prose, stretches)]
    languages = [*map(profile.language_of, stretches)]
    return mine_corpus(Corpus(sample, languages, profile.languages.stop_words), profile, knowledge)


def mine_corpus(corpus: Corpus, profile: Profile, knowledge: Knowledge) -> KeyPhrases:
    """Return the key phrases of texts that have been read already."""
    long_forms = find_long_forms(corpus)
    shorts = np.array([*long_forms], np.int64)
    longs = _ragged(long_forms.values())
    chosen = map(_lemmas_of_each, _key_terms(corpus, knowledge))
    phrases = Ragged.join([longs, *chosen, _ragged([key] for key in shorts)])
    spans = phrases.values, phrases.offsets[:-1], phrases.offsets[1:]
    keys = phrase_keys(*spans)
    forms = Phrases(np.unique(keys), prefix_keys(*spans))
    meanings = np.arange(len(forms.keys))
    meanings[locate(forms.keys, shorts)] = locate(forms.keys, keys[: len(longs)])
    return _described(forms, meanings, corpus, profile)


def _sample(texts: Iterable[str]) -> list[str]:
    """Return the openings of the distinct texts, each an even share of `MAX_CHARACTERS`."""
    by_key, least = dict[int, str](), 0
    for text in texts:
        if (key := hash64(text)) not in by_key:
            # Its share will hardly be more than this, and whole books would fill the memory.
            by_key[key] = text[: MIN_SHARE + 4 * MAX_CHARACTERS // (len(by_key) + 1)]
            least += min(len(text), MIN_SHARE)
        if least >= MAX_CHARACTERS:
            break
    picked = [by_key[key] for key in sorted(by_key)]
    sizes = np.sort([len(text) for text in picked])
    shares = (MAX_CHARACTERS - to_offsets(sizes)[:-1]) // np.arange(len(sizes), 0, -1)
    share = max(MIN_SHARE, shares.max(initial=0))
    heads = [text[:share] for text in picked]
    return [head[at : at + STRETCH] for head in heads for at in range(0, len(head), STRETCH)]


def _key_terms(corpus: Corpus, knowledge: Knowledge) -> list[Occurrences]:
    """Return the phrases of each length, and the single words that also occur outside them."""
    nouns, words = NounPhrases(corpus), single_words(corpus)
    phrases = [
        found.of_groups(nouns.among(found) & (_prominence(found) >= MIN_PROMINENCE))
        for found in collocations(corpus, MIN_TEXTS)
    ]
    starts, ends = np.hstack([(found.starts, found.ends) for found in phrases])
    words = established(words.of_groups(_prominence(words) >= MIN_WORD_PROMINENCE), MIN_TEXTS)
    is_key = nouns.among(words) & are_uncommon(words, knowledge)
    return [*phrases, words.of_groups(is_key & ~words.are_mostly_within(starts, ends))]


def are_uncommon(words: Occurrences, knowledge: Knowledge) -> Mask:
    """Return whether each word is rare and long enough. Only a name may have two letters."""
    corpus = words.corpus
    tokens = [corpus.tokens[at] for at in corpus.numbers[words.starts[words.firsts]]]
    in_prose, is_small = corpus.shows_case[words.starts], corpus.is_small[words.starts]
    is_name = words.share(in_prose & ~is_small) > 2 * words.share(in_prose & is_small)
    lengths = np.array([len(token) * token[0].isalpha() for token in tokens], int)
    is_rare = general_idf(tokens, knowledge) >= MIN_WORD_IDF
    is_uncommon: Mask = is_rare & (lengths > np.where(is_name, 1, 2))
    return is_uncommon


def _lemmas_of_each(found: Occurrences) -> Ragged:
    """Return the keys of each group's lemmas, one row for each group."""
    return _ragged(found.corpus.keys[found.starts[at] : found.ends[at]] for at in found.firsts)


def _prominence(found: Occurrences) -> Vector:
    """Return the share of each phrase's texts that repeat it or have it in their title.

    A text repeats what it is about, or opens with it. "Results show" is said once, anywhere.
    """
    texts = found.distinct(found.corpus.owners[found.starts])
    prominence: Vector = count_stresses(found) / (texts + 1)
    return prominence


def count_stresses(found: Occurrences) -> Ints:
    """Return how many texts repeat each phrase or have it in their title."""
    in_title = found.corpus.in_title[found.starts].nonzero()[0]
    doubled = found.take(np.append(np.arange(len(found.starts)), in_title))
    groups, counts = doubled.tally(found.corpus.owners[doubled.starts])
    return np.bincount(groups[counts > 1], minlength=len(found.counts))


def _described(forms: Phrases, meanings: Ints, corpus: Corpus, profile: Profile) -> KeyPhrases:
    """Build the key phrases, with their spellings taken from the corpus.

    `meanings` gives all the forms of one phrase the same number.
    """
    found = forms.find(corpus.keys)
    # The corpus lacks a long form that a symbol breaks, such as "input/output".
    seen, places, counts = np.unique(found.phrases, return_inverse=True, return_counts=True)
    is_long = meanings[seen] == seen
    meanings = np.unique(meanings[seen], return_inverse=True)[1]
    order = np.lexsort(
        (-counts * np.where(is_long, 1, MIN_SPELT_OUT / (1 - MIN_SPELT_OUT)), meanings)
    )
    wordings = corpus.usual_spellings(places, found.starts, found.ends)
    spellings = [wordings[form] for form in order[run_starts(meanings[order])].tolist()]
    return KeyPhrases(
        profile,
        Strings.pack(spellings),
        Phrases(forms.keys[seen], forms.prefixes),
        meanings.astype(np.int32),
        Strings.pack(wordings),
        *_inflections(corpus),
    )


def _inflections(corpus: Corpus) -> tuple[Ints, Ints]:
    """Return the lemma key and the word key of each distinct word.

    English needs none, since its rules give every inflection.
    """
    if corpus.languages == [ENGLISH]:
        return np.empty(0, np.int64), np.empty(0, np.uint32)
    lemmas = np.zeros(len(corpus.words), np.int64)
    lemmas[corpus.numbers] = corpus.keys
    words = np.array([*map(word_key, corpus.words)], np.uint32)
    lemmas, words = np.unique([lemmas, words], axis=1)  # A word has a lemma in each language.
    return lemmas, words.astype(np.uint32)


def _ragged(rows: Iterable[Sequence[int] | Ints]) -> Ragged:
    arrays = [np.asarray(row, np.int64) for row in rows]
    return Ragged(to_offsets([*map(len, arrays)]), joined(arrays, np.int64))
