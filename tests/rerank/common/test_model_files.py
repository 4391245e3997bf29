import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.base.errors import SearcherError
from rerank.common.model_files import from_numbers, read_model, to_numbers, write_model


def test_a_model_is_read_back_with_its_format_and_measure(tmp_path):
    write_model(tmp_path / "m.json", "huang", {"weights": [0.5]})
    assert read_model(tmp_path / "m.json") == {"format": 1, "measure": "huang", "weights": [0.5]}


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False)))
def test_single_precision_survives_the_shortest_digits(values):
    assert from_numbers(to_numbers(np.array(values)), -1).tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged, or is not a model"),
        (b"\x80\x04\x95pickle", "damaged, or is not a model"),
        (b'{"format": 1, "measure": "huang", "wei', "damaged, or is not a model"),
        (b'{"format": 1, "measure": "huang", "x": NaN}', "it holds NaN"),
        (b"[1, 2]", "names no measure"),
        (b'{"measure": "huang"}', "no format number"),
        (b'{"format": 3, "measure": "huang"}', "Upgrade searcher"),
    ],
)
def test_foreign_damaged_and_newer_files_are_told_apart(content, message, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(SearcherError, match=message):
        read_model(tmp_path / "m.json")


def test_a_missing_folder_is_named_when_writing(tmp_path):
    with pytest.raises(SearcherError, match=r"cannot write .*absent"):
        write_model(tmp_path / "absent" / "m.json", "huang", {})


def test_a_model_replaces_only_a_model(tmp_path):
    for _ in range(2):
        write_model(tmp_path / "m.json", "huang", {})
    (mine := tmp_path / "package.json").write_text('{"name": "mine"}')
    with pytest.raises(SearcherError, match="not a model"):
        write_model(mine, "huang", {})
    assert "mine" in mine.read_text()
