from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.base.arrays import entry_rows, to_offsets, unit_rows
from index.base.kernels import plain
from index.retrieval import top_k
from index.retrieval.collector import add_postings
from index.retrieval.query_terms import QueryTerms
from index.retrieval.segments.postings import Postings
from index.retrieval.vector_search import add_cosines, compare_codes
from index.text.bags import Bags
from tests.kernels.twins import assert_twins_agree, survive_damage

seeds = st.integers(0, 2**32)
levels = st.sampled_from([2, 5, 10**6])  # Few levels give many ties.


def scores_of(chance, shape, levels):
    return chance.integers(-1, levels, shape).astype(np.float32)


def after(kernel, out, *arguments):
    """Return what a kernel and its twin write into their first argument."""
    outs = out.copy(), out.copy()
    kernel(outs[0], *arguments)
    plain(kernel)(outs[1], *arguments)
    return outs


@pytest.fixture
def few_ties(monkeypatch):
    monkeypatch.setattr(top_k, "MAX_TIES", 3)


@given(seeds, st.integers(0, 900), levels)
def test_the_top_of_each_row_is_that_of_a_plain_sort(seed, width, levels):
    chance = np.random.default_rng(seed)
    scores, counts = scores_of(chance, (4, width), levels), chance.integers(0, 12, 4)
    expected = [
        (row, column)
        for row, (own, count) in enumerate(zip(scores, counts, strict=True))
        for column, score in enumerate(own)
        if score > 0 and (own > score).sum() < count
    ]
    for version in top_k.top_columns, plain(top_k.top_columns):
        assert list(zip(*version(scores, counts), strict=True)) == expected


@given(seed=seeds, levels=levels)
def test_both_versions_select_the_same_and_keep_the_same_ties(few_ties, seed, levels):
    chance = np.random.default_rng(seed)
    owners, counts = entry_rows(to_offsets(chance.integers(0, 60, 5))), chance.integers(0, 20, 5)
    scores = scores_of(chance, len(owners), levels).clip(0)
    assert_twins_agree(top_k.kth_largest, owners, scores, counts)
    assert_twins_agree(top_k.are_top, owners, scores, counts)
    assert_twins_agree(top_k.top_columns, scores_of(chance, (5, 300), levels), counts)


@given(seed=seeds, levels=levels, passages=st.sampled_from([2, 40]))
def test_both_versions_find_the_same_documents_by_their_best_rows(few_ties, seed, levels, passages):
    chance = np.random.default_rng(seed)
    offsets = to_offsets(chance.integers(1, passages, chance.integers(1, 80)))
    scores, counts = scores_of(chance, (3, offsets[-1]), levels).clip(0), chance.integers(0, 20, 3)
    assert_twins_agree(top_k.top_docs, scores, counts, entry_rows(offsets))
    pairs = top_k.top_docs(scores, counts, entry_rows(offsets))
    assert_twins_agree(top_k.best_of_rows, scores, pairs, offsets)
    matching = (np.maximum.reduceat(scores, offsets[:-1], axis=1) > 0).sum(axis=1)
    assert (np.bincount(pairs >> 32, minlength=3) >= np.minimum(counts, matching)).all()


def postings_and_query(chance, rows):
    owners = chance.integers(rows, size=400)
    bags = Bags.count(rows, owners, chance.integers(40, size=400), chance.integers(300, size=400))
    bags, terms = replace(bags, terms=bags.terms.astype(np.uint32)), chance.integers(50, size=12)
    query = QueryTerms(np.array([0, 5, 5, 12]), terms, np.ones(12, np.float32))
    weights, lengths = chance.random(12, np.float32), chance.random(rows, np.float32)
    return query, weights, Postings.invert(bags, np.arange(40), np.arange(rows + 1)), lengths


@given(seeds, st.sampled_from([1, 200, 2_000, 70_000]))
def test_both_versions_add_the_same_bm25_whatever_type_numbers_the_rows(seed, rows):
    arguments = postings_and_query(np.random.default_rng(seed), rows)
    fast, slow = after(add_postings, np.ones((3, rows + 7), np.float32), 4, *arguments)
    np.testing.assert_allclose(fast, slow, rtol=1e-6)


def codes_of(chance, *shape):
    return chance.integers(2**64, size=shape, dtype=np.uint64)


@given(seeds, st.sampled_from([0, 1, 255, 257, 2_100]), st.integers(1, 10))
def test_both_versions_count_the_same_shared_bits(seed, rows, words):
    chance = np.random.default_rng(seed)
    codes = codes_of(chance, 3, words), codes_of(chance, words, rows)
    np.testing.assert_array_equal(*after(compare_codes, np.zeros((3, rows + 5), "f"), 2, *codes))


def vectors_and_rows(chance, width):
    theirs = chance.integers(-127, 128, (20, width), np.int8) * (chance.random((20, 1)) > 0.1)
    owners, rows = np.sort(chance.integers(3, size=30)), chance.integers(-5, 25, 30)
    return unit_rows(chance.normal(size=(3, width))), owners, theirs, rows


@given(seeds, st.sampled_from([1, 17, 256, 384]))
def test_both_versions_add_the_same_cosines(seed, width):
    arguments = vectors_and_rows(np.random.default_rng(seed), width)
    np.testing.assert_allclose(*after(add_cosines, np.ones(30, "f"), *arguments), atol=1e-5)


def test_damaged_arrays_do_not_crash_the_scans():
    chance = np.random.default_rng(0)
    offsets, counts = to_offsets(chance.integers(1, 4, 90)), np.array([3, 0, 9])
    scores, owners = scores_of(chance, (3, offsets[-1]), 50), np.arange(3).repeat(5)
    survive_damage(top_k.kth_largest, owners, scores[0, :15], counts)
    survive_damage(top_k.are_top, owners, scores[0, :15], counts)
    survive_damage(top_k.top_columns, scores, counts)
    survive_damage(top_k.top_docs, scores, counts, entry_rows(offsets))
    survive_damage(top_k.best_of_rows, scores, top_k.paired(owners, owners), offsets)
    survive_damage(compare_codes, scores, 0, codes_of(chance, 3, 4), codes_of(chance, 4, 100))
    survive_damage(add_cosines, np.zeros(30, "f"), *vectors_and_rows(chance, 70))


def test_damaged_postings_do_not_crash_the_scoring():
    query, weights, postings, lengths = postings_and_query(np.random.default_rng(0), 300)
    names = "terms", "column_offsets", "column_rows", "column_counts"

    def score(offsets, weights, lengths, *arrays):
        damaged = SimpleNamespace(**dict(zip(names, arrays, strict=True)))
        damaged.of_terms = lambda terms: Postings.of_terms(damaged, terms)
        scores = np.zeros((3, 300), np.float32)
        add_postings(scores, 0, replace(query, offsets=offsets), weights, damaged, lengths)

    survive_damage(score, query.offsets, weights, lengths, *(getattr(postings, n) for n in names))


def test_damaged_postings_never_claim_more_rows_than_there_are():
    terms, offsets, rows = np.array([5, 7]), np.array([0, 2**30, 3]), np.arange(3)
    with pytest.raises(IndexError):
        Postings(terms, rows, rows, offsets, rows, rows, rows).of_terms(terms[:1])


def test_the_top_is_found_in_a_matrix_of_any_layout():
    scores = scores_of(np.random.default_rng(0), (9, 4), 10**6).T
    assert_twins_agree(top_k.top_columns, scores, np.full(4, 2))
