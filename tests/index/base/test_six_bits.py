import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from index.base.six_bits import pack, unpack

SHAPES = st.tuples(st.integers(0, 4), st.sampled_from([4, 8, 256]))


@given(arrays(np.int8, SHAPES, elements=st.integers(-127, 127)))
def test_packed_rows_take_three_quarters_and_come_back_nearly_the_same(rows):
    packed = pack(rows)
    assert 4 * packed.nbytes == 3 * rows.nbytes
    errors = np.abs(unpack(packed).astype(int) - rows)
    assert (errors <= np.where(np.abs(rows) < 125, 2, 3)).all()
