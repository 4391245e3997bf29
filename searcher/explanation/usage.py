"""Counts how a collection uses words, word pairs and concepts, from a sample of its stored bags.

No text is read, so this takes milliseconds.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from cachetools import LRUCache, cached

from index.analysis.analysis import PAIRS
from index.analysis.rows import passage_offsets, passage_rows
from index.base.arrays import Ints, entry_rows, to_offsets
from index.store.collection import Snapshot
from index.text.bags import BOILERPLATE, FIELDS, Bags

SAMPLED_PASSAGES = 3_000
TITLE_WORDS = 7  # Bags do not say where a title ends, so it is taken to have so many content words.
MAX_BRIEF_WORDS = 25  # A text this brief cannot repeat itself, so all of it counts as its title.
CACHED_COLLECTIONS = 4
_PLACE_BITS = 24  # A key has an entry's place in these low bits, and its term above them.


@dataclass(frozen=True)
class Uses:
    """How some texts use each of some terms."""

    texts: Ints
    mentions: Ints
    titles: Ints
    """The number of texts that have the term in their title."""
    stresses: Ints
    """The number of texts that have it in their title, or repeat it."""


class _Inverted:
    """The entries of some bags, in order of their terms and then of their rows."""

    def __init__(self, bags: Bags, title_words: Ints) -> None:
        self._bags, self._title_words = bags, title_words
        places = ((bags.firsts < BOILERPLATE) & (bags.counts > 0)).nonzero()[0]
        self._keys = np.sort(bags.terms[places].astype(np.int64) << _PLACE_BITS | places)

    def find(self, terms: Ints, limit: int = SAMPLED_PASSAGES) -> tuple[Ints, Ints, Ints]:
        """Return the offsets of each term's first entries, and the entries' places and rows."""
        keys, rest = terms.astype(np.int64) << _PLACE_BITS, 2**_PLACE_BITS - 1
        starts = self._keys.searchsorted(keys)
        sizes = np.minimum(self._keys.searchsorted(keys | rest) - starts, limit)
        offsets = to_offsets(sizes)
        places = self._keys[np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(sizes)] & rest
        return offsets, places, self._bags.offsets.searchsorted(places, "right") - 1

    def count(self, terms: Ints) -> Uses:
        offsets, places, rows = self.find(terms)
        counts = self._bags.counts[places]
        in_title = self._bags.firsts[places] < self._title_words[rows]
        totals = (to_offsets(each)[offsets] for each in (counts, in_title, in_title | (counts > 1)))
        return Uses(np.diff(offsets), *map(np.diff, totals))


class Usage:
    """A sample of a collection's passages, each of which counts as one text with its own title."""

    def __init__(self, bags: Mapping[str, Bags]) -> None:
        self._words = bags["words"]
        lengths = np.diff(to_offsets(self._words.counts)[self._words.offsets])
        title_words = np.where(lengths <= MAX_BRIEF_WORDS, MAX_BRIEF_WORDS, TITLE_WORDS)
        self._inverted = {name: _Inverted(bags[name], title_words) for name in (*FIELDS, PAIRS)}
        self.texts, self.words = len(lengths), int(lengths.sum())

    @classmethod
    def none(cls) -> "Usage":
        empty = np.empty(0, np.int64)
        return cls(dict.fromkeys((*FIELDS, PAIRS), Bags.count(0, empty, empty)))

    def count(self, name: str, terms: Ints) -> Uses:
        """Return how the sample uses these terms of the bag `name`."""
        return self._inverted[name].count(terms)

    def words_around(self, concepts: Ints, limit: int) -> tuple[Ints, Bags]:
        """Return the words of up to `limit` texts with each concept, and each concept's offsets."""
        offsets, _, rows = self._inverted["concepts"].find(concepts, limit)
        return offsets, self._words.take(rows)


@cached(LRUCache(CACHED_COLLECTIONS), attrgetter("version"), threading.Lock())
def usage_of(snapshot: Snapshot) -> Usage:
    """Return the usage in sampled documents' openings. Later passages fill a small sample."""
    if not len(snapshot):
        return Usage.none()
    batch = snapshot.batch(snapshot.sample(SAMPLED_PASSAGES))
    offsets = passage_offsets(batch.offsets)
    ranks = np.arange(offsets[-1]) - offsets[entry_rows(offsets)]
    chosen = ranks.argsort(kind="stable")[:SAMPLED_PASSAGES]
    return Usage(batch.views.take(passage_rows(batch.offsets)[chosen]).bags)
