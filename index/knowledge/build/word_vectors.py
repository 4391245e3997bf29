"""Word vectors: an SVD of passages, tuned so that windows of one article are similar.

The tuning matches how the vectors are used: a text's vector is the sum of its words'. Its
loss is contrastive (InfoNCE), with the other articles of the batch as the wrong answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from index.base.arrays import (
    Ints,
    Matrix,
    Vector,
    gather_rows,
    largest,
    locate,
    to_offsets,
    unit_rows,
)
from index.base.contrastive import contrastive_gradient
from index.base.files import ArrayFile, write_arrays
from index.base.progress import Progress, tracked
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.tally import Tally
from index.text.bags import Bags
from index.text.tokens import NO_STEM

MAX_WORDS = 75_000  # in the bundled sample, those found in six articles or more
DIMENSIONS = 256
MAX_TRAINING_WORDS = 100_000_000  # 400 MB; a larger dump is sampled
PASSAGE_WORDS = 300
STARTING_LENGTH = 1.5  # of a vector before tuning; a longer one changes direction less
PAIRS_PER_STEP = 1024
MAX_STEPS = 300  # more fits Wikipedia better, and other text worse
WINDOW_WORDS = (16, 96)  # a sentence or two, up to a long paragraph
MAX_GAP = 400  # between the two windows, in words
TEMPERATURE = 0.1
LEARNING_RATE = 0.3


@dataclass(frozen=True)
class WordVectors:
    stems: Ints
    """The sorted stem keys."""
    vectors: Matrix
    """One vector per stem, whose length is the word's weight."""
    idf: Vector
    articles: int
    linked_articles: int

    def save(self, path: Path) -> None:
        arrays = {"stems": self.stems, "vectors": self.vectors, "idf": self.idf}
        write_arrays(path, arrays, {"articles": [self.articles, self.linked_articles]})

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        file = ArrayFile.open(path)
        stems, vectors, idf = (file[name].copy() for name in ("stems", "vectors", "idf"))
        return cls(stems, vectors, idf, *file.facts["articles"])


def learn_word_vectors(chunks: Sequence[Path], progress: Progress) -> WordVectors:
    tally, articles, linked, tokens = Tally(), 0, 0, 0
    for chunk in map(Chunk, tracked(chunks, progress, "Counting words", len(chunks))):
        stems = chunk.per_token(chunk.distinct_stems)
        content = stems != NO_STEM
        tally.add(
            Bags.count(len(chunk.articles), chunk.tokens.owners[content], stems[content]).terms
        )
        articles += len(chunk.articles)
        linked += int(chunk.has_links.sum())
        tokens += int(content.sum())
    stems, frequencies = tally.totals()
    kept = np.sort(largest(frequencies, MAX_WORDS))
    stems, idf = stems[kept], np.log((articles + 1) / frequencies[kept], dtype=np.float32)
    words, offsets = _sample_articles(chunks, stems, MAX_TRAINING_WORDS / max(tokens, 1))
    progress("Factoring passages", 0, None)
    vectors = _tuned(_factored(words, offsets, idf), words, offsets, idf, progress)
    return WordVectors(stems, vectors * idf[:, None], idf, articles, linked)


def count_windows(words: Ints, starts: Ints, ends: Ints, vocabulary: int) -> Any:
    """Return a sparse row of damped counts for each window in a stream of word numbers."""
    offsets = to_offsets(ends - starts)
    places = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(ends - starts)
    counts = csr_array(
        (np.ones(len(places), np.float32), words[places], offsets), shape=(len(starts), vocabulary)
    )
    counts.sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    return counts


def _sample_articles(chunks: Sequence[Path], stems: Ints, share: float) -> tuple[Ints, Ints]:
    random = np.random.default_rng(0)
    streams, sizes = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    for chunk in map(Chunk, chunks):
        words = chunk.per_token(locate(stems, chunk.distinct_stems).astype(np.int32))
        chosen = (random.random(len(chunk.articles)) < share).nonzero()[0]
        offsets, places = gather_rows(to_offsets(words >= 0)[chunk.offsets], chosen)
        streams.append(words[words >= 0][places])
        sizes.append(np.diff(offsets))
    return np.concatenate(streams), to_offsets(np.concatenate(sizes))


def _factored(words: Ints, offsets: Ints, idf: Vector) -> Matrix:
    """Return each word's direction among the leading singular vectors of the passages' tf-idf."""
    vectors = np.zeros((len(idf), DIMENSIONS), np.float32)
    if len(words):
        cuts = np.union1d(offsets, np.arange(0, len(words), PASSAGE_WORDS))
        passages = count_windows(words, cuts[:-1], cuts[1:], len(idf))
        passages.data *= idf[passages.indices]
        rank = min(DIMENSIONS, *passages.shape)
        factors = randomized_svd(normalize(passages, copy=False), rank, n_iter=2, random_state=0)
        vectors[:, :rank] = factors[2].T
    return STARTING_LENGTH * unit_rows(vectors)


def _tuned(vectors: Matrix, words: Ints, offsets: Ints, idf: Vector, progress: Progress) -> Matrix:
    """Tune the vectors by Adagrad, whose rate per word lets rare words learn as fast as any."""
    random = np.random.default_rng(0)
    squared_gradients = np.full(len(idf), 1e-12, np.float32)
    steps = min(MAX_STEPS, len(words) // 10_000)
    for step in tracked(range(steps), progress, "Tuning word vectors", steps):
        windows = count_windows(words, *_draw_windows(offsets, random), len(idf))
        seen, columns = np.unique(windows.indices, return_inverse=True)
        windows = csr_array((windows.data * idf[windows.indices], columns, windows.indptr))
        current = vectors[seen]
        gradient = windows.T.tocsr() @ contrastive_gradient(windows @ current, TEMPERATURE)
        squared_gradients[seen] += np.einsum("ij,ij->i", gradient, gradient)
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        gradient *= (rate / np.sqrt(squared_gradients[seen]))[:, None]
        current -= gradient
        vectors[seen] = current
    return vectors


def _draw_windows(offsets: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Return the starts and ends of one window from each of some articles, then of a later one."""
    drawn = random.integers(offsets[-1], size=PAIRS_PER_STEP)
    articles = np.unique(offsets.searchsorted(drawn, "right") - 1)
    sizes = offsets[articles + 1] - offsets[articles]
    first, second = np.minimum(random.integers(*WINDOW_WORDS, (2, len(sizes))), sizes // 2)
    gaps = random.integers(np.minimum(MAX_GAP, sizes - first - second) + 1)
    starts = offsets[articles] + random.integers(sizes - first - second - gaps + 1)
    starts = np.append(starts, starts + first + gaps)
    return starts, starts + np.append(first, second)
