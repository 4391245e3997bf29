"""Finds the phrases of a dictionary in a token stream, one phrase length at a time.

A phrase's key is a rolling hash of its tokens' keys. The dictionary also holds every proper
prefix, so each round extends only the few matches that can still grow.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from index.base.arrays import Array, Ints, Mask, locate
from index.base.files import ArrayFile
from index.base.kernels import kernel
from index.text.tokens import Tokens
from index.text.words import Shape

MAX_PHRASE_TOKENS = 8
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps


def phrase_keys(keys: Ints, starts: Ints, ends: Ints) -> Ints:
    """Return the key of each span of token keys."""
    phrases = keys[starts]
    for step in range(1, int((ends - starts).max(initial=0))):
        longer = starts + step < ends
        phrases[longer] = phrases[longer] * _MULTIPLIER + keys[starts[longer] + step]
    return phrases


def prefix_keys(keys: Ints, starts: Ints, ends: Ints) -> Ints:
    """Return the distinct keys of the spans' proper prefixes."""
    prefixes = []
    for length in range(1, MAX_PHRASE_TOKENS):
        longer = starts[ends - starts > length]
        prefixes.append(phrase_keys(keys, longer, longer + length))
    return np.unique(np.concatenate(prefixes))


def can_be_phrases(tokens: Tokens, starts: Ints, ends: Ints) -> Mask:
    """Return which spans could be phrases: those that are short and hold no punctuation."""
    breaks = np.append(0, (tokens.shapes >= Shape.PAUSE.value).cumsum())
    fits: Mask = (ends > starts) & (ends - starts <= MAX_PHRASE_TOKENS)
    fits &= breaks[ends] == breaks[starts]
    return fits


@dataclass(frozen=True)
class Matches:
    starts: Ints
    ends: Ints
    phrases: Ints
    """The position of each matched phrase in the dictionary's `keys`."""

    def take(self, chosen: Ints | Mask) -> "Matches":
        return Matches(self.starts[chosen], self.ends[chosen], self.phrases[chosen])

    def longest(self) -> Ints:
        """Return the matches that no longer match overlaps, in text order. Ties go to the first."""
        return choose_longest(self.starts, self.ends)


@kernel
def choose_longest(starts: Ints, ends: Ints) -> Ints:
    """Return `Matches.longest`."""
    lengths, chosen = ends - starts, []
    taken = np.zeros(ends.max(initial=0), bool)
    several = (lengths > 1).nonzero()[0]
    several = several[np.lexsort((starts[several], -lengths[several]))]
    for match, start, end in np.column_stack([several, starts[several], ends[several]]).tolist():
        # Whatever is taken is at least as long, so it would cover one of the two ends.
        if not (taken[start] or taken[end - 1]):
            taken[start:end] = True
            chosen.append(match)
    singles = ((lengths == 1) & ~taken[starts]).nonzero()[0]
    winners: Ints = np.concatenate([np.array(chosen, np.int64), singles])
    return winners.take(starts[winners].argsort())


@dataclass(frozen=True)
class Phrases:
    """A dictionary of phrases. They hold no punctuation, so no match crosses a sentence's end."""

    keys: Ints
    """The sorted keys of the phrases."""
    prefixes: Ints
    """The sorted keys of the phrases' proper prefixes."""

    @classmethod
    def read(cls, arrays: ArrayFile | Mapping[str, Array], name: str) -> "Phrases":
        return cls(arrays[f"{name}.keys"], arrays[f"{name}.prefixes"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.keys": self.keys, f"{name}.prefixes": self.prefixes}

    def find(self, keys: Ints) -> Matches:
        """Return every match in the token keys, even overlaps. They must end in punctuation."""
        return Matches(*find_phrases(keys, self.keys, self.prefixes, MAX_PHRASE_TOKENS))


@kernel
def find_phrases(keys: Ints, phrases: Ints, prefixes: Ints, max_length: int) -> Ints:
    """Return the three arrays of `Matches` as rows, the shortest matches first."""
    starts, hashes, found = np.arange(len(keys)), keys, []
    for length in range(1, max_length + 1):
        places = locate(phrases, hashes)
        found.append(np.array([starts, starts + length, places])[:, places >= 0])
        grows = locate(prefixes, hashes) >= 0
        starts = starts[grows]
        if not len(starts):
            break
        hashes = hashes[grows] * _MULTIPLIER + keys[starts + length]
    return np.hstack(found)
