"""Tokenises many texts into one stream, held in arrays.

Python looks at each distinct spelling once. Everything after that works on the whole batch.
"""

import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np

from index.base.arrays import Array, Ints, Mask, entry_rows, hash64, to_offsets
from index.base.kernels import kernel
from index.base.ragged import Ragged
from index.text.bags import BOILERPLATE, FAR, Bags
from index.text.boilerplate import Run
from index.text.language import ENGLISH, Language, stem_english
from index.text.words import MAX_TOKEN_LENGTH, TOKEN, Shape, fold, normalise, word_shape

NO_STEM = 0
UNTELLING = 3
"""The case of a token whose capitals, or lack of them, say nothing about its meaning."""

RECORD = np.dtype([("key", "<i8"), ("stem", "<i8"), ("shape", "u1"), ("word", "<u4")])
_pack_record = struct.Struct("<qqBI").pack
REMEMBERED_SPELLINGS = 500_000  # about 80 MB

_BLOCK_END = re.compile(r"\n[^\S\n]*+(?:\n|[-*•#]++ )")  # a blank line, a bullet or a heading


class SpellingCache(dict[str, bytes]):
    """A cache from a string without spaces to the packed bytes of its tokens.

    Splitting at spaces and joining these is ten times as fast as any pattern run over the text.
    """

    def __init__(self, pack_token: Callable[[str], bytes]) -> None:
        self.pack_token = pack_token
        self.packed = Packer(self, REMEMBERED_SPELLINGS).pack

    def __missing__(self, spelling: str) -> bytes:
        tokens = [spelling] if is_plain_word(spelling) else TOKEN.findall(spelling)
        if tokens == [spelling]:
            packed = self.pack_token(spelling)
        else:
            packed = b"".join(map(self.__getitem__, tokens))
        if len(self) >= REMEMBERED_SPELLINGS:
            self.clear()
        if len(spelling) <= MAX_TOKEN_LENGTH:
            self[spelling] = packed
        return packed


@kernel
class Packer:
    """The reader of a `SpellingCache`.

    The compiled twin finds the tokens of ASCII by itself, and remembers up to `capacity` of them.
    """

    def __init__(self, cache: SpellingCache, capacity: int) -> None:
        self._cache = cache

    def pack(self, text: str) -> bytes:
        """Return the packed bytes of the text's tokens."""
        return b"".join(map(self._cache.__getitem__, text.split()))


def is_plain_word(spelling: str) -> bool:
    return spelling.isascii() and spelling.isalpha() and len(spelling) <= MAX_TOKEN_LENGTH


def word_key(word: str) -> int:
    """Return the 32-bit key of a normalised word."""
    return hash64(word) % 2**32


def token_record(language: Language, token: str) -> bytes:
    if language.code == "en" and token.isalnum() and token.isascii():  # Most tokens are so plain.
        key = word = hash64(lower := token.lower())
        stem = stem_english(lower)
    else:
        key, word, stem = hash64(fold(token)), hash64(normalise(token)), language.stem(token)
    return _pack_record(key, hash64(stem) if stem else NO_STEM, word_shape(token), word % 2**32)


@cache
def _records_in(language: Language) -> SpellingCache:
    return SpellingCache(partial(token_record, language))


def pack(text: str, language: Language = ENGLISH) -> bytes:
    """Return the text's tokens as bytes, one `RECORD` each."""
    return _records_in(language).packed(with_block_ends(text))


def with_block_ends(text: str) -> str:
    """Return the text with a sentence end between its paragraphs."""
    return _BLOCK_END.sub(" ¶ ", text)


TEXT_END = pack("¶")
_WORD_MARKS = SpellingCache(lambda token: b"w" * (word_shape(token) < Shape.PAUSE))
_PLAIN_WORDS = SpellingCache(
    lambda token: f"{normalise(token)} ".encode() * (word_shape(token) < Shape.PAUSE)
)


def plain_words(text: str) -> str:
    """Return the text's normalised words, separated by single spaces."""
    return _PLAIN_WORDS.packed(text).decode().rstrip()


