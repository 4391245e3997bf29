import os
import subprocess
import sys
import time
from functools import partial

import pytest

from index.base.errors import SearcherError
from index.base.parallel import cores, in_parallel, warm_up

WORK = "import time; print('at work', flush=True); time.sleep(90)"


def test_results_come_in_order_from_other_processes():
    assert list(in_parallel(abs, range(0, -50, -1))) == list(range(50))
    assert os.getpid() not in in_parallel(eval, ["__import__('os').getpid()"] * 3)


def test_a_worker_that_dies_is_reported_and_replaced():
    with pytest.raises(SearcherError, match="a worker process was killed"):
        # Only one job kills, since a later one may already go to the new workers.
        list(in_parallel(eval, ["__import__('os')._exit(9)", "1", "2"]))
    assert list(in_parallel(abs, [-1, -2, -3])) == [1, 2, 3]


@pytest.mark.skipif(cores() < 2, reason="one core has none to spare")
def test_warming_up_is_done_by_a_worker_and_its_failure_spoils_nothing(tmp_path):
    warm_up(partial(int, "no number"))
    warm_up((tmp_path / "warm").touch)
    assert list(in_parallel(abs, [-1, -2, -3])) == [1, 2, 3]
    deadline = time.monotonic() + 60
    while not (tmp_path / "warm").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "start",
    [
        f"[*in_parallel(exec, [{WORK!r}] * 3)]",
        f"worker_pool(1, 90).submit(exec, {WORK!r}).result()",
    ],
    ids=["batch", "server"],
)
def test_busy_workers_do_not_outlive_a_killed_parent(start):
    command = [sys.executable, "-c", f"from index.base.parallel import *; {start}"]
    parent = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert parent.stdout.readline().startswith(b"at work")
    parent.kill()
    parent.communicate(timeout=60)  # the pipe closes only when no worker holds it
