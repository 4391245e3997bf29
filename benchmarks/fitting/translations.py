"""Makes the table of translations from the input embeddings of a multilingual encoder.

Each of the encoder's pieces is translated by the English words whose embeddings lie nearest to its
own, as in WECHSEL (Minixhofer, Paischer and Rekabsaz 2022). No text is read, and no network runs.
The method and its constants were chosen on parallel-xquad, to which nothing is fitted.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import regex
from scipy.sparse import csr_array

from index.base.arrays import Array, Ints, Matrix, Vector, hash64, unit_rows
from index.base.files import bundled
from index.knowledge.knowledge import Knowledge
from index.knowledge.subwords import CONTINUATION, bundled_subwords
from index.knowledge.translations import (
    COST_STEPS,
    FULL_WEIGHT,
    NO_GLOSS,
    TABLE,
    WORD_START,
    Translations,
    pack_spellings,
)
from index.text.language import ENGLISH
from index.text.words import Shape, normalise, word_shape

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
EMBEDDINGS = "embeddings.word_embeddings.weight"
TARGETS = 8
MAX_TARGET_IDF = 6.0  # rarer words of the English table are often foreign, as "guerra" is
TEMPERATURE = 0.1  # of the softmax over the targets' cosines
SURE_COSINE = 0.45  # a piece whose best target is further away weighs less
FREQUENT = 1e-4  # a piece with this probability has half its weight, as in SIF
CENTRE_PIECES = 100_000  # the commonest, whose mean embedding is taken away
ROWS_AT_ONCE = 4_096

_PIECE = regex.compile(rf"{WORD_START}?[\p{{L}}\p{{M}}\p{{N}}]+")


def fit_translations() -> Translations:
    pieces, probabilities, embeddings = _normalised_pieces(*_download())
    embeddings = unit_rows(embeddings - embeddings[:CENTRE_PIECES].mean(axis=0))
    english = bundled_subwords().vocabulary.numbers
    lemmas, idf = _lemmas(list(english))
    rows = {piece: row for row, piece in enumerate(pieces)}
    shared = [word for word in english if word.isalpha() and len(word) > 1]
    shared = [word for word in shared if WORD_START + word in rows]
    theirs = np.array([rows[WORD_START + word] for word in shared])
    ours = np.array([english[word] for word in shared])
    is_target = (idf[ours] < MAX_TARGET_IDF) | (lemmas[ours] == NO_GLOSS)

    nearest, cosines = _nearest(embeddings, embeddings[theirs[is_target]])
    targets = ours[is_target][nearest]
    # A rare word that both tables have may be a name, so it also stands for itself.
    rare = theirs[~is_target]
    targets[rare, -1], cosines[rare, -1] = ours[~is_target], cosines[rare, 0]
    weights = np.exp((cosines - cosines[:, :1]) / TEMPERATURE)
    lengths = np.minimum(cosines[:, 0] / SURE_COSINE, 1) * FREQUENT / (FREQUENT + probabilities)
    weights *= (lengths / weights.sum(axis=1))[:, None]
    table = Translations(
        pack_spellings(pieces),
        np.rint(-np.log(probabilities) * COST_STEPS).astype(np.uint8),
        targets.astype(np.uint16),
        np.rint(weights * FULL_WEIGHT).astype(np.uint8),
        np.empty(0, np.float32),
        lemmas.astype(np.uint16),
        idf,
    )
    shares = np.bincount(targets.ravel(), (weights * probabilities[:, None]).ravel())
    centre = shares @ bundled_subwords().vectors(np.arange(len(shares))) / shares.sum()
    return replace(table, centre=centre.astype(np.float32))


def _download() -> tuple[list[tuple[str, float]], Matrix]:
    """Return the encoder's pieces with their log probabilities, and their input embeddings."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    tokenizer, weights = (
        Path(hf_hub_download(MODEL, name, revision=REVISION))
        for name in ("tokenizer.json", "model.safetensors")
    )
    with safe_open(weights, "numpy") as tensors:
        return json.loads(tokenizer.read_bytes())["model"]["vocab"], tensors.get_tensor(EMBEDDINGS)


def _normalised_pieces(
    vocabulary: list[tuple[str, float]], embeddings: Matrix
) -> tuple[list[str], Vector, Matrix]:
    """Merge the pieces that differ only in case or accents, and put the commonest first."""
    numbers, cells, chances = dict[str, int](), [], []
    for row, (piece, log_probability) in enumerate(vocabulary):
        if _PIECE.fullmatch(piece) and (word := normalise(piece.removeprefix(WORD_START))):
            starts_word = piece.startswith(WORD_START) and word_shape(word) != Shape.UNSPACED
            cells.append((numbers.setdefault(WORD_START * starts_word + word, len(numbers)), row))
            chances.append(np.exp(log_probability))
    shape = len(numbers), len(embeddings)
    merging = csr_array((np.array(chances, np.float32), np.array(cells).T), shape)
    probabilities, pieces = merging.sum(axis=1), list(numbers)
    order = np.argsort(-probabilities, kind="stable")
    means = (merging[order] @ embeddings) / probabilities[order, None]
    return [pieces[at] for at in order], probabilities[order], means


def _lemmas(pieces: list[str]) -> tuple[Ints, Vector]:
    """Return the first English piece that has each one's stem, and that stem's idf."""
    stems = [
        None if piece.startswith(CONTINUATION) or len(piece) < 2 else ENGLISH.stem(piece)
        for piece in pieces
    ]
    firsts: dict[str | None, int] = {None: NO_GLOSS}
    lemmas = np.array([firsts.setdefault(stem, at) for at, stem in enumerate(stems)])
    keys = np.array([hash64(stem or "") for stem in stems])
    return lemmas, Knowledge.open().idf("words", keys).astype(np.float32)


def _nearest(points: Matrix, targets: Matrix) -> tuple[Ints, Array]:
    """Return each point's `TARGETS` nearest targets and their cosines, the nearest first."""
    nearest = np.empty((len(points), TARGETS), np.int64)
    best = np.empty(nearest.shape, np.float32)
    for first in range(0, len(points), ROWS_AT_ONCE):
        run = slice(first, first + ROWS_AT_ONCE)
        cosines = points[run] @ targets.T
        rows = np.arange(len(cosines))
        for rank in range(TARGETS):  # for so few, quicker than a partition
            columns = nearest[run, rank] = cosines.argmax(axis=1)
            best[run, rank], cosines[rows, columns] = cosines[rows, columns], -np.inf
    return nearest, best


if __name__ == "__main__":
    fit_translations().write(bundled(*TABLE))
