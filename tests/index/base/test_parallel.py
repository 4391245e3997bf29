import os
import subprocess
import sys

import pytest

from index.base.parallel import in_parallel

WORK = "import time; print('at work', flush=True); time.sleep(90)"


def test_results_come_in_order_from_other_processes():
    assert list(in_parallel(abs, range(0, -50, -1))) == list(range(50))
    assert os.getpid() not in in_parallel(eval, ["__import__('os').getpid()"] * 3)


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
