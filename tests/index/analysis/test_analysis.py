from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.analyser import Analyser
from index.analysis.rows import passage_offsets
from index.base.arrays import hash64
from index.knowledge.knowledge import Knowledge
from index.knowledge.subwords import bundled_subwords
from index.text.bags import FAR, LEAD_WEIGHT
from index.text.language import ENGLISH
from index.text.passages import MAX_WHOLE_LENGTH, passage_spans
from index.text.tokens import Tokens
from index.text.words import TOKEN, normalise, split_words
from searcher import Document
from tests.support import example_documents

ANALYSER = Analyser(Knowledge.open())
WORDS = [
    "Running",
    "runs",
    "the",
    "U.S.",
    "café",
    "CAFE\u0301",
    "3.14",
    "don't",
    "x" * 200,
    ",",
    "\n\n",
]
TEXTS = st.lists(st.sampled_from([each.text for each in example_documents()]), max_size=6).map(
    "\n".join
)


def stems_of(text):
    return [hash64(stem) for token in TOKEN.findall(text) if (stem := ENGLISH.stem(token))]


@given(st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_bags_hold_what_a_plain_count_of_stems_does(text):
    words = Tokens.from_texts([text]).words
    plain = stems_of(text)
    assert dict(zip(words.terms.tolist(), words.counts.tolist(), strict=True)) == Counter(plain)
    assert words.firsts.tolist() == [min(plain.index(term), FAR) for term in words.terms]


def test_only_the_opening_of_a_long_text_is_its_lead():
    text = "Comet\n\n" + "Rocks circle slowly. " * 100 + "\n\nGlaciers. " + "Ice melts. " * 100
    words = ANALYSER.analyse([text]).bags["words"]
    (comet,), (glacier,) = stems_of("comet"), stems_of("glacier")
    assert words.term_weights[words.terms == comet].tolist() == [1 + LEAD_WEIGHT] * 2
    assert words.firsts[words.terms == glacier].tolist() == [FAR] * 2


@given(st.sampled_from(["word ", "A sentence. ", "x", "東京。"]), st.integers(0, 5000))
def test_passages_cover_the_text_exactly(piece, times):
    text = piece * times
    passages = [text[start:end] for start, end in passage_spans(text)]
    assert "".join(passages) == text
    assert max(map(len, passages)) <= MAX_WHOLE_LENGTH


@given(TEXTS, TEXTS)
def test_what_a_text_yields_does_not_depend_on_the_one_before(other, text):
    alone, both = (ANALYSER.analyse(texts) for texts in ([text], [other, text]))
    rows = np.arange(*both.offsets[1:])
    for name, bags in alone.bags.items():
        assert both.bags[name].take(rows).terms.tolist() == bags.terms.tolist()
    assert both.vectors["subwords"][rows].tolist() == alone.vectors["subwords"].tolist()


@given(st.lists(TEXTS, max_size=3))
def test_a_texts_pieces_are_those_of_its_words_after_its_descriptors(texts):
    documents = [Document("1", text, metadata={"tags": "Unbinding é"}) for text in texts]
    analysis, cut = ANALYSER.analyse(documents), bundled_subwords().vocabulary.cut
    own = analysis.pieces.own.merged(passage_offsets(analysis.offsets))
    for row, text in enumerate(texts):
        expected = [p for word in split_words(f"Unbinding é {text}") for p in cut(normalise(word))]
        assert own.take(np.array([row])).values.tolist() == expected
