"""Reads texts as one stream of tokens that, unlike `Tokens`, can be spelt out again."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
import regex

from index.base.arrays import Ints, Mask, entry_rows, hash64, row_sizes, run_starts, to_offsets
from index.text.language import Language
from index.text.phrases import phrase_keys
from index.text.tokens import is_plain_word, mark_block_ends
from index.text.words import TOKEN, Shape, normalise, word_shape
from searcher.explanation.key_phrases.lemmas import lemma_of
from searcher.explanation.keyness import MAX_TITLE_TOKENS

HYPHENS = "-‐‑"
FUNCTION_WORD_SHARE = 0.004  # A short word with a greater share of all tokens is a stop word.
MAX_FUNCTION_WORD_LENGTH = 4
MAX_BRIEF_TOKENS = 50  # So brief a text cannot repeat itself, so all of it counts as its title.
UNTELLING_VOTE = 0.01  # The weight of a spelling in a headline, a sentence start or a longer name.
_SYMBOL = "|"  # This replaces a non-token such as = or /, so that no phrase spans it.
_GAPS_AND_TOKENS = regex.compile(f"({TOKEN.pattern})", TOKEN.flags).split


class Corpus:
    """The tokens of some texts, each of which ends with a sentence-end token.

    An array has one item for each token, unless its docstring says otherwise.
    """

    def __init__(self, texts: Sequence[str], language: Language) -> None:
        reader = _Reader()
        packed = [reader.packed(f"{mark_block_ends(text)} ¶") for text in texts]
        self.language = language
        self.offsets = to_offsets([len(numbers) // 4 for numbers in packed])
        self.owners = entry_rows(self.offsets)
        self.spellings = list(reader.numbers)
        """The distinct tokens, each after the space or hyphen that joins it to the one before."""
        self.numbers = np.frombuffer(b"".join(packed), "<i4").astype(np.intp)
        """The position of each token in `spellings`."""
        self.tokens = [spelling.lstrip(f" {HYPHENS}") for spelling in self.spellings]
        self.words = [normalise(token) for token in self.tokens]
        """The normalised form of each item of `spellings`."""
        spelt = zip(self.tokens, self.words, strict=True)
        keys = np.array(
            [hash64(lemma_of(token, language, word)) for token, word in spelt], np.int64
        )
        self.vocabulary, lemmas = np.unique(keys, return_inverse=True)
        self.lemmas: Ints = lemmas[self.numbers]
        """The position of each token's lemma in `vocabulary`, which holds the lemmas' keys."""
        self.keys = keys[self.numbers]
        self.shapes = np.array([*map(word_shape, self.tokens)], np.uint8)[self.numbers]

    def __len__(self) -> int:
        """Return the number of texts."""
        return len(self.offsets) - 1

    def each_token(self, by_spelling: Sequence[bool]) -> Mask:
        """Expand a flag for each item of `spellings` to a flag for each token."""
        return np.array(by_spelling, bool)[self.numbers]

    def has_shape(self, shape: Shape) -> Mask:
        has_it: Mask = self.shapes == shape.value
        return has_it

    def is_among(self, words: Collection[str]) -> Mask:
        return self.each_token([word in words for word in self.words])

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is neither punctuation nor a number."""
        return (self.shapes < Shape.PAUSE.value) & ~self.has_shape(Shape.NUMBER)

    @cached_property
    def is_small(self) -> Mask:
        return self.has_shape(Shape.LOWER)

    @cached_property
    def is_unspaced(self) -> Mask:
        return self.has_shape(Shape.UNSPACED)

    @cached_property
    def is_content(self) -> Mask:
        """Whether each token is a word other than a stop word or a lone lower-case letter."""
        is_slight = [len(token) == 1 and token.islower() for token in self.tokens]
        is_hiragana = ["ぁ" <= token[0] <= "ゟ" for token in self.tokens]  # particles and endings
        is_content = self.is_word & ~self.each_token(is_slight) & ~self.each_token(is_hiragana)
        if self.language.lists_function_words:
            is_listed = [*map(self.language.is_function_word, self.tokens)]
            return is_content & ~self.each_token(is_listed)
        shares = np.bincount(self.lemmas)[self.lemmas] / len(self.lemmas)
        is_short = self.each_token([len(word) <= MAX_FUNCTION_WORD_LENGTH for word in self.words])
        # A script has far fewer characters than a language has words, so each is commoner.
        is_common = shares > FUNCTION_WORD_SHARE * np.where(self.is_unspaced, 4, 1)
        is_everywhere = self.document_frequencies[self.lemmas] > len(self) / 2
        return is_content & ~(is_short & is_common & is_everywhere)

    @cached_property
    def follows_hyphen(self) -> Mask:
        return self.each_token([spelling[0] in HYPHENS for spelling in self.spellings])

    def stand_alone(self, starts: Ints, ends: Ints) -> Mask:
        """Return whether each span is more than part of a compound, address or identifier."""
        return ~self._is_attached[starts] & ~self._is_attached[ends]

    @cached_property
    def _is_attached(self) -> Mask:
        """Whether each token is joined to the one before, by a hyphen or as in `a.org/b_c`."""
        is_link = self.each_token([spelling in (".", _SYMBOL) for spelling in self.spellings])
        is_close = self.each_token([spelling[0].isalnum() for spelling in self.spellings])
        is_link &= np.roll(is_close & ~self.is_unspaced, -1)
        return self.follows_hyphen | is_link | np.roll(is_link, 1)

    @cached_property
    def _ends_sentence(self) -> Mask:
        return self.has_shape(Shape.SENTENCE_END) & ~self._is_attached

    @cached_property
    def document_frequencies(self) -> Ints:
        """The number of texts that have each lemma of `vocabulary`."""
        cells = np.sort(self.lemmas * len(self) + self.owners)
        return np.bincount(cells[run_starts(cells)] // len(self), minlength=len(self.vocabulary))

    @cached_property
    def in_title(self) -> Mask:
        """Whether each token is in a short first sentence, or anywhere in a brief text."""
        ends = self._ends_sentence.nonzero()[0]
        firsts, sizes = self.offsets[:-1], row_sizes(self.offsets)
        lengths = ends[ends.searchsorted(firsts)] - firsts
        lengths = np.where(
            sizes <= MAX_BRIEF_TOKENS, sizes, lengths * (lengths <= MAX_TITLE_TOKENS)
        )
        return np.arange(len(self.owners)) < (firsts + lengths)[self.owners]

    def usual_spellings(self, groups: Ints, starts: Ints, ends: Ints) -> list[str]:
        """Return how each group's spans are most often written in prose, in order of group."""
        variants = phrase_keys(self.numbers + 1, starts, ends)  # a leading 0 would vanish
        _, firsts, inverse = np.unique(variants, return_index=True, return_inverse=True)
        has_capital = self.has_shape(Shape.CAPITALISED) & self.is_content
        in_name = has_capital[starts] & (has_capital[starts - 1] | has_capital[ends])
        votes = np.bincount(
            inverse, np.where(self.shows_case[starts] & ~in_name, 1, UNTELLING_VOTE)
        )
        ranked = firsts[np.lexsort((firsts, -votes, groups[firsts]))]
        best = ranked[run_starts(groups[ranked])]
        spans = zip(starts[best].tolist(), ends[best].tolist(), strict=True)
        return [self._spelt(start, end) for start, end in spans]

    def _spelt(self, start: int, end: int) -> str:
        """Spell out a span. A word in a headline or first in a sentence gets its usual case."""
        spelt = ""
        for at, shows_case in zip(self.numbers[start:end], self.shows_case[start:end], strict=True):
            token = self.tokens[at]
            spelt += self.spellings[at].removesuffix(token) if spelt else ""
            spelt += token if shows_case else self._in_prose.get(self.words[at], token)
        return spelt

    @cached_property
    def _in_prose(self) -> dict[str, str]:
        """The commonest spelling of each word in running prose."""
        counts = np.bincount(self.numbers[self.shows_case])
        rarest_first = counts.argsort(kind="stable")[np.count_nonzero(counts == 0) :]
        return {self.words[at]: self.tokens[at] for at in rarest_first.tolist()}

    @cached_property
    def shows_case(self) -> Mask:
        """Whether each token's case is its own, and not due to a headline or a sentence start."""
        ends = self._ends_sentence
        sentences = ends.cumsum() - ends
        is_small = self.is_small & self.is_content & ~self._is_attached
        in_prose: Mask = np.bincount(sentences, is_small)[sentences] > 0
        # A comma after a space stands for what `extract_prose` left out.
        continues = np.roll(self.is_word | self.each_token([s == "," for s in self.spellings]), 1)
        is_upper = self.has_shape(Shape.UPPER)
        is_shouted = is_upper & (np.roll(is_upper, 1) | np.roll(is_upper, -1))
        shows_case: Mask = in_prose & (is_small | continues) & ~is_shouted
        return shows_case


class _Numbering(dict[str, bytes]):
    def __missing__(self, spelling: str) -> bytes:
        number = self[spelling] = len(self).to_bytes(4, "little")
        return number


class _Reader(dict[str, bytes]):
    """A cache that maps a string without spaces to the packed numbers of its tokens' spellings."""

    def __init__(self) -> None:
        self.numbers = _Numbering()

    def packed(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.split()))

    def __missing__(self, chunk: str) -> bytes:
        if is_plain_word(chunk):
            packed = self.numbers[f" {chunk}"]
        elif chunk[-1] in ",.:;)" and len(chunk) > 4 and is_plain_word(chunk[:-1]):
            packed = self[chunk[:-1]] + self.numbers[chunk[-1]]  # a fast path for a word and a stop
        else:
            packed = b"".join(map(self.numbers.__getitem__, _spellings(chunk)))
        self[chunk] = packed
        return packed


def _spellings(chunk: str) -> Iterator[str]:
    parts = _GAPS_AND_TOKENS(chunk)
    for at in range(1, len(parts), 2):
        gap, token, is_first = parts[at - 1], parts[at], at == 1
        if gap and (is_first or gap not in HYPHENS):
            yield _SYMBOL
            gap = ""
        yield (" " if is_first else gap) + token
    if parts[-1]:
        yield _SYMBOL
