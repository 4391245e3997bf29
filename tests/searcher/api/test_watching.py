"""`Index.watch` and `--watch` follow the sources as people and programs change them."""

import json
import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from index.base.errors import BusyError
from index.sync.changes import ChangeMonitor
from searcher import Document, Index, SearcherError
from tests.release.surface import ENVIRONMENT

PATIENCE = 45  # seconds: under the minute after which a rescan would hide a missed change


@pytest.fixture
def index():
    Path("notes").mkdir()
    Path("notes/comet.txt").write_text("Comets have tails of ice and dust.")
    with Index("notes/index") as index:
        index.update("notes")
        yield index


@contextmanager
def watched(index):
    """Watch in a thread, and give a function that returns the next report or error."""
    reports, stop = queue.Queue(), threading.Event()

    def follow():
        for outcomes in index.watch(stop=stop, on_error=reports.put):
            reports.put({Path(each.source).name: each.status for each in outcomes})

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield lambda: reports.get(timeout=PATIENCE)
    finally:
        stop.set()
        thread.join()


@pytest.mark.slow
def test_files_are_added_updated_and_removed(index):
    Path("notes/early.txt").write_text("Written before the watch began.")
    with watched(index) as report:
        assert report() == {"early.txt": "added"}
        Path("notes/a/b").mkdir(parents=True)
        Path("notes/a/b/bread.txt").write_text("Sourdough needs a starter.")
        assert report() == {"bread.txt": "added"}
        Path("notes/a/b/bread.txt").write_text("Rye makes a dense loaf.")
        assert report() == {"bread.txt": "updated"}
        assert index.search("rye")[0].id.endswith("bread.txt")
        Path("notes/a/b/broken.pdf").write_text("%PDF-1.4 and no more")
        assert report() == {"broken.pdf": "skipped"}
        Path("notes/a/b/bread.txt").unlink()
        assert report() == {"bread.txt": "removed"}


@pytest.mark.slow
def test_a_table_is_followed_each_time_it_is_replaced():
    Path("tickets.csv").write_text("id,text\n1,The printer jams\n")
    with Index() as index:
        index.update("tickets.csv")
        index.labels.set("1", "hardware")
        with watched(index) as report:
            assert report() == {}
            for text in "The printer smokes", "The printer burns":
                Path("new.tmp").write_text(f"id,text\n1,{text}\n")
                Path("new.tmp").replace("tickets.csv")
                assert report() == {"tickets.csv": "updated"}
                assert (index.get("1").text, index.get("1").label) == (text, "hardware")


@pytest.mark.slow
def test_a_missing_source_loses_nothing_and_is_followed_when_it_returns(index):
    shutil.copytree("notes", "drive", ignore=shutil.ignore_patterns("index"))
    index.update("drive")
    with watched(index) as report:
        report()
        Path("drive").rename("away")
        assert "is missing" in report().cause and len(index) == 2
        Path("away/bread.txt").write_text("Sourdough needs a starter.")
        Path("away").rename("drive")
        assert report()["bread.txt"] == "added"


def test_a_busy_index_is_tried_again_without_a_further_change(index, monkeypatch):
    answers = [[], BusyError("busy")]

    def update():
        if isinstance(answer := answers.pop(), BusyError):
            raise answer
        return answer

    monkeypatch.setattr(index, "update", update)
    monkeypatch.setattr("searcher.api.watching.BUSY_SECONDS", 0)
    with watched(index) as report:
        assert report() == {} and not answers


@pytest.mark.slow
def test_a_change_that_sends_no_notice_is_found_by_a_rescan(index, monkeypatch):
    monkeypatch.setattr("searcher.api.watching.RESCAN_SECONDS", 0.2)
    monkeypatch.setattr(ChangeMonitor, "_matters", lambda *_: False)
    with watched(index) as report:
        report()
        Path("notes/comet.txt").write_text("Comets orbit the Sun.")
        assert report() == {"comet.txt": "updated"}


@pytest.mark.parametrize(
    ("name", "matters"),
    [("a/b.txt", True), (".git/HEAD", False), ("a/~$b.docx", False), ("index/store", False)],
)
def test_hidden_files_and_the_index_itself_cause_no_update(tmp_path, name, matters):
    (source := tmp_path / ".vault").mkdir()
    monitor = ChangeMonitor([source], source / "index", threading.Event())
    assert monitor._matters(source / name) == matters


def test_an_index_without_files_has_nothing_to_watch():
    with Index() as index, pytest.raises(SearcherError, match="no file or folder to watch"):
        index.add([Document("a", "Comets have tails.")])
        index.watch()


@contextmanager
def started(*arguments):
    """Run a command, and check that Ctrl+C ends it cleanly."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "searcher", *arguments]
    with subprocess.Popen(command, env=ENVIRONMENT, preexec_fn=allow_ctrl_c, **pipes) as process:
        (watchdog := threading.Timer(2 * PATIENCE, process.kill)).start()
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            _, said = process.communicate()
            watchdog.cancel()
    assert process.returncode == 0 and "Traceback" not in said


def allow_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.


@pytest.mark.slow
def test_index_watches_a_folder_that_starts_empty():
    Path("inbox").mkdir()
    with started("index", "inbox", "--watch", "--json") as process:
        assert any("watching" in line for line in process.stderr)
        Path("inbox/bread.txt").write_text("Sourdough needs a starter.")
        assert json.loads(process.stdout.readline())["status"] == "added"


@pytest.mark.slow
def test_serve_answers_from_files_that_came_after_it_started(index):
    with started("serve", "--watch", "--port", "0", "--index", index.location) as process:
        address = process.stderr.readline().split()[2]
        Path("notes/bread.txt").write_text("Sourdough needs a starter.")
        assert process.stderr.readline() == "added notes/bread.txt\n"
        answer = httpx.post(f"{address}api/v1/search", json={"text": "sourdough"}, trust_env=False)
        assert "bread.txt" in answer.text