@dataclass(frozen=True)
class Tokens:
    """The tokens of many texts. A sentence end closes each text, so that no phrase spans two."""

    offsets: Ints
    keys: Ints
    """The key of each folded token."""
    stems: Ints
    """The key of each token's stem, or `NO_STEM` for stop words and punctuation."""
    shapes: Ints
    word_keys: Ints = field(default_factory=lambda: np.empty(0, np.uint32))
    """The 32-bit key of each normalised token. Only `sequence` needs these."""
    is_boilerplate: Mask | None = None

    @classmethod
    def from_texts(cls, texts: Sequence[str], language: Language = ENGLISH) -> "Tokens":
        packed = [pack(text, language) + TEXT_END for text in texts]
        offsets = to_offsets([len(records) // RECORD.itemsize for records in packed])
        return cls.from_records(offsets, np.frombuffer(b"".join(packed), RECORD))

    @classmethod
    def from_records(cls, offsets: Ints, records: Array) -> "Tokens":
        return cls(offsets, *(records[part].copy() for part in RECORD.names or ()))

    def with_runs(self, runs: Sequence[Sequence[Run]]) -> "Tokens":
        """Return the tokens with their boilerplate marked, given each text's runs."""
        if not any(is_shared for own in runs for _, is_shared in own):
            return self
        marked, words = np.zeros(len(self.keys), bool), self.is_word.nonzero()[0]
        for first, own in zip(words.searchsorted(self.offsets), runs, strict=False):
            if any(is_shared for _, is_shared in own):
                sizes = [len(_WORD_MARKS.packed(text)) for text, _ in own]
                flags = np.repeat([is_shared for _, is_shared in own], sizes)
                marked[words[first : first + len(flags)]] = flags
        return replace(self, is_boilerplate=marked) if marked.any() else self

    def __len__(self) -> int:
        """Return the number of texts."""
        return len(self.offsets) - 1

    @cached_property
    def owners(self) -> Ints:
        """The number of the text that each token belongs to."""
        return entry_rows(self.offsets)

    @cached_property
    def positions(self) -> Ints:
        """The number of content words before each token, capped and marked as in `Bags.firsts`."""
        return find_positions(self.offsets, self.stems, self.is_boilerplate)

    @property
    def sequence(self) -> Ragged:
        """Each text's `word_keys` in order: with stop words, and without punctuation."""
        return Ragged(self.offsets, self.word_keys).where(self.is_word)

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is a word or a number, and not punctuation."""
        return self.shapes < Shape.PAUSE.value

    @cached_property
    def words(self) -> Bags:
        """Each text's stems. In scripts without spaces, pairs of characters count as words too."""
        starts = self.stems.nonzero()[0]  # `NO_STEM` is 0.
        terms = self.stems[starts]
        if np.count_nonzero(unspaced := self.shapes == Shape.UNSPACED.value):
            firsts = (unspaced[:-1] & unspaced[1:]).nonzero()[0]
            starts = np.append(starts, firsts)
            terms = np.append(terms, self.stems[firsts] * 31 + self.stems[firsts + 1])
        return Bags.count(len(self), self.owners[starts], terms, positions=self.positions[starts])

    @cached_property
    def cases(self) -> Ints:
        """Each token's letter case (LOWER, CAPITALISED or UPPER), or else `UNTELLING`.

        Case says nothing in a headline (no content word in lower case), in a text without capitals,
        or when a capital merely opens a sentence.
        """
        return find_cases(self.offsets, self.stems, self.shapes)


@kernel
def find_positions(offsets: Ints, stems: Ints, is_boilerplate: Mask | None) -> Ints:
    """Return `Tokens.positions`."""
    is_own = np.ones(len(stems), bool) if is_boilerplate is None else ~is_boilerplate
    before = to_offsets((stems != NO_STEM) & is_own)
    positions = np.minimum(before[:-1] - before[offsets][entry_rows(offsets)], FAR)
    return np.where(is_own, positions, BOILERPLATE)


@kernel
def find_cases(offsets: Ints, stems: Ints, shapes: Ints) -> Ints:
    """Return `Tokens.cases`."""
    lower, ends = shapes == Shape.LOWER.value, shapes == Shape.SENTENCE_END.value
    owners, sentences = entry_rows(offsets), ends.cumsum() - ends
    in_prose = np.bincount(sentences, lower & (stems != NO_STEM))[sentences] > 0
    capitalised = shapes == Shape.CAPITALISED.value
    uses_capitals = np.bincount(owners, capitalised | (shapes == Shape.UPPER.value)) > 0
    opens = np.roll(ends, 1)  # The last token is a sentence end too.
    telling = in_prose & uses_capitals[owners] & ~(opens & capitalised)
    return np.where(telling, np.minimum(shapes, UNTELLING), UNTELLING)


def spellings(text: str) -> list[str]:
    """Return a text's tokens as they are written, one for each entry that `Tokens` has for it."""
    return [*TOKEN.findall(mark_block_ends(text)), "¶"]


def spans(text: str) -> list[tuple[int, int]]:
    """Return where each of the text's own tokens starts and ends, in code points."""
    return [match.span() for match in TOKEN.finditer(mark_block_ends(text))]


def mark_block_ends(text: str) -> str:
    return _BLOCK_END.sub(lambda end: "¶".ljust(len(end[0])), text)
