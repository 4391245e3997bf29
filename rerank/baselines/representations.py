"""Bags made from the text itself, for measures that the index holds no view for.

Lee et al.'s are here: words without stemming, and character n-grams.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import offsets_of, owners_of
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens, spellings
from index.text.words import Shape, fold, shape_of
from rerank.common.chunks import text_chunks
from rerank.common.memo import Memo

Representation = Callable[[Sequence[str]], Bags]

GRAM_LENGTHS = range(3, 11)
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps


def complete_words(texts: Sequence[str]) -> Bags:
    tokens = Tokens.of(texts)
    kept = tokens.shapes < Shape.PAUSE.value
    return Bags.count(len(texts), tokens.owners[kept], tokens.keys[kept])


def stopped_words(texts: Sequence[str]) -> Bags:
    tokens = Tokens.of(texts)
    kept = tokens.stems != NO_STEM
    return Bags.count(len(texts), tokens.owners[kept], tokens.keys[kept])


def character_grams(length: int, texts: Sequence[str]) -> Bags:
    """Character n-grams of the lower-case words, joined by single spaces, without punctuation."""
    plain = [
        " ".join(fold(token) for token in spellings(text) if shape_of(token) < Shape.PAUSE)
        for text in texts
    ]
    characters = np.frombuffer("".join(plain).encode("utf-32-le"), "<u4")
    offsets = offsets_of([len(text) for text in plain])
    owners = owners_of(offsets)
    starts = (np.arange(len(characters)) + length <= offsets[owners + 1]).nonzero()[0]
    keys = np.zeros(len(starts), np.int64)
    for step in range(length):
        keys = (keys + characters[starts + step]) * _MULTIPLIER
    return Bags.count(len(texts), owners[starts], keys)


REPRESENTATIONS: dict[str, Representation] = {
    "words": complete_words,
    "stopped": stopped_words,
    **{f"{length}-grams": partial(character_grams, length) for length in GRAM_LENGTHS},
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
