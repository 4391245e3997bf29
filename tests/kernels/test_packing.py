"""The kernels that pack a segment, against their plain twins and on damaged arrays."""

from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.base.arrays import to_offsets
from index.base.kernels import plain
from index.base.packing import (
    PackedRows,
    PackedVectors,
    coarsen,
    decode_varints,
    encode_varints,
    number_values,
)
from index.base.ragged import Ragged
from index.retrieval.segments.forward import LOWEST_KEY, Forward, pack_bags, unpack_bags
from index.retrieval.segments.postings import transpose
from index.text.bags import Bags
from tests.kernels.twins import assert_twins_agree, survive_damage

WORDS = st.integers(0, 32).flatmap(lambda bits: st.integers(0, 2**bits - 1))
ENTRIES = st.tuples(st.integers(LOWEST_KEY, 2**31 - 1), st.integers(0, 70_000), st.integers(0, 255))


def ragged(rows):
    values = np.array([value for row in rows for value in row], np.uint32)
    return Ragged(to_offsets([len(row) for row in rows]), values)


def bags_from(rows):
    rows = [sorted({entry[0]: entry for entry in row}.values()) for row in rows]
    terms, counts, firsts = np.array([e for row in rows for e in row], np.int64).reshape(-1, 3).T
    offsets = to_offsets([len(row) for row in rows])
    return Bags(offsets, terms.copy(), counts.astype(np.int32), firsts.astype(np.uint8))


def some_rows(data, count):
    return np.array(data.draw(st.lists(st.integers(0, count - 1), max_size=8)), np.int64)


def assert_same(ours, theirs):
    assert [(a.dtype, a.tolist()) for a in ours] == [(a.dtype, a.tolist()) for a in theirs]


@pytest.mark.parametrize("dtype", [np.int64, np.uint32])
@pytest.mark.parametrize(("size", "different"), [(0, 1), (1, 1), (5_000, 3), (20_000, 9_000)])
def test_values_are_numbered_in_ascending_order(dtype, size, different):
    random = np.random.default_rng(0)
    values = random.choice(random.integers(-(2**63), 2**63, different).astype(dtype), size)
    assert_twins_agree(number_values, values)


def test_packed_vectors_give_back_any_coarse_rows():
    exact = np.random.default_rng(0).integers(-127, 128, (9, 256), np.int8)
    coarse, rows = coarsen(exact), np.array([7, 0, 7, 8])
    assert np.abs(coarse * (127 / 120) - exact).max() < 4.3
    assert_same([PackedVectors.pack(coarse).take(rows, 0)], [coarse[rows]])


@given(st.lists(st.lists(WORDS, max_size=9), max_size=6))
def test_varints_are_encoded_alike(rows):
    assert_twins_agree(encode_varints, *astuple(ragged(rows)))


@given(st.lists(st.integers(0, 20_000), min_size=1, max_size=4), st.data())
def test_packed_rows_give_back_any_rows(sizes, data):
    values = np.random.default_rng(0).integers(0, 2**32, sum(sizes), np.uint32)
    every, rows = Ragged(to_offsets(sizes), values), some_rows(data, len(sizes))
    packed = PackedRows.pack(every)
    assert_same(astuple(packed.take(rows)), astuple(every.take(rows)))
    assert_same(plain(decode_varints)(*astuple(packed), rows), astuple(every.take(rows)))


@given(st.lists(st.lists(ENTRIES, max_size=9), min_size=1, max_size=6), st.booleans(), st.data())
def test_packed_bags_give_back_any_rows(rows, has_table, data):
    bags, rows = bags_from(rows), some_rows(data, len(rows))
    terms, columns = number_values(bags.terms)
    numbered = Bags(bags.offsets, columns, bags.counts, bags.firsts)
    packed = Forward.pack(numbered, terms) if has_table else Forward.pack(bags)
    assert_same(astuple(packed.bags(rows)), astuple(bags.take(rows)))
    assert_twins_agree(unpack_bags, *astuple(packed), rows, LOWEST_KEY)
    assert_twins_agree(pack_bags, bags.offsets, bags.terms - LOWEST_KEY, np.uint32(bags.counts))


@given(st.lists(st.lists(ENTRIES, max_size=9), min_size=1, max_size=6), st.data())
def test_rows_are_transposed_alike(rows, data):
    bags, rows = bags_from(rows), np.unique(some_rows(data, len(rows)))
    given = bags.offsets, (bags.terms % 7).astype(np.uint32), bags.counts, rows, 8
    assert_twins_agree(transpose, *given)


def test_damaged_arrays_never_crash_a_kernel():
    values, rows = np.random.default_rng(0).integers(0, 400, 600, np.uint32), np.arange(6)
    values.sort()
    texts = Ragged(np.arange(0, 601, 100), values)
    bags = Bags(texts.offsets, values, values.astype(np.int32), values.astype(np.uint8))
    survive_damage(number_values, values)
    survive_damage(pack_bags, bags.offsets, values.astype(np.int64), values)
    survive_damage(encode_varints, *astuple(texts))
    survive_damage(decode_varints, *astuple(PackedRows.pack(texts)), rows)
    survive_damage(unpack_bags, *astuple(Forward.pack(bags, np.arange(400))), rows, 0)
    survive_damage(transpose, bags.offsets, bags.terms, bags.counts, rows, 400)


def test_a_damaged_offset_is_refused_before_memory_is_taken_for_its_row():
    values, rows = np.arange(6, dtype=np.uint32), np.array([0])
    texts = Ragged(np.array([0, 3, 6]), values)
    packed = PackedRows.pack(texts)
    forward = Forward.pack(Bags(texts.offsets, values, values, values.astype(np.uint8)))
    packed.offsets[1], forward.headers[1] = 2**20, 2**32
    for version in decode_varints, plain(decode_varints):
        with pytest.raises(IndexError, match="a row of varints is out of bounds"):
            version(*astuple(packed), rows)
    for version in unpack_bags, plain(unpack_bags):
        with pytest.raises(IndexError, match="a packed bag is out of bounds"):
            version(*astuple(forward), rows, 0)
