"""A collection's profile: its languages and boilerplate, which analysis needs beforehand."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from index.base.arrays import hash64
from index.text.boilerplate import Boilerplate, line_keys
from index.text.detection import Languages, sample_of
from index.text.language import AUTOMATIC, ENGLISH, Language
from index.text.prose import extract_prose

MAX_SAMPLED = 2_000
END_LENGTH = 5_000  # characters from each end of a long text, where its boilerplate is
LANGUAGE_SAMPLES = 500  # texts that vote for the main language


@dataclass(frozen=True)
class Profile:
    languages: Languages = Languages()  # noqa: RUF009 (frozen)
    boilerplate: Boilerplate = Boilerplate()  # noqa: RUF009 (frozen)

    @classmethod
    def of(cls, texts: Iterable[str], language: str = AUTOMATIC) -> "Profile":
        """Detect the profile from a sample. Hashes pick the sample, so order does not matter."""
        picked = heapq.nsmallest(MAX_SAMPLED, ((hash64(text), _ends(text)) for text in texts))
        sample = list(dict(picked).values())  # copies count once
        boilerplate = Boilerplate.fit(sample)
        if language != AUTOMATIC:
            return cls(Languages(Language.named(language), is_forced=True), boilerplate)
        own = [boilerplate.blanked(sample_of(text)) for text in sample[:LANGUAGE_SAMPLES]]
        return cls(Languages.fit(own), boilerplate)

    @classmethod
    def parse(cls, text: str, stop_words: str = "") -> "Profile":
        """Read a profile that `str` wrote. The empty string is the profile of no documents."""
        codes, *keys = text.split() or [ENGLISH.code]
        languages = replace(Languages.parse(codes), stop_words=tuple(stop_words.split()))
        return cls(languages, Boilerplate(frozenset(int(key, 16) for key in keys)))

    def __str__(self) -> str:
        return " ".join([str(self.languages), *(f"{k:x}" for k in sorted(self.boilerplate.keys))])

    @property
    def language(self) -> Language:
        """The main language."""
        return self.languages.main

    def language_of(self, text: str) -> Language:
        """Return the language in which a text is analysed. Its boilerplate has no say."""
        return self.languages.choose(self.boilerplate.blanked(sample_of(text)))

    def including(self, numbers: Iterable[int]) -> "Profile":
        """Return the profile, given the number of each language that a document has."""
        return replace(self, languages=self.languages.including(numbers))

    def extract_prose(self, text: str) -> str:
        """Return the text without its boilerplate, code and addresses."""
        return extract_prose(self.boilerplate.blanked(text))

    def differs_on(self, text: str, other: "Profile") -> bool:
        """Return whether the other profile may give this text another analysis."""
        ours, theirs = self.boilerplate.keys, other.boilerplate.keys
        keys = chain(line_keys(text), self.boilerplate.number_keys(text))
        return self.languages != other.languages or any((k in ours) != (k in theirs) for k in keys)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"
