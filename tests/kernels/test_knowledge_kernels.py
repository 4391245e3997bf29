import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from index.base.arrays import to_offsets
from index.base.kernels import plain
from index.knowledge.knowledge import Knowledge
from index.knowledge.piece_table import PieceTable
from index.knowledge.term_vectors import TermVectors, sum_rows, sum_vectors
from index.knowledge.wikipedia.anchors import Anchors
from index.knowledge.wikipedia.classifier import LinkerModel
from index.knowledge.wikipedia.linker import (
    PRUNING_FEATURES,
    SENSE_FEATURES,
    Linker,
    Spotter,
    judge_matches,
)
from index.text.phrases import Matches, Phrases
from index.text.tokens import Tokens
from tests.kernels.twins import assert_twins_agree, survive_damage

SEEDS = st.integers(0, 2**32)
WORDS = """The bank of the river . Jaguar jaguar car New York , Java Smith John Mercury planet
NATO python apple Apple music key the United States interest rate""".split()  # noqa: SIM905
LETTERS = "ab#学😀"


@given(st.lists(st.text(LETTERS, max_size=4), max_size=60), st.text(LETTERS + "\n\ud800"), SEEDS)
def test_cuts_agree(pieces, word, seed):
    fast, slow = (kind("\n".join(pieces)) for kind in (PieceTable, plain(PieceTable)))
    costs = np.random.default_rng(seed).integers(1, 4, len(pieces) + 1, np.uint8).tobytes()
    for text in (word, "".join(pieces), *pieces):
        assert (text in fast) == (text in slow)
        assert fast.cut_greedily(text, "#", 3) == slow.cut_greedily(text, "#", 3)
        assert fast.cut_cheaply(text, costs, 3, 3) == slow.cut_cheaply(text, costs, 3, 3)


def test_too_few_costs_are_refused():
    with pytest.raises(IndexError):
        PieceTable("a\nb").cut_cheaply("ab", b"\1", 9, 2)


def vector_sum(seed, width):
    random = np.random.default_rng(seed)
    offsets = to_offsets(random.integers(0, 12, 4))
    return (
        offsets,
        random.integers(-1, 20, offsets[-1]),
        random.random(offsets[-1], np.float32),
        random.integers(-128, 128, (20, width), np.int8),
        random.random(20, np.float32) / 128,
    )


@given(SEEDS, st.integers(1, 70), st.booleans())
def test_sums_of_vectors_agree(seed, third, is_packed):
    assert_twins_agree(sum_vectors, *vector_sum(seed, 3 * third), is_packed, tolerance=1e-5)
    offsets, rows, weights, directions, _ = vector_sum(seed, third)
    assert_twins_agree(
        sum_rows, offsets, abs(rows), weights, directions / np.float32(128), tolerance=1e-5
    )


@given(st.lists(st.lists(st.sampled_from(WORDS)).map(" ".join), max_size=4))
@example([" ".join(WORDS * 3)])
def test_the_linkers_verdicts_agree(texts):
    linker, tokens = Knowledge.open().wikipedia.linker, Tokens.from_texts(texts)
    assert_twins_agree(judge_matches, linker, tokens, linker.spotter.spot(tokens), tolerance=1e-4)


def small_linker(seed=0, phrases=3, senses=9, width=20):
    random, offsets = np.random.default_rng(seed), np.arange(0, senses + 1, senses // phrases)
    anchors = Anchors(
        Phrases(np.arange(phrases), np.arange(0)),
        random.random((phrases, 4)).astype(np.float16),
        random.random(phrases).astype(np.float16),
        offsets.astype(np.int32),
        np.arange(senses, dtype=np.int32),
        random.random((senses, 4)).astype(np.float16),
        np.ones(senses, np.uint8),
    )
    vectors = TermVectors.of(np.arange(senses), random.standard_normal((senses, width)))
    models = [
        LinkerModel(random.random((inputs + 1, 5), np.float32), random.random(6, np.float32))
        for inputs in (len(SENSE_FEATURES), len(PRUNING_FEATURES))
    ]
    return Linker(Spotter(anchors, vectors, vectors, np.ones(senses, np.float32)), *models)


def test_damaged_arrays_crash_nothing():
    tokens, starts = Tokens.from_texts(["One Two three", "four five"]), np.array([0, 1, 2, 4])
    arguments = small_linker(), tokens, Matches(starts, starts + 1, starts % 3)
    assert_twins_agree(judge_matches, *arguments, tolerance=1e-4)
    survive_damage(judge_matches, *arguments)
    offsets, rows, weights, directions, _ = vector_sum(0, 40)
    survive_damage(sum_rows, offsets, abs(rows), weights, directions.astype(np.float32))
    for is_packed in (False, True):
        survive_damage(sum_vectors, *vector_sum(0, 96), is_packed)
