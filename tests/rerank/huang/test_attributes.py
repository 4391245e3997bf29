from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rerank.common.memo import OVERHEAD, Memo
from rerank.huang import attributes as module
from rerank.huang.attributes import Attributes
from rerank.huang.groups import MAX_CLIQUES_KEPT, maximal_cliques
from rerank.huang.profiles import MAX_CONCEPTS, Scheme, profiles_of
from rerank.huang.sources import IndexedConcepts, LinkedConcepts
from rerank.huang.table import ATTRIBUTES, FEATURES, REDUCED, columns_of
from tests.rerank.fakes import Collection, TableOfConcepts
from tests.rerank.huang.oracle import Oracle

words = st.sampled_from([*(f"c{concept}" for concept in range(9)), "fox", "dog"])
texts = st.lists(st.lists(words, max_size=10).map(" ".join), max_size=5)
schemes = st.builds(Scheme, st.booleans(), st.booleans())


def attributes_in(collection, scheme=None):
    return Attributes(collection, IndexedConcepts(collection), scheme or Scheme())


def all_pairs(attributes, left, right):
    whole = np.full((len(left), len(right), ATTRIBUTES), np.inf)
    for rows, columns, tile in attributes.tiles(left, right):
        whole[rows, columns] = tile
    return whole


@given(st.sampled_from([40, 2**14]), texts, texts, texts, schemes, st.integers(0, 99))
def test_blocks_equal_the_plain_loops(tile_entries, indexed, left, right, scheme, seed):
    collection = Collection(indexed, TableOfConcepts.random(9, seed))
    oracle = Oracle(collection.concepts.table, indexed, scheme.weighted, scheme.full)
    with patch.multiple(module, LEFT_ENTRIES=tile_entries, RIGHT_ENTRIES=tile_entries):
        found = all_pairs(attributes_in(collection, scheme), *map(collection.batch, (left, right)))
    for row, column in np.ndindex(len(left), len(right)):
        expected = oracle.features(left[row], right[column])
        for feature in FEATURES:
            values = found[row, column, list(feature.columns)]
            np.testing.assert_allclose(
                values, expected.get(feature.name, np.nan), atol=1e-5, err_msg=feature.name
            )


@given(texts, schemes, st.randoms())
def test_listed_pairs_equal_the_block_in_either_order(indexed, scheme, random):
    collection = Collection(indexed)
    attributes = attributes_in(collection, scheme)
    left, right = np.array(
        [random.choices(range(len(indexed)), k=2 * len(indexed)) for _ in "lr"], np.int64
    )
    expected = all_pairs(attributes, collection.all, collection.all)[left, right]
    for pairs in (left, right), (right, left):
        np.testing.assert_allclose(attributes.of_pairs(collection.all, *pairs), expected, atol=1e-5)


def test_table_1_has_17_features_in_25_attributes_and_reduces_to_12_in_16():
    assert (len(FEATURES), columns_of(FEATURES)) == (17, list(range(25)))
    assert (len(REDUCED), len(columns_of(REDUCED))) == (12, 16)


def test_a_query_against_known_documents_asks_for_relatedness_once():
    collection = Collection([f"c{n % 12} c{n // 12} c3" for n in range(100)])
    attributes, query = attributes_in(collection), collection.batch(["c1 c2"])
    all_pairs(attributes, query, collection.all)
    assert len(collection.concepts.calls) < 5
    collection.concepts.calls.clear()
    all_pairs(attributes, query, collection.all)
    assert collection.concepts.calls == [(2, 12)]


def test_a_long_document_keeps_its_weightiest_concepts():
    size = MAX_CONCEPTS + 20
    text = " ".join(f"c{concept}" for concept in [*range(size), size - 1])
    collection = Collection([], TableOfConcepts(np.eye(size)))
    [profile] = profiles_of(collection.batch([text]), IndexedConcepts(collection), Scheme(), 0)
    assert profile.contexts.concepts.tolist() == [*range(MAX_CONCEPTS - 1), size - 1]


def test_a_graph_with_exponentially_many_cliques_is_cut_short():
    triples = np.arange(90) // 3
    cliques = maximal_cliques((triples[:, None] != triples).astype(float))  # it has 3 ** 30
    assert len(cliques) == MAX_CLIQUES_KEPT
    assert all(triples[clique].tolist() == list(range(30)) for clique in cliques)


def test_concepts_linked_by_the_measure_equal_those_of_an_index():
    collection = Collection(["c1 c2 c2", "c2 c5 fox", "dog", "c5 c7 c1"])
    linked = Attributes(collection, LinkedConcepts(collection, collection.concepts), Scheme())
    np.testing.assert_array_equal(
        all_pairs(linked, collection.all, collection.all),
        all_pairs(attributes_in(collection), collection.all, collection.all),
    )


def test_the_memo_computes_copies_once_and_forgets_the_least_recently_used():
    computed = []

    def compute(batch):
        computed.extend(batch.texts)
        return batch.texts

    memo, batch = Memo(compute, len, capacity=2 * (OVERHEAD + 1)), Collection().batch
    too_large = "z" * 3 * OVERHEAD
    for asked in ["a", "b", "a"], ["a", "c", too_large], ["a", "b"]:
        assert memo(batch(asked)) == asked
    assert computed == ["a", "b", "c", too_large, "b"]
