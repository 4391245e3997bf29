"""What makes an evaluation honest: no fit sees what it is tested on, and no figure flatters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from searcher import Index, Rating
from searcher.evaluation.classification import NeighbourTable
from searcher.evaluation.correlation import resample_documents
from searcher.evaluation.pairs import PairSet
from searcher.evaluation.raters import inter_rater_correlation
from searcher.evaluation.validation import Split, Validation, cross_validate, folds_of
from searcher.feedback.folds import Fold, stratified_folds
from tests.support import example_documents, write, write_records

DOCUMENTS = example_documents()[::2]
ID_PAIRS = [(a.id, b.id) for a in DOCUMENTS for b in DOCUMENTS if a.id < b.id]
NOISE = np.random.default_rng(0).random(len(ID_PAIRS)).round(2).tolist()
RATINGS = [Rating(*pair, score) for pair, score in zip(ID_PAIRS, NOISE, strict=True)]


def write_table(path, *rows):
    write(path, "".join("\t".join(map(str, row)) + "\n" for row in rows))


@pytest.fixture
def data():
    write_records("data/docs.jsonl", [{"id": d.id, "text": d.text} for d in DOCUMENTS])
    return Path("data")


@dataclass(frozen=True)
class Memoriser:
    """Predicts 1 for a row of evidence that it was fitted to, and 0 for any other."""

    seen: tuple = ()

    def fit(self, evidence, ratings):
        return Memoriser(tuple(evidence[:, 0]))

    def predict(self, evidence):
        return np.isin(evidence[:, 0], self.seen).astype(float)


@pytest.mark.parametrize("split", [Split.PAIRS, Split.DOCUMENTS])
def test_no_fit_sees_a_tested_pair_even_one_rated_in_both_orders(split):
    pairs = PairSet.of([*RATINGS, *(Rating(r.id_b, r.id_a, r.score) for r in RATINGS)])
    which_pair = np.tile(np.arange(len(RATINGS)), 2)[:, None]
    validation = cross_validate(Memoriser(), which_pair, pairs.ratings, folds_of(pairs, split))
    assert (validation.scores == 0).all()


@pytest.mark.parametrize(("measure", "adapt"), [("huang", False), ("learned", True)])
def test_training_reports_no_skill_on_random_ratings(measure, adapt):
    with Index() as index:
        index.add(DOCUMENTS)
        assert index.train(RATINGS[::3], measure=measure, adapt=adapt).cross_validated < 0.2


def test_each_fold_has_its_share_of_every_label():
    labels = np.repeat([0, 1, 2], [50, 30, 20])
    for fold in stratified_folds(labels, repeats=2):
        assert np.bincount(labels[fold.test]).tolist() == [5, 3, 2]


def test_a_bootstrap_sample_drops_a_document_with_all_its_pairs():
    pairs = PairSet.of(RATINGS)
    for _, rows in zip(range(20), resample_documents(pairs, 0), strict=False):
        drawn = len({*pairs.left[rows], *pairs.right[rows]})
        assert drawn < len(DOCUMENTS)
        assert len(set(rows)) == drawn * (drawn - 1) // 2


def test_the_p_of_two_measures_allows_for_the_overlap_of_the_folds():
    ratings, folds = np.array(NOISE), stratified_folds(np.array(NOISE))
    noise = np.random.default_rng(1).random((2, len(ratings)))
    a, b = (Validation.unfitted(ratings + n, ratings, folds) for n in (noise[0], 1.3 * noise[1]))
    t = stats.ttest_rel(a.by_fold, b.by_fold).statistic * np.sqrt(0.1 / (0.1 + 1 / 9))
    assert a.p_against(b) == pytest.approx(2 * stats.t.sf(abs(t), 9))


@pytest.mark.slow
def test_a_data_set_with_a_training_part_is_fitted_to_it_and_tested_on_the_rest(run, data):
    parts = ["train"] * 30 + ["dev"] * 20 + ["test"] * 10
    rows = [(r.id_a, r.id_b, r.score, part) for r, part in zip(RATINGS, parts, strict=False)]
    write_table("data/pairs.tsv", ("id_a", "id_b", "score", "split"), *rows)
    (row,) = run("evaluate", "similarity", data, "--json").rows
    assert (row["split"], row["pairs"]) == ("given", 10)


@pytest.mark.slow
def test_a_model_file_is_tested_as_it_is(run):
    with Index() as index:
        index.add(DOCUMENTS)
        index.train(RATINGS, out="model.json")
        scores = [each.score for each in index.compare_pairs(ID_PAIRS[:30], measure="model.json")]
    rows = [(r.id_a, r.id_b, r.score) for r in RATINGS[:30]]
    write_table("pairs.tsv", ("id_a", "id_b", "score"), *rows)
    (row,) = run("evaluate", "similarity", "pairs.tsv", "--measure", "model.json", "--json").rows
    assert row["split"] == "none"
    assert row["pearson"] == pytest.approx(stats.pearsonr(scores, NOISE[:30])[0], abs=1e-3)


def test_raters_who_guess_do_not_agree():
    guesses = np.random.default_rng(0).integers(1, 6, 900).astype(float)
    assert abs(inter_rater_correlation(np.arange(300).repeat(3), guesses)) < 0.1


def test_the_labels_of_the_tested_documents_have_no_vote():
    random, fold = np.random.default_rng(0), Fold(0, np.arange(30), np.arange(30, 60))
    scores, labels = random.random((60, 60)), random.integers(3, size=60)
    hidden = np.where(np.arange(60) < 30, labels, 3)
    a, b = (NeighbourTable(scores + scores.T, each).predict(fold) for each in (labels, hidden))
    assert a.tolist() == b.tolist()


def test_a_query_does_not_find_its_own_document_and_recall_counts_only_the_top(run, data):
    own = DOCUMENTS[0]
    write_records("data/queries.jsonl", [{"id": "q", "text": own.text, "doc_id": own.id}])
    judged = [("q", each.id, 1) for each in DOCUMENTS[1:]]
    write_table("data/qrels.tsv", ("query-id", "corpus-id", "score"), *judged)
    for row in run("evaluate", "retrieval", data, "--top", 2, "--json").rows:
        assert row["recall"] == pytest.approx(2 / len(judged), abs=1e-4)
