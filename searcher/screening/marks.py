"""Marks the words of a record that speak for or against including it."""

from collections import defaultdict

from index.base.arrays import Ints, Vector, hash64
from index.text.language import Language
from index.text.tokens import spans
from searcher.feedback.learner.features import MAX_CHARACTERS, narrow, tokenise
from searcher.results import Mark

MAX_FOR, MAX_AGAINST = 6, 3  # distinct words: with more, none would stand out
MIN_SHARE = 0.25  # of the strongest word's contribution


def mark_telling_words(
    text: str, language: Language, terms: Ints, contributions: Vector
) -> tuple[Mark, ...]:
    """Return a mark for each use of the words that move the score most.

    `contributions` has what each of the text's `terms` adds. A word's forms count together.
    """
    text, added = text[:MAX_CHARACTERS], defaultdict[int, float](float)
    for term, contribution in zip(terms.tolist(), contributions.tolist(), strict=True):
        added[term] += contribution
    places, weights = defaultdict[str, list[tuple[int, int]]](list), defaultdict[str, float](float)
    for term, (start, end) in zip(
        narrow(tokenise([text]).values).tolist(), spans(text), strict=False
    ):
        word = text[start:end]
        if word[0].isalpha() and (stem := language.stem(word)):
            places[stem].append((start, end))
            weights[stem] += added.pop(term, 0) + added.pop(hash64(stem), 0)
    ranked = sorted(weights, key=weights.__getitem__)
    least = MIN_SHARE * max(map(abs, weights.values()), default=0)
    kinds = {stem: "for" for stem in ranked[-MAX_FOR:] if weights[stem] > least}
    kinds |= {stem: "against" for stem in ranked[:MAX_AGAINST] if weights[stem] < -least}
    found = sorted((*place, kind) for stem, kind in kinds.items() for place in places[stem])
    return tuple(Mark(start, end, kind, text[start:end].lower()) for start, end, kind in found)
