"""Many texts as one stream of tokens, in arrays.

Python looks at each distinct spelling once. Everything after that is NumPy over the whole batch.
"""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import Array, Ints, offsets_of, owners_of
from index.base.hashing import key_of
from index.text.bags import Bags
from index.text.words import MAX_TOKEN_LENGTH, TOKEN, Shape, fold, shape_of, stem_of

NO_STEM = 0
UNTELLING = 3
"""The case of a token whose capitals, or lack of them, say nothing about its meaning."""

RECORD = np.dtype([("key", "<i8"), ("stem", "<i8"), ("shape", "u1")])
REMEMBERED_SPELLINGS = 500_000  # about 80 MB

_BLOCK_END = re.compile(r"\n[^\S\n]*+(?:\n|[-*•#]++ )")  # a blank line, a bullet or a heading


class _Records(dict[str, bytes]):
    """The packed `RECORD`s of a string without spaces.

    Splitting at spaces and joining these is ten times as fast as any pattern run over the text.
    """

    def __missing__(self, spelling: str) -> bytes:
        tokens = [spelling] if _is_plain_word(spelling) else TOKEN.findall(spelling)
        if tokens == [spelling]:
            stem = stem_of(spelling)
            key, stem_key = key_of(fold(spelling)), key_of(stem) if stem else NO_STEM
            records = struct.pack("<qqB", key, stem_key, shape_of(spelling))
        else:
            records = b"".join(map(self.__getitem__, tokens))
        if len(self) >= REMEMBERED_SPELLINGS:
            self.clear()
        if len(spelling) <= MAX_TOKEN_LENGTH:
            self[spelling] = records
        return records


_records_of = _Records().__getitem__


def _is_plain_word(spelling: str) -> bool:
    return spelling.isascii() and spelling.isalpha() and len(spelling) <= MAX_TOKEN_LENGTH


def pack(text: str) -> bytes:
    """The `RECORD` of each token."""
    return b"".join(map(_records_of, _BLOCK_END.sub(" ¶ ", text).split()))


TEXT_END = pack("¶")


@dataclass(frozen=True)
class Tokens:
    """Each text's tokens, closed by a sentence end of our own so that no phrase spans two."""

    offsets: Ints
    keys: Ints
    """Of the folded tokens."""
    stems: Ints
    """Of the stems; `NO_STEM` for stop words and punctuation."""
    shapes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Tokens":
        packed = [pack(text) + TEXT_END for text in texts]
        offsets = offsets_of([len(records) // RECORD.itemsize for records in packed])
        return cls.of_records(offsets, np.frombuffer(b"".join(packed), RECORD))

    @classmethod
    def of_records(cls, offsets: Ints, records: Array) -> "Tokens":
        return cls(offsets, records["key"].copy(), records["stem"].copy(), records["shape"].copy())

    def __len__(self) -> int:
        """The number of texts."""
        return len(self.offsets) - 1

    @cached_property
    def owners(self) -> Ints:
        """The text of each token."""
        return owners_of(self.offsets)

    @cached_property
    def places(self) -> Ints:
        """How many of its text's content words come before each token."""
        before = offsets_of(self.stems != NO_STEM)
        places: Ints = before[:-1] - before[self.offsets][self.owners]
        return places

    @cached_property
    def words(self) -> Bags:
        """Each text's stems. In scripts without spaces, pairs of characters count as words too."""
        starts = (self.stems != NO_STEM).nonzero()[0]
        terms = self.stems[starts]
        unspaced = self.shapes == Shape.UNSPACED.value
        if unspaced.any():
            firsts = (unspaced[:-1] & unspaced[1:]).nonzero()[0]
            starts = np.append(starts, firsts)
            terms = np.append(terms, self.stems[firsts] * 31 + self.stems[firsts + 1])
        return Bags.count(len(self), self.owners[starts], terms, places=self.places[starts])

    @cached_property
    def cases(self) -> Ints:
        """LOWER, CAPITALISED or UPPER where that tells something, else `UNTELLING`.

        It tells nothing in a headline (no content word in lower case), in a text without capitals,
        or when a capital merely opens a sentence.
        """
        shapes = self.shapes
        lower, ends = shapes == Shape.LOWER.value, shapes == Shape.SENTENCE_END.value
        sentences = ends.cumsum() - ends
        in_prose = np.bincount(sentences, lower & (self.stems != NO_STEM))[sentences] > 0
        capitalised = shapes == Shape.CAPITALISED.value
        uses_capitals = np.bincount(self.owners, capitalised | (shapes == Shape.UPPER.value)) > 0
        opens = np.ones(len(ends), bool)
        opens[1:] = ends[:-1]
        telling = in_prose & uses_capitals[self.owners] & ~(opens & capitalised)
        return np.where(telling, np.minimum(shapes, UNTELLING), UNTELLING)


def spellings(text: str) -> list[str]:
    """One text's tokens as they are written: as many as `Tokens` has for it."""
    return [*TOKEN.findall(_mark_block_ends(text)), "¶"]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each of the text's own tokens starts and ends, in code points."""
    return [match.span() for match in TOKEN.finditer(_mark_block_ends(text))]


def _mark_block_ends(text: str) -> str:
    return _BLOCK_END.sub(lambda end: "¶".ljust(len(end[0])), text)
