"""Whatever happens to a writer or a file, the index opens whole or says what is wrong."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path, PureWindowsPath

import pytest

from index.base.files import ArrayFile
from index.base.progress import silently
from index.store.collection import Settings
from index.store.embedded import database, writer
from index.store.embedded.collection import EmbeddedCollection
from index.store.embedded.failures import STORE
from searcher import Document, Index, SearcherError
from tests.support import QUERY, example_documents, ids, write, write_records

OLD = {"comet": "A comet passed the Sun.", "bank": "The bank raised rates.", "goal": "A late goal."}
NEW = {"comet": "A comet passed the Sun.", "bank": "Whales sing.", "bee": "Bees make honey."}

# Forks a writer for each step, which dies without any clean-up before that step.
KILLER = """
import os, shutil, sys
from pathlib import Path
from index.store.embedded.database import Database
from searcher import Index
Index("warm-up").update("records.jsonl")
for doomed in range(1000):
    shutil.copytree("index", f"killed-{doomed}")
    if not os.fork():
        steps = iter(range(1000))
        def fatal(step):
            return lambda *a, **k: os._exit(9) if next(steps) == doomed else step(*a, **k)
        os.fsync, Path.replace, Path.unlink = map(fatal, (os.fsync, Path.replace, Path.unlink))
        run = Database.run
        Database.run = lambda s, sql, *a: (fatal(run) if sql == "COMMIT" else run)(s, sql, *a)
        Index(f"killed-{doomed}").update()
        os._exit(0)
    if not os.wait()[1]:
        break
