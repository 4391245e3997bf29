import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from index.base.kernels import plain
from searcher.clustering.graph import keep_nearest
from tests.kernels.twins import survive_damage


def collection(seed, size):
    """Small whole numbers add up exactly, and tie often."""
    random = np.random.default_rng(seed)
    dense = random.integers(-2, 3, (size, 3)).astype(np.float32)
    terms = csr_array(random.integers(-6, 3, (size, 9)).clip(0).astype(np.float32))
    return dense @ dense.T, terms


def empty_lists(size, count):
    return np.zeros((size, count), np.int32), np.zeros((size, count), np.float32)


@given(st.integers(0, 2**32), st.integers(1, 150), st.integers(1, 40), st.integers(1, 8))
def test_strips_give_the_neighbours_of_a_plain_sort(seed, size, height, count):
    scores, terms = collection(seed, size)
    total = np.hstack([(scores + (terms @ terms.T).toarray()).clip(0), np.zeros((size, count))])
    order = np.argsort(-total, kind="stable")[:, :count]
    expected = np.take_along_axis(total, order, axis=1)
    for twin in keep_nearest, plain(keep_nearest):
        nearest, best = empty_lists(size, count)
        for first in range(0, size, height):
            rows = slice(first, first + height)
            twin(scores[rows, : rows.stop].copy(), terms[rows], terms.T.tocsr(), nearest, best)
        assert best.tolist() == expected.tolist()
        assert nearest.tolist() == (order * (expected > 0)).tolist()


def test_damaged_arrays_do_not_crash_the_search_for_neighbours():
    scores, terms = collection(0, 40)
    strip, postings = terms[30:], terms.T.tocsr()

    def run(scores, nearest, best, *arrays):
        left, right = strip.copy(), postings.copy()
        left.data, left.indices, left.indptr, right.data, right.indices, right.indptr = arrays
        keep_nearest(scores.copy(), left, right, nearest, best)

    parts = [getattr(m, name) for m in (strip, postings) for name in ("data", "indices", "indptr")]
    if keep_nearest is not plain(keep_nearest):  # SciPy itself trusts these arrays.
        survive_damage(run, scores[30:], *empty_lists(40, 3), *parts)
