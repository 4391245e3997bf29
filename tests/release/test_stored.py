"""The indexes, models and knowledge bases that the releases stored open whole.

The scores of `learned` may improve, so only the direction of a model's effect is compared.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from searcher import Index, SearcherError, concepts
from tests.release.stored import as_recorded, load_into_opensearch
from tests.support import ids

pytestmark = pytest.mark.slow

STORE = "searcher-index.sqlite"


@pytest.fixture
def without_sources(outputs):
    """Deletes the sources, since an index that finds them in a new place changes its ids."""
    shutil.rmtree("inputs/documents")
    Path("inputs/records.csv").unlink()


@pytest.fixture(params=["index", "opensearch"])
def opened(request, outputs, without_sources):
    """The release's index on each backend, and what the release read from it."""
    location = "index"
    if request.param == "opensearch":
        location = load_into_opensearch(request.getfixturevalue("opensearch_url")())
    with Index(location) as index:
        yield index, outputs[request.param]


def scores(index, pairs, measure=None):
    return np.array([each.score for each in index.compare_pairs(pairs, measure=measure)])


def test_an_index_keeps_its_documents_ratings_and_settings(opened):
    index, expected = opened
    for found, recorded in [
        (index.documents(), expected["documents"]),
        (index.ratings(), expected["ratings"]),
    ]:
        assert [as_recorded(*pair) for pair in zip(found, recorded, strict=True)] == recorded
    assert index.get("cométe ☄").metadata["by"] == {"name": None}
    assert index.info().items() >= expected["info"].items()
    assert index.info().keys() >= set(expected["info keys"])


def test_an_index_takes_labels(opened):
    index, expected = opened
    assert (list(index.labels), index.labels.undo()) == ([], [])
    index.labels.set("long", "mine")
    assert ids(index.search("comets", where="label:mine")) == ["long"]
    index.labels.undo()
    assert index.info()["labels"] == expected["info"]["labels"]


def test_an_embedded_index_is_sound(outputs):
    with Index("index") as index:
        len(index)  # derives it again, if that is due
        assert index.check() == []


def test_an_index_searches_filters_and_classifies(opened):
    index, _ = opened
    query = Path("inputs/query.txt").read_text("utf-8")
    assert [hit.label for hit in index.search(query, 3)] == ["health"] * 3
    assert index.classify(query).label == "health"
    for where in "year:1986", "tags:dust", '"comet passed the sun"':
        assert ids(index.search("comets", where=where)) == ["cométe ☄"]
    (hit,) = index.search(index.get("long").text[3100:3600], 1, where="title:Long")
    assert hit.passage.page >= 2
    assert "removed" not in ids(index.search("Walrus tusks."))


@pytest.mark.parametrize("measure", ["cosine", "huang"])
def test_the_published_measures_score_as_they_did(opened, measure):
    index, expected = opened
    found = scores(index, expected["pairs"], measure)
    assert found == pytest.approx(expected["scores"][measure], abs=1e-3)


def test_the_adapted_default_still_steers_by_its_ratings(opened):
    index, expected = opened
    pairs = expected["pairs"][-2:]  # rated 1 and 0, against the shipped model's opinion
    raised, lowered = scores(index, pairs) - scores(index, pairs, "learned")
    assert raised > 0.02
    assert lowered < -0.01


def test_an_index_takes_changes_and_keeps_its_documents_when_a_source_is_missing(opened):
    index, expected = opened
    with pytest.raises(SearcherError, match="is missing"):
        index.update()
    assert len(index) == expected["info"]["documents"]
    assert sorted(index.remove(expected["info"]["sources"][1])) == ["angina-copy", "misfiled"]
    assert index.undo_rating().score == 0
    assert index.train(adapt=True, use=True).pairs > 10
    index.rebuild()
    assert len(index) == expected["info"]["documents"] - 2


def test_sources_keep_their_options_and_skipped_files(outputs, tmp_path):
    def moved(text):
        return text.replace(outputs["root"], str(tmp_path))

    with closing(sqlite3.connect(Path("index", STORE))) as store, store:
        for table, columns in {
            "sources": ["root", "source"],
            "files": ["id", "root", "skips"],
            "documents": ["id", "file", "path"],
        }.items():
            for column in columns:
                statement = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                store.execute(statement, (outputs["root"], str(tmp_path)))
    # Unpacked files have new times. Give the index their signatures, so that none is read again.
    with Index(shutil.copytree("index", "reread")) as index:
        index.rebuild()
        index.update()
        expected = sorted(moved(each["id"]) for each in outputs["index"]["documents"])
        assert sorted(each.id for each in index.documents()) == expected
    with closing(sqlite3.connect(Path("reread", STORE))) as store:
        signatures = store.execute("SELECT signature, id FROM files").fetchall()
    with closing(sqlite3.connect(Path("index", STORE))) as store, store:
        store.executemany("UPDATE files SET signature = ? WHERE id = ?", signatures)

    with Index("index") as index:
        found = {each.source: (each.status, each.reason) for each in index.update()}
    recorded = outputs["index"]["outcomes"]
    assert found == {moved(each["source"]): (each["status"], each["reason"]) for each in recorded}


def test_a_project_that_has_moved_since_is_found_by_naming_its_folder(outputs):
    expected = outputs["index"]
    with Index("index") as index:
        index.update("inputs/documents")
        moved = [
            each["id"].replace(outputs["root"], str(Path.cwd())) for each in expected["documents"]
        ]
        assert sorted(each.id for each in index.documents()) == sorted(moved)
        assert outputs["root"] not in str(index.ratings())
        assert index.check() == []


def test_a_backup_of_it_is_restored_whole(opened):
    index, expected = opened
    with Index("restored") as restored:
        restored.restore(index.backup("saved"))
        assert list(restored.documents()) == list(index.documents())
        assert restored.ratings() == index.ratings()
        assert restored.info().items() >= expected["info"].items()


def test_model_files_open(outputs, without_sources):
    pairs, expected = outputs["index"]["pairs"], outputs["models"]
    with Index("index") as index:
        assert scores(index, pairs, "huang.json") == pytest.approx(expected["huang.json"], abs=1e-3)
        for model in "learned.json", "adapted.json":
            assert np.corrcoef(scores(index, pairs, model), expected[model])[0, 1] > 0.9
        raised, _ = scores(index, pairs[-2:], "adapted.json") - scores(index, pairs[-2:], "learned")
        assert raised > 0.02


def test_a_knowledge_base_moves_with_its_index(outputs):
    Path("old").mkdir()
    with Index("old/index") as index:
        index.update("inputs/documents", kb=shutil.move("kb", "old"))
    for old, new in ("old", "new"), ("new", "newer"):
        with Index(Path(old).rename(new) / "index") as index:
            assert index.info()["knowledge"] == str(Path(new, "kb").resolve())
            assert {outcome.status for outcome in index.update()} <= {"unchanged", "skipped"}


def test_a_knowledge_base_links_and_scores_as_it_did(outputs):
    query, expected = Path("inputs/query.txt").read_text("utf-8"), outputs["kb"]
    mentions = zip(concepts(query, kb="kb"), expected["mentions"], strict=True)
    assert [as_recorded(*pair) for pair in mentions] == expected["mentions"]
    with Index() as index:
        index.update("inputs/documents", kb="kb")
        assert index.search(query, 1)[0].label == "health"
        for measure, recorded in expected["scores"].items():
            found = [hit.score for hit in index.search(query, 5, measure=measure)]
            assert found == pytest.approx(recorded, abs=1e-3)