"""


def save(texts):
    write_records("records.jsonl", [{"id": id, "text": text} for id, text in texts.items()])


def content(location):
    """Checked against the derived files too."""
    with Index(location) as index:
        texts = {document.id: document.text for document in index.documents()}
        assert all(ids(index.search(text, 1)) == [id] for id, text in texts.items())
        assert index.check() == []
        return texts


@pytest.fixture
def about_to_change():
    save(OLD)
    with Index("index") as index:
        index.update("records.jsonl")
    save(NEW)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_writer_killed_at_any_step_leaves_the_old_or_the_new(about_to_change):
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-P", "-c", KILLER], check=True, env=one_thread)
    found = []
    for folder in Path().glob("killed-*"):
        found.append(content(folder))
        Index(folder).update()
        assert content(folder) == NEW
    assert found.count(OLD) > 10
    assert found.count(NEW) > 1
    assert found.count(OLD) + found.count(NEW) == len(found)


def test_a_disk_that_fills_at_any_write_leaves_the_old(about_to_change, monkeypatch):
    derived = set(Path("index/derived").iterdir())
    for doomed in count():
        steps = count()

        def fsync(_, doomed=doomed, steps=steps):
            if next(steps) >= doomed:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            Index("index").update()
            break
        except SearcherError as error:
            assert "no space left" in str(error)
        assert content("index") == OLD
        assert set(Path("index/derived").iterdir()) == derived
    assert doomed > 3
    assert content("index") == NEW


def test_a_store_that_fills_up_leaves_the_old(about_to_change, monkeypatch):
    save(NEW | {"long": " ".join(map(str, range(50_000)))})
    begin = writer.EmbeddedWriter._begin

    def begin_without_room(self):
        self._store.run("PRAGMA max_page_count = 1")
        begin(self)

    with monkeypatch.context() as patch, pytest.raises(SearcherError, match="disk is full"):
        patch.setattr(writer.EmbeddedWriter, "_begin", begin_without_room)
        Index("index").update()
    assert content("index") == OLD


@pytest.mark.parametrize("harm", ["delete", "empty", "truncate", "overwrite"])
@pytest.mark.slow
def test_damage_to_any_derived_file_is_named_and_repaired(harm):
    with Index("sound") as index:
        index.add(example_documents())
        expected = index.search(QUERY)
    for path in Path("sound/derived").iterdir():
        shutil.rmtree("index", ignore_errors=True)
        victim, data = (
            Path(shutil.copytree("sound", "index"), "derived", path.name),
            path.read_bytes(),
        )
        victim.unlink()
        if harm != "delete":
            kept = {"empty": b"", "truncate": data[:-100], "overwrite": data[:-100] + b"\1" * 100}
            victim.write_bytes(kept[harm])
        with Index("index") as index:
            if harm != "overwrite":
                with pytest.raises(SearcherError, match="searcher rebuild"):
                    index.search(QUERY)
            assert path.name in index.check()[0]
            index.rebuild()
            assert index.search(QUERY) == expected


def change_store(statement):
    with closing(sqlite3.connect(Path("index", STORE), isolation_level=None)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE documents SET text = 'Other.' WHERE id = 'bank'", "text of 'bank' is not"),
        ("DELETE FROM documents WHERE id = 'bank'", "other documents than the store"),
        (
            "UPDATE settings SET value = "
            "json_set(value, '$.space.name', '../derived/' || json_extract(value, '$.space.name')) "
            "WHERE name = 'manifest'",
            "names a foreign file",
        ),
    ],
)
def test_check_finds_a_store_that_disagrees_with_the_derived_files(
    about_to_change, statement, fault
):
    change_store(statement)
    with Index("index") as index:
        assert fault in index.check()[0]
        index.rebuild()
        assert index.check() == []


@pytest.mark.parametrize("id", ["comet", "goal"])
def test_a_store_that_lacks_a_document_stops_a_search_and_index_repairs_it(
    about_to_change, id, caplog
):
    change_store(f"DELETE FROM documents WHERE id = '{id}'")
    with pytest.raises(SearcherError, match="searcher rebuild"):
        Index("index").search("A comet and a goal.")
    Index("index").update()
    assert content("index") == NEW
    assert "other documents than the store. Deriving the index again" in caplog.text


def test_a_stored_document_that_was_never_derived_is_not_taken_for_another(about_to_change):
    change_store("UPDATE documents SET number = 0 WHERE id = 'comet'")
    with pytest.raises(SearcherError, match="searcher rebuild"):
        Index("index").compare_pairs([("comet", "bank")])


def test_texts_are_compressed_and_the_store_shrinks_on_rebuild():
    documents = [Document(str(n), f"{n} {QUERY * 3}") for n in range(100)]
    with Index("index") as index:
        index.add(documents)
        size = Path("index", STORE).stat().st_size
        assert list(index.documents()) == documents
        index.remove(*map(str, range(1, 100)))
        index.rebuild()
        freed = size - Path("index", STORE).stat().st_size
        assert 100 * len(QUERY) / 3 < freed < sum(len(each.text) for each in documents) / 2


def test_a_damaged_text_is_never_passed_on():
    Index("index").add([Document("a", QUERY)])
    altered = "substr(text, 1, 99) || 'x' || substr(text, 101)"
    change_store(f"UPDATE documents SET text = CAST({altered} AS BLOB)")
    for attempt in Index("index").check, Index("index").rebuild, lambda: Index("index").get("a"):
        with pytest.raises(SearcherError, match="is damaged"):
            attempt()


def test_the_host_of_a_windows_share_is_part_of_the_path():
    uri = database._to_uri(PureWindowsPath(r"\\server\share\my index"))
    assert uri == "file:////server/share/my%20index"
    assert database._to_uri(PureWindowsPath(r"C:\index")) == "file:///C:/index"


def test_a_damaged_cache_is_not_believed():
    with Index("index") as index:
        index.add(example_documents())
        expected = index.classify(QUERY)
    files = list(Path("index/cache").glob("*.arrays"))
    assert files
    for cached in files:
        data = cached.read_bytes()
        body = len(data) - len(ArrayFile.read(cached).body)
        cached.write_bytes(data[:body].ljust(len(data), b"\0"))
    assert Index("index").classify(QUERY) == expected


def test_a_commit_sweeps_away_the_files_and_the_cache_that_it_outdates():
    with Index("index") as index:
        index.add(example_documents())
        index.classify(QUERY)
        outdated = set(Path("index").glob("*/*"))
        index.add([Document("bee", "Bees make honey.")])
    assert {path.parent.name for path in outdated} == {"cache", "derived"}
    assert not outdated & set(Path("index").glob("*/*"))


def test_a_damaged_manifest_is_repaired(about_to_change):
    change_store("UPDATE settings SET value = '{' WHERE name = 'manifest'")
    Index("index").rebuild()
    assert content("index") == OLD


def test_a_newer_format_is_refused_untouched(about_to_change):
    change_store("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in Path("index").rglob("*") if path.is_file()}
    for attempt in Index("index").update, Index("index").rebuild, Index("index").info:
        with pytest.raises(SearcherError, match=r"has format 99, .* Upgrade searcher"):
            attempt()
    assert {
        path: path.read_bytes() for path in Path("index").rglob("*") if path.is_file()
    } == before


def test_a_folder_that_is_not_an_index_is_left_alone():
    write("mine/notes.txt", "precious")
    with pytest.raises(SearcherError):
        Index("mine").add([Document("a", "text")])
    assert [path.name for path in Path("mine").iterdir()] == ["notes.txt"]


def test_a_slip_in_a_setting_leaves_no_index(about_to_change):
    with pytest.raises(SearcherError, match="no knowledge base"):
        Index("other").update("records.jsonl", kb="nowhere")
    assert not Path("other").exists()


def test_readers_work_during_a_write_and_a_second_writer_is_told(about_to_change):
    with EmbeddedCollection(Path("index")).writing(Settings(), silently) as writer:
        writer.delete("comet")
        assert content("index") == OLD
        with pytest.raises(SearcherError, match="another process is writing"):
            Index("index").update()
    assert "comet" not in content("index")


def test_an_interrupted_run_keeps_its_batches_and_resumes(monkeypatch):
    monkeypatch.setattr(writer, "BATCH_DOCUMENTS", 10)
    for document in example_documents():
        write(f"docs/{document.id}.txt", document.text)

    def interrupt(step, done, total):
        if step == "Reading files" and done == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index("index", progress=interrupt).update("docs")
    assert len(content("index")) == 20
    statuses = [outcome.status for outcome in Index("index").update()]
    assert statuses.count("added") == 20
    assert len(content("index")) == 40


def test_files_in_another_layout_are_derived_again(about_to_change, monkeypatch):
    before = set(Path("index/derived").iterdir())
    for module in "manifest", "segment_writer":
        monkeypatch.setattr(f"index.store.embedded.{module}.LAYOUT", -1)
    assert content("index") == OLD
    assert not before & set(Path("index/derived").iterdir())


def test_a_new_knowledge_base_derives_the_index_again(about_to_change, monkeypatch):
    before = set(Path("index/derived").iterdir())
    monkeypatch.setattr("index.analysis.analyser.DERIVATION", -1)
    assert content("index") == OLD
    assert Index("index").info()["fingerprint"].startswith("-1+")
    assert not before & set(Path("index/derived").iterdir())
