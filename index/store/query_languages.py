"""Tries a query that is too short to tell its language in each one that the collection has."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from index.analysis.analysis import Text
from index.retrieval.filters.tree import And, Keyword, Term
from index.retrieval.keywords import language_keyword
from index.store.collection import Filter, Snapshot
from index.text.detection import detect
from index.text.language import Language
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape

MAX_UNSURE_LENGTH = 200  # characters. A longer text in no clear language is code, or a list.
MAX_KEYWORDS = 4  # Up to so many words, a query is searched with every language's stems at once.


def read_queries(texts: Iterable[str], snapshot: Snapshot) -> list[Text]:
    """Return the queries as they are to be analysed."""
    languages = snapshot.knowledge.languages
    if languages.is_forced or not languages.others:
        return [*map(Text, texts)]

    @cache
    def count(stem: int, language: Language) -> int:
        condition = And((Term("words", stem), Keyword(language_keyword(language))))
        return len(snapshot.doc_ids(Filter(condition=condition)))

    def read(text: str) -> Text:
        if len(text) > MAX_UNSURE_LENGTH:
            return Text(text)
        if language := detect(text, languages.main):
            return Text(text, language=language)
        stems = {each: _stems(text, each) for each in languages.every}
        terms = np.array(sorted(set().union(*stems.values()) - {NO_STEM}), np.int64)
        totals = dict(zip(terms.tolist(), snapshot.frequencies("words", terms), strict=True))

        def coverage(language: Language) -> int:
            """Count the words that are the language's stop words, or that its documents have."""
            return sum(
                stem == NO_STEM or bool(totals[stem] and count(stem, language))
                for stem in stems[language]
            )

        if coverage(best := languages.main) < len(stems[best]):
            best = max(languages.every, key=coverage)
        if len(stems[best]) > MAX_KEYWORDS:
            return Text(text, language=best)
        # German stems "player" as "play", which would find English texts that are not meant.
        others = {
            stem
            for own in stems.values()
            for stem, chosen in zip(own, stems[best], strict=True)
            if NO_STEM not in (stem, chosen) and stem not in stems[best] and totals[stem]
            if 2 * count(stem, best) < totals[stem]
        }
        return Text(text, language=best, other_stems=tuple(sorted(others)))

    return [*map(read, texts)]


def _stems(text: str, language: Language) -> list[int]:
    """Return the key of each word's stem, or `NO_STEM` for a stop word."""
    tokens = Tokens.from_texts([text], language)
    stems: list[int] = tokens.stems[tokens.shapes < Shape.PAUSE.value].tolist()
    return stems
