"""Holds the key phrases of a collection, and looks them up in texts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from index.analysis.profile import Profile
from index.base.arrays import Array, Ints, Vector, hash64
from index.base.ragged import Strings
from index.text.language import Language
from index.text.phrases import Matches, Phrases, phrase_keys
from index.text.tokens import spans, word_key
from index.text.words import split_words
from searcher.explanation.key_phrases.lemmas import lemma_keys, lemma_of, regular_forms
from searcher.explanation.keyness import MIN_KEYNESS, emphasis, title_length

MAX_SHARED = 8
MAX_CANDIDATES = 3 * MAX_SHARED

Wording = tuple[tuple[int, ...], ...]
"""The keys of the inflections of each word of a phrase, as in `Tokens.word_keys`."""


@dataclass(frozen=True)
class PhraseMention:
    """A key phrase in a text. Offsets count code points, and `end` is exclusive."""

    phrase: str
    """The phrase as the collection usually spells it."""
    start: int
    end: int


@dataclass(frozen=True)
class KeyPhrases:
    """A collection's key phrases. Each has a sequence of lemmas, and may have abbreviations.

    The sequence and each abbreviation are the phrase's forms.
    """

    profile: Profile
    """The languages and boilerplate with which texts are read."""
    spellings: Strings
    specificities: Vector
    """The keyness of each phrase if two texts each mention it once."""
    forms: Phrases
    meanings: Ints
    """The phrase of each form."""
    wordings: Strings
    """Each form's words."""
    lemmas: Ints
    """The key of the lemma of each of `inflections`."""
    inflections: Ints
    """The keys of the sample's words."""

    @classmethod
    def none(cls, profile: Profile) -> "KeyPhrases":
        empty, no_strings = np.empty(0, np.int64), Strings.pack([])
        forms = Phrases(empty, empty)
        return cls(profile, no_strings, np.empty(0), forms, empty, no_strings, empty, empty)

    @classmethod
    def read(cls, arrays: Mapping[str, Array], profile: Profile) -> "KeyPhrases":
        return cls(
            profile,
            Strings.read(arrays, "spellings"),
            arrays["specificities"],
            Phrases.read(arrays, "forms"),
            arrays["meanings"],
            Strings.read(arrays, "wordings"),
            arrays["lemmas"],
            arrays["inflections"],
        )

    def arrays(self) -> dict[str, Array]:
        return {
            **self.spellings.arrays("spellings"),
            "specificities": self.specificities,
            **self.forms.arrays("forms"),
            "meanings": self.meanings,
            **self.wordings.arrays("wordings"),
            "lemmas": self.lemmas,
            "inflections": self.inflections,
        }

    def __len__(self) -> int:
        return len(self.spellings)

    def find(self, lemmas: Ints) -> Matches:
        """Return every occurrence of a phrase in a stream of lemma keys, including overlaps."""
        found = self.forms.find(lemmas)
        return Matches(found.starts, found.ends, self.meanings[found.phrases])

    def mentions(self, text: str) -> list[PhraseMention]:
        """Return the key phrases outside a text's boilerplate, in order of their starts.

        One mention may lie within another. The longer one then comes first.
        """
        own = self.profile.boilerplate.blanked(text)
        found = self.find(lemma_keys(own, self.profile.language_of(text)))
        found = found.take(np.lexsort((-found.ends, found.starts)))
        places = spans(own) if len(found.starts) else []
        return [
            PhraseMention(self.spellings[phrase], places[start][0], places[end - 1][1])
            for phrase, start, end in zip(found.phrases, found.starts, found.ends, strict=True)
        ]

    def shared(self, a: str, b: str, said: Iterable[str] = ()) -> tuple[str, ...]:
        """Return the phrases that the prose of both texts has, the most telling first.

        No phrase is part of another, or of one of the names in `said`.
        """
        language = self.profile.language_of(a)
        ours, here = self._emphases(a, language)
        theirs, there = self._emphases(b, self.profile.language_of(b))
        phrases, i, j = np.intersect1d(ours, theirs, return_indices=True)
        keyness = self.specificities[phrases] + here[i] + there[j]
        repeats = self.find(lemma_keys(", ".join(said), language)).phrases
        is_new = (keyness >= MIN_KEYNESS) & ~np.isin(phrases, repeats)
        ranked = phrases[is_new][np.argsort(-keyness[is_new], kind="stable")][:MAX_CANDIDATES]
        lemmas = {at: _lemmas_of(self.spellings[at], language) for at in ranked.tolist()}
        chosen: list[int] = []
        for phrase, own in lemmas.items():
            is_part = len(own) == 1 and any(own < other for other in lemmas.values())
            if not is_part and not any(own <= lemmas[at] or own >= lemmas[at] for at in chosen):
                chosen.append(phrase)
        return tuple(self.spellings[phrase] for phrase in chosen[:MAX_SHARED])

    def find_wordings(self, typed: str) -> list[Wording]:
        """Return the ways to write the typed words: inflected and, if a key phrase, abbreviated."""
        languages = self.profile.languages.every
        return [*dict.fromkeys(way for each in languages for way in self._wordings_in(each, typed))]

    def _wordings_in(self, language: Language, typed: str) -> list[Wording]:
        keys = np.array([hash64(lemma_of(w, language)) for w in split_words(typed)])
        key = phrase_keys(keys, np.array([0]), np.array([len(keys)]))
        forms = np.isin(self.meanings, self.meanings[self.forms.keys == key])
        others = (forms & (self.forms.keys != key)).nonzero()[0].tolist()
        texts = [typed, *map(self.wordings.__getitem__, others)]
        return [
            tuple(self._inflections_of(w, language) for w in split_words(text)) for text in texts
        ]

    def _inflections_of(self, word: str, language: Language) -> tuple[int, ...]:
        seen = self.inflections[self.lemmas == hash64(lemma_of(word, language))].tolist()
        return tuple(sorted({*seen, *map(word_key, regular_forms(word, language))}))

    def _emphases(self, text: str, language: Language) -> tuple[Ints, Vector]:
        """Return the text's phrases, and the emphasis that it gives each."""
        lemmas = lemma_keys(text, language)
        found = self.find(lemmas)
        phrases, places, counts = np.unique(found.phrases, return_inverse=True, return_counts=True)
        in_title = np.bincount(places, found.starts < title_length(text)) > 0
        return phrases, emphasis(counts, in_title, len(lemmas))


def _lemmas_of(spelling: str, language: Language) -> frozenset[int]:
    return frozenset(lemma_keys(spelling, language)[:-1].tolist())
