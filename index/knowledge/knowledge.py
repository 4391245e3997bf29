"""A knowledge base: a concept system, with Wikipedia's word vectors and idf."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, locate, values_at
from index.base.files import bundled
from index.knowledge.system import WORDNET_FILE, ConceptSystem, Mentions
from index.knowledge.term_vectors import TermVectors
from index.knowledge.wikipedia.wikipedia import MANIFEST, Wikipedia
from index.text.bags import Field
from index.text.detection import Languages
from index.text.language import ENGLISH, Language
from index.text.tokens import Tokens

WIKIPEDIA, WORDNET = "wikipedia", "wordnet"
UNKNOWN_IDF = 8.0  # for a term that Wikipedia lacks: as rare as one article in 3,000


@dataclass(frozen=True)
class Knowledge:
    name: str
    """`WIKIPEDIA`, `WORDNET`, or the absolute path of a folder from `kb build` or `kb wordnet`."""
    concepts: ConceptSystem
    wikipedia: Wikipedia
    folder: Path
    """The folder that `wikipedia` was read from."""
    languages: Languages = Languages()  # noqa: RUF009 (frozen)
    """The collection's languages. The knowledge base itself knows only English stems."""

    @staticmethod
    def open(name: str = WIKIPEDIA) -> "Knowledge":
        if name.lower() == WIKIPEDIA:
            return _open_bundled()
        if name.lower() == WORDNET:
            return _open_wordnet(WORDNET, bundled(WORDNET), 0)
        folder = Path(name).resolve()
        if (compiled := folder / WORDNET_FILE).exists():
            return _open_wordnet(str(folder), folder, compiled.stat().st_mtime_ns)
        manifest = folder / MANIFEST
        return _open(str(folder), folder, manifest.stat().st_mtime_ns if manifest.exists() else 0)

    @property
    def language(self) -> Language:
        """The collection's main language."""
        return self.languages.main

    @property
    def fingerprint(self) -> str:
        return "+".join(dict.fromkeys([self.concepts.fingerprint, self.wikipedia.fingerprint]))

    def mentions(self, texts: Sequence[str], tokens: Tokens, language: Language) -> Mentions:
        """Find the concepts that the texts mention. `tokens` are their tokens in `language`."""
        if language == ENGLISH:
            return self.concepts.link(tokens)
        if self.folder == bundled(WIKIPEDIA):
            return Mentions(*np.empty((3, 0), np.int64))
        # A user's own knowledge base may be in their language, but it was built with English stems.
        return self.concepts.link(Tokens.from_texts(texts))

    def idf(self, field: Field, terms: Ints) -> Vector:
        """Return each term's idf in Wikipedia."""
        spotter = self.wikipedia.linker.spotter
        if field == "words":
            return values_at(self.wikipedia.word_idf, self._word_rows(terms), UNKNOWN_IDF)
        if self.concepts is self.wikipedia:
            return spotter.concept_idf[terms]
        return np.full(len(terms), UNKNOWN_IDF / 2, np.float32)

    def vectors(self, field: Field) -> TermVectors:
        spotter = self.wikipedia.linker.spotter
        return spotter.words if field == "words" else spotter.concepts

    def directions(self, field: Field, terms: Ints) -> Matrix:
        """Return each term's unit vector, or zeros for a term that has none."""
        return self.vectors(field).unit_vectors(self._vector_rows(field, terms))

    def numbers(self, field: Field, terms: Ints) -> Ints:
        """Return a 24-bit number for each term: its row of `vectors` plus 1, or a higher hash."""
        if field == "concepts" and self.concepts is self.wikipedia:
            return np.add(terms, 1, dtype=np.int64)
        rows, first_free = self._vector_rows(field, terms), len(self.vectors(field).terms) + 1
        return np.where(rows >= 0, rows + 1, first_free + terms % (2**24 - first_free))

    def _vector_rows(self, field: Field, terms: Ints) -> Ints:
        if field == "words":
            return self._word_rows(terms)
        return terms if self.concepts is self.wikipedia else np.full(len(terms), -1)

    def _word_rows(self, terms: Ints) -> Ints:
        rows = locate(self.wikipedia.linker.spotter.words.terms, terms)
        return rows if self.language == ENGLISH else np.full_like(rows, -1)


@cache
def _open_bundled() -> Knowledge:
    return _open(WIKIPEDIA, bundled(WIKIPEDIA), 0)


@lru_cache(maxsize=4)
def _open(name: str, folder: Path, built_at: int) -> Knowledge:
    """Open a knowledge base once. `built_at` renews the cached one when it is built again."""
    wikipedia = Wikipedia.open(folder)
    return Knowledge(name, wikipedia, wikipedia, folder)


@lru_cache(maxsize=4)
def _open_wordnet(name: str, folder: Path, built_at: int) -> Knowledge:
    """Open WordNet. It has no vectors, so words keep those of the bundled Wikipedia."""
    from index.knowledge.wordnet import WordNet

    return replace(Knowledge.open(WIKIPEDIA), name=name, concepts=WordNet.open(folder))
