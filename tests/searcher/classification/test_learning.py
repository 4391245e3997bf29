"""What `classify` learns from the labels, and what it says of itself."""

import pickle
import re
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest

from searcher import Document, DocumentClassifier, Index, Label, NoWordsError, SearcherError
from searcher.classification import classifier, learned, models
from tests.support import QUERY

UNRELATED = "Jupiter's moons were photographed by the telescope"


def accuracy(index, tickets, **options):
    answers = index.classify_many([each.text for each in tickets], min_confidence=0, **options)
    return np.mean([a.label == each.label for a, each in zip(answers, tickets, strict=True)])


def test_a_label_that_is_no_topic_is_learned_from_stop_words(tracker, tickets):
    assert accuracy(tracker, tickets(40, seed=1)) == 1


def test_a_label_that_the_vote_cannot_see_is_learned_from_punctuation(tickets):
    def by_mark(made):
        return [
            Document(each.id, re.sub("[?!.]", mark, each.text), label=label)
            for each, (label, mark) in zip(made, cycle([("asked", "?"), ("urged", "!")]))
        ]

    with Index("marks") as index:
        index.add(by_mark(tickets(90)))
        new = by_mark(tickets(40, seed=1))
        assert accuracy(index, new) == 1
        assert accuracy(index, new, k=10) < 0.75


def test_an_answer_shows_its_words_neighbours_and_probabilities(tracker):
    answer = tracker.classify("How do I get a refund?")
    assert answer.label == "question"
    assert any("?" in word for word in answer.words)
    assert len(answer.neighbors) == 10
    assert [each.label for each in answer.probabilities] == ["question", "report"]
    assert answer.probabilities[0].probability == answer.confidence
    assert sum(each.probability for each in answer.probabilities) == pytest.approx(1, abs=1e-3)


def test_a_batch_answers_as_single_texts_do(tracker, tickets):
    texts = [each.text for each in tickets(8, seed=2)]
    assert [*tracker.classify_many(["", *texts, "?"])] == [
        None,
        *map(tracker.classify, texts),
        None,
    ]


@pytest.mark.parametrize("least", [None, 0.1])
def test_a_text_that_fits_no_label_gets_none_with_the_reason(tracker, least):
    answer = tracker.classify(UNRELATED, min_confidence=least, field="team")
    assert (answer.label, answer.words) == (None, ())
    assert "fits no label" in answer.reason


@pytest.mark.parametrize("method", ["learned", "knn"])
@pytest.mark.parametrize("text", [UNRELATED, "zzqx vvbnk", "how do I"])
def test_a_least_confidence_of_zero_always_gives_a_label(tracker, method, text):
    answer = tracker.classify(text, min_confidence=0, method=method)
    assert (answer.label, answer.reason) == (answer.probabilities[0].label, None)


def test_an_empty_text_is_refused(tracker):
    with pytest.raises(NoWordsError):
        tracker.classify(" ", min_confidence=0)


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"method": "svm"}, {"k": 3, "method": "learned"}, {"min_confidence": 2}]
)
def test_options_that_make_no_sense_are_refused(tracker, options):
    with pytest.raises(SearcherError):
        tracker.classify(QUERY, **options)


def test_labels_that_the_text_does_not_tell_are_reported_and_get_no_high_confidence(
    tracker, tickets
):
    quality = tracker.classification_quality(field="priority")
    assert (quality.commonest, quality.baseline) == ("Major", pytest.approx(5 / 6, abs=1e-3))
    assert (quality.is_guessing, quality.weak_labels) == (True, ("Blocker",))
    assert "cannot tell 'Blocker'" in quality.summary
    answers = tracker.classify_many([each.text for each in tickets(40, 1)], field="priority")
    assert np.mean([each.confidence for each in answers]) == pytest.approx(5 / 6, abs=0.08)


@pytest.mark.parametrize("method", ["learned", "knn"])
def test_labels_that_the_text_tells_are_reported_as_learned(tracker, method):
    quality = tracker.classification_quality(field="team", method=method)
    assert (quality.beats_baseline, quality.weak_labels, quality.tested) == (True, (), 90)
    assert quality.accuracy > 0.95


def test_a_sample_that_favours_rare_labels_reports_the_accuracy_of_all(tickets, monkeypatch):
    monkeypatch.setattr(learned, "MAX_TESTED", 30)
    with Index() as index:
        index.add(replace(each, text="The parcel is late.") for each in tickets(120))
        quality = index.classification_quality(field="priority")
    assert [each.tested for each in quality.labels] == [21, 9]
    assert quality.accuracy == pytest.approx(5 / 6, abs=1e-3)


@pytest.mark.slow
def test_it_follows_each_change_of_labels_but_never_its_own_suggestions(any_backend):
    index = any_backend
    index.add([Document("new", QUERY)])
    before = index.classify("A vaccine against malaria")
    index.labels.add([Label("new", "sport", "suggested")])
    assert index.classify("A vaccine against malaria") == before
    index.labels.rename("health", "medicine")
    assert index.classify("A vaccine against malaria").label == "medicine"
    index.labels.undo()
    assert Index(index.location).classify("A vaccine against malaria") == before


@pytest.mark.parametrize("kernel_documents", [4_000, 20])
def test_a_misfiled_document_is_found_with_its_own_label_hidden(
    tickets, monkeypatch, kernel_documents
):
    monkeypatch.setattr(models, "MAX_KERNEL_DOCUMENTS", kernel_documents)
    monkeypatch.setattr(models, "DOCUMENTS_AT_ONCE", 16)
    documents = tickets(60)
    wrong = next(each for each in documents if each.label == "question")
    with Index() as index:
        index.add(replace(each, label="report") if each is wrong else each for each in documents)
        (found,) = index.misfiled()
        assert (found.id, found.filed, found.label) == (wrong.id, "report", "question")
        assert found.confidence == index.review.vote(wrong.id).confidence > 0.7


def test_one_document_for_each_label_is_enough_and_case_does_not_split_a_label():
    texts = "The striker scored a late goal.", "The bank raised interest rates.", "A tennis final"
    with Index() as index:
        index.add(map(Document, "ab", texts, [None] * 2, ["sport", "money"]))
        assert index.classify("The goalkeeper saved a penalty", min_confidence=0).label == "sport"
        index.add([Document("c", texts[2], label="Sport ")])
        assert [each.documents for each in index.classification_quality().labels] == [2, 1]


def test_past_the_limit_on_labels_the_vote_decides_alone(tracker, monkeypatch):
    monkeypatch.setattr(classifier, "MAX_LEARNED_LABELS", 2)
    text = "My parcel is with the courier"
    assert tracker.classify(text, field="team") == tracker.classify(
        text, field="team", method="knn"
    )


def test_the_estimator_gives_the_probabilities_of_the_index_and_survives_pickling(tracker, tickets):
    known, texts = tickets(90), [each.text for each in tickets(10, seed=1)]
    fitted = DocumentClassifier().fit([x.text for x in known], [x.metadata["Team"] for x in known])
    probabilities = fitted.predict_proba(texts)
    answers = [*tracker.classify_many(texts, field="team", min_confidence=0)]
    assert fitted.predict(texts).tolist() == [each.label for each in answers]
    assert probabilities.max(axis=1) == pytest.approx([x.confidence for x in answers], abs=0.02)
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(texts) == pytest.approx(probabilities)
