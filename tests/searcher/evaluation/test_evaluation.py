from pathlib import Path

import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from searcher.evaluation.correlation import pearson, spearman
from searcher.evaluation.reports import corrected_t_test
from searcher.feedback.folds import document_folds, stratified_folds
from tests.support import example_documents, write, write_records

DOCUMENTS = example_documents()


@pytest.fixture
def data():
    write_records(
        "data/docs.jsonl", [{"id": d.id, "text": d.text, "label": d.label} for d in DOCUMENTS]
    )
    return Path("data")


def write_pairs(rows):
    write(
        "data/pairs.tsv",
        "id_a\tid_b\tscore\n" + "".join("{}\t{}\t{}\n".format(*row) for row in rows),
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3))
def test_correlations_equal_their_definitions_and_are_nan_for_a_constant(points):
    x, y = np.array([*points, (0, 1), (1, 0)], float).T
    assert pearson(x, y) == pytest.approx(np.corrcoef(x, y)[0, 1], abs=1e-9)
    assert spearman(x, y) == pytest.approx(pearson(*stats.rankdata([x, y], axis=1)), abs=1e-9)
    assert np.isnan([pearson(x, 0 * y), spearman(0 * x, y), pearson(x[:1], y[:1])]).all()


def test_the_corrected_test_is_the_paired_test_made_more_cautious():
    a, b = np.random.default_rng(0).random((2, 10))
    assert corrected_t_test(a, b, 0) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert corrected_t_test(a, b, 1 / 9) > corrected_t_test(a, b, 0)


def test_folds_test_each_pair_once_and_keep_its_documents_from_the_fit():
    left, right = np.triu_indices(20, 1)
    by_document = list(document_folds(left, right))
    for folds in by_document, stratified_folds(left):
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(left)))
    for fold in by_document:
        assert not {*left[fold.test], *right[fold.test]} & {*left[fold.train], *right[fold.train]}


@pytest.mark.slow
def test_similarity_reports_both_splits_with_intervals_and_plots(run, data):
    some = DOCUMENTS[::2]
    write_pairs((a.id, b.id, int(a.label == b.label)) for a in some for b in some if a.id < b.id)
    rows = run("evaluate", "similarity", data, "--out", "out", "--json").rows
    assert [row["split"] for row in rows] == ["pairs", "documents"]
    assert all(0.4 < row["pearson_low"] < row["pearson"] < row["pearson_high"] for row in rows)
    assert {path.suffix for path in Path("out").iterdir()} == {".json", ".png"}


@pytest.mark.parametrize(
    ("scores", "first", "words"),
    [
        ([0.5] * 6, "angina", "have the score 0.5"),
        ([0, 1], "angina", "at least 5"),
        ([0, 1] * 3, "nobody", "'nobody'"),
        ([0, 1, 0, 1, 0, 4], "angina", "line 7: the rating 4 is out of range"),
    ],
)
def test_unusable_ratings_get_a_clear_error(run, data, scores, first, words):
    write_pairs((first, other.id, score) for other, score in zip(DOCUMENTS, scores, strict=False))
    assert run("evaluate", "similarity", data).failed_with(words)


def test_retrieval_agrees_with_ir_measures_reading_a_trec_run(run, data):
    topics = {
        "space": "planets and stars",
        "finance": "banks and loans",
        "sport": "a football match",
    }
    write_records("data/queries.jsonl", [{"id": id, "text": text} for id, text in topics.items()])
    qrels = {topic: {d.id: 1 for d in DOCUMENTS if d.label == topic} for topic in topics}
    lines = [f"{topic}\t{id}\t1\n" for topic, relevant in qrels.items() for id in relevant]
    write("data/qrels.tsv", "query-id\tcorpus-id\tscore\n" + "".join(lines))
    before, after = run("evaluate", "retrieval", data, "--json").rows
    trec = run("search", "--queries", "data/queries.jsonl", "--in", "data/docs.jsonl", "--trec").out
    (ndcg,) = ir_measures.calc_aggregate(
        [ir_measures.nDCG @ 10], qrels, ir_measures.read_trec_run(trec)
    ).values()
    assert before["ndcg_at_10"] <= after["ndcg_at_10"] == pytest.approx(ndcg, abs=1e-4)


@pytest.mark.slow
def test_both_applications_are_tested_against_word_cosine(run, data):
    cosine, learned = run(
        "evaluate", "classification", data, "--repeats", 2, "--out", "out", "--json"
    ).rows
    assert (cosine["measure"], cosine["p"]) == ("cosine", None)
    assert learned["f1"] >= cosine["f1"] > 0.85
    assert Path("out/confusion.png").exists()
    rows = run("evaluate", "clustering", data, "--json").rows
    assert len(rows) == 6
    assert rows[1]["nmi"] > 0.85
