"""Mines a collection's key phrases, and their abbreviations, from a sample of its texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from index.analysis.profile import Profile
from index.analysis.statistics import is_widespread
from index.base.arrays import Ints, Mask, Vector, hash64, joined, locate, run_starts, to_offsets
from index.base.ragged import Ragged, Strings
from index.knowledge.knowledge import Knowledge
from index.text.language import ENGLISH, Language
from index.text.phrases import MAX_PHRASE_TOKENS, Phrases, phrase_keys, prefix_keys
from index.text.tokens import word_key
from index.text.words import TOKEN, Shape, normalise, word_shape
from searcher.explanation.key_phrases.collocations import (
    Occurrences,
    collocations,
    established,
    single_words,
)
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.dictionary import KeyPhrases
from searcher.explanation.key_phrases.lemmas import lemma_of
from searcher.explanation.key_phrases.lexicon import general_idf
from searcher.explanation.key_phrases.noun_phrases import NounPhrases
from searcher.explanation.keyness import PHRASE_BONUS, specificity, title_share

MAX_CHARACTERS = 3_000_000
MIN_SHARE = 1_000  # A text may give this many characters, however many others there are.
STRETCH = 5_000  # A text is cut into parts of so many characters, so a few books are many texts.
MIN_TEXTS = 2  # A phrase must occur in this many texts.
MIN_PROMINENCE = 0.1  # See `_prominence`.
MIN_WORD_PROMINENCE = 0.25  # A single word needs more than a phrase.
MIN_WORD_IDF = 2.7  # By idf in Wikipedia, "strike" passes as a subject and "problem" does not.
MIN_CAPITALS = 0.8  # An abbreviation that is in capitals less often is also an ordinary word.
MIN_SPELT_OUT = 0.1  # A phrase that is spelt out less often is shown as its abbreviation.
MIN_AGREEMENT = 2 / 3  # An abbreviation is ambiguous if fewer of its definitions agree.
MAX_LETTERS = 6
REACH = 120  # characters before a bracket

_BRACKETED = re.compile(rf"\(([^()]{{2,{REACH}}})\)")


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
    return _described(forms, meanings, corpus, profile, knowledge)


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
    is_key = nouns.among(words) & _are_uncommon(words, knowledge)
    return [*phrases, words.of_groups(is_key & ~words.are_mostly_within(starts, ends))]


def _are_uncommon(words: Occurrences, knowledge: Knowledge) -> Mask:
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
    in_title = found.corpus.in_title[found.starts].nonzero()[0]
    doubled = found.take(np.append(np.arange(len(found.starts)), in_title))
    groups, counts = doubled.tally(found.corpus.owners[doubled.starts])
    prominence: Vector = np.bincount(groups, counts > 1) / (np.bincount(groups) + 1)
    return prominence


def find_long_forms(corpus: Corpus) -> dict[int, list[int]]:
    """Map the key of each abbreviation to the keys of the lemmas that it stands for."""
    is_short = corpus.each_token([*map(is_abbreviation, corpus.tokens)])
    shares = np.bincount(corpus.lemmas, is_short) / np.bincount(corpus.lemmas)
    usual = set(corpus.vocabulary[shares >= MIN_CAPITALS].tolist())
    unwanted = set(corpus.keys[corpus.is_unwanted].tolist())
    return {
        hash64(short): [*map(hash64, long)]
        for language in corpus.languages
        for short, long in abbreviations(corpus.texts_in(language), language).items()
        if hash64(short) in usual and unwanted.isdisjoint(map(hash64, (short, *long)))
    }


def _described(
    forms: Phrases, meanings: Ints, corpus: Corpus, profile: Profile, knowledge: Knowledge
) -> KeyPhrases:
    """Build the key phrases, with their spellings and specificities taken from the corpus.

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
    occurrences = Occurrences(corpus, found.starts, found.ends, meanings[places])
    spellings = [wordings[form] for form in order[run_starts(meanings[order])].tolist()]
    return KeyPhrases(
        profile,
        Strings.pack(spellings),
        _specificities(occurrences, spellings, knowledge).astype(np.float32),
        Phrases(forms.keys[seen], forms.prefixes),
        meanings.astype(np.int32),
        Strings.pack(wordings),
        *_inflections(corpus),
    )


def _specificities(found: Occurrences, spellings: Sequence[str], knowledge: Knowledge) -> Vector:
    corpus, owners = found.corpus, found.corpus.owners[found.starts]
    frequencies, in_title = found.distinct(owners), corpus.in_title[found.starts]
    headed = np.unique(found.groups[in_title] * len(corpus) + owners[in_title]) // len(corpus)
    shares = title_share(np.bincount(headed, minlength=len(spellings)), frequencies)
    log_odds = specificity(frequencies, len(corpus), general_idf(spellings, knowledge), shares)
    log_odds += PHRASE_BONUS * (found.share(found.ends - found.starts > 1) > 0)
    return np.where(is_widespread(frequencies, len(corpus)), -np.inf, log_odds)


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
            if words and len(_long_form(short, words, language)) == len(words):
                yield short, tuple(words)


def _long_form(short: str, tokens: list[str], language: Language) -> tuple[str, ...]:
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
