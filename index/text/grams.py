"""Bags of word pairs and of character n-grams."""

from collections.abc import Sequence

import numpy as np

from index.base.arrays import Ints, entry_rows, to_offsets
from index.base.kernels import kernel
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape

PAIR_BITS = 27  # One time in 1,500, two texts of 300 pairs seem to share one that they do not.
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps


def word_pairs(tokens: Tokens) -> Bags:
    """Return bags of the pairs of stems that follow each other within a sentence."""
    found = hash_pairs(tokens.offsets, tokens.stems, tokens.shapes, tokens.positions)
    return Bags.count(len(tokens), found[0], found[1], positions=found[2])


@kernel
def hash_pairs(offsets: Ints, stems: Ints, shapes: Ints, positions: Ints) -> Ints:
    """Return three rows: each pair's text, its signed key and its position."""
    words = (stems != NO_STEM).nonzero()[0]
    sentences = (shapes == Shape.SENTENCE_END.value).cumsum()[words]
    together = sentences[:-1] == sentences[1:]
    left, right = words[:-1][together], words[1:][together]
    keys = (stems[left] * _MULTIPLIER + stems[right]) * _MULTIPLIER >> (64 - PAIR_BITS)
    return np.array(
        [entry_rows(offsets)[left], keys, np.maximum(positions[left], positions[right])]
    )


def character_grams(texts: Sequence[str], length: int, narrow: bool = False) -> Bags:
    """Return a bag of character n-grams for each text.

    With `narrow`, keys have 32 bits, which halves their size but allows rare collisions.
    """
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), "<u4")
    found = hash_grams(to_offsets([len(text) for text in texts]), characters, length)
    return Bags.count(len(texts), found[0], found[1] >> 32 if narrow else found[1])


@kernel
def hash_grams(offsets: Ints, characters: Ints, length: int) -> Ints:
    """Return two rows: each n-gram's text, and its key."""
    owners = entry_rows(offsets)
    starts = (np.arange(len(characters)) + length <= offsets[owners + 1]).nonzero()[0]
    keys = np.zeros(len(starts), np.int64)
    for step in range(length):
        keys = (keys + characters[starts + step]) * _MULTIPLIER
    return np.array([owners[starts], keys])
