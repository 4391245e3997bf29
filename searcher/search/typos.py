"""Corrects the clear typos of a short query, before it is searched.

Each word that is one edit away is tried against the index, so the cost does not grow with the
collection. `spelling` reads the collection to suggest words that are further off.
"""

from collections.abc import Iterator

import numpy as np

from index.base.arrays import Ints, hash64
from index.retrieval.filters.tree import Phrase
from index.store.collection import Filter
from index.text.tokens import word_key
from index.text.words import TOKEN, lower_case, normalise
from searcher.search.ranking import Ranker

MIN_LETTERS, MAX_LETTERS = 5, 30  # a shorter word is one edit away from too many
CLEAR_RATIO = 5  # The neighbour must be in this many times as many documents as the next.
SCRIPT_BLOCK = 128  # code points, within which an alphabet's letters lie


def correct_typos(ranker: Ranker, text: str) -> str:
    """Return the text with each unknown word that has a clear neighbour replaced by it."""
    corrected: str = TOKEN.sub(lambda token: _correct(ranker, token[0]) or token[0], text)
    return corrected


def _correct(ranker: Ranker, token: str) -> str | None:
    snapshot, language, word = (
        ranker.snapshot,
        ranker.snapshot.knowledge.language,
        lower_case(token),
    )
    is_word = word.isalpha() and (token.islower() or token.istitle())  # not camelCase or an acronym
    if not is_word or not MIN_LETTERS <= len(word) <= MAX_LETTERS or not language.stem(word):
        return None
    # A real word that no document has is no typo, and is found by its meaning.
    typed = _stem_keys(ranker, [word])
    if (
        snapshot.frequencies("words", typed)[0]
        or snapshot.knowledge.directions("words", typed).any()
    ):
        return None
    edits = sorted({*_one_edit_away(word)})
    stems = _stem_keys(ranker, edits)
    found = dict[int, tuple[int, str]]()
    for at in snapshot.frequencies("words", stems).nonzero()[0].tolist():
        stem, edit = int(stems[at]), edits[at]
        # Many non-words share a word's stem, so see which spellings the documents really have.
        forms = tuple(word_key(normalise(each)) for each in (edit, f"{edit}s"))
        count = len(snapshot.doc_ids(Filter(condition=Phrase((forms,), (stem,)))))
        found[stem] = max(found.get(stem, (0, "")), (count, edit))
    (most, best), (next_most, _), *_ = sorted([*found.values(), (0, ""), (0, "")], reverse=True)
    if not most or most < CLEAR_RATIO * next_most or not ranker.misses_every_word(token):
        return None
    return best.capitalize() if token.istitle() else best


def _stem_keys(ranker: Ranker, words: list[str]) -> Ints:
    stem = ranker.snapshot.knowledge.language.stem
    return np.array([hash64(stem(word) or "") for word in words], np.int64)


def _one_edit_away(word: str) -> Iterator[str]:
    """Yield the word with one letter dropped, swapped with the next, replaced or added."""
    blocks = {ord(letter) - ord(letter) % SCRIPT_BLOCK for letter in word}
    script = (chr(point) for start in blocks for point in range(start, start + SCRIPT_BLOCK))
    letters = [each for each in script if each.islower() and normalise(each) == each]
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail[1:]
            yield head + letter + tail
