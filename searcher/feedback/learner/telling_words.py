"""Finds the words of a text that speak most for a label."""

from collections import defaultdict

import numpy as np

from index.base.arrays import Ints, Vector, hash64
from index.text.language import Language
from index.text.tokens import spans
from searcher.feedback.learner.features import MAX_CHARACTERS, narrow, pair_keys, tokenise

MIN_SHARE = 0.2  # of the strongest word's weight; weaker ones are noise


def find_telling_words(
    text: str, language: Language, terms: Ints, contributions: Vector, count: int = 5
) -> tuple[str, ...]:
    """Return the words and pairs that add most to a score, as they are spelt, the strongest first.

    `terms` are the text's terms in any bag, and `contributions` has what each adds to the score.
    """
    text, added = text[:MAX_CHARACTERS], defaultdict[int, float](float)
    for term, contribution in zip(terms.tolist(), contributions.tolist(), strict=True):
        added[term] += contribution
    keys, places = tokenise([text]).values, spans(text)
    singles, pairs = narrow(keys).tolist(), narrow(pair_keys(keys)).tolist()
    written = [text[start:end] for start, end in places]
    found: dict[int, tuple[float, int, int]] = {}  # the weight, the first token and the last
    for at, (term, word) in enumerate(zip(singles, written, strict=False)):
        if term not in found and _is_worth_showing(word):
            stem = language.stem(word)
            found[term] = added[term] + (added.pop(hash64(stem), 0) if stem else 0), at, at
    for at, term in enumerate(pairs):
        if (
            term not in found
            and added[term] > 0
            and all(w[0].isalnum() for w in written[at : at + 2])
        ):
            # A pair stands for its words too, if it adds something to them.
            own = [found[single][0] for single in singles[at : at + 2]]
            if added[term] > MIN_SHARE * max(own):
                found[term] = added[term] + float(np.sum(own)), at, at + 1
    words, shown = list[str](), set[int]()
    ranked = sorted(found.values(), reverse=True)
    for weight, first, last in ranked:
        if len(words) == count or weight <= max(0, MIN_SHARE * ranked[0][0]):
            break
        if shown.isdisjoint(own_terms := singles[first : last + 1]):
            shown.update(own_terms)
            words.append(" ".join(text[places[first][0] : places[last][1]].split()))
    return tuple(words)


def _is_worth_showing(token: str) -> bool:
    return token[0].isalnum() or token[0] in "?!？！"
