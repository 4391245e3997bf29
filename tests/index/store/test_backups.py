"""A backup holds everything, on either backend, and restoring one loses nothing."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from index.base.progress import silently
from index.store.collection import Settings
from index.store.embedded.failures import STORE
from searcher import Document, Index, SearcherError
from tests.support import QUERY, example_documents, ids, write

EXAMPLES = example_documents()[::5]


def fill(index):
    for document in EXAMPLES:
        write(f"docs/{document.label}/{document.id}.txt", document.text)
    write("docs/left-out.log", "Not a document.")
    index.update("docs", exclude="*.log", language="en")
    index.add([Document("note", "Statins lower cholesterol.", metadata={"year": 2020})])
    first, second, *_ = sorted(document.id for document in index.documents())
    index.judge(first, second, 0.25)
    index.rate(Document("", QUERY), "note", 1)
    index.labels.set("note", "drugs")
    index.labels.set(["note", first], "health")
    index.train(adapt=True, use=True)


def content(index):
    facts = index.info()
    return (
        sorted(index.documents(), key=lambda document: document.id),
        index.ratings(),
        list(index.labels),
        [facts[name] for name in ("sources", "measure", "language", "labels")],
        ids(index.search(QUERY, 2)),
    )


@pytest.fixture
def index():
    with Index("index") as opened:
        fill(opened)
        yield opened


@pytest.mark.parametrize("target", ["embedded", "opensearch"])
def test_a_restored_index_has_everything_and_follows_its_folders(on_each_backend, target, request):
    fill(on_each_backend)
    on_each_backend.backup("saved")
    location = "new" if target == "embedded" else request.getfixturevalue("opensearch_url")()
    with Index(location) as restored:
        assert restored.restore("saved") is None
        assert content(restored) == content(on_each_backend)
        assert {outcome.status for outcome in restored.update()} == {"unchanged"}
        next(Path("docs").glob("*/*.txt")).unlink()
        assert [outcome.status for outcome in restored.update()].count("removed") == 1
        restored.labels.undo()
        assert restored.get("note").label == "drugs"


def test_a_cluster_keeps_the_index_that_it_has(index, opensearch_url):
    with Index(opensearch_url()) as remote:
        remote.add([Document("a", "A comet.")])
        with pytest.raises(SearcherError, match="Restore under a new name"):
            remote.restore(index.backup("saved"))
        assert len(remote) == 1


def test_a_backup_beside_a_writer_holds_the_last_commit(index):
    before = content(index)
    with index._collection.writing(Settings(), silently) as writer:
        writer.delete("note")
        Index("index").backup("saved")
    with Index("new") as restored:
        restored.restore("saved")
        assert content(restored) == before


def test_an_open_index_sees_a_restore_and_what_it_held_is_kept(index, run):
    Path("vault").mkdir()
    earlier = content(index)
    assert run("backup", "vault", "--index", "index").code == 0
    index.remove("note")
    index.undo_rating()
    later = content(index)
    (row,) = run("restore", "vault", "--index", "index", "--json").rows
    assert (content(index), index.check()) == (earlier, [])
    index.restore(row["replaced"])
    assert content(index) == later


def test_a_restore_that_is_cut_off_changes_nothing(index):
    index.backup("saved")
    index.remove("note")
    before = content(index)

    def interrupt(step, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index("index", progress=interrupt).restore("saved")
    assert content(index) == before


def damage(path):
    data = Path(path).read_bytes()
    middle = len(data) // 2 // 4096 * 4096
    Path(path).write_bytes(data[:middle] + b"\xff" * 4096 + data[middle + 4096 :])


@pytest.mark.parametrize("harm", [damage, Path.unlink, lambda path: path.write_bytes(b"")])
def test_nothing_succeeds_on_a_damaged_store_but_a_restore(index, run, harm):
    before, saved = content(index), index.backup("saved").read_bytes()
    index.close()
    harm(Path("index", STORE))
    for command in ["index"], ["rebuild"], ["check"], ["backup", "saved"]:
        ran = run(*command, "--index", "index")
        assert ran.failed_with("searcher restore") or ran.failed_with("no index"), command
    assert Path("saved").read_bytes() == saved
    index.restore("saved")
    assert (content(index), index.check()) == (before, [])


def test_only_a_backup_is_replaced_or_restored(index):
    before = content(index)
    damage(shutil.copy(index.backup("saved"), "damaged"))
    index.backup("saved")
    for path in write("thesis.txt", "Precious. " * 50), Path("index", STORE):
        with pytest.raises(SearcherError, match="is not a backup"):
            index.backup(path)
    with pytest.raises(SearcherError, match="no folder"):
        index.backup("nowhere/saved")
    for path in "thesis.txt", "damaged", write("empty", ""), "docs", "nothing":
        for target in index, Index("new"):
            with pytest.raises(SearcherError, match="that `searcher backup` wrote"):
                target.restore(path)
    with pytest.raises(SearcherError, match="other than an index"):
        Index("docs").restore("saved")
    assert (content(index), Path("new").exists()) == (before, False)


def test_the_store_alone_holds_the_latest_rating_while_it_is_open(index):
    index.judge(*ids(index.search(QUERY, 2)), 0.5)
    Path("copy").mkdir()
    shutil.copy(Path("index", STORE), "copy")
    assert Index("copy").ratings() == index.ratings()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_a_server_that_is_told_to_stop_closes_the_store(index, name):
    first, second, *_ = ids(index.search(QUERY))
    index.close()
    command = [sys.executable, "-m", "searcher", "serve", "--index", "index", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    def heed():  # under nohup, the server rightly goes on ignoring SIGHUP
        signal.signal(getattr(signal, name), signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=heed, **pipes) as server:
        try:
            words = server.stdout.readline().decode().split()
            address = next(word for word in words if word.startswith("http://"))
            rating = {"id_a": first, "id_b": second, "score": 1}
            httpx.post(f"{address}api/v1/ratings", json=rating, trust_env=False).raise_for_status()
        finally:
            server.send_signal(getattr(signal, name))
    assert (server.returncode, list(Path("index").glob(f"{STORE}-*"))) == (0, [])
    assert index.ratings()[-1].score == 1
