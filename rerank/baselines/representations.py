"""Bags made from the text itself, for measures that the index holds no view for.

Lee et al.'s are here: words without stemming, and character n-grams.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from index.analysis.batch import Batch
from index.text.bags import Bags
from index.text.grams import character_grams
from index.text.tokens import NO_STEM, Tokens, spellings
from index.text.words import Shape, fold, word_shape
from rerank.common.chunks import text_chunks
from rerank.common.memo import Memo

Representation = Callable[[Sequence[str]], Bags]

GRAM_LENGTHS = range(3, 11)


def complete_words(texts: Sequence[str]) -> Bags:
    tokens = Tokens.from_texts(texts)
    kept = tokens.shapes < Shape.PAUSE.value
    return Bags.count(len(texts), tokens.owners[kept], tokens.keys[kept])


def stopped_words(texts: Sequence[str]) -> Bags:
    tokens = Tokens.from_texts(texts)
    kept = tokens.stems != NO_STEM
    return Bags.count(len(texts), tokens.owners[kept], tokens.keys[kept])


def plain_grams(length: int, texts: Sequence[str]) -> Bags:
    """Return character n-grams of the words, in lower case, unpunctuated and one space apart."""
    plain = [
        " ".join(fold(token) for token in spellings(text) if word_shape(token) < Shape.PAUSE)
        for text in texts
    ]
    return character_grams(plain, length)


REPRESENTATIONS: dict[str, Representation] = {
    "words": complete_words,
    "stopped": stopped_words,
    **{f"{length}-grams": partial(plain_grams, length) for length in GRAM_LENGTHS},
}


class RememberedBags:
    """A representation with an LRU cache, so that a recently seen text is not read again."""

    def __init__(self, represent: Representation) -> None:
        def one_by_one(batch: Batch) -> Iterator[Bags]:
            for bags in map(represent, text_chunks(batch.texts)):
                yield from (bags.take(row) for row in np.arange(len(bags))[:, None])

        self._represent = represent
        self._memo = Memo(one_by_one, lambda bag: bag.terms.nbytes + bag.counts.nbytes)

    def __call__(self, batch: Batch) -> Bags:
        return Bags.join(self._memo(batch)) if len(batch) else self._represent([])
