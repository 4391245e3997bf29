"""Boilerplate: lines that many documents of a collection share, such as a form's or a footer's."""

import math
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from index.base.arrays import hash64
from index.text.words import TOKEN

MIN_DOCUMENTS = 5
"""A line is boilerplate if this many documents share it, and at least √n of n documents.

The second condition keeps versions and quotations from counting as boilerplate.
"""
MAX_LINES = 1_000  # Only this many of the most common lines are kept.

_SPACES_AND_MARKS = (" \t\r\v\f" + string.punctuation.replace(">", "")).encode()
_DIGITS = string.digits.encode()

Run = tuple[str, bool]
"""A stretch of a text, and whether it is boilerplate."""


@dataclass(frozen=True)
class Boilerplate:
    keys: frozenset[int] = frozenset()
    """The hashes of shared lines, with and without their digits, and of their usual numbers."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Boilerplate":
        enough = max(MIN_DOCUMENTS, math.sqrt(len(texts)))
        texts = [text for text in texts if "\n" in text.strip()]  # a lone line is the document
        lines = cls(_most_common((line_keys(text) for text in texts), enough))
        return cls(lines.keys | _most_common(map(lines.number_keys, texts), enough))

    def number_keys(self, text: str) -> Iterator[int]:
        """Yield the keys of the numbers that fill in the lines of a form."""
        for line in text.split("\n") if self.keys else ():
            if (form := self._form_key(line)) is not None:
                yield from (
                    _number_key(form, word) for word in TOKEN.findall(line) if _is_number(word)
                )

    def runs(self, text: str) -> list[Run]:
        """Split the text into runs of boilerplate and of its own words.

        Spacing is not preserved.
        """
        if not any(shared := self._shared_lines(text)):
            return [(text, False)]
        runs: list[Run] = []
        for line, is_shared in zip(text.split("\n"), shared, strict=True):
            if not is_shared:
                runs.append((line, False))
            elif (form := self._form_key(line)) is None:
                runs.append((line, True))
            else:  # in "Mozilla/5.0, order 4012", only the last word is this document's own
                runs += [
                    (word, not _is_number(word) or _number_key(form, word) in self.keys)
                    for word in TOKEN.findall(line)
                ]
        return runs

    def blanked(self, text: str) -> str:
        """Return the text with each line of boilerplate replaced by a sentence end and spaces."""
        if not any(shared := self._shared_lines(text)):
            return text
        lines = zip(text.split("\n"), shared, strict=True)
        return "\n".join("¶".ljust(len(line)) if is_shared else line for line, is_shared in lines)

    def _shared_lines(self, text: str) -> list[bool]:
        """Return whether each line is boilerplate, or an empty list if none is."""
        if not self.keys or self.keys.isdisjoint(line_keys(text)):
            return []
        exact, masked = (form.split(b"\n") for form in _squeeze(text))
        return [
            xxh3_64_intdigest(one) in self.keys or xxh3_64_intdigest(other) in self.keys
            for one, other in zip(exact, masked, strict=True)
        ]

    def _form_key(self, line: str) -> int | None:
        """Return the line's key if it is boilerplate apart from its digits, or else None."""
        exact, masked, *_ = *line_keys(line), None, None
        return masked if masked in self.keys and exact not in self.keys else None


def _most_common(keys_by_text: Iterable[Iterable[int]], enough: float) -> frozenset[int]:
    counts = Counter(key for keys in keys_by_text for key in set(keys))
    shared = sorted((-count, key) for key, count in counts.items() if count >= enough)
    return frozenset(key for _, key in shared[:MAX_LINES])


def _is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


def _number_key(form: int, word: str) -> int:
    return hash64(f"{form} {word.lower()}")


def line_keys(text: str) -> Iterator[int]:
    """Return the keys of the text's lines, with and without their digits.

    Case, spacing and punctuation are ignored.
    """
    exact, masked = _squeeze(text)
    return map(xxh3_64_intdigest, exact.split() + masked.split())


def _squeeze(text: str) -> tuple[bytes, bytes]:
    """Return the text without case, spaces and punctuation, and the same without digits too."""
    exact = text.lower().encode(errors="replace").translate(None, _SPACES_AND_MARKS)
    return exact, exact.translate(None, _DIGITS)
