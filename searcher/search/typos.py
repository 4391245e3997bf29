"""Corrects the clear typos of a short query, before it is searched.

Each word that is one edit away is tried against the index, so the cost does not grow with the
collection. `spelling` reads the collection to suggest words that are further off.
"""

from collections.abc import Iterator

import numpy as np

from index.base.arrays import Ints, hash64
from index.retrieval.filters.tree import Phrase
from index.store.collection import Filter, Snapshot
from index.text.language import ENGLISH
from index.text.tokens import word_key
from index.text.words import TOKEN, lower_case, normalise
from searcher.search.ranking import Ranker

MIN_LETTERS, MAX_LETTERS = 5, 30  # a shorter word is one edit away from too many
CLEAR_RATIO = 5  # The neighbour must be in this many times as many documents as the next.
SCRIPT_BLOCK = 128  # code points, within which an alphabet's letters lie

_NONE = 0, ""


def correct_typos(ranker: Ranker, text: str) -> str:
    """Return the text with each unknown word that has a clear neighbour replaced by it."""
    corrected: str = TOKEN.sub(lambda token: _correct(ranker, token[0]) or token[0], text)
    return corrected


def _correct(ranker: Ranker, token: str) -> str | None:
    snapshot, word = ranker.snapshot, lower_case(token)
    if not _may_be_typo(snapshot, token):
        return None
    # Only English has a vocabulary to tell real words by. Elsewhere, another letter in one place
    # mostly makes another real word: Schule, Schuld.
    edits = sorted({*_one_edit_away(word, may_replace=snapshot.knowledge.language == ENGLISH)})
    stems, found = _stem_keys(snapshot, edits), dict[int, tuple[int, str]]()
    for at in snapshot.frequencies("words", stems).nonzero()[0].tolist():
        stem = int(stems[at])
        found[stem] = max(found.get(stem, _NONE), _count_spelling(snapshot, edits[at], stem))
    (most, best), (next_most, _), *_ = sorted([*found.values(), _NONE, _NONE], reverse=True)
    if not most or most < CLEAR_RATIO * next_most or not ranker.misses_every_word(token):
        return None
    return best.capitalize() if token.istitle() else best


def _may_be_typo(snapshot: Snapshot, token: str) -> bool:
    """Return whether neither the collection nor the knowledge base knows a word."""
    is_plain = token.isalpha() and (token.islower() or token.istitle())  # no camelCase or acronym
    if not is_plain or not MIN_LETTERS <= len(token) <= MAX_LETTERS:
        return False
    stem = _stem_keys(snapshot, [token])
    return not (
        snapshot.knowledge.language.is_function_word(token)
        or snapshot.frequencies("words", stem).any()
        or snapshot.knowledge.directions("words", stem).any()  # It is found by its meaning.
    )


def _count_spelling(snapshot: Snapshot, word: str, stem: int) -> tuple[int, str]:
    """Return how many documents have the word, or else its plural, and which of the two that is.

    Many strings that are no words have a word's stem.
    """
    for form in word, f"{word}s":
        condition = Phrase(((word_key(normalise(form)),),), (stem,))
        if count := len(snapshot.doc_ids(Filter(condition=condition))):
            return count, form
    return _NONE


def _stem_keys(snapshot: Snapshot, words: list[str]) -> Ints:
    stem = snapshot.knowledge.language.stem
    return np.array([hash64(stem(word) or "") for word in words], np.int64)


def _one_edit_away(word: str, *, may_replace: bool) -> Iterator[str]:
    """Yield the word with one letter dropped, swapped with the next, added or replaced.

    The first letter stays. It is seldom mistyped, and often tells words apart: aphasic, phasic.
    """
    blocks = {ord(letter) - ord(letter) % SCRIPT_BLOCK for letter in word}
    script = (chr(point) for start in blocks for point in range(start, start + SCRIPT_BLOCK))
    letters = [each for each in script if each.islower() and normalise(each) == each]
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            if may_replace:
                yield head + letter + tail[1:]
