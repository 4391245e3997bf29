"""Bags of word pairs and of character n-grams."""

from collections.abc import Sequence

import numpy as np

from index.base.arrays import Ints, entry_rows, to_offsets
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape

_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps


def word_pairs(tokens: Tokens) -> Bags:
    """Return bags of the pairs of stems that follow each other within a sentence."""
    words = (tokens.stems != NO_STEM).nonzero()[0]
    sentences = (tokens.shapes == Shape.SENTENCE_END.value).cumsum()[words]
    together = sentences[:-1] == sentences[1:]
    left, right = words[:-1][together], words[1:][together]
    keys = (tokens.stems[left] * _MULTIPLIER + tokens.stems[right]) * _MULTIPLIER
    positions = np.maximum(tokens.positions[left], tokens.positions[right])
    return Bags.count(len(tokens), tokens.owners[left], _narrow(keys), positions=positions)


def character_grams(texts: Sequence[str], length: int, narrow: bool = False) -> Bags:
    """Return a bag of character n-grams for each text.

    With `narrow`, keys have 32 bits, which halves their size but allows rare collisions.
    """
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), "<u4")
    offsets = to_offsets([len(text) for text in texts])
    owners = entry_rows(offsets)
    starts = (np.arange(len(characters)) + length <= offsets[owners + 1]).nonzero()[0]
    keys = np.zeros(len(starts), np.int64)
    for step in range(length):
        keys = (keys + characters[starts + step]) * _MULTIPLIER
    return Bags.count(len(texts), owners[starts], _narrow(keys) if narrow else keys)


def _narrow(keys: Ints) -> Ints:
    return keys >> 32
