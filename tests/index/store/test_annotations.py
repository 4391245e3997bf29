"""The rules about annotations hold on every backend."""

from contextlib import closing

import pytest

from index.base.errors import SearcherError
from index.base.progress import silently
from index.store.collection import Filter, Label, QueryRating, Rating, Settings
from index.store.locations import open_collection
from index.store.opensearch import annotations as remote
from index.text.documents import Document


@pytest.fixture
def new_location(request, tmp_path):
    def make(backend):
        if backend == "embedded":
            return str(tmp_path / f"index-{len([*tmp_path.iterdir()])}")
        return request.getfixturevalue("opensearch_url")()

    return make


@pytest.fixture(params=["embedded", "opensearch"])
def collection(request, new_location):
    with closing(open_collection(new_location(request.param))) as opened:
        with opened.writing(Settings(), silently) as writer:
            for id in "abc":
                writer.put(Document(id, f"The comet {id} passed the Sun."), "")
        yield opened


def rename(collection, new_ids):
    with collection.writing(Settings(), silently) as writer:
        writer.rename_annotations(new_ids)


def test_labels_come_back_in_the_order_given_and_are_undone_by_change(collection, monkeypatch):
    monkeypatch.setattr(remote, "LABELS_PER_RECORD", 2)
    annotations = collection.annotations
    changes = [[Label("c", "x")], [Label(id, "y") for id in "abc"], [Label("a", None)]]
    for labels in changes:
        annotations.add_labels(labels[::-1])
    annotations.add_labels([])
    numbered = annotations.label_changes()
    assert [*numbered.values()] == changes
    assert [*numbered] == sorted(numbered)
    assert annotations.label_log()["a"] == [Label("a", "y"), Label("a", None)]
    assert [annotations.undo_labels() for _ in range(4)] == [*changes[::-1], []]


def test_several_changes_are_stored_in_order_and_any_one_can_be_undone(collection):
    annotations, changes = collection.annotations, [[Label(id, "x")] for id in "cab"]
    annotations.add_labels(*changes)
    assert [*annotations.label_changes().values()] == changes
    assert annotations.undo_labels(lambda labels: labels[0].id != "b") == [Label("a", "x")]
    assert annotations.undo_labels(lambda labels: False) == []
    assert [*annotations.label_changes().values()] == [changes[0], changes[2]]


def test_nothing_is_stored_if_a_document_has_gone(collection):
    annotations, kept = collection.annotations, Rating("a", "b", 1)
    annotations.add_ratings([kept])
    with pytest.raises(SearcherError, match="'gone' was renamed or removed"):
        annotations.add_labels([Label("a", "x"), Label("gone", "x")])
    with pytest.raises(SearcherError, match="'gone' was renamed or removed"):
        annotations.add_ratings([Rating("a", "gone", 1)], required=["a", "gone"])
    with pytest.raises(SearcherError, match="'gone' was renamed or removed"):
        annotations.replace_ratings("a", "b", [Rating("a", "gone", 1)])
    assert (annotations.label_changes(), annotations.ratings()) == ({}, [kept])


def test_replacing_a_pair_drops_its_ratings_in_either_order(collection):
    annotations, other, new = collection.annotations, Rating("a", "c", 1), Rating("a", "b", 0.5)
    annotations.add_ratings([Rating("a", "b", 0), other, Rating("b", "a", 1)])
    annotations.replace_ratings("a", "b", [new])
    assert annotations.ratings() == [other, new]
    assert [annotations.undo_rating() for _ in range(3)] == [new, other, None]


def test_a_query_text_goes_with_its_last_rating(collection):
    annotations = collection.annotations
    first, second = (QueryRating("q", id, 1, "comets") for id in "ab")
    annotations.add_ratings([first, second])
    assert annotations.undo_rating() == second
    assert annotations.ratings() == [first]
    annotations.replace_ratings("q", "a", [])
    annotations.add_ratings([Rating("q", "a", 1)])  # it would pick up a text that was left behind
    assert annotations.ratings() == [Rating("q", "a", 1)]


def test_ids_may_swap_and_a_moved_label_wins_within_its_change(collection):
    annotations = collection.annotations
    annotations.add_ratings([Rating("a", "b", 1), QueryRating("q", "a", 0, "comets")])
    annotations.add_labels([Label("a", "x"), Label("b", "y"), Label("c", "z")])
    rename(collection, {"a": "b", "b": "a"})
    assert annotations.ratings() == [Rating("b", "a", 1), QueryRating("q", "b", 0, "comets")]
    rename(collection, {"a": "c"})
    assert [*annotations.label_changes().values()] == [[Label("b", "x"), Label("c", "y")]]


def test_the_earlier_measure_survives_setting_the_same_one_again(collection):
    annotations = collection.annotations
    for measure in "one", "two", "two":
        annotations.set_default_measure(measure)
    assert (annotations.default_measure(), annotations.earlier_measure()) == ("two", "one")


@pytest.mark.parametrize("target", ["embedded", "opensearch"])
def test_a_backup_carries_annotations_to_either_backend(collection, new_location, target, tmp_path):
    old = collection.annotations
    old.add_ratings([Rating("a", "b", 1), QueryRating("q", "c", 0, "comets")])
    old.add_labels([Label("b", "x"), Label("c", "x", "suggested", 0.5)])
    old.add_labels([Label("a", "y")])
    old.set_default_measure("one")
    old.set_default_measure("two")
    with closing(open_collection(new_location(target))) as restored:
        restored.restore(collection.back_up(tmp_path / "backup"), silently)
        new = restored.annotations
        assert new.ratings() == old.ratings()
        assert [*new.label_changes().values()] == [*old.label_changes().values()]
        assert (new.default_measure(), new.earlier_measure()) == ("two", "one")


def test_a_phrase_filter_without_key_phrases_names_the_remedy(collection):
    with collection.snapshot() as snapshot, pytest.raises(SearcherError, match="Pass key_phrases"):
        snapshot.doc_ids(Filter("phrase:comet"))
