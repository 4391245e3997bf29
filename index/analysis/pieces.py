"""Texts as sequences of subword pieces, and their vectors as weighted sums of the pieces'."""

import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import groupby

import numpy as np

from index.base.arrays import Array, Ints, Mask, Matrix, distinct, locate, row_sizes, to_offsets
from index.base.kernels import kernel
from index.base.ragged import Ragged
from index.knowledge.subwords import bundled_subwords
from index.knowledge.term_vectors import TermVectors, sum_rows, sum_vectors
from index.knowledge.translations import FIRST_PIECE, bundled_translations, bundled_vectors
from index.text.bags import BOILERPLATE, FAR, Bags
from index.text.language import ENGLISH, Language, stem_english
from index.text.tokens import (
    RECORD,
    REMEMBERED_SPELLINGS,
    SpellingCache,
    Tokens,
    token_record,
    with_block_ends,
)
from index.text.words import TOKEN, Shape, normalise, word_shape

PIECE = np.dtype("<u4")  # English pieces are stored in two bytes
NO_PIECE = FIRST_PIECE - 1
LONG_VOWEL = "ー"  # It is part of a Japanese word, though Unicode gives it no script.
MIN_PIECES_SAVED = 2  # A word that is spelt wrongly falls into many more pieces.
_UMLAUT_E = re.compile("(?<=[aou])(?<![aeq]u)e")  # This is not the e of "Bauer" or "Quelle".
PIECE_RECORD = np.dtype([*RECORD.descr, ("piece", PIECE), ("starts_token", "?")])
"""One record per piece of a token, so that a single look-up gives the token and its pieces."""


def tokenise(texts: Sequence[str], language: Language) -> tuple[Tokens, Ragged]:
    """Return the texts' tokens, and the subword pieces of each token."""
    spellings = _piece_records_in(language)
    packed = [spellings.packed(f"{with_block_ends(text)} ¶") for text in texts]
    starts, pieces, *columns = unpack_records(packed)
    return Tokens(*columns), Ragged(starts, pieces)


