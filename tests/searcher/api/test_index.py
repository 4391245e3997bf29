"""Classifying, clustering and finding duplicates."""

import pickle
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from rerank.common.tfidf import tfidf_of
from searcher import Document, DocumentClassifier, DocumentClusterer, Index, SearcherError
from searcher.classification.voting import HUB_DISCOUNT, SHARPNESS, Rule, winners
from searcher.clustering import grouping, quadratic
from searcher.clustering.graph import graph_of_cosines, graph_of_scores
from searcher.evaluation.classification import NeighbourTable
from searcher.feedback.folds import Fold
from tests.support import QUERY, example_documents, news

DOCUMENTS = example_documents()
TEXTS, LABELS = [each.text for each in DOCUMENTS], [each.label for each in DOCUMENTS]


def index_of(documents):
    index = Index()
    index.add(documents)
    return index


def nmi(clusters):
    numbers = {id: cluster.number for cluster in clusters for id in cluster.ids}
    return normalized_mutual_info_score(LABELS, [numbers[each.id] for each in DOCUMENTS])


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0.25, 0.5, 1])), min_size=1))
def test_the_vote_equals_a_plain_count(voters):
    labels, scores = (np.array([column]) for column in zip(*voters, strict=True))
    support = Counter()
    for (label, score), elected in zip(voters, winners(labels, scores)[0], strict=True):
        support[label] += score**SHARPNESS
        assert elected == support.most_common(1)[0][0]


def test_hubs_are_discounted_only_where_that_elects_more_right_labels():
    labels, scores, hubs = (
        np.array([[0, 1, -1]]),
        np.array([[0.6, 0.5, 0]]),
        np.array([[0.3, 0, 0]]),
    )
    assert Rule.best(labels, scores, hubs, np.array([0])) == Rule(3)
    assert Rule.best(labels, scores, hubs, np.array([1])) == Rule(3, HUB_DISCOUNT)
    assert Rule.best(labels, scores, 0 * hubs, np.array([0])) == Rule(3)


def test_a_given_k_takes_the_plain_nearest(examples):
    voters = examples.classify("the price of energy", 5).neighbors
    hits = examples.search("the price of energy", 5)
    assert [(each.id, each.score) for each in voters] == [(hit.id, hit.score) for hit in hits]


@pytest.mark.slow
def test_the_classifier_answers_as_its_evaluation_does(monkeypatch):
    monkeypatch.setattr(Rule, "best", lambda *_: Rule(3, 5))  # a discount that cannot be missed
    known, asked = TEXTS[::2], TEXTS[1::2]
    index = index_of(Document(str(n), text, label=str(n)) for n, text in enumerate(known))
    scores = np.array([[index.compare(a, b).score for b in known] for a in known + asked])
    square = np.pad(scores, [(0, 0), (0, len(asked))])
    fold = Fold(0, np.arange(len(known)), np.arange(len(known), len(TEXTS)))
    expected = NeighbourTable(square, np.arange(len(TEXTS))).predict(fold).tolist()
    assert [int(index.classify(text, method="knn").label) for text in asked] == expected
    assert expected != scores[fold.test].argmax(axis=1).tolist()


def test_a_far_text_gets_less_confidence_and_can_be_left_unlabelled(examples):
    near, far = examples.classify(QUERY), examples.classify("a lullaby for my niece")
    assert near.label == "health"
    assert near.confidence > 0.9 > 0.5 > far.confidence
    assert examples.classify("a lullaby for my niece", min_confidence=0.5).label is None
    assert len(examples.classify(QUERY, 1000).neighbors) == 40


def test_unlabelled_and_misfiled_documents_are_listed(run):
    changed = {"angina": None, "mortgages": "sport"}
    index_of(replace(each, label=changed.get(each.id, each.label)) for each in DOCUMENTS)
    (row,) = run("classify", "--unlabelled", "--json").rows
    assert (row["id"], row["label"]) == ("angina", "health")
    row = run("classify", "--misfiled", "--json").rows[0]
    assert (row["id"], row["filed"], row["label"]) == ("mortgages", "sport", "finance")


def test_no_label_is_an_error_and_a_lone_label_needs_a_good_match():
    index = index_of([Document("a", "A comet.")])
    with pytest.raises(SearcherError, match="no document in the index has a label"):
        index.classify("a comet")
    index.add([Document("b", "A planet.", label="space")])
    assert [index.classify(text).label for text in ("the planets", "a bank")] == ["space", None]


@pytest.mark.parametrize("method", grouping.METHODS)
@pytest.mark.parametrize("measure", ["learned", "cosine"])
@pytest.mark.slow
def test_every_method_finds_the_topics_and_one_seed_gives_one_result(method, measure):
    index = index_of(DOCUMENTS)
    clusters = index.cluster(7, method=method, measure=measure, seed=3)
    assert len(clusters) == 7
    assert nmi(clusters) > (0.75 if measure == "learned" else 0.5)
    assert clusters == index.cluster(7, method=method, measure=measure, seed=3)


