import numpy as np
import pytest

from rerank.measures import load_measure
from tests.rerank.fakes import Collection

COUNTS = np.random.default_rng(0).poisson(0.8, (20, 9))  # words by documents, as in the paper
TEXTS = [" ".join(f"w{word} " * n for word, n in enumerate(column)) for column in COUNTS.T]


def similarities(local_weighting, global_weighting, dimensions):
    counts = COUNTS[COUNTS.any(axis=1)]
    documents = counts.shape[1]
    local = {"tf": counts, "log": np.log(1 + counts), "binary": np.sign(counts)}[local_weighting]
    shares = counts / counts.sum(axis=1, keepdims=True)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)
    weights = {
        "normal": 1 / np.linalg.norm(local, axis=1),
        "idf": np.log((1 + documents) / (1 + np.sign(counts).sum(axis=1))) + 1,
        "entropy": 1 - entropy / np.log(documents + 1),
    }[global_weighting]
    u, d, vt = np.linalg.svd(local * weights[:, None], full_matrices=False)
    best_fit = u[:, :dimensions] * d[:dimensions] @ vt[:dimensions]
    best_fit /= np.linalg.norm(best_fit, axis=0)
    return best_fit.T @ best_fit


@pytest.mark.parametrize("local_weighting", ["tf", "log", "binary"])
@pytest.mark.parametrize("global_weighting", ["normal", "idf", "entropy"])
def test_one_fit_gives_the_papers_cosines_in_any_dimensions(local_weighting, global_weighting):
    collection = Collection(TEXTS)
    for dimensions in 2, 5, 9, 300:
        measure = load_measure(f"lsa:{local_weighting},{global_weighting},{dimensions}", collection)
        np.testing.assert_allclose(
            measure.score(collection.all, collection.all),
            similarities(local_weighting, global_weighting, dimensions),
            atol=1e-4,
        )
    assert len(collection.cache) == 1


def test_words_that_occur_together_in_the_collection_become_alike():
    collection = Collection(["car automobile"] * 3 + ["hen fox"] * 2)
    others = collection.batch(["automobile", "hen", "unheard"])
    scores = load_measure("lsa:3", collection).score(collection.batch(["car"]), others)
    assert scores[0] == pytest.approx([1, 0, 0], abs=1e-4)


@pytest.mark.parametrize("indexed", [[], ["fox"], ["fox dog", "fox hen"], ["the", ""]])
def test_a_tiny_collection_falls_back_on_weighted_words(indexed):
    collection = Collection(indexed)
    others = collection.batch(["dog fox", "fox hen", "owl", ""])
    same, half, none, empty = load_measure("lsa", collection).score(others, others)[0]
    assert same == pytest.approx(1) and same > half > none == empty == 0


def test_a_collection_without_words_has_no_factors():
    collection = Collection(["the", "of", ""])
    batch = collection.batch(["fox"])
    assert load_measure("lsa:2", collection).score(batch, batch).tolist() == [[0]]


def test_stop_words_count_only_when_asked_for():
    collection = Collection(["the fox", "the hen"])
    scores = [
        load_measure(name, collection).score(collection.all, collection.all)[0, 1]
        for name in ("lsa", "lsa:words")
    ]
    assert scores[0] == 0 < scores[1]
