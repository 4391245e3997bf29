"""Bytes that change inside an index give a result or the advice to mend it, and nothing else."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from index.analysis import fit
from index.base.files import ArrayFile
from index.store.embedded import segment_writer
from index.store.embedded.database import PAGE_BYTES, Database
from index.store.embedded.failures import STORE
from searcher import Document, Index, SearcherError
from tests.support import QUERY, example_documents, news

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
NEW = Document("bee", "Bees make honey.")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder, some = tmp_path_factory.mktemp("damage") / "sound", example_documents()[::6]
    with Index(folder) as index:
        index.add([*some, Document("copy", some[0].text), Document("long", " ".join(news()[:9]))])
    return folder


def copy_with_damage(sound, suffix, name, harm):
    """Copy the index to `index`, and let `harm` change one of its arrays in place."""
    shutil.rmtree("index", ignore_errors=True)
    (path,) = Path(shutil.copytree(sound, "index")).glob(f"derived/*{suffix}")
    array = ArrayFile._load(path, lambda file: bytearray(file.read()))
    harm(array[name])
    path.write_bytes(array.body.obj)


def fill(array):
    array.reshape(-1).view(np.uint8)[:] = 255


def read_everything(index):
    yield lambda: index.search(QUERY, 2)
    yield lambda: index.search(QUERY, 2, where="label:space OR bank")
    yield lambda: list(index.related_many(top=2))
    yield index.duplicates


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".segment", ".projection", ".space"])
def test_noise_in_any_array_gives_a_result_or_the_advice_to_rebuild(sound, suffix):
    def add_noise(array):
        if len(own := array.reshape(-1).view(np.uint8)):
            own[random.integers(len(own), size=9)] = random.integers(256, size=9)

    random, (path,) = np.random.default_rng(0), sound.glob(f"derived/*{suffix}")
    for name in ArrayFile.read(path).arrays:
        copy_with_damage(sound, suffix, name, add_noise)
        with Index("index") as index:
            for read in read_everything(index):
                try:
                    read()
                except SearcherError as error:
                    assert "searcher rebuild" in str(error), name


@pytest.mark.parametrize(
    "command",
    [["search", "--text", "a comet", "--explain"], ["related", "--all"], ["cluster"]],
    ids=lambda command: command[0],
)
def test_a_command_names_the_damaged_file_and_the_remedy(sound, run, command):
    copy_with_damage(sound, ".segment", "words.headers", fill)
    ran = run(*command, "--index", "index")
    assert ran.failed_with(".segment is damaged") and "searcher rebuild" in ran.err


def test_a_fault_of_ours_is_not_blamed_on_sound_files(sound):
    with Index(sound) as index, pytest.raises(IndexError), index._collection.snapshot():
        raise IndexError


@pytest.mark.parametrize(("place", "value"), [(0, -1), (1, 0), (1, 2**30), (-1, 2**30)])
def test_damaged_rows_are_refused_before_any_memory_is_taken_for_them(sound, place, value):
    copy_with_damage(sound, ".segment", "offsets", lambda offsets: offsets.put(place, value))
    with Index("index") as index, pytest.raises(SearcherError, match="searcher rebuild"):
        len(index)


@pytest.mark.parametrize(
    ("suffix", "name", "refits"),
    [
        (".segment", "pieces.offsets", True),
        (".segment", "vectors.subwords", True),
        (".segment", "languages", False),
        (".space", "centre.collection", False),
    ],
)
def test_a_writer_derives_nothing_from_a_damaged_file(
    sound, monkeypatch, caplog, suffix, name, refits
):
    monkeypatch.setattr(segment_writer, "SMALL_SEGMENT", 0)  # A merge would find the damage.
    monkeypatch.setattr(fit, "ALWAYS_REFIT", 300 * refits)
    copy_with_damage(sound, suffix, name, fill)
    with Index("index") as index:
        index.labels.set("long", "kept")
        index.add([NEW])
        assert index.check() == [] and "Deriving the index again" in caplog.text
        assert index.search("honey")[0].id == "bee" and index.get("long").label == "kept"
        assert len(index) == len(Index(sound)) + 1


def test_a_store_whose_schema_is_no_longer_text_is_named(sound):
    path = Path(shutil.copytree(sound, "index"), STORE)
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE sources", b"CREATE TA\xe3LE sources"))
    for attempt in Index("index").info, Index("index").check, Index("index").rebuild:
        with pytest.raises(SearcherError, match="searcher restore"):
            attempt()


def test_damage_that_only_a_rewrite_of_the_store_meets_is_named(sound):
    path = Path(shutil.copytree(sound, "index"), STORE)
    with closing(Database(path.parent)) as store:
        page = store.value("SELECT rootpage FROM sqlite_master WHERE name = 'documents'")
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(bytes(100))
    with closing(Database(path.parent)) as store, pytest.raises(SearcherError, match="restore"):
        store.shrink()