def test_clusters_are_counted_and_named_unasked_and_drawn(run, tmp_path):
    clusters = index_of(DOCUMENTS).cluster()
    assert 5 <= len(clusters) <= 8
    assert any("interest rates" in cluster.name for cluster in clusters)
    assert run("cluster", "--plot", "map.png").code == 0
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_outliers_and_documents_past_the_sample_do_not_wreck_it(monkeypatch):
    index = index_of(
        [*DOCUMENTS, *(Document(f"z{n}", f"qz{n}x") for n in range(4)), Document("z", "!")]
    )
    assert nmi(index.cluster(7)) > 0.8
    monkeypatch.setattr(grouping, "MAX_GRAPH_DOCUMENTS", 35)
    assert nmi(index.cluster(7, seed=1)) > 0.7  # With the same seed, the cache would answer.


@pytest.mark.parametrize("texts", [["one"], ["same"] * 5, ["a comet", "a bank"], ["!", "?", "."]])
@pytest.mark.parametrize("method", grouping.METHODS)
@pytest.mark.slow
def test_tiny_collections_cluster(texts, method):
    index = index_of(Document(str(number), text) for number, text in enumerate(texts))
    for k in None, min(2, len(texts)):
        assert sum(len(cluster.ids) for cluster in index.cluster(k, method=method)) == len(texts)


def test_the_quadratic_methods_refuse_past_their_limit(examples, monkeypatch):
    monkeypatch.setattr(quadratic, "MAX_DOCUMENTS", 39)
    with pytest.raises(SearcherError, match="at most 39"):
        examples.cluster(3, method="kmeans", seed=39)  # No other test has cached this seed.


def test_duplicates_are_the_edited_copies_and_not_other_stories_on_their_topic():
    stories, chance = list(dict.fromkeys(news()))[:120], random.Random(0)
    edited = [
        " ".join(w for w in story.split() if chance.random() > 0.04) for story in stories[:20]
    ]
    texts = [*stories, *edited, stories[30].upper()]
    index = index_of(Document(f"{number:03}", text) for number, text in enumerate(texts))
    found = {(int(pair.id_a), int(pair.id_b)): pair.score for pair in index.duplicates()}
    assert found.keys() >= {(number, 120 + number) for number in range(20)}
    assert found[30, 140] == 1
    words = [set(text.lower().split()) for text in texts]
    alike = {
        (a, b)
        for a, b in combinations(range(len(texts)), 2)
        if len(words[a] & words[b]) > 0.5 * len(words[a] | words[b])
    }
    assert found.keys() <= alike


@pytest.mark.slow
def test_the_estimators_work_in_scikit_learn():
    assert cross_val_score(make_pipeline(DocumentClassifier()), TEXTS, LABELS, cv=3).mean() > 0.85
    fitted = pickle.loads(
        pickle.dumps(DocumentClassifier(k=1).fit(["a comet", "", "bank"], [5, 7, 7]))
    )
    assert fitted.predict(["comets", ""]).tolist() == [5, 7]
    assert normalized_mutual_info_score(LABELS, DocumentClusterer(7).fit_predict(TEXTS)) > 0.8


@pytest.mark.slow
def test_the_estimator_votes_as_the_index_does_when_hubs_are_discounted(monkeypatch):
    monkeypatch.setattr(Rule, "best", lambda *_: Rule(5, HUB_DISCOUNT))
    sentences = [(s, each.label) for each in DOCUMENTS for s in each.text.split(". ")]
    (texts, labels), queries = zip(*sentences[::3], strict=True), [s for s, _ in sentences[1::3]]
    fitted = DocumentClassifier(method="knn").fit(texts, labels)
    with Index() as index:
        index.add(Document(str(row), text, label=labels[row]) for row, text in enumerate(texts))
        expected = [index.classify(query, method="knn").label for query in queries]
    assert fitted.predict(queries).tolist() == expected
    assert fitted.classes_[fitted.predict_proba(queries).argmax(axis=1)].tolist() == expected


def test_the_default_clustering_follows_the_weights_of_the_model(tmp_path):
    index = index_of(DOCUMENTS)
    with index._engine.ranker() as ranker:
        constant = replace(ranker.measure, weights=np.zeros_like(ranker.measure.weights))
        constant.save(tmp_path / "constant.json")
    assert nmi(index.cluster(7, measure="constant.json")) < 0.5 < nmi(index.cluster(7))


def test_the_graph_of_cosines_equals_the_graph_of_their_weighted_sum(examples):
    with examples._engine.ranker() as ranker:
        views = ranker.snapshot.batch(ranker.snapshot.doc_ids()).whole
    weights = {name: 1 + at for at, name in enumerate(["words", "concepts", *views.vectors])}
    cosines = {
        n: tfidf_of(views, n).inner_products(tfidf_of(views, n)) for n in ("words", "concepts")
    }
    for space, vectors in views.vectors.items():
        cosines[space] = cosine_similarity(vectors - vectors.mean(axis=0))
    scores = sum(weights[name] * cosines[name] for name in weights)
    expected = graph_of_scores(scores).toarray()
    assert graph_of_cosines(views, weights).toarray() == pytest.approx(expected, abs=1e-4)
