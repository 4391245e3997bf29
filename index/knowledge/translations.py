"""Word pieces of every language, each translated into a few pieces of the English subword table.

A piece's vector is the weighted sum of its translations' vectors, so all languages share the
English table's space. `benchmarks/fitting/translations.py` makes the table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from index.base.arrays import Array, Ints, Matrix, Vector, distinct, hash64
from index.base.files import ArrayFile, bundled, require_format, write_arrays
from index.knowledge.piece_table import PieceTable
from index.knowledge.subwords import CONTINUATION, bundled_subwords
from index.text.language import stem_english
from index.text.words import Shape, word_shape

FORMAT = 1
TABLE = ("translations", "translations.arrays")
FIRST_PIECE = 2**16
"""The number of this table's first piece. The English pieces and the hash buckets come before."""
WORD_START = "▁"  # SentencePiece's mark on a piece that starts a word
MAX_PIECE_LENGTH = 16
COST_STEPS = 8  # per nat, so that a piece's cost fits a byte
UNKNOWN_COST = 30 * COST_STEPS  # of skipping a character; more than any piece costs
FULL_WEIGHT = 255
NO_GLOSS = 0
MIN_GLOSS_WEIGHT = 48  # a lighter translation is mostly wrong, and wrong alike in every text


@dataclass(frozen=True)
class Translations:
    spellings: Array
    """The normalised pieces in UTF-8, one to a line."""
    costs: Array
    """Each piece's negative log probability, in `COST_STEPS`."""
    targets: Array
    """A row of English pieces for each piece, the likeliest translation first."""
    weights: Array
    """The weight of each target, out of `FULL_WEIGHT`. A common or vague piece's are all low."""
    centre: Vector
    """The mean vector per unit of weight. It comes from wrong translations, and is taken away."""
    lemmas: Array
    """The first piece that shares each English piece's stem, or `NO_GLOSS` for a fragment."""
    idf: Vector
    """Each English piece's idf in Wikipedia."""

    @classmethod
    def open(cls, path: Path) -> "Translations":
        file = ArrayFile.open(path)
        require_format(file.facts.get("format"), FORMAT, str(path))
        return cls(**file.arrays)

    def write(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        write_arrays(path, arrays, {"format": FORMAT})

    def cut_word(self, word: str) -> list[int]:
        """Return the pieces of a normalised word, at least one unless it is empty.

        Numbers, and the names and loan words that only the English table has whole, get its pieces.
        """
        english = bundled_subwords().vocabulary
        is_number = word.isascii() and not any(map(str.isalpha, word))  # or is empty
        if is_number or (word in english and WORD_START + word not in self._table):
            return english.cut(word)
        start = "" if word_shape(word) == Shape.UNSPACED else WORD_START
        return self.cut_run(start + word) or english.cut(word)

    def cut_run(self, run: str) -> list[int]:
        """Return the likeliest pieces of a normalised string."""
        numbers = self._table.cut_cheaply(run, self._costs, UNKNOWN_COST, MAX_PIECE_LENGTH)
        return [FIRST_PIECE + number for number in numbers]

    def vectors(self, pieces: Ints) -> Matrix:
        """Return the vector of each of this table's pieces."""
        rows = pieces - FIRST_PIECE
        used, columns = distinct(self.targets[rows].T.ravel().astype(np.int64))
        english = bundled_subwords().vectors(used) - self.centre
        weights = self.weights[rows].T / np.float32(FULL_WEIGHT)
        sums = np.zeros((len(rows), english.shape[1]), np.float32)
        for column, weight in zip(columns.reshape(weights.shape), weights, strict=True):
            sums += english[column] * weight[:, None]
        return sums

    def glosses(self, pieces: Ints) -> Ints:
        """Return the English lemma of each piece of either table, or `NO_GLOSS`."""
        english = self._best_targets(pieces)
        lemmas = self.lemmas.take(english, mode="clip").astype(np.int64)
        return np.where(english < len(self.lemmas), lemmas, NO_GLOSS)

    def gloss_text(self, pieces: Ints) -> str:
        """Return a text's pieces as English words in their order, without the unsure ones."""
        english, spellings = self._best_targets(pieces), self._english_pieces
        words = (spellings[piece] for piece in english[english < len(spellings)].tolist())
        return " ".join(words).replace(f" {CONTINUATION}", "")

    def stem(self, gloss: int) -> int:
        """Return the term that a gloss would be among an English text's words."""
        return _stem_term(self._english_pieces[gloss])

    def spell(self, piece: int) -> str:
        return self._pieces[piece - FIRST_PIECE]

    @cached_property
    def _table(self) -> PieceTable:
        return PieceTable(self.spellings.tobytes().decode())

    @cached_property
    def _costs(self) -> bytes:
        return self.costs.tobytes()

    def _best_targets(self, pieces: Ints) -> Ints:
        """Return each piece's English piece, or a number past that table's if none is sure."""
        english = pieces.astype(np.int64)
        is_ours = english >= FIRST_PIECE
        rows = english[is_ours] - FIRST_PIECE
        is_sure = self.weights[rows, 0] >= MIN_GLOSS_WEIGHT
        english[is_ours] = np.where(is_sure, self.targets[rows, 0], len(self.lemmas))
        return english

    @cached_property
    def _english_pieces(self) -> list[str]:
        return list(bundled_subwords().vocabulary.numbers)

    @cached_property
    def _pieces(self) -> list[str]:
        return self.spellings.tobytes().decode().split("\n")


@cache
def _stem_term(word: str) -> int:
    return hash64(stem_english(word) or word)


def pack_spellings(pieces: Sequence[str]) -> Array:
    return np.frombuffer("\n".join(pieces).encode(), np.uint8)


@cache
def bundled_translations() -> Translations:
    return Translations.open(bundled(*TABLE))


def bundled_vectors(pieces: Ints) -> Matrix:
    """Return the vector of each piece of either table. English alone never opens this one."""
    is_translated = pieces >= FIRST_PIECE
    if not is_translated.any():
        return bundled_subwords().vectors(pieces)
    vectors = np.empty((len(pieces), bundled_subwords().dimensions), np.float32)
    vectors[~is_translated] = bundled_subwords().vectors(pieces[~is_translated])
    vectors[is_translated] = bundled_translations().vectors(pieces[is_translated])
    return vectors
