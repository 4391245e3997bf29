"""Texts as sequences of subword pieces, and their vectors as weighted sums of the pieces'."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import Array, Ints, Matrix, offsets_of
from index.base.ragged import Ragged
from index.knowledge.subwords import bundled_subwords
from index.text.bags import BOILERPLATE, FAR, Bags
from index.text.tokens import SpellingCache
from index.text.words import Shape, normalise, shape_of

PIECE = np.dtype("<u4")


def _pieces_of_token(token: str) -> bytes:
    pieces = bundled_subwords().vocabulary.cut(normalise(token))
    return np.array(pieces, PIECE).tobytes() if shape_of(token) < Shape.PAUSE else b""


_pieces_of = SpellingCache(_pieces_of_token)


@dataclass(frozen=True)
class Pieces:
    """A row a text, in the text's order."""

    own: Ragged
    boilerplate: Ragged

    @classmethod
    def of(cls, own: Sequence[str], boilerplate: Sequence[str]) -> "Pieces":
        return cls(_cut(own), _cut(boilerplate))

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
    """There is no idf: a vector's length is its piece's weight."""
    pieces, columns = np.unique(bags.terms, return_inverse=True)
    vectors, weights = vectors_of(pieces), bags.term_weights
    sums = np.empty((len(bags), vectors.shape[1]), np.float32)
    for row, (start, end) in enumerate(pairwise(bags.offsets.tolist())):
        sums[row] = weights[start:end] @ vectors.take(columns[start:end], axis=0)
    return sums


def _cut(texts: Sequence[str]) -> Ragged:
    packed = [_pieces_of.packed(text) for text in texts]
    offsets = offsets_of([len(own) // PIECE.itemsize for own in packed])
    return Ragged(offsets, np.frombuffer(b"".join(packed), PIECE))
