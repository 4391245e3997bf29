"""What a process made outlives the children that it forks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")

FITTED = """
import os, sys
from searcher.estimators import DocumentClassifier
texts = ["The striker scored a late goal.", "The bank raised interest rates."]
fitted = DocumentClassifier().fit(texts, ["sport", "money"])
def predict():
    print(*fitted.predict(["a football match"]), flush=True)
"""


def printed_by(program):
    """Run a program, and check that it leaves no temporary folder behind."""
    (temporary := Path("temporary").absolute()).mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    ran = subprocess.run(
        [sys.executable, "-c", program],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not list(temporary.glob("searcher-*"))
    return ran.stdout.split() or ran.stderr


@pytest.mark.slow
def test_a_childs_exit_leaves_its_parents_classifier():
    program = """
if not os.fork():
    predict()
    sys.exit()
os.wait()
predict()
"""
    assert printed_by(FITTED + program) == ["sport", "sport"]


@pytest.mark.slow
def test_a_childs_classifier_outlives_its_parent():
    program = """
parent_has_ended, held_open = os.pipe()
if not os.fork():
    os.close(held_open)
    os.read(parent_has_ended, 1)
    predict()
"""
    assert printed_by(FITTED + program) == ["sport"]


def test_a_child_cannot_delete_its_parents_scratch_folder():
    program = """
import os, sys
from index.base.scratch import ScratchFolder
folder = ScratchFolder()
if not os.fork():
    folder.delete()
    sys.exit()
os.wait()
print(folder.path.exists())
"""
    assert printed_by(program) == ["True"]
