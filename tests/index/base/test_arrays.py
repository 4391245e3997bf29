from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from index.base import arrays

NUMBERS = st.integers(-20, 20)


@given(st.sets(NUMBERS), st.lists(NUMBERS), st.sampled_from([1, 100]))
def test_keys_are_located_as_in_a_list(members, keys, sorted_from):
    table = sorted(members)
    with patch.object(arrays, "MIN_SORTED_SEARCH", sorted_from):
        found = arrays.locate(np.array(table, int), np.array(keys, int))
    assert found.tolist() == [table.index(key) if key in members else -1 for key in keys]
