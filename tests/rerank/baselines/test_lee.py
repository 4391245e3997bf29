import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.text.stop_words import STOP_WORDS
from rerank.baselines import lee
from rerank.measures import load_measure
from tests.rerank.fakes import Collection

words = st.sampled_from(["the", "of", "fox", "Fox,", "foxes", "dog.", "hen", "étude"])
texts = st.lists(st.lists(words, max_size=6).map(" ".join), max_size=4)


def features(text, representation):
    plain = text.lower().replace(",", "").replace(".", "").replace("é", "e")
    if representation == "words":
        return Counter(plain.split())
    if representation == "stopped":
        return Counter(word for word in plain.split() if word not in STOP_WORDS)
    n = int(representation.removesuffix("-grams"))
    return Counter(plain[start : start + n] for start in range(len(plain) - n + 1))


def similarities(x, y, corpus):
    a, b, c = len(x.keys() & y), len(x.keys() - y), len(y.keys() - x)
    d = max(len(corpus) - a - b - c, 0)
    xy, xx, yy = (sum(p[k] * q[k] for k in p) for p, q in [(x, y), (x, x), (y, y)])
    fractions = {
        "common": (a, a + b + c + d),
        "ratio": (a, a + b + c),
        "distinctive": (a + d, a + b + c + d),
        "correlation": (xy, x.total() + y.total()),
        "jaccard": (xy, xx + yy - xy),
        "cosine": (xy, math.sqrt(xx * yy)),
        "overlap": (xy, min(xx, yy)),
    }
    return {model: below and above / below for model, (above, below) in fractions.items()}


@given(texts, texts, st.sampled_from(["words", "stopped", "3-grams", "7-grams", "10-grams"]))
def test_models_equal_the_papers_formulas(indexed, others, representation):
    collection = Collection(indexed)
    left, right = ([features(t, representation) for t in side] for side in (indexed, others))
    corpus = set().union(*left)
    for model in lee.BINARY_MODELS | lee.COUNT_MODELS:
        measure = load_measure(f"{model}:{representation}", collection)
        expected = [similarities(x, y, corpus)[model] for x in left for y in right]
        scores = measure.score(collection.all, collection.batch(others))
        np.testing.assert_allclose(scores.ravel(), expected, err_msg=model)


@pytest.mark.parametrize("representation", ["words", "5-grams"])
def test_a_vocabulary_too_large_to_count_is_estimated(representation, monkeypatch):
    monkeypatch.setattr(lee, "EXACT_VOCABULARY", 1000)
    collection = Collection([" ".join(f"w{n}" for n in range(5000))])
    batch = collection.batch(["w1234"])
    share = load_measure(f"common:{representation}", collection).score(batch, batch)[0, 0]
    expected = len(features(collection.documents[0], representation))
    assert 1 / share == pytest.approx(expected, rel=0.1)


def test_cosine_alone_stems_and_weighs_by_rarity():
    collection = Collection(["fox dog", "dog", "dog hen"])
    scores = load_measure("cosine", collection).score(collection.batch(["foxes"]), collection.all)
    rare = math.log(4 / 2) + 1
    assert scores[0] == pytest.approx([rare / math.hypot(rare, 1), 0, 0])
