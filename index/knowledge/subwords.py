"""Static vectors for pieces of words, so that every word has a vector.

A word's vector is the sum of its pieces', and a vector's length is its weight in a text. The
bundled table imitates a sentence encoder: see `benchmarks/fitting/subwords.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import numpy as np
import xxhash

from index.base.arrays import Array, Ints, Matrix, Vector, hash64, quantise
from index.base.files import ArrayFile, bundled, require_format, write_arrays
from index.knowledge.piece_table import PieceTable
from index.knowledge.term_vectors import pack, unpack

FORMAT = 1
TABLE = ("subwords", "subwords.arrays")
CONTINUATION = "##"  # WordPiece's mark on a piece that does not start a word
MAX_PIECE_LENGTH = 24
BUCKETS = 24_576  # so that all pieces fit 16 bits; with 2,048, collisions cost .03 nDCG@10
BUCKET_LENGTH = 0.5  # the table's rows average 1, and a word has more trigrams than pieces


class Vocabulary:
    """The numbering of subword pieces: the table's from 0, and then the hash buckets."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = list(pieces)
        self._table = PieceTable("\n".join(self._pieces))

    def __contains__(self, piece: str) -> bool:
        return piece in self._table

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self._pieces, count()))

    def cut(self, word: str) -> list[int]:
        """Return a folded word's pieces, at least one unless it is empty.

        Callers should cache them.

        The table knows ASCII only. Any other word becomes its character trigrams, hashed.
        """
        pieces = word.isascii() and self._table.cut_greedily(word, CONTINUATION, MAX_PIECE_LENGTH)
        return pieces or self._trigrams(word)

    def _trigrams(self, word: str) -> list[int]:
        marked = f"<{word}>"
        keys = (hash64(marked[start : start + 3]) for start in range(len(word)))
        return [len(self._pieces) + key % BUCKETS for key in keys]


@dataclass(frozen=True)
class Subwords:
    vocabulary: Vocabulary
    directions: Array
    """A row for each of the table's pieces, at six bits a dimension."""
    scales: Vector
    """The factor that turns each direction into the piece's vector."""

    @classmethod
    def of(cls, vocabulary: Vocabulary, vectors: Matrix) -> "Subwords":
        """Quantise the vectors, and scale them all to a root mean square length of 1."""
        vectors = vectors / np.sqrt(np.vecdot(vectors, vectors).mean())
        scales = np.abs(vectors).max(axis=1) / 127
        return cls(vocabulary, pack(quantise(vectors)), scales.astype(np.float32))

    @classmethod
    def open(cls, path: Path) -> "Subwords":
        file = ArrayFile.open(path)
        require_format(file.facts.get("format"), FORMAT, str(path))
        pieces = file["pieces"].tobytes().decode().split("\n")
        return cls(Vocabulary(pieces), file["directions"], file["scales"])

    def write(self, path: Path) -> None:
        pieces = np.frombuffer("\n".join(self.vocabulary.numbers).encode(), np.uint8)
        arrays = {"pieces": pieces, "directions": self.directions, "scales": self.scales}
        write_arrays(path, arrays, {"format": FORMAT})

    @property
    def dimensions(self) -> int:
        return int(self.directions.shape[1]) * 4 // 3

    def vectors(self, pieces: Ints) -> Matrix:
        """Return the vector of each piece that `Vocabulary.cut` gave."""
        packed = self.directions.take(pieces, axis=0, mode="clip")
        vectors: Matrix = unpack(packed).astype(np.float32)
        vectors *= self.scales.take(pieces, mode="clip")[:, None]
        hashed = pieces >= len(self.scales)
        vectors[hashed] = _bucket_vectors(pieces[hashed] - len(self.scales), self.dimensions)
        return vectors


@cache
def bundled_subwords() -> Subwords:
    return Subwords.open(bundled(*TABLE))


def _bucket_vectors(buckets: Ints, dimensions: int) -> Matrix:
    """Return nearly orthogonal vectors of signs. They come from a hash, so none is stored."""
    digests = -(-dimensions // 128)
    seeds = (buckets.astype(np.int64)[:, None] * digests + np.arange(digests)).ravel().tolist()
    noise = b"".join(xxhash.xxh3_128_digest(b"%d" % seed) for seed in seeds)
    bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(len(buckets), digests * 128)
    size = np.float32(BUCKET_LENGTH / dimensions**0.5)
    return np.where(bits[:, :dimensions], size, -size)
