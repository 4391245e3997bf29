import subprocess
import sys

import pytest

from index.base.errors import SearcherError
from rerank.common.model_files import write_model
from rerank.measures import describe_measures, load_measure
from tests.rerank.fakes import Collection

COLLECTION = Collection(["the red fox", "the red hen", "a dog"])


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(SearcherError, match="no measure or model file 'cosin'") as error:
        load_measure("cosin", COLLECTION)
    assert all(measure.name in str(error.value) for measure in describe_measures())


def test_options_come_in_any_order_case_and_spacing():
    scores = [
        load_measure(name, COLLECTION).score(COLLECTION.all, COLLECTION.all).tolist()
        for name in ("lsa:tf,idf,2", "LSA: 2, IDF, tf", "lsa")
    ]
    assert scores[0] == scores[1] != scores[2]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ratio:11-grams", r"no option '11-grams'\. Choose from: words \| stopped \| 3-grams"),
        ("huang:F18", "no option 'f18'"),
        ("huang:binary,weighted", "cannot be both binary and weighted"),
        ("lsa:0", "from 1 to 1000"),
        ("missing.json", "cannot read the model missing.json"),
    ],
)
def test_a_wrong_option_or_file_is_named(name, message):
    with pytest.raises(SearcherError, match=message):
        load_measure(name, COLLECTION)


@pytest.mark.parametrize("measure", ["telepathy", "cosine"])
def test_a_model_for_a_measure_that_has_none_is_refused(measure, tmp_path):
    write_model(tmp_path / "model", measure, {})
    with pytest.raises(SearcherError, match=f"is a model for '{measure}'"):
        load_measure(str(tmp_path / "model"), COLLECTION)


def test_no_measure_is_imported_until_it_is_asked_for():
    code = "import sys, rerank.measures; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "networkx", "rerank.huang.measure"}.intersection(modules)
