"""The fit to a sample of a collection: tuned vectors, centroids and document frequencies.

A fit stays as it is while documents come and go. New ones are folded in.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from index.analysis.analysis import BAGS, ENCODER_SPACE, GRAMS, Analysis
from index.analysis.pieces import embed
from index.analysis.rows import passage_offsets
from index.base.arrays import (
    Array,
    Ints,
    Matrix,
    Vector,
    distinct,
    locate,
    places_by_value,
    quantise,
    to_offsets,
    unit_rows,
    values_at,
)
from index.base.parallel import on_one_thread
from index.base.ragged import Ragged
from index.knowledge.knowledge import Knowledge
from index.knowledge.term_vectors import TermVectors, pack, sum_rows
from index.knowledge.translations import bundled_vectors
from index.text.bags import FIELDS, Bags, Field
from index.text.language import ENGLISH

PRIOR_DOCUMENTS = 100  # Wikipedia's idf counts for as much as this many documents
FLAT_PRIOR_DOCUMENTS = 5  # in another language it is the same for every word


def blended_idf(
    knowledge: Knowledge, field: Field, terms: Ints, frequencies: Ints, documents: int
) -> Vector:
    """Return an idf that moves from Wikipedia's to the collection's own as the collection grows."""
    own = np.log((documents + 1) / (frequencies + 0.5))
    prior = PRIOR_DOCUMENTS if knowledge.language == ENGLISH else FLAT_PRIOR_DOCUMENTS
    trust = documents / (documents + prior)
    return (trust * own + (1 - trust) * knowledge.idf(field, terms)).astype(np.float32)


@dataclass(frozen=True)
class DocumentFrequencies:
    """The document frequencies of each of `BAGS`. Terms found in only one document are omitted."""

    sampled: int = 0
    terms: Mapping[str, Ints] = field(default_factory=lambda: dict.fromkeys(BAGS, np.empty(0, int)))
    counts: Mapping[str, Ints] = field(
        default_factory=lambda: dict.fromkeys(BAGS, np.empty(0, int))
    )

    @classmethod
    def of(cls, bags: Mapping[str, Bags]) -> "DocumentFrequencies":
        terms, counts = dict[str, Array](), dict[str, Array]()
        for name in BAGS:
            narrow = bags[name].terms.astype(np.int32 if name in GRAMS else np.int64)
            found, own = np.unique(narrow, return_counts=True)
            terms[name], counts[name] = found[own > 1], own[own > 1].astype(np.int32)
        return cls(len(bags["words"]), terms, counts)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "DocumentFrequencies":
        terms, counts = ({n: arrays[f"{n}.{part}"] for n in BAGS} for part in ("terms", "counts"))
        return cls(arrays["sampled"].item(), terms, counts)

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"sampled": np.array([self.sampled])}
        for name in BAGS:
            arrays |= {f"{name}.terms": self.terms[name], f"{name}.counts": self.counts[name]}
        return arrays

    def count(self, name: str, terms: Ints) -> Ints:
        """Return how many sampled documents have each term, or 1 if none has."""
        places = locate(self.terms[name], terms.astype(self.terms[name].dtype, copy=False))
        return values_at(self.counts[name], places, 1)

    def idf(self, name: str, terms: Ints, knowledge: Knowledge) -> Vector:
        counts = self.count(name, terms)
        for known in FIELDS:
            if name == known:
                return blended_idf(knowledge, known, terms, counts, self.sampled)
        idf: Vector = 1 + np.log((self.sampled + 2) / (counts + 1), dtype=np.float32)
        return idf


COLLECTION_SPACE = "collection"
SEARCHED_SPACES = (COLLECTION_SPACE, ENCODER_SPACE)
"""The vector spaces in which candidates and neighbours are found, if the index has them."""
MAX_SAMPLED = 8_000  # documents to fit on; more change the fit little
CENTROIDS, CENTROID_STEPS = 128, 10
CENTRE_PRIOR = 10  # empty documents added to a mean, or two documents would always be opposites
LANGUAGE_PRIOR = 10  # average documents added to a language's mean, which a few cannot show
ALWAYS_REFIT = 300  # documents; up to here a fit is quick, so it follows every change
REFIT_SHARE = 0.3  # past that, refit when this share of the collection has changed


@dataclass(frozen=True)
class CollectionFit:
    documents: int = 0
    """The number of documents that the collection had when it was fitted."""
    pieces: TermVectors | None = None
    """The tuned vectors of subword pieces, at six bits. Any other piece keeps its bundled one."""
    centres: Mapping[str, Vector] = field(default_factory=dict)
    """The mean direction in each space, which `project` takes away in `COLLECTION_SPACE`."""
    centroids: Matrix = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """The centres of document clusters (see `concatenated`), or the documents if they are few."""
    frequencies: DocumentFrequencies = field(default_factory=DocumentFrequencies)
    language_offsets: Mapping[int, Vector] = field(default_factory=dict)
    """How each language's mean differs from the centre, by `Language.number`, if there are several.

    `project` takes that away too, or texts would be alike for their language alone.
    """

    @classmethod
    @on_one_thread()
    def of(cls, sample: Analysis, documents: int) -> "CollectionFit":
        if not len(sample):
            return cls()
        # In the order of the digests, so that the order in which documents came does not matter.
        order = sample.digests.argsort(kind="stable")
        wholes, texts = (
            sample.offsets[order],
            sample.pieces.own.merged(passage_offsets(sample.offsets)),
        )
        languages, has_words = sample.languages[wholes], texts.sizes[order] > 0
        fit = cls(documents, _tuned_pieces(texts.take(order[has_words]), languages[has_words]))
        bags = sample.piece_bags.take(wholes)
        vectors = {space: unit_rows(rows[wholes]) for space, rows in sample.vectors.items()}
        vectors[COLLECTION_SPACE] = unit_rows(embed(bags, fit.pieces))
        centres = {s: rows.sum(axis=0) / (len(rows) + CENTRE_PRIOR) for s, rows in vectors.items()}
        offsets = _language_offsets(vectors[COLLECTION_SPACE], languages)
        fit = replace(fit, centres=centres, language_offsets=offsets)
        vectors[COLLECTION_SPACE] = unit_rows(fit.recentred(vectors[COLLECTION_SPACE], languages))
        return replace(
            fit,
            centroids=_centroids(concatenated(searched(vectors))),
            frequencies=DocumentFrequencies.of({n: b.take(wholes) for n, b in sample.bags.items()}),
        )

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "CollectionFit":
        return cls(
            arrays["documents"].item(),
            TermVectors.read(arrays, "pieces") if "pieces.terms" in arrays else None,
            {n.removeprefix("centre."): at for n, at in arrays.items() if n.startswith("centre.")},
            arrays["centroids"],
            DocumentFrequencies.read(arrays),
            {int(n.partition(".")[2]): at for n, at in arrays.items() if n.startswith("language.")},
        )

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = self.pieces.arrays("pieces") if self.pieces else {}
        arrays |= {f"centre.{space}": centre for space, centre in self.centres.items()}
        arrays |= {f"language.{number}": at for number, at in self.language_offsets.items()}
        arrays |= {"centroids": self.centroids, "documents": np.array([self.documents])}
        return arrays | self.frequencies.arrays()

    @cached_property
    def centroid_columns(self) -> Matrix:
        """The centroids, each as a column."""
        return np.ascontiguousarray(self.centroids.T, np.float32)

    def project(self, pieces: Bags, languages: Ints) -> Array:
        """Return quantised vectors in `COLLECTION_SPACE`. A text without words has zeros."""
        directions = unit_rows(embed(pieces, self.pieces))
        quantised = quantise(self.recentred(directions, languages))
        if np.count_nonzero(pieces.sizes) < len(pieces):
            quantised[pieces.sizes == 0] = 0
        return quantised

    def centred(self, space: str, vectors: Array) -> Matrix:
        """Return the vectors' directions, minus the collection's mean direction."""
        centre = 0 if space == COLLECTION_SPACE else self.centres.get(space, 0)
        return unit_rows(vectors) - centre

    def binary_codes(self, vectors: Mapping[str, Array]) -> Array:
        """Return a binary code for each row, as a column.

        Each bit says on which side of the centre the row lies in one dimension.

        Rows that differ in few bits point the same way, and bits are far quicker to compare.
        """
        sides = [self.centred(space, rows) > 0 for space, rows in searched(vectors).items()]
        bits = np.packbits(np.concatenate(sides, axis=1), axis=1)
        words = np.zeros((len(bits), -(-bits.shape[1] // 8)), np.uint64)
        words.view(np.uint8)[:, : bits.shape[1]] = bits
        return np.ascontiguousarray(words.T)

    def recentred(self, directions: Matrix, languages: Ints) -> Matrix:
        """Return directions in `COLLECTION_SPACE` less the mean of each one's language."""
        centred = directions - self.centres.get(COLLECTION_SPACE, 0)
        if self.language_offsets:
            centred -= self._offsets_by_number.take(languages, axis=0, mode="clip")
        return centred

    @cached_property
    def _offsets_by_number(self) -> Matrix:
        """The `language_offsets` as rows. The last is zero, and stands for every later number."""
        zero = np.zeros_like(self.centres[COLLECTION_SPACE])
        numbers = range(max(self.language_offsets) + 2)
        return np.array([self.language_offsets.get(number, zero) for number in numbers])


