"""Holds the key phrases of a collection, and looks them up in texts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from index.analysis.profile import Profile
from index.base.arrays import Array, Ints, hash64
from index.base.ragged import Strings
from index.text.language import Language
from index.text.phrases import Matches, Phrases, phrase_keys
from index.text.tokens import word_key
from index.text.words import split_words
from searcher.explanation.key_phrases.lemmas import lemma_of, regular_forms

Wording = tuple[tuple[int, ...], ...]
"""The keys of the inflections of each word of a phrase, as in `Tokens.word_keys`."""


@dataclass(frozen=True)
class KeyPhrases:
    """A collection's key phrases. Each has a sequence of lemmas, and may have abbreviations.

    The sequence and each abbreviation are the phrase's forms.
    """

    profile: Profile
    """The languages and boilerplate with which texts are read."""
    spellings: Strings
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
        return cls(profile, no_strings, forms, empty, no_strings, empty, empty)

    @classmethod
    def read(cls, arrays: Mapping[str, Array], profile: Profile) -> "KeyPhrases":
        return cls(
            profile,
            Strings.read(arrays, "spellings"),
            Phrases.read(arrays, "forms"),
            arrays["meanings"],
            Strings.read(arrays, "wordings"),
            arrays["lemmas"],
            arrays["inflections"],
        )

    def arrays(self) -> dict[str, Array]:
        return {
            **self.spellings.arrays("spellings"),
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
