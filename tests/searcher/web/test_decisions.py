"""Labels, examples, ratings and measures that the page stores, and that must not be lost."""

import pytest

from searcher import Document, EditedLabel, Index, LabelEdit, SearcherError, UnknownIdError
from tests.support import write

API = "/api/v1"


def test_an_edit_never_replaces_a_label_that_its_editor_has_not_seen(any_backend):
    index = any_backend
    edits = [LabelEdit("angina", "heart", "health"), LabelEdit("comets", "sky", None)]
    assert index.review.edit_labels(edits) == [
        EditedLabel("angina", "heart", True),
        EditedLabel("comets", "space", False),
    ]
    assert [index.get(id).label for id in ("angina", "comets")] == ["heart", "space"]


def test_an_edit_answers_with_the_label_as_the_index_spells_it(any_backend):
    index = any_backend
    assert index.review.edit_labels([LabelEdit("angina", "SPACE", "health")])[0].label == "space"


def test_examples_are_kept_apart_from_ratings_and_labels(any_backend):
    index = any_backend
    rating = index.rate("angina", "malaria", 1)
    index.review.set_examples({"comets": "like", "angina": "like", "malaria": "like"})
    assert index.review.set_examples({"angina": "unlike", "malaria": None}) == {
        "comets": "like",
        "angina": "unlike",
    }
    assert index.ratings() == [rating] and not [*index.labels]
    assert index.undo_rating() == rating and len(index.review.examples()) == 2
    with pytest.raises(UnknownIdError):
        index.review.set_examples({"comets": None, "nobody": "like"})
    with pytest.raises(SearcherError, match="no side"):
        index.review.set_examples({"comets": "yes"})
    assert "comets" in index.review.examples()


def test_examples_follow_a_renamed_file_and_survive_a_removal_and_a_backup():
    old = write("notes/bees.txt", "Bees make honey.").resolve()
    with Index() as index:
        index.update("notes")
        index.review.set_examples({"notes/bees.txt": "like"})
        new = str(old.rename(old.with_name("honey.txt")))
        index.update()
        index.remove(new)
        assert index.review.examples() == {}
        index.reinstate(new)
        backup = index.backup("backup")
    with Index("other") as other:
        other.restore(backup)
        assert other.review.examples() == {new: "like"}


def test_a_trained_model_can_be_chosen_again_after_other_measures(serve):
    client, index = serve(), Index()
    index.rate("angina", "malaria", 1), index.rate("angina", "comets", 0)
    index.review.retrain(regardless=True)
    for name in "cosine", "jaccard", "learned":
        client.put(f"{API}/measure", json={"measure": name})
    client.post(f"{API}/measure/undo")
    assert index.info()["measure"] == "learned (trained)"


@pytest.mark.slow
def test_every_measure_that_is_offered_can_be_chosen(serve):
    client = serve()
    names = [each["name"] for each in client.get(f"{API}/measures").json()["measures"]]
    assert len(names) > 10
    for name in names:
        assert client.put(f"{API}/measure", json={"measure": name}).status_code == 200, name


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.slow
def test_a_table_of_ratings_comes_back_whole(serve, run, format):
    client, index = serve(), Index()
    index.add([Document("gone", "Bees make honey.")])
    index.rate("angina", "malaria", 1), index.rate("gone", "comets", 0.5)
    index.rate(Document("", "=a long tail " * 100), "comets", 0)
    index.remove("gone")
    before = index.ratings()
    rows = [
        {"id_a": x.id_a, "id_b": x.id_b, "rating": x.score, "text": getattr(x, "text", None)}
        for x in before
    ]
    path = write(f"ratings.{format}", "")
    path.write_bytes(client.post(f"{API}/table?format={format}", json=rows).content)
    assert run("judge", "--pairs", path).code == 0 and index.ratings() == before
    with Index("other") as other:
        other.add(index.documents())
        other.import_ratings(path)
        assert {(x.id_a, x.id_b, x.score) for x in other.ratings()} == {
            (x.id_a, x.id_b, x.score) for x in before
        }


def test_only_a_listed_source_is_refreshed_or_dropped(serve):
    root = write("notes/bees.txt", "Bees make honey.").resolve().parent
    secret = write("private/secret.txt", "A secret.").resolve()
    Index().update("notes")
    client = serve()
    for route in "refresh", "drop":
        for id in str(secret), str(root.parent), "notes":
            assert client.post(f"{API}/sources/{route}", json={"ids": [id]}).status_code == 404
    assert client.delete(f"{API}/documents", params={"id": str(root)}).status_code == 404
    wasps = str(write("notes/wasps.txt", "Wasps sting.").resolve())
    (added,) = client.post(f"{API}/sources/refresh", json={"ids": [str(root)]}).json()
    assert (added["source"], added["status"]) == (wasps, "added")
    assert len(client.post(f"{API}/sources/drop", json={"ids": [str(root)]}).json()) == 2
    assert client.get(f"{API}/sources").json() == []