def is_stale(changes: int, fitted_documents: int) -> bool:
    """Return whether enough documents have changed to fit the collection again."""
    is_small = fitted_documents <= ALWAYS_REFIT
    return changes > 0 and (is_small or changes >= REFIT_SHARE * fitted_documents)


def searched(vectors: Mapping[str, Array]) -> dict[str, Array]:
    """Return only the vectors of `SEARCHED_SPACES`."""
    return {space: vectors[space] for space in SEARCHED_SPACES if space in vectors}


def concatenated(vectors: Mapping[str, Matrix]) -> Matrix:
    """Concatenate the spaces, so that an inner product is the mean of their cosines."""
    if len(vectors) == 1:
        return next(iter(vectors.values()))
    joined = np.hstack([vectors[space] for space in sorted(vectors)])
    return joined / np.float32(len(vectors) ** 0.5)


def _tuned_pieces(texts: Ragged, languages: Ints) -> TermVectors | None:
    """Tune to one language at a time. Together, texts would learn to differ by their language."""
    from index.analysis.tuning import MIN_TEXTS, lift_common_pieces, tuned

    if len(texts) < MIN_TEXTS:
        return None
    pieces, rows = distinct(texts.values)
    texts = Ragged(texts.offsets, rows)
    vectors = lift_common_pieces(bundled_vectors(pieces), texts)
    for own in places_by_value(languages):
        vectors = tuned(vectors, texts.take(np.sort(own)), len(own) / len(texts))
    table = TermVectors.of(pieces, vectors)
    return replace(table, directions=pack(table.directions))


def _language_offsets(directions: Matrix, languages: Ints) -> dict[int, Vector]:
    if len(numbers := np.unique(languages).tolist()) == 1:
        return {}
    centred = directions - directions.mean(axis=0)
    own = {number: centred[languages == number] for number in numbers}
    return {number: rows.sum(axis=0) / (len(rows) + LANGUAGE_PRIOR) for number, rows in own.items()}


def _centroids(points: Matrix) -> Matrix:
    """Return the directions of the k-means centres. A centre that wins no point stays in place."""
    if len(points) <= CENTROIDS:
        return unit_rows(points)
    centres = points[np.linspace(0, len(points) - 1, CENTROIDS).astype(int)]
    for _ in range(CENTROID_STEPS):  # SciPy's k-means takes longer to import than this to run.
        nearest = (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
        sizes, members = np.bincount(nearest, minlength=CENTROIDS), nearest.argsort(kind="stable")
        means = sum_rows(to_offsets(sizes), members, 1 / sizes[nearest[members]], points)
        centres[sizes > 0] = means[sizes > 0]
    return unit_rows(centres)
