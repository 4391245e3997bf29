"""Finds collocations: word sequences that recur, hold together, and stand on their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import Array, Ints, Mask, Vector, run_starts, to_offsets
from index.text.phrases import MAX_PHRASE_TOKENS
from searcher.explanation.key_phrases.corpus import Corpus

MAX_WORDS = 4  # Stop words do not count, nor do the characters of a script without spaces.
MIN_ASSOCIATION = 0.2  # normalised PMI: 0 is chance, and 1 is never apart
MAX_SAME_NEIGHBOUR = 0.7  # "large language" is nearly always followed by one word: a fragment
CONTEXT = 2  # Occurrences that agree in so many tokens on each side are one copied sentence.


@dataclass(frozen=True)
class Occurrences:
    """Spans of a corpus, grouped by the phrase that they spell."""

    corpus: Corpus
    starts: Ints
    ends: Ints
    groups: Ints
    """The group of each span. Spans with the same lemmas share one. Numbers have no gaps."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.groups)

    def take(self, spans: Mask | Ints) -> "Occurrences":
        groups = self.groups[spans]
        numbers = to_offsets(np.bincount(groups) > 0)
        return Occurrences(self.corpus, self.starts[spans], self.ends[spans], numbers[groups])

    def of_groups(self, chosen: Mask) -> "Occurrences":
        return self.take(chosen[self.groups])

    def share(self, spans: Mask) -> Vector:
        """Return the share of each group's spans that the mask selects."""
        shares: Vector = np.bincount(self.groups, spans, len(self.counts)) / self.counts
        return shares

    def are_mostly_within(self, starts: Ints, ends: Ints) -> Mask:
        """Return whether nearly all of each group's spans start inside these other spans."""
        size = len(self.corpus.keys) + 1
        depths = (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()
        return self.share(depths[self.starts] > 0) > MAX_SAME_NEIGHBOUR

    def tally(self, values: Array) -> tuple[Ints, Ints]:
        """Count the distinct pairs of a group and a span's value.

        Return their groups and counts.
        """
        cells = np.sort(self.groups << 32 | values & 0xFFFFFFFF)
        starts = run_starts(cells)
        return cells[starts] >> 32, np.diff(starts, append=len(cells))

    @property
    def firsts(self) -> Ints:
        """The position of each group's first span."""
        return np.unique(self.groups, return_index=True)[1]

    def distinct(self, values: Array) -> Ints:
        """Return how many different values the spans of each group have."""
        return np.bincount(self.tally(values)[0], minlength=len(self.counts))


def normalised_pmi(together: Array, first: Array, second: Array, total: int) -> Vector:
    """Return Bouma's NPMI: pointwise mutual information divided by -log p(together)."""
    npmi: Vector = np.log(together / first * total / second) / np.log(total / together)
    return npmi


def collocations(corpus: Corpus, min_count: int) -> Iterator[Occurrences]:
    """Yield the collocations of two tokens, then those of three, and so on."""
    for found, association in recurring(corpus, min_count):
        is_candidate = can_be_collocations(corpus, found.starts, found.ends)
        is_candidate &= corpus.stand_alone(found.starts, found.ends)
        candidates = found.take(is_candidate & (association >= MIN_ASSOCIATION))
        yield established(candidates, min_count)


def can_be_collocations(corpus: Corpus, starts: Ints, ends: Ints) -> Mask:
    """Return whether each span has a content word at each end, and few in all."""
    before = to_offsets(corpus.is_content & ~corpus.is_unspaced)
    is_short: Mask = before[ends] - before[starts] <= MAX_WORDS
    return is_short & corpus.is_content[starts] & corpus.is_content[ends - 1]


def single_words(corpus: Corpus) -> Occurrences:
    """Return the content words that stand alone, except in scripts without spaces."""
    starts = (corpus.is_content & ~corpus.is_unspaced).nonzero()[0]
    found = Occurrences(corpus, starts, starts + 1, corpus.lemmas[starts])
    found = found.take(corpus.stand_alone(starts, starts + 1))
    # "Suche" has the lemma of "such", and "v2.1" that of a number.
    totals = np.bincount(corpus.lemmas)[corpus.lemmas[found.starts[found.firsts]]]
    return found.of_groups(2 * found.counts >= totals)


def established(found: Occurrences, min_count: int) -> Occurrences:
    """Return the phrases that several texts use, and not only as part of a longer phrase."""
    return found.of_groups((count_support(found) >= min_count) & ~_is_fragment(found))


def recurring(corpus: Corpus, min_count: int) -> Iterator[tuple[Occurrences, Vector]]:
    """Yield the frequent n-grams of each length, and each span's NPMI at its weakest joint."""
    lemmas, total = corpus.lemmas, len(corpus.lemmas)
    counts = {1: np.bincount(lemmas)[lemmas] * corpus.is_word}  # by each n-gram's start
    grams = lemmas.copy()
    for length in range(2, MAX_PHRASE_TOKENS + 1):
        is_frequent = counts[length - 1] >= min_count
        starts = (is_frequent[:-1] & is_frequent[1:]).nonzero()[0]
        longer = grams[starts] * len(corpus.vocabulary) + lemmas[starts + length - 1]
        _, grams[starts], sizes = np.unique(longer, return_inverse=True, return_counts=True)
        counts[length] = np.zeros(total, np.int32)
        counts[length][starts] = sizes[grams[starts]]
        found = Occurrences(corpus, starts, starts + length, grams[starts])
        found = found.of_groups(sizes >= min_count)
        at = found.starts
        joints = [
            normalised_pmi(counts[length][at], counts[n][at], counts[length - n][at + n], total)
            for n in range(1, length)
        ]
        yield found, np.min(joints, axis=0)


def count_support(found: Occurrences) -> Ints:
    """Return how many texts have each phrase, or how many different contexts if those are fewer."""
    keys = found.corpus.keys
    contexts = np.zeros(len(found.starts), np.int64)
    for step in range(CONTEXT):
        for places in (found.starts - 1 - step, found.ends + step):
            contexts = contexts * 31 + keys.take(places, mode="wrap")
    return np.minimum(found.distinct(found.corpus.owners[found.starts]), found.distinct(contexts))


def _is_fragment(found: Occurrences) -> Mask:
    """Return whether each phrase nearly always has the same content word beside it."""
    corpus, commonest = found.corpus, np.zeros(len(found.counts), np.int64)
    for places in (found.starts - 1, found.ends):
        is_content = corpus.is_content[places]
        others = len(corpus.vocabulary) + np.arange(len(places))  # each counts as different
        np.maximum.at(commonest, *found.tally(np.where(is_content, corpus.lemmas[places], others)))
    return commonest > MAX_SAME_NEIGHBOUR * found.counts