@kernel
def unpack_records(packed: list[bytes]) -> tuple[Array, ...]:
    """Return the offsets and values of the tokens' pieces, and then the arrays of `Tokens`."""
    records = np.frombuffer(b"".join(packed), PIECE_RECORD)
    starts = records["starts_token"].nonzero()[0]
    offsets = starts.searchsorted(to_offsets([len(own) // records.itemsize for own in packed]))
    columns = (records[part][starts] for part in RECORD.names or ())
    return np.append(starts, len(records)), records["piece"].copy(), offsets, *columns


@cache
def _piece_records_in(language: Language) -> SpellingCache:
    if language != ENGLISH:
        return _TranslatedSpellings(language)
    cut = bundled_subwords().vocabulary.cut
    return SpellingCache(partial(pack_english, stem_english, cut, _pack_english))


@kernel
def pack_english(
    stem: Callable[[str], str | None],
    cut: Callable[[str], list[int]],
    pack_any: Callable[[str], bytes],
    token: str,
) -> bytes:
    """Return `pack_any(token)`. The compiled twin packs ASCII letters and digits by itself."""
    return pack_any(token)


def _pack_english(token: str) -> bytes:
    return _pack(ENGLISH, token, bundled_subwords().vocabulary.cut(normalise(token)))


class _TranslatedSpellings(SpellingCache):
    """The records of a language other than English, whose pieces come from `Translations`."""

    def __init__(self, language: Language) -> None:
        super().__init__(self._pack_word)
        self._language = language

    def __missing__(self, spelling: str) -> bytes:
        if spelling.isascii() or not any(map(is_unspaced, tokens := TOKEN.findall(spelling))):
            return super().__missing__(spelling)
        return b"".join(
            self._pack_run([*run]) if is_run else b"".join(map(self.__getitem__, run))
            for is_run, run in groupby(tokens, is_unspaced)
        )

    def _pack_word(self, token: str) -> bytes:
        # The English table knows that stop words weigh little, but a translation of one may not.
        is_content = self._language.stem(token) is not None
        return _pack(self._language, token, self._cut_word(token) if is_content else [])

    def _cut_word(self, token: str) -> list[int]:
        """Cut a word into pieces. German "Gebuehren" is cut as "Gebühren", but "Duell" stays."""
        cut, word = bundled_translations().cut_word, normalise(token)
        pieces = cut(word)
        if self._language.code == "de" and _UMLAUT_E.search(word):
            with_umlauts = cut(_UMLAUT_E.sub("", word))  # Normalised words have no dots.
            if len(with_umlauts) <= len(pieces) - MIN_PIECES_SAVED:
                return with_umlauts
        return pieces

    def _pack_run(self, characters: Sequence[str]) -> bytes:
        """Pack characters that no spaces part. A piece may span several, so the first has all."""
        pieces = bundled_translations().cut_run(normalise("".join(characters)))
        others = (_pack_bare(self._language, character) for character in characters[1:])
        return _pack(self._language, characters[0], pieces) + b"".join(others)


@lru_cache(REMEMBERED_SPELLINGS)
def is_unspaced(token: str) -> bool:
    return word_shape(token) == Shape.UNSPACED or token == LONG_VOWEL


@lru_cache(REMEMBERED_SPELLINGS)
def _pack_bare(language: Language, token: str) -> bytes:
    return _pack(language, token, [])


def _pack(language: Language, token: str, pieces: Sequence[int]) -> bytes:
    record = token_record(language, token)
    first, *others = pieces or [NO_PIECE]
    tails = [struct.pack("<I?", piece, False) for piece in others]
    return record + record.join([struct.pack("<I?", first, True), *tails])


@dataclass(frozen=True)
class Pieces:
    """The subword pieces of some texts in order, one row per text, with boilerplate apart."""

    own: Ragged
    boilerplate: Ragged

    @classmethod
    def of(cls, tokens: Tokens, by_token: Ragged) -> "Pieces":
        select = partial(select_pieces, tokens.offsets, by_token.offsets, by_token.values)
        if tokens.is_boilerplate is None:
            none = Ragged(np.zeros(len(tokens) + 1, np.int64), np.empty(0, PIECE))
            return cls(Ragged(*select(tokens.is_word)), none)
        own = tokens.is_word & ~tokens.is_boilerplate
        return cls(Ragged(*select(own)), Ragged(*select(tokens.is_boilerplate)))

    def led_by(self, leading: "Pieces") -> "Pieces":
        """Return each text preceded by the one in the same row of `leading`."""
        rows = np.arange(2 * len(self.own))
        in_turn = Ragged.join([leading.own, self.own]).take(rows.reshape(2, -1).T.ravel())
        return Pieces(in_turn.merged(np.arange(0, len(rows) + 1, 2)), self.boilerplate)

    @classmethod
    def join(cls, parts: Sequence["Pieces"]) -> "Pieces":
        if len(parts) == 1:
            return parts[0]
        own, boilerplate = [part.own for part in parts], [part.boilerplate for part in parts]
        return cls(Ragged.join(own), Ragged.join(boilerplate))

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Pieces":
        return cls(Ragged.read(arrays, "pieces"), Ragged.read(arrays, "boilerplate_pieces"))

    def arrays(self) -> dict[str, Array]:
        return self.own.arrays("pieces") | self.boilerplate.arrays("boilerplate_pieces")

    def take(self, rows: Ints) -> "Pieces":
        return Pieces(self.own.take(rows), self.boilerplate.take(rows))

    def bags(self) -> Bags:
        own, shared = self.own, self.boilerplate
        owners, pieces = own.owners, own.values
        positions = np.minimum(np.arange(len(owners)) - own.offsets[owners], FAR)
        if len(shared.values):
            owners, pieces = np.append(owners, shared.owners), np.append(pieces, shared.values)
            positions = np.append(positions, np.full(len(shared.values), BOILERPLATE))
        return Bags.count(len(own), owners, pieces, positions=positions)


@kernel
def select_pieces(texts: Ints, tokens: Ints, pieces: Ints, chosen: Mask) -> tuple[Ints, Ints]:
    """Return the offsets and values of the chosen tokens' pieces, a row for each text.

    `texts` are offsets into the tokens, and `tokens` are offsets into the pieces.
    """
    kept = Ragged(tokens[texts], pieces).where(
        chosen.repeat(row_sizes(tokens)) & (pieces != NO_PIECE)
    )
    return kept.offsets, kept.values


def embed(bags: Bags, tuned: TermVectors | None = None) -> Matrix:
    """Return each bag's weighted sum of piece vectors. A vector's length stands in for idf.

    A piece that is not among the `tuned` has its bundled vector.
    """
    table, offsets, weights = bundled_subwords(), bags.offsets, bags.term_weights
    pieces, parts = bags.terms.astype(np.int64), []
    if tuned is not None:
        rows = locate(tuned.terms, pieces)
        parts.append(sum_vectors(offsets, rows, weights, tuned.directions, tuned.scales, True))
        pieces[rows >= 0] = -1
    if len(others := (pieces >= len(table.scales)).nonzero()[0]):  # hashed or translated
        used, rows = distinct(pieces[others])
        vectors = bundled_vectors(used)
        parts.append(sum_rows(others.searchsorted(offsets), rows, weights[others], vectors))
        pieces[others] = -1
    return sum(parts, sum_vectors(offsets, pieces, weights, table.directions, table.scales, True))
