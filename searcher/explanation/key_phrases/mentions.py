"""Finds where a text mentions some key phrases, so that they can be marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from index.analysis.profile import Profile
from index.text.tokens import spans
from index.text.words import split_words
from searcher.explanation.key_phrases.abbreviations import abbreviates
from searcher.explanation.key_phrases.lemmas import find_sequence, lemma_keys


@dataclass(frozen=True)
class PhraseMention:
    """A key phrase in a text. Offsets count code points, and `end` is exclusive."""

    phrase: str
    start: int
    end: int


def find_phrase_mentions(
    text: str, phrases: Sequence[str], profile: Profile
) -> list[PhraseMention]:
    """Return the mentions of phrases outside a text's boilerplate, inflected or abbreviated."""
    if not phrases:
        return []
    own, language = profile.boilerplate.blanked(text), profile.language_of(text)
    keys, places, found = lemma_keys(own, language), spans(own), list[PhraseMention]()
    capitals = [(start, end) for start, end in places if own[start + 1 : end][:1].isupper()]
    for phrase in phrases:
        lemmas, words = lemma_keys(phrase, language)[:-1], split_words(phrase)
        firsts = find_sequence(keys, lemmas).tolist()
        own_spans = [(places[at][0], places[at + len(lemmas) - 1][1]) for at in firsts]
        own_spans += [at for at in capitals if abbreviates(own[slice(*at)], words, language)]
        found += [PhraseMention(phrase, *span) for span in own_spans]
    return sorted(found, key=lambda each: (each.start, -each.end))
