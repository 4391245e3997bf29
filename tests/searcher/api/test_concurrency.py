"""Among a user's own files, threads and processes, and under Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from index.store.embedded import lock
from searcher import Document, Index, SearcherError
from tests.support import example_documents, write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and process groups")
PARALLEL = "from index.base.parallel import in_parallel, worker_pool\n"


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], **pipes, **options)


def output_of(*arguments):
    with start(*arguments) as process:
        try:
            return process.communicate(timeout=90)
        finally:
            process.kill()


@pytest.mark.parametrize(
    "arguments",
    [
        ["-P", "-c", f"{PARALLEL}print(*in_parallel(abs, [1, 2, 3]))"],
        ["-P", "-c", f"{PARALLEL}print(worker_pool(1, 9).submit(abs, 1).result())"],
        ["-m", "searcher", "--version"],
    ],
    ids=["batch", "server", "module"],
)
@pytest.mark.slow
def test_no_file_in_the_working_folder_is_run(arguments):
    for name in "random", "signal", "pickle", "numpy", "loky", "index":
        write(f"{name}.py", f"open('ran-{name}', 'w')")
    out, err = output_of(*arguments)
    assert (bool(out), err, [*Path().glob("ran-*")]) == (True, "", [])


@posix_only
@pytest.mark.parametrize(
    "pool",
    [
        "get_context('fork').Pool(1)",
        "[*work(0), ProcessPoolExecutor(1, get_context('fork'))][-1]",
    ],
    ids=["daemon", "forked after workers were started"],
)
@pytest.mark.slow
def test_work_is_done_inside_a_users_own_pool(pool):
    script = f"""{PARALLEL}
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
def work(_): return list(in_parallel(abs, [-1, -2, -3, -4]))
with {pool} as pool: print(*pool.map(work, [0]))
"""
    assert output_of("-c", script)[0] == "[1, 2, 3, 4]\n"


@posix_only
@pytest.mark.parametrize("seconds", [0, 0.05, 1.5], ids=["starting", "importing", "working"])
@pytest.mark.slow
def test_ctrl_c_stops_the_workers_at_once_and_in_silence(seconds):
    script = f"""{PARALLEL}
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
def jobs():
    yield from [600] * 3
    print(flush=True)
    yield from [600] * 99
try: [*in_parallel(time.sleep, jobs())]
except KeyboardInterrupt: print('stopped')
"""
    with start("-c", script, start_new_session=True) as process:
        try:
            process.stdout.readline()
            time.sleep(seconds)
            os.killpg(process.pid, signal.SIGINT)
            assert process.communicate(timeout=60) == ("stopped\n", "")
        finally:
            process.kill()


def test_a_thread_waits_for_another_however_long_it_writes(monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.01)

    def add(id):
        index.add(time.sleep(0.2) or Document(id, "A comet passed.") for _ in range(1))

    with Index() as index, ThreadPoolExecutor(3) as threads:
        list(threads.map(add, "abc"))
        assert len(index) == 3


def test_a_process_that_writes_without_pause_lets_another_in(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 2)
    script = """
import pathlib, time
from index.store.embedded.lock import writer_lock
while True:
    with writer_lock(pathlib.Path()): print(flush=True); time.sleep(0.3)
"""
    with start("-c", script) as process:
        try:
            for _ in range(3):
                assert process.stdout.readline()
                time.sleep(0.1)  # so that it has the lock again
                with lock.writer_lock(tmp_path):
                    pass
        finally:
            process.kill()


def test_a_long_write_of_another_process_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.01)
    told = pytest.raises(SearcherError, match="another process")
    with FileLock(lock.LOCK), FileLock(lock.TURNSTILE), told, lock.writer_lock(tmp_path):
        pass


@pytest.mark.parametrize("top", [1, 11], ids=["from the graph", "by searches"])
@pytest.mark.slow
def test_a_batch_leaves_out_a_document_that_is_removed_meanwhile(top, monkeypatch):
    monkeypatch.setattr("searcher.search.engine.QUERIES_PER_SNAPSHOT", 5)
    with Index() as index:
        index.add(example_documents())
        *kept, last = sorted(document.id for document in index.documents())
        answers = index.related_many(top=top)
        first, _ = next(answers)
        index.remove(last)
        assert [first, *dict(answers)] == kept


def test_a_batch_on_opensearch_outlives_a_removal_in_mid_query(opensearch_url, monkeypatch):
    from index.store.opensearch.snapshot import OpenSearchSnapshot

    index, batch, doomed = Index(opensearch_url()), OpenSearchSnapshot.batch, ["a"]
    index.add(Document(id, f"A comet passed {id}.") for id in "abc")

    def late_batch(snapshot, doc_ids):
        while doomed:
            index.remove(doomed.pop())
        return batch(snapshot, doc_ids)

    monkeypatch.setattr(OpenSearchSnapshot, "batch", late_batch)
    assert list(dict(index.related_many())) == ["b", "c"]
