"""The releases' pickled estimators load, and today's name nothing that may move."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import searcher
from searcher import DocumentClassifier, DocumentClusterer, SearcherError
from tests.release.surface import ENVIRONMENT

pytestmark = pytest.mark.slow

# Each pickle meets a process that has imported nothing of ours.
LOAD_EACH = """
import os, pickle, sys
for path in sys.argv[1:]:
    if not os.fork():
        pickle.load(open(path, "rb"))
        sys.exit()
    assert os.wait()[1] == 0, path
"""


def load(name):
    return pickle.loads(Path(f"pickles/{name}.pickle").read_bytes())


def test_a_process_that_only_calls_pickle_loads_them(outputs):
    names = outputs["pickles"]["parameters"]
    command = [sys.executable, "-c", LOAD_EACH, *(f"pickles/{name}.pickle" for name in names)]
    ran = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_estimators_keep_what_they_fitted(outputs):
    expected = outputs["pickles"]
    loaded = {name: load(name) for name in expected["parameters"]}
    for name, parameters in expected["parameters"].items():
        assert loaded[name].get_params().items() >= parameters.items()
    chosen, plain, probes = loaded["classifier"], loaded["plain-classifier"], expected["probes"]
    assert chosen.k_ == expected["classifier"]["k"]
    assert chosen.classes_.tolist() == expected["classifier"]["classes"]
    assert chosen.predict(probes).tolist() == expected["classifier"]["predictions"]
    assert chosen.__getstate__()["training"]["discount"] == 0.7
    assert plain.predict(probes).tolist() == expected["plain-classifier"]["predictions"]
    shares = np.array(expected["plain-classifier"]["shares"])
    assert plain.predict_proba([*probes, ""]) == pytest.approx(shares, abs=1e-3)
    assert loaded["clusterer"].labels_.tolist() == expected["clusterer"]["labels"]
    assert loaded["clusterer"].names_ == expected["clusterer"]["names"]
    assert loaded["unfitted"].fit(probes, [0, 1, 2, 3]).predict(probes[:1]).tolist() == [0]


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        is_public = module == "searcher.estimators" and name in searcher.__all__
        assert is_public or module.startswith("numpy"), f"the pickle names {module}.{name}"
        return super().find_class(module, name)


def test_a_new_pickle_names_only_the_estimator_and_predicts_alike(outputs):
    original, probes = load("classifier"), outputs["pickles"]["probes"]
    copy, clusterer = PublicOnly(io.BytesIO(pickle.dumps([original, load("clusterer")]))).load()
    assert copy.predict_proba(probes) == pytest.approx(original.predict_proba(probes))
    assert clusterer.labels_.tolist() == outputs["pickles"]["clusterer"]["labels"]


@pytest.mark.parametrize("estimator", [DocumentClassifier(), DocumentClusterer()])
def test_a_pickle_of_a_later_format_is_refused(estimator):
    state = estimator.__getstate__()
    with pytest.raises(SearcherError, match="Upgrade searcher"):
        estimator.__setstate__(state | {"format": state["format"] + 1})
