from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.pieces import tokenise
from index.base.arrays import unit_rows
from index.knowledge.subwords import bundled_subwords
from index.knowledge.translations import (
    FIRST_PIECE,
    FULL_WEIGHT,
    NO_GLOSS,
    bundled_translations,
    bundled_vectors,
)
from index.text.language import Language
from index.text.tokens import Tokens
from index.text.words import normalise

TABLE, ENGLISH = bundled_translations(), bundled_subwords().vocabulary
NUMBERS = {TABLE.spell(FIRST_PIECE + number): number for number in range(len(TABLE.costs))}
WORDS = ["school", "war", "contract", "church", "water", "doctor"]


def vectors(words, cut):
    pieces = [np.array(cut(normalise(word))) for word in words]
    return unit_rows(np.array([bundled_vectors(own).sum(axis=0) for own in pieces]))


@pytest.mark.parametrize(
    "words",
    [
        "Schule Krieg Vertrag Kirche Wasser Arzt",
        "escuela guerra contrato iglesia agua médico",
        "школа война договор церковь вода врач",
        "学校 战争 合同 教堂 水 医生",
    ],
)
def test_a_word_lies_nearest_to_its_english_translation(words):
    cosines = vectors(words.split(), TABLE.cut_word) @ vectors(WORDS, ENGLISH.cut).T
    assert cosines.argmax(axis=1).tolist() == [*range(len(WORDS))]
    assert cosines.diagonal().min() > 0.5


def test_a_pieces_vector_is_the_weighted_sum_of_its_translations():
    rows = np.random.default_rng(0).integers(len(TABLE.costs), size=20)
    for row, found in zip(rows, TABLE.vectors(rows + FIRST_PIECE), strict=True):
        english = bundled_subwords().vectors(TABLE.targets[row].astype(int)) - TABLE.centre
        assert found == pytest.approx(TABLE.weights[row] / FULL_WEIGHT @ english, abs=1e-5)


@given(st.text("aeinrstu", min_size=1, max_size=8))
def test_no_other_cut_is_likelier(run):
    def cost(parts):
        numbers = [NUMBERS.get(part) for part in parts]
        return np.inf if None in numbers else sum(map(int, TABLE.costs[numbers]))

    cuts = (cut for count in range(len(run)) for cut in combinations(range(1, len(run)), count))
    best = min(cost([run[a:b] for a, b in pairwise([0, *cut, len(run)])]) for cut in cuts)
    parts = [TABLE.spell(piece) for piece in TABLE.cut_run(run)]
    assert "".join(parts) == run and cost(parts) == best


@pytest.mark.parametrize("word", ["1954", "3.14", "postgresql", "ᏣᎳᎩ"])
def test_numbers_english_terms_and_unknown_scripts_are_cut_as_in_english(word):
    assert TABLE.cut_word(normalise(word)) == ENGLISH.cut(normalise(word)) != []


def test_a_word_and_its_translations_have_one_gloss_and_a_stop_word_has_none():
    pieces = [*TABLE.cut_word("schule"), *TABLE.cut_run("学校"), *ENGLISH.cut("schools")]
    assert TABLE.glosses(np.array(pieces)).tolist() == ENGLISH.cut("school") * 3
    assert {*TABLE.glosses(np.array(ENGLISH.cut("the") + ENGLISH.cut("ᏣᎳᎩ")))} == {NO_GLOSS}


@given(st.text("学校水コーヒ한국ไทย่ a1.。", max_size=20))
def test_pieces_that_span_characters_leave_the_tokens_as_they_are(text):
    tokens, pieces = tokenise([text], Language("ja"))
    assert tokens.stems.tolist() == Tokens.from_texts([text], Language("ja")).stems.tolist()
    assert len(pieces) == len(tokens.stems)
