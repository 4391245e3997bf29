"""Finds the words of a text that speak most for a label."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from index.base.arrays import Ints, Vector, hash64
from index.text.language import Language
from index.text.tokens import spans
from searcher.feedback.learner.features import MAX_CHARACTERS, narrow, pair_keys, tokenise

MIN_SHARE = 0.2  # of the strongest word's weight; weaker ones are noise
STOP_WORD_SHARE = 0.3  # of its weight. A stop word is shown only if it tells a great deal.
MARKS = "?!？！"


class _Candidate(NamedTuple):
    weight: float
    spelling: str
    terms: tuple[int, ...]
    """The terms of its one or two tokens."""


def find_telling_words(
    text: str, language: Language, terms: Ints, contributions: Vector, count: int = 5
) -> tuple[str, ...]:
    """Return the words and pairs that add most to a score, as they are spelt, the strongest first.

    `terms` are the text's terms in any bag, and `contributions` has what each adds to the score.
    """
    added = defaultdict[int, float](float)
    for term, contribution in zip(terms.tolist(), contributions.tolist(), strict=True):
        added[term] += contribution
    ranked = sorted(_weigh_words(text[:MAX_CHARACTERS], language, added), reverse=True)
    words, shown = list[str](), set[int]()
    for weight, spelling, own in ranked:
        if len(words) == count or weight <= max(0, MIN_SHARE * ranked[0].weight):
            break
        if shown.isdisjoint(own):
            shown.update(own)
            words.append(spelling)
    return tuple(words)


def _weigh_words(
    text: str, language: Language, added: defaultdict[int, float]
) -> Iterator[_Candidate]:
    """Yield each distinct word, and each pair that says more than its two words do."""
    keys, places = tokenise([text]).values, spans(text)
    singles, weights = narrow(keys).tolist(), dict[int, float]()
    has_content = set[int]()
    for term, (start, end) in zip(singles, places, strict=False):
        word = text[start:end]
        if term in weights or not (word[0].isalnum() or word[0] in MARKS):
            continue
        if stem := language.stem(word):
            has_content.add(term)
            weights[term] = added[term] + added.pop(hash64(stem), 0)
        else:
            weights[term] = added[term] * (1 if word[0] in MARKS else STOP_WORD_SHARE)
        yield _Candidate(weights[term], word, (term,))
    for at, term in enumerate(narrow(pair_keys(keys)).tolist()[: max(len(places) - 1, 0)]):
        own, (start, gap), (resumed, end) = tuple(singles[at : at + 2]), *places[at : at + 2]
        if text[gap:resumed] not in ("", " ", "-") or not all(map(weights.__contains__, own)):
            continue
        extra, parts = added.pop(term, 0), [weights[each] for each in own]
        if extra > MIN_SHARE * max(*parts, 0):
            share = STOP_WORD_SHARE if has_content.isdisjoint(own) else 1
            yield _Candidate(share * extra + sum(parts), text[start:end], own)
