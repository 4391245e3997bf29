import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from index.base.parallel import on_one_thread
from rerank.learned import evidence


def counts():
    return {pool["num_threads"] for pool in threadpool_info()}


@pytest.fixture
def two_threads(examples):
    """After the examples are indexed, which loads every pool."""
    with threadpool_limits(2):
        yield


def test_overlapping_callers_leave_the_count_as_it_was(two_threads):
    first, second = on_one_thread(), on_one_thread()
    first.__enter__()
    second.__enter__()
    assert counts() == {1}
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert counts() == {2}


def test_threads_may_take_turns_to_lower_it():
    script = """
import numpy, threading, threadpoolctl
from index.base.parallel import on_one_thread
show = on_one_thread()(lambda: print(threadpoolctl.threadpool_info()[0]["num_threads"]))
show()
(thread := threading.Thread(target=show)).start()
thread.join()
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    said = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert said.split() == [b"1", b"1"]


def test_a_search_scores_on_one_thread(two_threads, examples, monkeypatch):
    seen, alignments = set(), evidence.alignments
    monkeypatch.setattr(evidence, "alignments", lambda *a: seen.update(counts()) or alignments(*a))
    examples.search("chest pain and the heart")
    assert (seen, counts()) == ({1}, {2})


def test_false_alarms_of_products_are_silenced_in_our_modules_alone():
    script = """
import index.base.arrays, warnings
for module in "rerank.learned.alignment", "indexer":
    warnings.warn_explicit("invalid value encountered in matmul", RuntimeWarning, module, 1, module)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert [line.split(":")[0] for line in said.splitlines()] == ["indexer"]
