"""Every label and rating that a release stored stays on the record that it was given to.

Ids may change between formats, so the records are known by their content.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from searcher import Index
from tests.release import surface
from tests.release.decisions import (
    DELETED_FILE,
    DELETED_ROW,
    decisions_in,
    undo_all_labels,
    upload,
    write_sources,
)
from tests.release.stored import RELEASES, load_into_opensearch, unpack

pytestmark = pytest.mark.slow

DELETED = [DELETED_FILE, DELETED_ROW]
HIDDEN_BY_CLUSTERS = {"R13": "delivery", "R14": "billing"}
since_format_2 = pytest.mark.parametrize("release", RELEASES[1:])


@pytest.fixture
def outputs(release, tmp_path):
    outputs = unpack(tmp_path, release, "decisions")
    for each in outputs["index"], outputs["opensearch"]:
        for state in each["decisions"], each["before deletion"], *each.get("after each undo", ()):
            uncover_source_labels(state)
    return outputs


def uncover_source_labels(state):
    """Applies the one intended change: a cluster's name no longer hides a source's label."""
    state["given labels"] = [x for x in state["given labels"] if x[0] not in HIDDEN_BY_CLUSTERS]
    for pair in state["labels in force"]:
        pair[1] = HIDDEN_BY_CLUSTERS.get(*pair)


@pytest.fixture(params=["in place", "moved", "opensearch"])
def opened(request, release, outputs):
    """Gives the release's index, ready for `update()`, and what the release read from it."""
    location, name = "index", "index"
    if request.param == "in place":
        pretend_it_was_made_here(outputs["root"])
    elif request.param == "opensearch":
        location = load_into_opensearch(request.getfixturevalue("opensearch_url")())
        name = "opensearch"
    with Index(location) as index:
        if request.param == "opensearch":
            index.move(f"{outputs['root']}/inputs", "inputs")
        elif (request.param, release) == ("moved", "format-1"):  # It did not record its place.
            index.update("inputs/library")
        yield index, outputs[name]


def pretend_it_was_made_here(root):
    """Rewrites the store's paths, so that the upgrade is tested without a move."""
    with closing(sqlite3.connect("index/searcher-index.sqlite")) as store, store:
        columns = store.execute(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table'"
        ).fetchall()
        for table, column in columns:
            store.execute(
                f'UPDATE "{table}" SET "{column}" = replace("{column}", ?, ?)'
                f""" WHERE typeof("{column}") = 'text'""",
                (root, str(Path.cwd())),
            )


def test_opening_keeps_each_decision_on_its_record(opened):
    index, expected = opened
    assert decisions_in(index) == expected["decisions"]
    assert index.info()["measure"] == expected["measure"]


def test_reading_the_same_sources_again_keeps_each_decision_on_its_record(opened):
    index, expected = opened
    write_sources(expected["sources"], without=DELETED)
    index.update()
    assert decisions_in(index) == expected["decisions"]
    assert index.info()["measure"] == expected["measure"]
    assert {each.status for each in index.update()} == {"unchanged"}


@pytest.mark.parametrize("updates_before", [0, 1])
def test_reordering_the_sources_keeps_each_decision_on_its_record(opened, updates_before):
    index, expected = opened
    for _ in range(updates_before):
        index.update()
    write_sources(expected["sources"], without=DELETED, reverse=True)
    index.update()
    assert decisions_in(index) == expected["decisions"]


def test_a_deleted_file_and_row_return_with_their_decisions(opened):
    index, expected = opened
    index.update()
    write_sources(expected["sources"])
    index.update()
    assert decisions_in(index) == expected["before deletion"]


@since_format_2
def test_labels_are_undone_change_by_change_after_an_update(opened):
    index, expected = opened
    index.update()
    assert undo_all_labels(index) == expected["after each undo"]


def test_uploading_the_same_files_again_keeps_each_decision_on_its_record(outputs):
    with surface.served("index") as api:
        upload(api)
    with Index("index") as index:
        assert decisions_in(index) == outputs["index"]["decisions"]


@since_format_2
@pytest.mark.parametrize("made_on", ["index", "opensearch"])
@pytest.mark.parametrize("restored_to", ["index", "opensearch"])
def test_a_backup_is_restored_whole(request, outputs, made_on, restored_to):
    expected, backup = outputs[made_on], Path(f"{made_on}-backup.sqlite")
    content = backup.read_bytes()
    location = "new" if restored_to == "index" else request.getfixturevalue("opensearch_url")()
    with Index(location) as index:
        index.restore(backup)
        assert decisions_in(index) == expected["decisions"]
        assert index.info()["measure"] == expected["measure"]
        if outputs["root"] in str(index.info()["sources"]):
            index.move(f"{outputs['root']}/inputs", "inputs")
        index.update()
        assert undo_all_labels(index) == expected["after each undo"]
    assert backup.read_bytes() == content
