import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.base.arrays import to_offsets
from index.base.kernels import plain
from index.knowledge.piece_table import PieceTable
from index.knowledge.term_vectors import sum_vectors
from tests.kernels.twins import assert_twins_agree, survive_damage

SEEDS = st.integers(0, 2**32)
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


def test_damaged_arrays_crash_nothing():
    for is_packed in (False, True):
        survive_damage(sum_vectors, *vector_sum(0, 96), is_packed)
