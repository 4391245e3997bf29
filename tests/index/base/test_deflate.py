import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from index.base.deflate import deflated
from index.base.files import ArrayFile, write_arrays

TYPES = st.sampled_from([np.uint8, np.uint16, np.int32, np.int64, np.float32])


@given(array=arrays(TYPES, st.integers(0, 9)))
def test_a_deflated_array_comes_back_bit_for_bit(tmp_path_factory, array):
    path = tmp_path_factory.getbasetemp() / "deflated"
    write_arrays(path, deflated({"numbers": array}))
    read = ArrayFile.open(path)["numbers"]
    assert (read.dtype, read.tobytes()) == (array.dtype, array.tobytes())
