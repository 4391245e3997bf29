"""An upload is a named source."""

import pytest

from searcher import Upload
from tests.support import write

SUBJECTS = ["Printer jams", "VPN drops", "Toner is low", "Invoice is wrong"]


def table(rows, header="ref,words"):
    return "\n".join([header, *(f"{id},{text}" for id, text in rows)]).encode()


def held(index):
    return {each.id: (each.text, each.label) for each in index.documents()}


@pytest.fixture
def index(on_each_backend):
    upload = Upload("tickets.csv", table(enumerate(SUBJECTS, 1)), modified=1_700_000_000)
    on_each_backend.upload(upload, id_field="ref", text_field="words")
    on_each_backend.labels.set(["1", "2"], "mine")
    return on_each_backend


def test_an_upload_has_a_source_a_path_and_a_date(index):
    assert (index.get("1").path, index.get("1").modified) == ("tickets.csv", 1_700_000_000)
    assert (index.info()["sources"], index.update()) == (["upload:tickets.csv"], [])
    assert (index.remove("tickets.csv"), index.info()["sources"]) == ([*"1234"], [])


@pytest.mark.parametrize("name", ["tickets.csv", "tickets (1).csv"])
def test_a_newer_export_replaces_the_older_one_with_its_columns(index, name):
    index.remove("3")
    rows = [(1, "Printer jams daily"), (2, "VPN drops"), (3, "Toner is low"), (5, "Mouse is dead")]
    (receipt,) = index.upload(Upload(name, table(rows)))
    assert (receipt.added, receipt.updated, receipt.removed) == (("5",), ("1",), ("4",))
    assert held(index) == {
        "1": ("Printer jams daily", "mine"),
        "2": ("VPN drops", "mine"),
        "5": ("Mouse is dead", None),
    }


@pytest.mark.parametrize("name", ["tickets.csv", "recipes.csv"])
def test_an_unrelated_table_destroys_and_inherits_nothing(index, name):
    before, rows = held(index), [(1, "Tomato soup"), (2, "Apple pie")]
    for _ in range(2):
        (receipt,) = index.upload(Upload(name, table(rows, "id,text")))
        assert held(index) == before | {f"{receipt.stored_as}#{n}": (x, None) for n, x in rows}


def test_a_file_replaces_its_older_version_but_not_a_namesake(index):
    text = "The board met in March and approved the budget."
    index.upload(Upload("notes.txt", text.encode()))
    index.labels.set("notes.txt", "board")
    index.upload(Upload("notes.txt", b"Buy basil and garlic."))
    index.upload(Upload("notes.txt", f"{text} It ended at six.".encode()))
    assert held(index)["notes.txt"] == (f"{text} It ended at six.", "board")
    assert held(index)["notes (2).txt"] == ("Buy basil and garlic.", None)


def test_another_letter_from_the_same_form_is_stored_beside_the_first(index):
    form = "Dear {}, thank you for your order. We will send the goods to you within {} days."
    index.upload(Upload("letter.txt", form.format("Ann", 3).encode()))
    index.labels.set("letter.txt", "sent")
    index.upload(Upload("letter.txt", form.format("Cy", 3).encode()))
    assert held(index)["letter.txt"] == (form.format("Ann", 3), "sent")
    assert held(index)["letter (2).txt"] == (form.format("Cy", 3), None)


def test_a_small_part_of_a_table_does_not_replace_the_whole(index):
    before = held(index)
    (receipt,) = index.upload(Upload("tickets.csv", table([(1, SUBJECTS[0])])))
    assert (receipt.stored_as, held(index)) == ("tickets (2).csv", before)
    assert index.remove(receipt.stored_as) == []
    assert held(index) == before


def test_a_removed_uploads_name_and_ids_pass_nothing_on_to_an_unrelated_one(index):
    index.upload(Upload("notes.txt", b"The board met in March."))
    index.labels.set("notes.txt", "board")
    index.remove("3")
    index.remove("tickets.csv", "notes.txt")
    recipes = table(enumerate(["Tomato soup", "Apple pie", "Fish stew"], 1), "id,text")
    index.upload(Upload("tickets.csv", recipes), Upload("notes.txt", b"Buy basil."))
    assert [label for _, label in held(index).values()] == [None] * 4

    index.upload(Upload("minutes.txt", b"The board met in March."))
    index.upload(Upload("old.csv", table(enumerate(SUBJECTS, 1), "id,text")))
    assert {text for text, label in held(index).values() if label} == {
        *SUBJECTS[:2],
        "The board met in March.",
    }
    assert SUBJECTS[2] not in {text for text, _ in held(index).values()}


def test_an_upload_that_cannot_be_read_changes_nothing(index):
    before = held(index)
    (receipt,) = index.upload(Upload("tickets.csv", b"\x00\x01\x02" * 99))
    assert (receipt.stored_as, len(receipt.skips), held(index)) == (None, 1, before)


def test_an_upload_is_never_taken_for_a_file_on_disk(index):
    index.upload(Upload("notes.txt", b"Uploaded words"))
    write("notes.txt", "Private words")
    assert (index.update(), index.get("notes.txt").text) == ([], "Uploaded words")
