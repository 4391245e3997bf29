"""Whether a search found a good match."""

import pytest

from searcher import Document
from tests.support import EXAMPLES


@pytest.mark.parametrize(
    "query", ["baking a loaf", "where can I rent a boat", "best price for a car wash"]
)
def test_an_off_topic_question_is_no_good_match_though_a_document_would_pass(examples, query):
    hits = examples.search(query)
    assert hits.is_weak and hits[0].score > 0.35
    assert examples.search(Document("file", query)).is_weak and examples.passages(query).is_weak


@pytest.mark.parametrize(
    "query", ["comet", "why do prices keep going up", "soccer", "mosquito borne illness"]
)
def test_a_question_that_a_document_answers_passes_even_in_other_words(examples, query):
    assert not examples.search(query).is_weak


def test_a_whole_document_keeps_the_measures_threshold(examples):
    text = (EXAMPLES / "query.txt").read_text("utf-8")
    results = [examples.search(text, where=f'id:"{hit.id}"') for hit in examples.search(text, 12)]
    assert any(0.35 <= hits[0].score < 0.5 for hits in results)
    assert all(hits.is_weak == (hits[0].score < 0.35) for hits in results)


def test_a_hit_with_all_of_a_short_query_is_good_whatever_its_score(on_each_backend, monkeypatch):
    monkeypatch.setattr("rerank.learned.measure.Learned.weak_score", 0.9)
    contract = (
        "Die Kundin möchte die Kündigung ihres Mobilfunkvertrags einreichen. Die Frist beträgt "
        "drei Monate, und der Anbieter verlangt eine Gebühr für die Mitnahme der Telefonnummer."
    )
    bees = "Bienen sammeln Nektar von Blumen und machen daraus Honig."
    on_each_backend.add([Document("contract", contract), Document("bees", bees)])
    hits = on_each_backend.search("Vertrag")
    assert hits[0].id == "contract" and hits[0].score < 0.9 and not hits.is_weak
    assert on_each_backend.search("Monate Segelboot Regatta").is_weak
