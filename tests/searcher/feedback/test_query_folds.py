"""Cross-validation tells what a new query gets, not what a rated one does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from searcher import Document, Index
from searcher.feedback.folds import query_folds
from tests.support import news

STORIES = list(dict.fromkeys(news()))


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 20)), min_size=1), st.integers(2, 7))
def test_each_pair_is_tested_once_by_a_fit_on_all_pairs_without_the_folds_queries(pairs, count):
    folds = list(query_folds(*np.array(pairs).T, count))
    assert sorted(row for fold in folds for row in fold.test) == list(range(len(pairs)))
    for fold in folds:
        held = {pairs[row][0] for row in fold.test}
        assert list(fold.train) == [row for row, pair in enumerate(pairs) if not held & set(pair)]


@pytest.fixture
def index():
    with Index() as index:
        index.add(Document(str(number), text) for number, text in enumerate(STORIES[:60]))
        yield index


@pytest.mark.parametrize("is_pasted", [False, True])
@pytest.mark.slow
def test_a_whim_for_each_query_is_not_reported_as_skill(index, is_pasted):
    """Each query has its own arbitrary rating, so nothing carries over to a new one."""
    for number in range(24):
        query = Document("", STORIES[100 + number]) if is_pasted else str(number)
        for hit in range(30, 38):
            index.rate(query, str(hit), number % 2)
    assert index.train(adapt=True).cross_validated < 0.4
    assert index.review.retrain(regardless=False).retrained < 0.7


def test_one_query_cannot_tell_whether_retraining_helps(index):
    for hit in range(1, 30):
        index.rate("0", str(hit), hit % 2)
    assert index.review.retrain(regardless=False).verdict == "too few"
    assert index.train(adapt=True).cross_validated is None


def test_more_ratings_of_a_query_that_the_measure_in_use_knows_cannot_tell(index):
    for hits in range(10, 16), range(16, 22):
        for query in range(5):
            for hit in hits:
                index.rate(str(query), str(hit), hit % 2)
        trial = index.review.retrain(regardless=True)
    assert (trial.verdict, trial.ratings) == ("too few", 0)
