"""Two short texts are told apart by their common words too, and by the encoder if there is one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rerank.learned.regimes import length_shares, widen_short
from rerank.learned.weights import SHAPE, TERMS, read_weights, shipped_prior, shipped_weights
from searcher import Document, Index, SearcherError
from tests.support import example_documents, require

LENGTH = st.integers(0, 2000)


@given(LENGTH, LENGTH)
def test_beside_an_encoder_two_sentences_are_wholly_short_and_longer_texts_keep_their_shares(a, b):
    shares = length_shares(np.array([a]), np.array([b]))
    widened = widen_short(shares)
    assert widened.min() > -1e-9 and widened.sum() == pytest.approx(1)
    if max(a, b) <= 22:
        assert widened[0, 0] == pytest.approx(1)
    if min(a, b) >= 35 or max(a, b) >= 51:
        assert widened == pytest.approx(shares)


def test_the_encoder_has_most_of_the_weight_for_two_short_texts_in_any_collection():
    for weights in shipped_weights(True), shipped_prior(True).weights:
        short = weights.reshape(SHAPE)[:, 0]
        assert (short[:, TERMS.index("encoder")] > 0.7 * short.sum(axis=1)).all()


@pytest.mark.slow
def test_scores_of_sentences_follow_the_encoders_cosines():
    from index.analysis.encoder import DEFAULT_MODEL, Encoder

    texts = [" ".join(each.text.split()[5:30]) for each in example_documents()]
    left, right = np.triu_indices(len(texts), 1)
    with Index() as index:
        index.add(Document(str(row), text) for row, text in enumerate(texts))
        try:
            index.update(encoder=True)
        except SearcherError as error:
            require(False, str(error))
        compared = index.compare_pairs(zip(map(str, left), map(str, right), strict=True))
    vectors = Encoder.open(DEFAULT_MODEL).encode(texts, lambda *_: None)
    cosines = np.vecdot(vectors[left], vectors[right]).clip(0)
    assert np.corrcoef([each.score for each in compared], cosines)[0, 1] > 0.95


def test_a_stored_models_weight_for_the_concepts_cosine_goes_to_the_words():
    stored = {"concepts": np.full(SHAPE[:2], 0.25), "words": np.full(SHAPE[:2], 0.5)}
    weights = read_weights(stored).reshape(SHAPE)
    assert (weights[..., TERMS.index("words")] == 0.75).all()
    assert (weights.sum(axis=-1) == 0.75).all()
