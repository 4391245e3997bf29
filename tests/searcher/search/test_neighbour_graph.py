"""Blocks against a plain loop, and what the neighbour graph searches for."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis import fit
from index.retrieval import term_search, vector_search
from index.retrieval.fusion import Fusion
from index.store.collection import Candidates
from index.store.embedded.snapshot import EmbeddedSnapshot
from rerank.learned import measure as learned
from searcher import Document, Index
from searcher.classification import knn
from searcher.clustering import graph
from searcher.search import neighbour_graph, ranking
from searcher.search.hits import best
from tests.support import QUERY, example_documents, ids, news

STORIES = list(dict.fromkeys(news()))


def story(chance):
    return "\n\n".join(chance.sample(STORIES, chance.choice([1, 1, 1, 1, 1, 5])))


def change(index, chance, prefix):
    edited, *removed = chance.sample([each.id for each in index.documents()], 3)
    index.add(Document(id, story(chance)) for id in (edited, f"{prefix} a", f"{prefix} b"))
    index.remove(*removed)


@pytest.fixture
def searched(monkeypatch):
    """How many documents each step of the graph searches for. No write makes a new fit."""
    counts, nearest = [], neighbour_graph._find_nearest
    monkeypatch.setattr(fit, "ALWAYS_REFIT", 0)
    monkeypatch.setattr(
        neighbour_graph,
        "_find_nearest",
        lambda *given: counts.append(len(given[-1])) or nearest(*given),
    )
    return counts


@pytest.mark.slow
def test_a_block_gives_the_hits_of_a_loop_and_the_scores_of_single_pairs(searched, monkeypatch):
    monkeypatch.setattr(ranking, "CANDIDATES_AT_ONCE", 600)
    monkeypatch.setattr(ranking, "ROWS_AT_ONCE", 400)
    for module in term_search, vector_search:
        monkeypatch.setattr(module, "SCORES_AT_ONCE", 1_000)
    chance, index = random.Random(0), Index()
    index.add(Document(str(number), story(chance)) for number in range(90))
    change(index, chance, "new")
    texts = [*(story(chance) for _ in range(12)), "bush fires", "qzx"]
    for options in {}, {"rerank": False}, {"like": ["new a"]}, {"margin": True, "top": 2}:
        expected = [index.search(text, **options) for text in texts]
        assert list(index.search_many(texts, **options)) == expected
    for id, hits in list(index.related_many())[::6]:
        assert hits == index.related(id)
        (pair,) = index.compare_pairs([(id, hits[-1].id)])
        assert hits[-1].score == pytest.approx(pair.score, abs=2e-6)


@pytest.mark.slow
def test_after_a_write_the_graph_has_the_hits_of_a_search(any_backend, searched):
    chance, index = random.Random(1), any_backend
    index.add(Document(str(number), text) for number, text in enumerate(STORIES[:20]))
    list(index.related_many())
    change(index, chance, "new")
    lists = dict(index.related_many())
    assert list(lists) == sorted(each.id for each in index.documents())
    assert lists == dict(index.related_many(list(lists)))


def test_many_copies_come_in_order_of_id():
    index = Index()
    index.add(Document(str(99 - number), QUERY) for number in range(45))
    assert all(ids(hits) == ids(index.related(id)) for id, hits in index.related_many())


def test_copies_cost_no_evidence_and_their_entries_are_read_once_for_a_block(monkeypatch):
    index, reads, entries = Index(), [], EmbeddedSnapshot.entries
    index.add(Document(str(number), QUERY) for number in range(45))
    monkeypatch.delattr(learned, "evidence")
    monkeypatch.setattr(
        EmbeddedSnapshot, "entries", lambda *given: reads.append(1) or entries(*given)
    )
    assert {hit.score for _, hits in index.related_many() for hit in hits} == {1}
    assert len(reads) < 10


@given(st.integers(0, 2**32), st.integers(1, 12), st.sampled_from([None, 0.5]))
def test_the_best_candidates_are_those_of_a_plain_sort(examples, seed, top, min_score):
    chance = np.random.default_rng(seed)
    with examples._collection.snapshot() as snapshot:
        drawn = [np.sort(chance.choice(snapshot.doc_ids(), size, False)) for size in (0, 5, 30)]
        scored = [Candidates(own, chance.integers(0, 4, len(own)) / 4) for own in drawn]
        for each, found in zip(scored, best(snapshot, scored, top, min_score), strict=True):
            rows = zip(each.scores, snapshot.entries(each.doc_ids), each.doc_ids, strict=True)
            high = [row for row in rows if row[0] >= (min_score or 0)]
            assert found == sorted(high, key=lambda row: (-row[0], row[1].id))[:top]


def test_a_very_long_query_is_searched_by_its_most_unusual_passages(monkeypatch):
    index, rows, first_pass = Index(), [], Fusion._first_pass
    index.add(Document(str(n), text) for n, text in enumerate(STORIES[:150]))
    log = "".join(f"Worker {n} lost its connection to the server.\n" for n in range(1_500))
    monkeypatch.setattr(ranking, "MAX_SEARCHED", 4)
    monkeypatch.setattr(
        Fusion, "_first_pass", lambda *given: rows.append(len(given[1])) or first_pass(*given)
    )
    hits = index.search(f"{log}\n{STORIES[77]}\n\n{log}")
    assert (rows, hits[0].id) == ([1 + 4], "77")


def test_classifying_searches_once_and_a_renamed_label_counts_at_once(searched):
    index, documents = Index("index"), example_documents()
    index.add(documents)
    vote = partial(index.classify, method="knn")
    with ThreadPoolExecutor(3) as threads:
        assert {each.label for each in threads.map(vote, [QUERY] * 3)} == {"health"}
    assert sum(searched) == len(documents)
    searched.clear()
    index.labels.rename("health", "medicine")
    assert (Index("index").classify(QUERY, method="knn").label, sum(searched)) == ("medicine", 0)


def test_a_given_k_is_not_chosen(searched, monkeypatch):
    monkeypatch.setattr(knn, "SAMPLE_FOR_DOUBT", 5)
    monkeypatch.delattr(knn.Rule, "best")
    index = Index()
    index.add(replace(each, label=each.id) for each in example_documents())
    assert len(index.classify(QUERY, 3).neighbors) == 3
    assert sum(searched) == 5


@given(st.integers(0, 2**32), st.integers(2, 200))
def test_the_clustering_graph_joins_the_nearest_by_a_plain_sort(seed, size):
    scores = np.random.default_rng(seed).normal(-1, 1, (size, size)).round(1).astype(np.float32)
    scores = np.maximum(scores, scores.T)
    expected = np.zeros(scores.shape)
    for row, own in enumerate(scores * (1 - np.eye(size))):
        nearest = np.argsort(-own, kind="stable")[: graph._neighbours_among(size)]
        expected[row, nearest] = own[nearest].clip(0) / (own[nearest].clip(0).sum() or 1)
    with patch.object(graph, "ROWS_AT_ONCE", 16):
        found = graph.graph_of_scores(scores)
    assert np.allclose(found.toarray(), expected + expected.T)


def test_a_top_beyond_any_collection_lists_every_document(examples):
    first = next(iter(examples.documents()))
    assert len(examples.search(first.text, sys.maxsize)) == len(examples)
    assert len(examples.related(first.id, sys.maxsize)) == len(examples) - 1
