"""A knowledge base: a concept system, with Wikipedia's word vectors and idf."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, locate, unit_rows, values_at
from index.base.bundled import bundled
from index.knowledge.system import WORDNET_FILE, ConceptSystem
from index.knowledge.wikipedia.wikipedia import MANIFEST, Wikipedia
from index.text.bags import Bags
from index.text.fields import Field

WIKIPEDIA, WORDNET = "wikipedia", "wordnet"
CONCEPT_SHARE = 0.5  # the weight of concepts in a text's vector, against 1 for words
UNKNOWN_IDF = 8.0  # for a term that Wikipedia lacks: as rare as one article in 3,000


@dataclass(frozen=True)
class Knowledge:
    name: str
    """`WIKIPEDIA`, `WORDNET`, or the absolute path of a folder from `kb build` or `kb wordnet`."""
    concepts: ConceptSystem
    wikipedia: Wikipedia
    folder: Path
    """Where `wikipedia` is stored."""

    @staticmethod
    def open(name: str = WIKIPEDIA) -> "Knowledge":
        if name.lower() == WIKIPEDIA:
            return _open(WIKIPEDIA, bundled(WIKIPEDIA), 0)
        if name.lower() == WORDNET:
            return _open_wordnet(WORDNET, bundled(WORDNET), 0)
        folder = Path(name).resolve()
        if (compiled := folder / WORDNET_FILE).exists():
            return _open_wordnet(str(folder), folder, compiled.stat().st_mtime_ns)
        manifest = folder / MANIFEST
        return _open(str(folder), folder, manifest.stat().st_mtime_ns if manifest.exists() else 0)

    @property
    def fingerprint(self) -> str:
        return "+".join(dict.fromkeys([self.concepts.fingerprint, self.wikipedia.fingerprint]))

    def idf(self, field: Field, terms: Ints) -> Vector:
        """How rare each term is in Wikipedia."""
        spotter = self.wikipedia.linker.spotter
        if field == "words":
            places = locate(spotter.words.terms, terms)
            return values_at(self.wikipedia.word_idf, places, UNKNOWN_IDF)
        if self.concepts is self.wikipedia:
            return spotter.concept_idf[terms]
        return np.full(len(terms), UNKNOWN_IDF / 2, np.float32)

    def directions(self, field: Field, terms: Ints) -> Matrix:
        """Each term's unit vector; zeros for a term that has none."""
        spotter = self.wikipedia.linker.spotter
        space = spotter.words if field == "words" else spotter.concepts
        if field == "words":
            return space.unit_vectors(locate(space.terms, terms))
        return space.unit_vectors(terms if self.concepts is self.wikipedia else terms * 0 - 1)

    def embed(self, words: Bags, concepts: Bags) -> Matrix:
        """Each text's direction in Wikipedia's space."""
        spotter = self.wikipedia.linker.spotter
        vectors = unit_rows(spotter.words.embed(words, words.term_weights))
        if self.concepts is self.wikipedia:
            weights = concepts.term_weights * spotter.concept_idf[concepts.terms]
            vectors += CONCEPT_SHARE * unit_rows(spotter.concepts.embed(concepts, weights))
        return vectors


@lru_cache(maxsize=4)
def _open(name: str, folder: Path, built_at: int) -> Knowledge:
    """`built_at` is only part of the cache's key: a folder can be built again."""
    wikipedia = Wikipedia.open(folder)
    return Knowledge(name, wikipedia, wikipedia, folder)


@lru_cache(maxsize=4)
def _open_wordnet(name: str, folder: Path, built_at: int) -> Knowledge:
    """WordNet has no vectors, so the words keep those of the bundled Wikipedia."""
    from index.knowledge.wordnet import WordNet

    return replace(Knowledge.open(WIKIPEDIA), name=name, concepts=WordNet.open(folder))
