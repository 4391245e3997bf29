"""The key phrases of a collection, as they are stored and looked up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from index.analysis.profile import Profile
from index.base.arrays import Array, Ints, Vector, key_of
from index.base.ragged import Strings
from index.text.phrases import Matches, Phrases, phrase_keys
from index.text.tokens import spans, word_key
from index.text.words import words_of
from searcher.explanation.key_phrases.lemmas import lemma_keys, lemma_of, regular_forms
from searcher.explanation.keyness import MIN_KEYNESS, emphasis, title_length

MAX_SHARED = 8
MAX_CANDIDATES = 3 * MAX_SHARED

Wording = tuple[tuple[int, ...], ...]
"""For each word of a phrase, the keys of its inflections, as `Tokens.word_keys` has them."""


@dataclass(frozen=True)
class PhraseMention:
    """Offsets count code points; `end` is exclusive."""

    phrase: str
    """As the collection usually spells it."""
    start: int
    end: int


@dataclass(frozen=True)
class KeyPhrases:
    """A phrase has one or more forms: a sequence of lemmas, and any abbreviations."""

    profile: Profile
    """With which texts are read."""
    spellings: Strings
    specificities: Vector
    """For each phrase: its keyness, if two texts each mention it once."""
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
        empty, no_strings = np.empty(0, np.int64), Strings.of([])
        forms = Phrases(empty, empty)
        return cls(
            profile,
            no_strings,
            np.empty(0),
            forms,
            empty,
            no_strings,
            empty,
            empty,
        )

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
        """In a stream of lemmas' keys: every occurrence, overlaps too, with its phrase."""
        found = self.forms.find(lemmas)
        return Matches(found.starts, found.ends, self.meanings[found.phrases])

    def mentions(self, text: str) -> list[PhraseMention]:
        """Outside boilerplate, by their starts. One may lie within another, which comes first."""
        own = self.profile.boilerplate.blanked(text)
        found = self.find(lemma_keys(own, self.profile.language))
        found = found.take(np.lexsort((-found.ends, found.starts)))
        places = spans(own) if len(found.starts) else []
        return [
            PhraseMention(self.spellings[phrase], places[start][0], places[end - 1][1])
            for phrase, start, end in zip(found.phrases, found.starts, found.ends, strict=True)
        ]

    def shared(self, a: str, b: str, said: Iterable[str] = ()) -> tuple[str, ...]:
        """The phrases that the prose of two texts has, the most telling first.

        None is part of another, or of one of the names that are `said` already.
        """
        (ours, here), (theirs, there) = self._emphases(a), self._emphases(b)
        phrases, i, j = np.intersect1d(ours, theirs, return_indices=True)
        keyness = self.specificities[phrases] + here[i] + there[j]
        repeats = self.find(lemma_keys(", ".join(said), self.profile.language)).phrases
        is_new = (keyness >= MIN_KEYNESS) & ~np.isin(phrases, repeats)
        ranked = phrases[is_new][np.argsort(-keyness[is_new], kind="stable")][:MAX_CANDIDATES]
        lemmas = {at: self._lemmas_of(self.spellings[at]) for at in ranked.tolist()}
        chosen: list[int] = []
        for phrase, own in lemmas.items():
            is_part = len(own) == 1 and any(own < other for other in lemmas.values())
            if not is_part and not any(own <= lemmas[at] or own >= lemmas[at] for at in chosen):
                chosen.append(phrase)
        return tuple(self.spellings[phrase] for phrase in chosen[:MAX_SHARED])

    def wordings_of(self, typed: str) -> list[Wording]:
        """How a text may write these words: inflected and, if a key phrase, abbreviated."""
        keys = np.array([key_of(lemma_of(w, self.profile.language)) for w in words_of(typed)])
        key = phrase_keys(keys, np.array([0]), np.array([len(keys)]))
        forms = np.isin(self.meanings, self.meanings[self.forms.keys == key])
        others = (forms & (self.forms.keys != key)).nonzero()[0].tolist()
        texts = [typed, *map(self.wordings.__getitem__, others)]
        return [tuple(map(self._inflections_of, words_of(text))) for text in texts]

    def _inflections_of(self, word: str) -> tuple[int, ...]:
        language = self.profile.language
        seen = self.inflections[self.lemmas == key_of(lemma_of(word, language))].tolist()
        return tuple(sorted({*seen, *map(word_key, regular_forms(word, language))}))

    def _emphases(self, text: str) -> tuple[Ints, Vector]:
        """The text's phrases, and how much it makes of each."""
        lemmas = lemma_keys(text, self.profile.language)
        found = self.find(lemmas)
        phrases, places, counts = np.unique(found.phrases, return_inverse=True, return_counts=True)
        in_title = np.bincount(places, found.starts < title_length(text)) > 0
        return phrases, emphasis(counts, in_title, len(lemmas))

    def _lemmas_of(self, spelling: str) -> frozenset[int]:
        return frozenset(lemma_keys(spelling, self.profile.language)[:-1].tolist())  # less its end
