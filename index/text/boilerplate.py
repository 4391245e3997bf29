"""Boilerplate: lines that many documents of a collection share, such as a form's or a footer's."""

import math
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from index.base.arrays import key_of
from index.text.words import TOKEN

MIN_DOCUMENTS = 5
"""That share a line. Of n documents it also takes √n, so that versions and quotations stay text."""
MAX_LINES = 1_000  # the commonest are kept

_SPACES_AND_MARKS = (" \t\r\v\f" + string.punctuation.replace(">", "")).encode()
_DIGITS = string.digits.encode()

Run = tuple[str, bool]
"""A stretch of a text, and whether it is boilerplate."""


@dataclass(frozen=True)
class Boilerplate:
    keys: frozenset[int] = frozenset()
    """Of lines as they are, of lines without their digits, and of the usual numbers in those."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Boilerplate":
        enough = max(MIN_DOCUMENTS, math.sqrt(len(texts)))
        texts = [text for text in texts if "\n" in text.strip()]  # a lone line is the document
        lines = cls(_commonest((line_keys(text) for text in texts), enough))
        return cls(lines.keys | _commonest(map(lines.number_keys, texts), enough))

    def number_keys(self, text: str) -> Iterator[int]:
        """Of the numbers that fill in the lines of a form."""
        for line in text.split("\n") if self.keys else ():
            if (form := self._form_of(line)) is not None:
                yield from (
                    _number_key(form, word) for word in TOKEN.findall(line) if _is_number(word)
                )

    def runs(self, text: str) -> list[Run]:
        """The text's words in order, each in one run. Spaces between them may differ."""
        if not self.keys or self.keys.isdisjoint(line_keys(text)):
            return [(text, False)]
        runs: list[Run] = []
        for line in text.split("\n"):
            if self.keys.isdisjoint(line_keys(line)):
                runs.append((line, False))
            elif (form := self._form_of(line)) is None:
                runs.append((line, True))
            else:  # in "Mozilla/5.0, order 4012", only the last word is this document's own
                runs += [
                    (word, not _is_number(word) or _number_key(form, word) in self.keys)
                    for word in TOKEN.findall(line)
                ]
        return runs

    def blanked(self, text: str) -> str:
        """The text with each line of boilerplate overwritten by a sentence end and spaces."""
        if not self.keys:
            return text
        return "\n".join(
            line if self.keys.isdisjoint(line_keys(line)) else "¶".ljust(len(line))
            for line in text.split("\n")
        )

    def _form_of(self, line: str) -> int | None:
        """The key of a line that is boilerplate but for its digits."""
        exact, masked, *_ = *line_keys(line), None, None
        return masked if masked in self.keys and exact not in self.keys else None


def _commonest(keys_by_text: Iterable[Iterable[int]], enough: float) -> frozenset[int]:
    counts = Counter(key for keys in keys_by_text for key in set(keys))
    shared = sorted((-count, key) for key, count in counts.items() if count >= enough)
    return frozenset(key for _, key in shared[:MAX_LINES])


def _is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


def _number_key(form: int, word: str) -> int:
    return key_of(f"{form} {word.lower()}")


def line_keys(text: str) -> Iterator[int]:
    """Of each line, whatever its case, spacing and punctuation; and again without its digits."""
    exact = text.lower().encode(errors="replace").translate(None, _SPACES_AND_MARKS)
    return map(xxh3_64_intdigest, [*exact.split(), *exact.translate(None, _DIGITS).split()])
