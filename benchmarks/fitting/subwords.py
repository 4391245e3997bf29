"""Fits the subword table, so that a sentence's pieces sum to the teacher's vector for it.

The method is Tokenlearn's, with a cosine loss. It takes about 20 minutes of one core, nearly all
of them the teacher's. The design was chosen on STS-B's dev split, three tasks made of titles,
and four of the modern sets; no text or label of those sets is fitted.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from benchmarks.fitting.subwords_corpus import read_corpus
from index.base.arrays import Matrix, to_offsets, unit_rows
from index.knowledge.subwords import CONTINUATION, Subwords, Vocabulary
from index.text.words import TOKEN, Shape, fold, word_shape

DIMENSIONS = 256  # better than 192 or 128, even when those get more whole words
WHOLE_WORDS = 11_000  # frequent words that WordPiece splits; they fill the table to 10 MB
WHITENING = 0.25  # each principal component is divided by its variance to this power
PHRASES, PHRASE_LENGTH, PHRASE_WORDS = 60_000, 4, 70_000
PHRASE_SMOOTHING = 0.3  # a word is drawn by its count to this power
FREQUENT = 1e-3  # a piece with this share of the corpus starts at half length, as in SIF
CONTINUATION_LENGTH = 0.6
EPOCHS, BATCH, RATE = 4, 2_048, 0.3

_PIECE = re.compile(r"(##)?[a-z0-9]+")
_WHOLE_WORD = re.compile(r"[a-z][a-z0-9'+#&]{1,23}")


def fit_subwords(data: Path, dumps: Sequence[Path], debian: Path, keep: Path) -> Subwords:
    from benchmarks.fitting.subwords_teacher import Teacher  # needs the extra `encoder`

    teacher, corpus = Teacher(keep), read_corpus(data, dumps, debian)
    counts = Counter(chain.from_iterable(set(_words(text)) for text in corpus.sentences))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    pieces = list(filter(_PIECE.fullmatch, teacher.pieces))
    known = set(pieces)
    whole = [word for word in ranked if word not in known and _WHOLE_WORD.fullmatch(word)]
    whole = whole[:WHOLE_WORDS]
    vocabulary = Vocabulary(pieces + whole)
    alone = np.vstack([teacher.encode_pieces(pieces), teacher.encode(whole)])
    sources = [*corpus.samples.values(), _random_phrases(ranked, counts)]
    targets = np.vstack([teacher.encode(texts) for texts in sources])
    bags = _bags(chain.from_iterable(sources), vocabulary)

    targets -= targets.mean(axis=0)
    projection = _principal_components(targets)
    targets = unit_rows(targets @ projection)
    alone = unit_rows((alone - alone.mean(axis=0)) @ projection)
    shares = bags.sum(axis=0) / bags.sum()
    lengths = FREQUENT / (FREQUENT + shares)
    lengths[[piece.startswith(CONTINUATION) for piece in vocabulary.numbers]] *= CONTINUATION_LENGTH
    # Each piece is also a text of its own, which holds the rare ones in place.
    bags = vstack([bags, eye_array(len(alone), dtype=np.float32)], format="csr")
    table = fit_table(alone * lengths[:, None], bags, np.vstack([targets, alone]))
    return Subwords.of(vocabulary, table)


def fit_table(start: Matrix, bags: csr_array, targets: Matrix) -> Matrix:
    """Raises the cosine of each bag's sum with its unit target, by Adagrad with a rate a row."""
    table, rng = start.astype(np.float32), np.random.default_rng(0)
    squares = np.full(len(table), 1e-3, np.float32)
    filled = np.diff(bags.indptr).nonzero()[0]
    epochs = [rng.permutation(filled) for _ in range(EPOCHS)]
    batches = np.array_split(np.concatenate(epochs), EPOCHS * -(-len(filled) // BATCH))
    for step, rows in enumerate(batches):
        batch = bags[rows]
        used, columns = np.unique(batch.indices, return_inverse=True)
        batch = csr_array((batch.data, columns, batch.indptr))
        sums = batch @ table[used]
        lengths = np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6
        units, wanted = sums / lengths, targets[rows]
        gradient = batch.T @ ((wanted - units * np.vecdot(units, wanted)[:, None]) / lengths)
        squares[used] += np.vecdot(gradient, gradient)
        rate = RATE * min(1, 2 * (1 - step / len(batches)))
        table[used] += gradient * (rate / np.sqrt(squares[used]))[:, None]
    return table


def _principal_components(centred: Matrix) -> Matrix:
    variances, axes = np.linalg.eigh(centred.T @ centred)
    largest = slice(None, -DIMENSIONS - 1, -1)
    return axes[:, largest] * variances[largest] ** -WHITENING


def _random_phrases(ranked: Sequence[str], counts: Counter[str]) -> list[str]:
    """Unrelated words side by side, which teach the weights of words that sentences seldom have."""
    words = [word for word in ranked[:PHRASE_WORDS] if word.isascii() and word.isalpha()]
    chances = np.array([counts[word] for word in words]) ** PHRASE_SMOOTHING
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(words), (PHRASES, PHRASE_LENGTH), p=chances / chances.sum())
    return [" ".join(words[place] for place in phrase) for phrase in drawn]


def _bags(texts: Iterable[str], vocabulary: Vocabulary) -> csr_array:
    """How often each text has each piece. Hash buckets are not fitted."""
    size, cut = len(vocabulary.numbers), cache(vocabulary.cut)
    rows = [[p for word in _words(text) for p in cut(word) if p < size] for text in texts]
    pieces = np.fromiter(chain.from_iterable(rows), np.int32)
    offsets = to_offsets([len(row) for row in rows])
    return csr_array((np.ones(len(pieces), np.float32), pieces, offsets), (len(rows), size))


def _words(text: str) -> list[str]:
    return list(filter(None, map(_folded, TOKEN.findall(text))))


@cache
def _folded(token: str) -> str:
    return fold(token) if word_shape(token) < Shape.PAUSE else ""
