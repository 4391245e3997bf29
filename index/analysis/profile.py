"""A collection's profile: its language and boilerplate, which analysis needs beforehand."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from index.base.arrays import hash64
from index.text.boilerplate import Boilerplate, line_keys
from index.text.language import AUTOMATIC, ENGLISH, Language
from index.text.prose import extract_prose

MAX_SAMPLED = 2_000
END_LENGTH = 5_000  # characters from each end of a long text, where its boilerplate is
LANGUAGE_SAMPLES, LANGUAGE_SAMPLE_LENGTH = 50, 200  # the detector reads 10,000 characters


@dataclass(frozen=True)
class Profile:
    language: Language = ENGLISH
    boilerplate: Boilerplate = Boilerplate()  # noqa: RUF009 (frozen)

    @classmethod
    def of(cls, texts: Iterable[str], language: str = AUTOMATIC) -> "Profile":
        """Detect the profile from a sample. Hashes pick the sample, so order does not matter."""
        picked = heapq.nsmallest(MAX_SAMPLED, ((hash64(text), _ends(text)) for text in texts))
        sample = list(dict(picked).values())  # copies count once
        boilerplate = Boilerplate.fit(sample)
        if language != AUTOMATIC:
            return cls(Language.named(language), boilerplate)
        own = (
            " ".join(run for run, is_shared in boilerplate.runs(text) if not is_shared)
            for text in sample[:LANGUAGE_SAMPLES]
        )
        return cls(Language.detected(text[:LANGUAGE_SAMPLE_LENGTH] for text in own), boilerplate)

    @classmethod
    def parse(cls, text: str) -> "Profile":
        """Read a profile that `str` wrote. The empty string is the profile of no documents."""
        code, *keys = text.split() or [ENGLISH.code]
        return cls(Language(code), Boilerplate(frozenset(int(key, 16) for key in keys)))

    def __str__(self) -> str:
        return " ".join([self.language.code, *(f"{k:x}" for k in sorted(self.boilerplate.keys))])

    def extract_prose(self, text: str) -> str:
        """Return the text without its boilerplate, code and addresses."""
        return extract_prose(self.boilerplate.blanked(text))

    def differs_on(self, text: str, other: "Profile") -> bool:
        """Return whether the other profile may give this text another analysis."""
        ours, theirs = self.boilerplate.keys, other.boilerplate.keys
        keys = chain(line_keys(text), self.boilerplate.number_keys(text))
        return self.language != other.language or any((k in ours) != (k in theirs) for k in keys)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"
