import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.analyser import Analyser
from index.analysis.analysis import PAIRS, SUBWORD_SPACE, Text
from index.analysis.fit import CollectionFit
from index.base.arrays import unit_rows
from index.base.contrastive import contrastive_gradient
from index.knowledge.knowledge import Knowledge
from index.knowledge.subwords import bundled_subwords
from index.text import bags
from index.text.language import ENGLISH
from index.text.words import normalise, split_words
from searcher import Document, Index
from tests.support import ids, news

ANALYSER = Analyser(Knowledge.open())
WORDS = ["comet", "comets", "the", "orbit", "kubectl", "Łódź", "東京", "."]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join)


def jargon(count, seed):
    """Texts on four subjects, each with its own made-up words, which no table can know."""
    chance, inventor = random.Random(seed), random.Random(0)
    subjects = [
        ["".join(inventor.choices("aeioubkrstz", k=7)) for _ in range(60)] for _ in range(4)
    ]
    return [" ".join(chance.choices(subjects[n % 4], k=14)) for n in range(count)]


def precision(vectors):
    cosines = unit_rows(vectors) @ unit_rows(vectors).T
    nearest = np.argsort(-cosines, axis=1)[:, 1:11]
    return np.mean(nearest % 4 == np.arange(len(vectors))[:, None] % 4)


def test_tuning_learns_a_collections_own_words_and_new_texts_fold_in():
    fit, new = (
        CollectionFit.of(ANALYSER.analyse(jargon(200, 1)), 200),
        ANALYSER.analyse(jargon(80, 2)),
    )
    tuned = fit.project(new.piece_bags, new.languages)
    assert precision(tuned) > 0.95 > 0.85 > precision(new.vectors[SUBWORD_SPACE])


def test_common_words_count_in_a_collection_of_short_texts_but_not_of_long_ones():
    pieces = [bundled_subwords().vocabulary.numbers[word] for word in ("the", "comet")]

    def relative_length(texts):
        tuned = CollectionFit.of(ANALYSER.analyse([*texts, "the comet"]), len(texts) + 1).pieces
        rows = tuned.terms.searchsorted(pieces)
        common, rare = np.linalg.norm(tuned.directions[rows] * tuned.scales[rows, None], axis=1)
        return common / rare

    stories = news()[:40]
    assert relative_length(stories) < 0.2
    assert relative_length([" ".join(story.split()[:8]) for story in stories]) > 0.25


def test_the_same_documents_in_any_order_give_the_same_fit():
    texts = [story[:300] for story in news()[:40]]
    one, other = (
        CollectionFit.of(ANALYSER.analyse(each), 40).arrays() for each in (texts, texts[::-1])
    )
    assert all(np.array_equal(one[name], other[name]) for name in one)
    again = CollectionFit.read(one).arrays()
    assert again.keys() == one.keys() and all(np.array_equal(one[n], again[n]) for n in one)


def test_an_index_of_two_documents_finds_one_by_meaning():
    with Index() as index:
        index.add(
            [Document("car", "The automobile needs new tyres."), Document("soup", "Boil leeks.")]
        )
        assert ids(index.search("my vehicle has a flat wheel")) == ["car", "soup"]


@given(SENTENCES)
def test_a_vector_is_the_weighted_sum_of_its_pieces(text):
    table, total = bundled_subwords(), np.zeros(256)
    pieces = [
        piece for word in split_words(text) for piece in table.vocabulary.cut(normalise(word))
    ]
    for piece, count in Counter(pieces).items():
        lead = bags.LEAD_WEIGHT * np.exp(-pieces.index(piece) / bags.LEAD_WORDS)
        total += (1 + np.log(count) + lead) * table.vectors(np.array([piece]))[0]
    found = unit_rows(ANALYSER.analyse([Text(text, language=ENGLISH)]).vectors[SUBWORD_SPACE])
    exact = unit_rows(total[None])
    assert found == pytest.approx(exact, abs=float(np.abs(exact).max()) / 20)  # It has five bits.


@given(SENTENCES.filter(lambda text: "東" not in text))
def test_word_pairs_are_neighbouring_stems_within_a_sentence(text):
    sentences = [[*filter(None, map(ENGLISH.stem, part.split()))] for part in text.split(".")]
    pairs = Counter(pair for stems in sentences for pair in zip(stems, stems[1:]))  # noqa: B905, RUF007
    assert sorted(ANALYSER.analyse([text]).bags[PAIRS].counts) == sorted(pairs.values())


@pytest.mark.parametrize("centred", [False, True])
def test_the_contrastive_gradient_is_that_of_the_loss(centred):
    sums, temperature = np.random.default_rng(0).normal(size=(8, 5)), 0.3
    centre = centred * (sums / np.linalg.norm(sums, axis=1, keepdims=True)).mean(axis=0)

    def loss(rows):
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True) - centre
        left, right = np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), 2)
        odds = np.exp(left @ right.T / temperature)
        return -temperature * sum(np.log(odds.diagonal() / odds.sum(axis=a)).sum() for a in (0, 1))

    steps = 1e-6 * np.eye(sums.size).reshape(-1, *sums.shape)
    slopes = [(loss(sums + step) - loss(sums - step)) / 2e-6 for step in steps]
    assert contrastive_gradient(sums, temperature, centred).ravel() == pytest.approx(
        slopes, abs=1e-6
    )
