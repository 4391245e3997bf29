import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from index.analysis.pieces import (
    NO_PIECE,
    PIECE_RECORD,
    _pack_english,
    pack_english,
    select_pieces,
    unpack_records,
)
from index.analysis.summaries import own_lengths, pack_key_terms, tfidf_norms
from index.analysis.tuning import descend, sum_views
from index.base.arrays import to_offsets
from index.base.kernels import plain
from index.knowledge.subwords import bundled_subwords
from index.text.bags import Bags
from index.text.language import stem_english
from tests.kernels.twins import assert_twins_agree, survive_damage

SEEDS = st.integers(0, 2**32)


def weighed_bags(seed):
    """Return bags, idf and numbers. Weights often tie, but the terms' low bits never do."""
    random = np.random.default_rng(seed)
    size = random.integers(200)
    owners, terms = random.choice([0, 1, 3], size), random.integers(-100, 100, size) * (2**40 + 1)
    bags = Bags.count(
        4, owners, terms, random.integers(3, size=size), random.choice([0, 9, 255], size)
    )
    idf = random.choice([0.5, 2, 7.3], len(bags.terms)).astype(np.float32)
    return bags, idf, random.integers(2**24, size=len(idf))


@given(SEEDS, st.integers(1, 48))
def test_summaries_agree(seed, count):
    bags, idf, numbers = weighed_bags(seed)
    assert_twins_agree(own_lengths, bags)
    assert_twins_agree(tfidf_norms, bags, idf, tolerance=1e-6)
    assert_twins_agree(pack_key_terms, bags, idf, numbers, count)


@given(st.lists(st.integers(0, 9), max_size=4), SEEDS)
def test_unpacked_records_agree(sizes, seed):
    random, packed = np.random.default_rng(seed), []
    for size in sizes:
        records = np.frombuffer(bytearray(random.bytes(size * PIECE_RECORD.itemsize)), PIECE_RECORD)
        records["starts_token"] = random.random(size) < 0.7
        packed.append(records.tobytes())
    assert_twins_agree(unpack_records, packed)


def pieces_of_texts(seed):
    random = np.random.default_rng(seed)
    texts = to_offsets(random.integers(5, size=4))
    tokens = to_offsets(random.integers(1, 4, texts[-1]))
    pieces = random.choice([3, 7, NO_PIECE, 70_000], tokens[-1]).astype(np.uint32)
    return texts, tokens, pieces, random.random(texts[-1]) < 0.7


@given(SEEDS)
def test_selected_pieces_agree(seed):
    assert_twins_agree(select_pieces, *pieces_of_texts(seed))


@given(st.lists(st.text("aesTHZ019'.é", min_size=1, max_size=7)))
@example(["The", "I", "running", "NATO", "A4", "4A", "4a", "2024", "iPhone", "x" * 80])
def test_english_tokens_are_packed_alike(tokens):
    cut = bundled_subwords().vocabulary.cut
    for token in tokens:
        assert pack_english(stem_english, cut, _pack_english, token) == _pack_english(token)


def tuning_step(seed):
    random = np.random.default_rng(seed)
    views = Bags.count(9, random.integers(9, size=20), random.integers(4, size=20))
    vectors, gradients = (random.random((rows, 37), np.float32) for rows in (9, 4))
    return vectors, np.full(9, 0.1, np.float32), views, gradients, 0.2


@given(SEEDS)
def test_a_step_of_tuning_agrees(seed):
    fast, slow = tuning_step(seed), tuning_step(seed)
    assert_twins_agree(sum_views, fast[0], fast[2], 4, tolerance=1e-5)
    descend(*fast)
    plain(descend)(*slow)
    for ours, theirs in zip(fast[:2], slow[:2], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


def test_damaged_arrays_crash_nothing():
    if descend is not plain(descend):  # SciPy trusts its indices, which never come from a file.
        survive_damage(descend, *tuning_step(0))
        survive_damage(sum_views, *tuning_step(0)[:3:2], 4)
    bags, idf, numbers = weighed_bags(0)
    for summarise in (
        lambda bags, *_: own_lengths(bags),
        lambda *a: tfidf_norms(*a[:2]),
        pack_key_terms,
    ):
        survive_damage(summarise, bags, idf, numbers, 8)
    survive_damage(select_pieces, *pieces_of_texts(0))
    survive_damage(lambda data: unpack_records([data.tobytes()]), np.ones(52, np.uint8))


def test_a_key_term_that_is_a_hair_heavier_than_the_first_keeps_its_number_and_weight():
    bags = Bags.count(1, np.zeros(2, int), np.array([1, 2]))
    idf = np.array([1, 1 + 2**-20], np.float32)
    for version in pack_key_terms, plain(pack_key_terms):
        assert version(bags, idf, np.array([4, 6]), 2).tolist() == [[4 << 8 | 255, 6 << 8 | 255]]
