"""The word sequences of a corpus that recur, hold together, and stand on their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import Array, Ints, Mask, Vector, offsets_of, run_starts
from index.text.phrases import MAX_PHRASE_TOKENS
from searcher.explanation.key_phrases.corpus import Corpus

MAX_WORDS = 4  # besides stop words; in a script without spaces, characters are not limited so
MIN_ASSOCIATION = 0.2  # normalised PMI: 0 is chance, and 1 is never apart
MAX_SAME_NEIGHBOUR = 0.7  # "large language" is nearly always followed by one word: a fragment
CONTEXT = 2  # tokens on each side; occurrences that agree in them are one sentence, copied


@dataclass(frozen=True)
class Occurrences:
    """Spans of a corpus, in groups."""

    corpus: Corpus
    starts: Ints
    ends: Ints
    groups: Ints
    """Spans with the same lemmas have the same number. Numbers run from 0, without gaps."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.groups)

    def take(self, spans: Mask | Ints) -> "Occurrences":
        groups = self.groups[spans]
        numbers = offsets_of(np.bincount(groups) > 0)
        return Occurrences(self.corpus, self.starts[spans], self.ends[spans], numbers[groups])

    def of_groups(self, chosen: Mask) -> "Occurrences":
        return self.take(chosen[self.groups])

    def share(self, spans: Mask) -> Vector:
        """For each group, the share of its spans that are among these."""
        shares: Vector = np.bincount(self.groups, spans, len(self.counts)) / self.counts
        return shares

    def are_mostly_within(self, starts: Ints, ends: Ints) -> Mask:
        """For each group, whether nearly all its spans start inside these other spans."""
        size = len(self.corpus.keys) + 1
        depths = (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()
        return self.share(depths[self.starts] > 0) > MAX_SAME_NEIGHBOUR

    def tally(self, values: Array) -> tuple[Ints, Ints]:
        """Each distinct pair of a group and a span's value: its group, and how often it occurs."""
        cells = np.sort(self.groups << 32 | values & 0xFFFFFFFF)
        starts = run_starts(cells)
        return cells[starts] >> 32, np.diff(starts, append=len(cells))

    @property
    def firsts(self) -> Ints:
        """For each group, which span is its first."""
        return np.unique(self.groups, return_index=True)[1]

    def distinct(self, values: Array) -> Ints:
        """For each group, how many different values its spans have."""
        return np.bincount(self.tally(values)[0], minlength=len(self.counts))


def normalised_pmi(together: Array, first: Array, second: Array, total: int) -> Vector:
    """Bouma's: pointwise mutual information over its greatest value, -log p(together)."""
    npmi: Vector = np.log(together / first * total / second) / np.log(total / together)
    return npmi


def collocations(corpus: Corpus, min_count: int) -> Iterator[Occurrences]:
    """Those of two tokens, then of three, and so on."""
    content_before = offsets_of(corpus.is_content & ~corpus.is_unspaced)
    for found, association in recurring(corpus, min_count):
        starts, ends = found.starts, found.ends
        is_candidate = corpus.is_content[starts] & corpus.is_content[ends - 1]
        is_candidate &= corpus.stand_alone(starts, ends)
        is_candidate &= content_before[ends] - content_before[starts] <= MAX_WORDS
        candidates = found.take(is_candidate & (association >= MIN_ASSOCIATION))
        yield established(candidates, min_count)


def single_words(corpus: Corpus) -> Occurrences:
    """The content words that stand alone. A character of a script without spaces is no word."""
    starts = (corpus.is_content & ~corpus.is_unspaced).nonzero()[0]
    found = Occurrences(corpus, starts, starts + 1, corpus.lemmas[starts])
    found = found.take(corpus.stand_alone(starts, starts + 1))
    # "Suche" has the lemma of "such", and "v2.1" that of a number.
    totals = np.bincount(corpus.lemmas)[corpus.lemmas[found.starts[found.firsts]]]
    return found.of_groups(2 * found.counts >= totals)


def established(found: Occurrences, min_count: int) -> Occurrences:
    """Those that several texts use, and not only as part of a longer phrase."""
    return found.of_groups((_support(found) >= min_count) & ~_is_fragment(found))


def recurring(corpus: Corpus, min_count: int) -> Iterator[tuple[Occurrences, Vector]]:
    """By length: the frequent n-grams, and for each span the association at its weakest joint."""
    lemmas, total = corpus.lemmas, len(corpus.lemmas)
    counts = {1: np.bincount(lemmas)[lemmas] * corpus.is_word}  # of the n-gram at each start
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


def _support(found: Occurrences) -> Ints:
    """In how many texts each occurs, or in how many different contexts if those are fewer."""
    keys = found.corpus.keys
    contexts = np.zeros(len(found.starts), np.int64)
    for step in range(CONTEXT):
        for places in (found.starts - 1 - step, found.ends + step):
            contexts = contexts * 31 + keys.take(places, mode="wrap")
    return np.minimum(found.distinct(found.corpus.owners[found.starts]), found.distinct(contexts))


def _is_fragment(found: Occurrences) -> Mask:
    corpus, commonest = found.corpus, np.zeros(len(found.counts), np.int64)
    for places in (found.starts - 1, found.ends):
        is_content = corpus.is_content[places]
        others = len(corpus.vocabulary) + np.arange(len(places))  # each counts as different
        np.maximum.at(commonest, *found.tally(np.where(is_content, corpus.lemmas[places], others)))
    return commonest > MAX_SAME_NEIGHBOUR * found.counts
