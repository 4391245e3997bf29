"""A backup replaces only its own index's backup, leaves no copy behind, and is private."""

import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from index.base.scratch import draft_folder
from index.store.embedded.failures import STORE
from searcher import Document, Index, SearcherError
from tests.support import write

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and modes")


def make(location, id="a"):
    with Index(location) as index:
        index.add([Document(id, "Thesis notes on coral reefs.")])
    return location


def back_up(location, path="saved"):
    with Index(location) as index:
        return index.backup(path)


def assert_refused(location):
    before = Path("saved").read_bytes()
    with pytest.raises(SearcherError, match="backup of another index"):
        back_up(location)
    assert Path("saved").read_bytes() == before


def as_format_2(*files):
    for file in files:
        with closing(sqlite3.connect(file, isolation_level=None)) as store:
            store.execute("DELETE FROM settings WHERE name IN ('identity', 'backup of')")


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_another_index_a_copy_and_a_new_index_in_its_place_are_refused():
    back_up(make("index"))
    assert_refused(make("other"))
    assert_refused(shutil.copytree("index", "copy"))
    shutil.rmtree("index")
    assert_refused(make("index"))


def test_an_index_in_a_cluster_replaces_its_own_backup_alone(opensearch_url):
    location = make(opensearch_url())
    back_up(location)
    back_up(location)
    assert_refused(make(opensearch_url()))
    assert_refused(make("index"))


def test_an_index_replaces_its_backup_after_a_move_and_after_a_restore():
    back_up(make("index"))
    Path("index").rename("moved")
    back_up(make("moved", "b"))
    shutil.rmtree("moved")
    with Index("restored") as index:
        index.restore("saved")
    back_up(make("restored", "c"))
    with Index("last") as index:
        index.restore("saved")
        assert len(index) == 3


def test_a_backup_of_format_2_is_replaced_by_its_own_index_alone():
    back_up(make("index"))
    as_format_2("saved", Path("index", STORE), Path(make("other"), STORE))
    assert_refused("other")
    assert_refused(make("new"))
    assert back_up("index") == Path("saved")


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_backup_leaves_no_copy(name):
    Path("safe").mkdir()
    program = (
        "import signal, searcher; from index.store.embedded import backups;"
        f"backups._verify = lambda _: signal.raise_signal(signal.{name});"
        f"searcher.Index({make('index')!r}).backup('safe/monday')"
    )
    ran = subprocess.run([sys.executable, "-c", program], check=False)
    assert ran.returncode == -getattr(signal, name)
    assert [mode_of(left) for left in Path("safe").iterdir()] == [0o700] * (name == "SIGKILL")
    write("safe/tuesday.0123456789ab.tmp", "The draft of an earlier release.")
    assert [back_up("index", "safe/tuesday")] == list(Path("safe").iterdir())


def test_the_draft_of_a_running_backup_is_left_alone():
    with draft_folder(Path()) as folder:
        draft = write(folder / "draft", "Half done.")
        back_up(make("index"))
        assert draft.exists()


@posix
def test_an_index_and_its_backups_are_private_until_they_are_shared():
    with Index(make("index")) as index:
        kept = index.restore(index.backup("saved"))
    assert [mode_of(each) for each in ("index", "saved", kept)] == [0o700, 0o600, 0o600]
    assert "*" in Path("index/.gitignore").read_text().splitlines()
    Path("index").chmod(0o755)
    Path("saved").chmod(0o640)
    back_up(make("index", "b"))
    assert (mode_of("index"), mode_of("saved")) == (0o755, 0o640)


@posix
@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o750, 0o750), (0o2775, 0o2775)])
def test_an_older_index_becomes_private_unless_its_mode_was_chosen(before, after):
    Path(make("index"), ".gitignore").unlink()
    Path("index").chmod(before)
    assert mode_of(make("index", "b")) == after
    assert Path("index/.gitignore").exists()
