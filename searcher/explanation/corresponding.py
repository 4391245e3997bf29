"""Pairs the words of two texts in different languages that mean the same."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from index.analysis.pieces import is_unspaced
from index.base.arrays import Matrix, Vector, reduce_rows, to_offsets, unit_rows
from index.knowledge.subwords import bundled_subwords
from index.knowledge.translations import bundled_translations, bundled_vectors
from index.text.bags import damped
from index.text.language import ENGLISH, Language
from index.text.words import Shape, normalise, split_words, without_elision, word_shape

MAX_PAIRS = 8
MAX_WORDS = 1_000  # the commonest of each text
MIN_COSINE = 0.6  # below it, most pairs are related words and not translations


def corresponding_words(
    texts: Sequence[str], languages: Sequence[int]
) -> tuple[tuple[str, str], ...]:
    """Return the pairs of two texts' words that are each other's nearest, the weightiest first.

    `languages` has each text's `Language.number`. Texts in one language have no such pairs, and a
    word that both spell alike is left out: those are shared words.
    """
    if languages[0] == languages[1]:
        return ()
    embedded = map(_embed_words, texts, map(Language.numbered, languages))
    (ours, a, our_weights), (theirs, b, their_weights) = embedded
    if not ours or not theirs:
        return ()
    cosines = a @ b.T
    rows, columns = np.arange(len(ours)), cosines.argmax(axis=1)
    closeness = cosines[rows, columns]
    is_kept = (cosines.argmax(axis=0)[columns] == rows) & (closeness >= MIN_COSINE)
    strength = closeness**2 * our_weights * their_weights[columns]
    ranked = rows[is_kept][np.argsort(-strength[is_kept], kind="stable")]
    pairs = [(ours[row], theirs[columns[row]]) for row in ranked]
    return tuple(pair for pair in pairs if normalise(pair[0]) != normalise(pair[1]))[:MAX_PAIRS]


def _embed_words(text: str, language: Language) -> tuple[list[str], Matrix, Vector]:
    """Return one spelling of each content word, with its direction and its weight in the text."""
    table, counts = bundled_translations(), Counter[str]()
    cut = bundled_subwords().vocabulary.cut if language == ENGLISH else table.cut_word
    spellings = dict[str, str]()
    for is_run, tokens in groupby(split_words(text), is_unspaced):
        words = [*tokens]
        if is_run:  # A script without spaces has no words to go by, so its pieces stand for them.
            words = [*map(table.spell, table.cut_run(normalise("".join(words))))]
        for word in words:
            if word_shape(word) != Shape.NUMBER and (stem := language.stem(word)):
                counts[spellings.setdefault(stem, without_elision(word))] += 1
    commonest = counts.most_common(MAX_WORDS)
    pieces = [cut(normalise(word)) for word, _ in commonest]
    vectors = bundled_vectors(np.array([piece for own in pieces for piece in own], np.int64))
    sums = reduce_rows(np.add, vectors.T, to_offsets([*map(len, pieces)])).T
    weights = np.linalg.norm(sums, axis=1) * damped(np.array([count for _, count in commonest]))
    return [word for word, _ in commonest], unit_rows(sums), weights
