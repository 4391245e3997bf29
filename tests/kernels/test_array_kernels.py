import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.base.arrays import (
    distinct,
    entry_rows,
    gather_rows,
    locate,
    quantise,
    to_offsets,
    unit_rows,
)
from index.text.bags import count_terms, weigh_terms
from tests.kernels.twins import assert_twins_agree, survive_damage

SIZES = st.lists(st.integers(0, 5), max_size=12)
SEEDS = st.integers(0, 2**32)
TABLES = np.random.default_rng(0).random((2, 256), np.float32)
TYPES = st.sampled_from([np.int64, np.int32, np.uint32, np.uint16])


@given(SIZES, TYPES, st.integers(0, 3))
def test_entry_rows_agree(sizes, kind, first):
    assert_twins_agree(entry_rows, (to_offsets(sizes) + first).astype(kind))


@given(SIZES.filter(len), TYPES, st.lists(st.integers(0, 99)))
def test_gathered_rows_agree(sizes, kind, rows):
    rows = np.array(rows, np.int64) % len(sizes)
    assert_twins_agree(gather_rows, to_offsets(sizes).astype(kind), rows)


@given(st.integers(0, 200), st.integers(0, 200), TYPES, TYPES, st.integers(1, 2), SEEDS)
def test_located_keys_agree(size, count, table_kind, key_kind, stride, seed):
    random = np.random.default_rng(seed)
    table = np.sort(random.integers(-20, 150, size).astype(table_kind))[::stride]
    assert_twins_agree(locate, table, random.integers(-30, 160, count).astype(key_kind)[::stride])


@given(
    st.sampled_from([np.int64, np.int32]), st.sampled_from([1, 1.01, 3]), st.integers(1, 99), SEEDS
)
def test_keys_in_a_large_table_agree_however_it_is_spread(kind, skew, repeats, seed):
    random, top = np.random.default_rng(seed), np.iinfo(kind).max
    values = ((2 * random.random(10_000) ** skew - 1) * top).astype(kind)
    table = np.sort(np.append(values, values[:1].repeat(repeats)))
    keys = [values[:99], values[:99] + 1, table[:40], table[-40:], np.array([-top - 1, top], kind)]
    assert_twins_agree(locate, table, np.concatenate(keys))


@given(st.integers(1, 4), st.integers(0, 900), st.integers(0, 63), st.booleans(), SEEDS)
def test_counted_terms_agree(rows, size, bits, has_counts, seed):
    random = np.random.default_rng(seed)
    # Terms of every magnitude, many of them repeated, make the sort go deep.
    terms = random.integers(-(2**63), 2**63, size) >> random.integers(bits, 64, size)
    counts = random.integers(0, 300, size) if has_counts else None
    owners, positions = random.integers(rows, size=size), random.integers(256, size=size)
    assert_twins_agree(count_terms, rows, owners, terms, counts, positions)


@given(SIZES, TYPES)
def test_offsets_and_distinct_values_agree(numbers, kind):
    assert_twins_agree(to_offsets, numbers)
    assert_twins_agree(to_offsets, np.array(numbers, bool))
    assert_twins_agree(distinct, np.array(numbers, kind))


@given(st.integers(0, 3), st.integers(0, 70), st.sampled_from([np.int8, np.float32, float]), SEEDS)
def test_unit_rows_agree(height, width, kind, seed):
    columns = np.random.default_rng(seed).integers(-127, 128, (width, height)) * np.arange(height)
    assert_twins_agree(unit_rows, columns.astype(kind).T, tolerance=1e-6)
    assert_twins_agree(quantise, columns.astype(kind).T)


@given(st.lists(st.integers(0, 600)), TYPES)
def test_term_weights_agree(counts, kind):
    counts = np.array(counts, kind)
    assert_twins_agree(weigh_terms, counts, counts[::-1].astype(np.uint8), *TABLES, tolerance=1e-6)


def test_damaged_arrays_crash_nothing():
    offsets, numbers = to_offsets([3, 0, 40, 2]), np.arange(90)
    survive_damage(to_offsets, numbers)
    survive_damage(distinct, numbers)
    survive_damage(quantise, np.ones((3, 20), np.float32))
    survive_damage(locate, np.arange(10_000) * 2**49, numbers * 2**55)
    survive_damage(unit_rows, np.ones((3, 20), np.float32))
    survive_damage(weigh_terms, numbers, numbers, *TABLES)
    survive_damage(entry_rows, offsets)
    survive_damage(gather_rows, offsets, np.array([2, 0, 3]))
    survive_damage(locate, numbers, numbers[::3])
    survive_damage(count_terms, 2, numbers % 2, numbers**5, numbers, numbers)


def test_offsets_that_descend_are_refused():
    with pytest.raises(ValueError, match=r"ascend|negative"):
        gather_rows(np.array([0, 5, 2]), np.array([1]))
