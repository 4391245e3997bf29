"""Texts as sequences of subword pieces, and their vectors as weighted sums of the pieces'."""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Matrix, to_offsets, union
from index.base.ragged import Ragged
from index.knowledge.subwords import bundled_subwords
from index.text.bags import BOILERPLATE, FAR, Bags
from index.text.language import Language
from index.text.tokens import RECORD, SpellingCache, Tokens, token_record, with_block_ends
from index.text.words import Shape, normalise

PIECE = np.dtype("<u2")
NO_PIECE = 2**16 - 1
_PIECE_RECORD = np.dtype([*RECORD.descr, ("piece", PIECE), ("starts_token", "?")])
"""One record per piece of a token, so that a single look-up gives the token and its pieces."""


def tokenise(texts: Sequence[str], language: Language) -> tuple[Tokens, Ragged]:
    """Return the texts' tokens, and the subword pieces of each token."""
    spellings = _piece_records_in(language)
    packed = [spellings.packed(f"{with_block_ends(text)} ¶") for text in texts]
    records = np.frombuffer(b"".join(packed), _PIECE_RECORD)
    starts = records["starts_token"].nonzero()[0]
    offsets = starts.searchsorted(to_offsets([len(own) // records.itemsize for own in packed]))
    tokens = Tokens(offsets, *(records[part][starts] for part in RECORD.names or ()))
    return tokens, Ragged(np.append(starts, len(records)), records["piece"].copy())


@cache
def _piece_records_in(language: Language) -> SpellingCache:
    def pack(token: str) -> bytes:
        record = token_record(language, token)
        first, *others = bundled_subwords().vocabulary.cut(normalise(token)) or [NO_PIECE]
        tails = [struct.pack("<H?", piece, False) for piece in others]
        return record + record.join([struct.pack("<H?", first, True), *tails])

    return SpellingCache(pack)


@dataclass(frozen=True)
class Pieces:
    """The subword pieces of some texts in order, one row per text, with boilerplate apart."""

    own: Ragged
    boilerplate: Ragged

    @classmethod
    def of(cls, tokens: Tokens, by_token: Ragged) -> "Pieces":
        is_own = tokens.shapes < Shape.PAUSE.value
        is_shared = is_own & (False if tokens.is_boilerplate is None else tokens.is_boilerplate)
        texts, sizes = by_token.merged(tokens.offsets), by_token.sizes
        exists = texts.values != NO_PIECE
        own, shared = (
            texts.where(m.repeat(sizes) & exists) for m in (is_own ^ is_shared, is_shared)
        )
        return cls(own, shared)

    def led_by(self, leading: "Pieces") -> "Pieces":
        """Return each text preceded by the one in the same row of `leading`."""
        rows = np.arange(2 * len(self.own))
        in_turn = Ragged.join([leading.own, self.own]).take(rows.reshape(2, -1).T.ravel())
        return Pieces(in_turn.merged(np.arange(0, len(rows) + 1, 2)), self.boilerplate)

    @classmethod
    def join(cls, parts: Sequence["Pieces"]) -> "Pieces":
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
        owners = own.owners
        positions = np.minimum(np.arange(len(owners)) - own.offsets[owners], FAR)
        return Bags.count(
            len(own),
            np.append(owners, shared.owners),
            np.append(own.values, shared.values),
            positions=np.append(positions, np.full(len(shared.values), BOILERPLATE)),
        )


def embed(bags: Bags, vectors_of: Callable[[Ints], Matrix]) -> Matrix:
    """Return each bag's weighted sum of piece vectors. A vector's length stands in for idf."""
    pieces, column_of = union(bags.terms.astype(PIECE)).astype(np.intp), np.empty(NO_PIECE, np.intp)
    column_of[pieces] = np.arange(len(pieces))
    vectors, columns, weights = vectors_of(pieces), column_of[bags.terms], bags.term_weights
    sums = np.empty((len(bags), vectors.shape[1]), np.float32)
    for row, (start, end) in enumerate(pairwise(bags.offsets.tolist())):
        sums[row] = weights[start:end] @ vectors.take(columns[start:end], axis=0)
    return sums
