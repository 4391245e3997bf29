import numpy as np
import pytest
from buscarpy import calculate_h0
from hypothesis import given
from hypothesis import strategies as st

from searcher import SearcherError
from searcher.screening.stopping import StoppingTest

decisions = st.builds(
    lambda start, drought: np.array(start + [False] * drought),
    st.lists(st.booleans(), min_size=1, max_size=80),
    st.integers(0, 200),
)
recalls = st.sampled_from([0.5, 0.8, 0.9, 0.95, 0.99])


@given(decisions, st.integers(100, 1_000), recalls)
def test_p_value_is_that_of_buscarpy(read, unread, recall):
    expected = calculate_h0(read.astype(int), len(read) + unread, recall)
    assert StoppingTest(read, unread, recall).p_value == pytest.approx(expected, abs=1e-9)


@given(decisions, st.integers(0, 300), recalls)
def test_to_read_is_the_first_exclude_that_passes_the_test(read, unread, recall):
    def passes(more):
        return StoppingTest(np.append(read, [False] * more) > 0, unread - more, recall).is_passed

    to_read = StoppingTest(read, unread, recall).to_read
    assert passes(to_read) and not (to_read and passes(to_read - 1))


@given(decisions, st.integers(0, 300), recalls)
def test_assured_recall_reaches_the_goal_when_the_test_is_passed(read, unread, recall):
    test = StoppingTest(read, unread, recall)
    assert (test.assured_recall >= recall) == test.is_passed


def test_too_few_unread_records_to_miss_the_goal_pass_the_test():
    assert StoppingTest(np.ones(19, bool), 1).p_value == 0
    assert StoppingTest(np.ones(18, bool), 1).p_value == 1


@pytest.mark.parametrize("goal", [{"recall": 95}, {"recall": 1}, {"confidence": 0}])
def test_a_goal_must_be_a_share(goal):
    with pytest.raises(SearcherError, match="between 0 and 1"):
        StoppingTest(np.ones(1, bool), 1, **goal)
