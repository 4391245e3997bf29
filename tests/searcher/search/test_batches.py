"""The API's batches: each gives what its single form gives."""

from dataclasses import replace
from itertools import count, cycle, islice

import pytest

from searcher import Document, Index, SearcherError
from searcher.search.engine import QUERIES_PER_JOB
from tests.support import QUERY, example_documents, ids

COMET = "The comet's tail of dust and ice glowed as it passed the Sun."


@pytest.mark.parametrize("options", [{}, {"where": "label:space", "rerank": False}])
def test_a_batch_of_searches_gives_none_for_a_text_without_words(examples, options):
    expected = [examples.search(text, 3, **options) for text in (COMET, QUERY)]
    found = examples.search_many(iter([COMET, "", "of the", QUERY]), 3, **options)
    assert list(found) == [expected[0], None, None, expected[1]]


def test_a_lone_string_is_a_batch_of_one(examples):
    assert list(examples.search_many(COMET)) == [examples.search(COMET)]


@pytest.mark.slow
def test_an_endless_batch_is_read_lazily_and_answered_in_order(examples):
    texts = [COMET, QUERY, "the"]
    answers = examples.search_many(cycle(texts), 1)
    rounds = QUERIES_PER_JOB // 2  # so that the answers come from two workers' jobs
    assert list(islice(answers, 3 * rounds)) == list(examples.search_many(texts, 1)) * rounds
    answers.close()


def test_bad_options_are_refused_before_a_text_is_read(examples):
    with pytest.raises(SearcherError, match="top is 0"):
        examples.search_many(map(str, count()), 0)


def test_batches_may_be_interleaved_and_outlive_a_close():
    with Index() as index:
        index.add(example_documents())
        first, second = (index.search_many([COMET] * 30, 1, measure=m) for m in ("lsa", "cosine"))
        expected = next(first), next(second)
    assert set(map(str, zip(first, second, strict=True))) == {str(expected)}


def test_related_many_gives_every_id_in_order_by_default(examples):
    found = dict(examples.related_many(top=2))
    assert list(found) == sorted(document.id for document in examples.documents())
    assert all(hits == examples.related(id, 2) for id, hits in found.items())
    assert list(examples.related_many([])) == []


def test_related_without_reranking_keeps_the_candidates_scores(examples):
    document = next(examples.documents())
    hits = examples.related(document.id, 3, rerank=False)
    searched = examples.search(document.text, 4, rerank=False)
    assert [(h.id, h.score) for h in hits] == [(h.id, h.score) for h in searched[1:]]


def test_an_example_may_be_a_document_from_outside(examples):
    (hit,) = examples.search(COMET, 1)
    outside = Document("elsewhere", examples.get(hit.id).text)
    steered = examples.search(QUERY, like=[outside])
    assert steered == examples.search(QUERY, like=[hit.id])
    assert ids(steered) != ids(examples.search(QUERY))


def test_a_batch_of_classifications_gives_none_for_a_text_without_words(examples):
    assert list(examples.classify_many([COMET, "the"], 3)) == [examples.classify(COMET, 3), None]


def test_unlabelled_and_misfiled_documents_get_suggestions():
    changed = {"comets": None, "tennis": "finance"}
    with Index() as index:
        index.add(replace(d, label=changed.get(d.id, d.label)) for d in example_documents())
        unlabelled = [(each.id, each.filed, each.label) for each in index.classify_unlabelled(3)]
        misfiled = index.misfiled(3)
    assert unlabelled == [("comets", None, "space")]
    assert ("tennis", "finance", "sport") in [(m.id, m.filed, m.label) for m in misfiled]
    assert all(each.label != each.filed for each in misfiled)
    assert misfiled == sorted(misfiled, key=lambda each: -each.confidence)
