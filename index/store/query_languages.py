"""Tries a query that is too short to tell its language in each one that the collection has."""

from collections.abc import Iterable

import numpy as np

from index.analysis.analysis import Text
from index.retrieval.filters.tree import And, Keyword, Not, Term
from index.retrieval.keywords import language_keyword
from index.store.collection import Filter, Snapshot
from index.text.compounds import ENDINGS
from index.text.detection import detect
from index.text.language import ENGLISH, Language
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape

MAX_UNSURE_LENGTH = 200  # characters. A longer text in no clear language is code, or a list.
MAX_KEYWORDS = 4  # Up to so many words, a query is searched with every language's stems at once.


def read_queries(texts: Iterable[str], snapshot: Snapshot) -> list[Text]:
    """Return the queries as they are to be analysed."""
    languages = snapshot.knowledge.languages
    if languages.is_forced or not languages.others:
        return [*map(Text, texts)]
    return [*map(_QueryReader(snapshot).read, texts)]


class _QueryReader:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._languages = snapshot, snapshot.knowledge.languages
        self._totals: dict[int, int] = {}
        self._counts: dict[tuple[int, Language], int] = {}

    def read(self, text: str) -> Text:
        if len(text) > MAX_UNSURE_LENGTH:
            return Text(text)
        best = detect(text, self._languages.main)
        if best not in (None, ENGLISH):  # "Was macht Merkel in Berlin" passes for English.
            return Text(text, language=best)
        best = best or self._languages.main
        stems = {each: _stems(text, each) for each in (best, *self._languages.every)}
        terms = sorted(set().union(*stems.values()) - {NO_STEM, *self._totals})
        found = self._snapshot.frequencies("words", np.array(terms, np.int64))
        self._totals |= zip(terms, found.tolist(), strict=True)
        if self._coverage(stems[best], best) < len(stems[best]):
            best = max(stems, key=lambda each: self._coverage(stems[each], each))
        if len(stems[best]) > MAX_KEYWORDS:
            return Text(text, language=best)
        others = {
            stem
            for language, own in stems.items()
            for stem, chosen in zip(own, stems[best], strict=True)
            if NO_STEM not in (stem, chosen) and stem not in stems[best]
            if self._is_worth_adding(stem, language, chosen, best)
        }
        return Text(text, language=best, other_stems=tuple(sorted(others)))

    def _is_worth_adding(self, stem: int, language: Language, chosen: int, best: Language) -> bool:
        """Return whether to search for a word by its stem in another language than the best."""
        if total := self._totals[stem]:
            # German stems "player" as "play", which would find English texts that are not meant.
            return 2 * self._count(stem, best) < total
        # Frequencies leave out the parts of compounds.
        return language.code in ENDINGS and not self._totals[chosen]

    def _coverage(self, stems: list[int], language: Language) -> int:
        """Count the words that are the language's stop words, or that its documents have.

        In a sentence, stop words decide, so any document's stem counts. That saves the look-ups.
        """
        is_sentence = len(stems) > MAX_KEYWORDS
        return sum(
            stem == NO_STEM
            or bool(self._totals[stem] and (is_sentence or self._count(stem, language) > 0))
            for stem in stems
        )

    def _count(self, stem: int, language: Language) -> int:
        """Count a language's documents that have a stem, never listing the main language's."""
        if (stem, language) not in self._counts:
            is_own, is_main = Keyword(language_keyword(language)), language == self._languages.main
            condition = And((Term("words", stem), Not(is_own) if is_main else is_own))
            found = len(self._snapshot.doc_ids(Filter(condition=condition)))
            self._counts[stem, language] = self._totals[stem] - found if is_main else found
        return self._counts[stem, language]


def _stems(text: str, language: Language) -> list[int]:
    """Return the key of each word's stem, or `NO_STEM` for a stop word."""
    tokens = Tokens.from_texts([text], language)
    stems: list[int] = tokens.stems[tokens.shapes < Shape.PAUSE.value].tolist()
    return stems
