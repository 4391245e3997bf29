"""Marks the words of a record that speak for or against including it."""

from collections import defaultdict
from dataclasses import dataclass

from index.base.arrays import Ints, Vector, hash64
from index.text.language import Language
from index.text.tokens import spans
from searcher.feedback.learner.features import MAX_CHARACTERS, narrow, tokenise
from searcher.feedback.learner.relevance import Rows, Space
from searcher.results import Mark

MAX_FOR, MAX_AGAINST = 6, 3  # distinct words: with more, none would stand out
MIN_SHARE = 0.2  # of the strongest word's weight
MIN_LEANING = 0.3  # from 0 to 1: a term must be about twice as common on one side
AVERAGE_RECORDS = 5  # The average record counts as so many excludes, until there are real ones.


@dataclass(frozen=True)
class Contrast:
    """The mean weight of each term in the included records, and in the excluded.

    The ranking's own coefficients would not do: it ranks a near miss low by what the record lacks,
    so they seldom speak against a word.
    """

    space: Space
    included: Vector
    excluded: Vector
    doubt: float
    """The share of the records that one more use of a term would be."""

    @classmethod
    def fit(cls, space: Space, wanted: Rows, unwanted: Rows) -> "Contrast":
        others = len(unwanted) + AVERAGE_RECORDS
        sums = unwanted.terms.sum(axis=0) + AVERAGE_RECORDS * space.centroid.terms.sum(axis=0)
        return cls(space, wanted.terms.mean(axis=0), sums / others, 1 / len(wanted) + 1 / others)

    def mark(self, text: str, row: Rows, language: Language) -> tuple[Mark, ...]:
        """Return a mark for each use of the words that lean most to one side."""
        columns, values = row.terms.indices, row.terms.data
        ours, theirs = self.included[columns], self.excluded[columns]
        leanings = (ours - theirs) / (ours + theirs + self.doubt * values)
        leanings[abs(leanings) < MIN_LEANING] = 0
        terms = self.space.vectoriser.term_of(columns)
        return _mark_words(text[:MAX_CHARACTERS], language, terms, leanings * values)


def _mark_words(text: str, language: Language, terms: Ints, worth: Vector) -> tuple[Mark, ...]:
    """Mark the words that are worth the most and the least. A word's forms count together."""
    added = defaultdict[int, float](float)
    for term, own in zip(terms.tolist(), worth.tolist(), strict=True):
        added[term] += own
    places, weights = defaultdict[str, list[tuple[int, int]]](list), defaultdict[str, float](float)
    for term, (start, end) in zip(
        narrow(tokenise([text]).values).tolist(), spans(text), strict=False
    ):
        word = text[start:end]
        if len(word) > 1 and word[0].isalpha() and (stem := language.stem(word)):
            places[stem].append((start, end))
            weights[stem] += added.pop(term, 0) + added.pop(hash64(stem), 0)
    ranked = sorted(weights, key=weights.__getitem__)
    least = MIN_SHARE * max(map(abs, weights.values()), default=0)
    kinds = {stem: "for" for stem in ranked[-MAX_FOR:] if weights[stem] > least}
    kinds |= {stem: "against" for stem in ranked[:MAX_AGAINST] if weights[stem] < -least}
    found = sorted((*place, kind) for stem, kind in kinds.items() for place in places[stem])
    return tuple(Mark(start, end, kind, text[start:end].lower()) for start, end, kind in found)
