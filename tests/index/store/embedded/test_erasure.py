"""A deleted document leaves nothing in the index's folder."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.base.disk_cache import DiskCache
from index.base.files import ArrayFile
from index.retrieval.segments.segment import Segment
from index.store.embedded.collection import EmbeddedCollection
from index.store.embedded.failures import STORE
from searcher import Document, Index
from tests.index.analysis.encoder.tiny_models import write_model
from tests.support import example_documents, news, write, write_records

SECRET = "The zqxdoor code of the zqxdoor vault is zqx4711"


def files_with_secret():
    files = filter(Path.is_file, Path("index").rglob("*"))
    return [file.name for file in files if b"zqx" in file.read_bytes().lower()]


def write_sources(*secret_rows):
    rows = [{"id": each.id, "text": each.text} for each in example_documents()[:12]]
    write_records("docs/rows.jsonl", [*rows, *secret_rows])


ROW = {"id": "row", "title": "Zqxtitle", "text": SECRET, "patient": "Zqxsmith"}
NOTE = f"---\npatient: Zqxsmith\n---\n{SECRET}\n"


@pytest.mark.parametrize("way", ["remove", "delete", "edit"])
@pytest.mark.slow
def test_titles_fields_and_text_leave_the_disk_while_the_index_is_open(way):
    write_sources(ROW)
    note = write("docs/note.md", NOTE)
    with Index("index") as index:
        index.update("docs")
        index.search(SECRET, explain=True)
        assert files_with_secret()
        if way == "remove":
            index.remove(*[each.id for each in index.documents() if "zqx" in each.text])
        elif way == "delete":
            write_sources()
            note.unlink()
        else:
            write_sources({"id": "row", "text": "Nothing to see."})
            write(note, "Nothing to see here either.")
        index.update()
        assert (files_with_secret(), index.check()) == ([], [])


def test_the_last_reader_of_a_deleted_document_erases_it():
    with Index("index") as index, closing(EmbeddedCollection(Path("index"))) as reader:
        index.add([*example_documents()[:12], Document("note", SECRET, "Zqxtitle")])
        with reader.snapshot() as snapshot:
            index.remove("note")
            assert SECRET in snapshot.texts()
            snapshot.cached("words", lambda: {"words": np.frombuffer(b"zqx", np.uint8)})
        assert files_with_secret() == []


def test_a_stray_copy_of_a_row_goes_with_the_row():
    with Index("index") as index:
        index.add([*example_documents()[:12], Document("note", SECRET)])
    with closing(sqlite3.connect(Path("index", STORE))) as store:  # as when SQLite moves a row
        store.executescript(
            f"PRAGMA secure_delete = OFF; CREATE TABLE moved AS SELECT '{SECRET * 9_000}';"
            "DROP TABLE moved"
        )
    with Index("index") as index:
        index.remove("note")
        assert files_with_secret() == []


def test_a_deletion_without_a_new_fit_keeps_the_other_projections():
    with Index("index") as index, closing(EmbeddedCollection(Path("index"))) as reader:
        index.add(Document(str(at), text[:300]) for at, text in enumerate([*news(), *news()[:9]]))
        (old,) = reader._latest_generation().segments.parts
        index.remove("7")
        (new,) = reader._latest_generation().segments.parts
    assert np.array_equal(new.binary_codes, np.delete(old.binary_codes, 7, axis=1))
    assert np.array_equal(new.summaries, np.delete(old.summaries, 7, axis=0))
    for space, vectors in old.vectors.items():
        rows = np.arange(len(old.summaries))
        kept = vectors.take(np.delete(rows, 7), 0)
        assert np.array_equal(new.vectors[space].take(rows[:-1], 0), kept)


def test_the_parsed_text_of_a_removed_file_leaves_the_cache():
    write("docs/a.txt", "Bees make honey.")
    Path("docs/note.rtf").write_text(r"{\rtf1 " + SECRET + "}")
    with Index("index") as index, closing(DiskCache(Path("index/cache/texts.sqlite"))) as cache:
        index.update("docs")
        assert len(cache._opened()) == 1
        index.remove("docs/note.rtf")
        Path("docs/note.rtf").touch()
        index.update()
        assert len(cache._opened()) == 0


def test_the_vector_of_a_removed_document_leaves_the_encoders_cache():
    with Index("index") as index:
        index.add([Document(text, text) for text in ("comet ice", "sun comet", "ice sun tail")])
        index.update(encoder=str(write_model("model")))
        with closing(DiskCache(next(Path("index/cache").glob("encoder-*")))) as cache:
            assert len(cache._opened()) == 3
            index.remove("sun comet")
            assert len(cache._opened()) == 2


@pytest.fixture(scope="module")
def segment(tmp_path_factory):
    folder, stories = tmp_path_factory.mktemp("index"), news()
    texts = [*stories[:6], "\n\n".join(stories[6:12]), "...", "\n\n".join(stories[12:20])]
    with Index(folder) as index:
        index.add(
            Document(f"{at}-é", text, f"Title{at % 4}", metadata={"kind": at % 2})
            for at, text in enumerate(texts)
        )
    with closing(EmbeddedCollection(folder)) as collection:
        return collection._latest_generation().segments.parts[0].segment


@settings(max_examples=30, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_selection_holds_what_a_fresh_segment_does_and_no_more(segment, tmp_path_factory, data):
    flags = st.lists(st.booleans(), min_size=len(segment), max_size=len(segment))
    kept, folder = np.array(data.draw(flags.filter(any))), tmp_path_factory.mktemp("segments")
    segment.write_selection(kept, folder / "quick")
    checksum = segment.contents(kept.nonzero()[0]).write(folder / "plain")
    quick, plain = (ArrayFile.open(folder / name) for name in ("quick", "plain"))
    assert Segment(quick).contents(np.arange(kept.sum())).write(folder / "again") == checksum
    for name, array in plain.arrays.items():
        part = name.rpartition(".")[2]
        if part in ("table", "values"):
            assert {*quick[name].tolist(), 0} == {*array.tolist(), 0}, name
        elif part in vars(segment.postings["words"]):
            assert np.array_equal(quick[name], array), name
