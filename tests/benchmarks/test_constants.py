import subprocess
import sys

from benchmarks.constants.variants import TRIALS, Change, variant


def test_every_trial_changes_a_constant_that_exists():
    assert [change for change in TRIALS if change.shipped == change.value] == []


def test_what_is_computed_from_a_constant_follows_it():
    with variant(Change.parse("index.text.bags:LEAD_WEIGHT=7")) as code:
        script = "from index.text import bags; print(bags._LEAD[0])"
        assert subprocess.check_output([sys.executable, "-c", script], cwd=code).strip() == b"7.0"
