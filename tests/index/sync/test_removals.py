"""What the user removes stays out until they ask for it back."""

import shutil
from pathlib import Path

import pytest

from searcher import Document, Index, SearcherError
from tests.support import write

ROWS = "text,status\nPrinter jams,open\nVPN drops,open\n"


def texts(index):
    return sorted(document.text for document in index.documents())


def id_with(index, text):
    return next(document.id for document in index.documents() if document.text == text)


@pytest.fixture
def index(on_each_backend):
    write("docs/a.txt", "Comets")
    write("docs/old/b.txt", "Bees")
    write("docs/rows.csv", ROWS)
    on_each_backend.update("docs")
    return on_each_backend


@pytest.mark.parametrize(
    ("name", "gone"),
    [
        ("docs/a.txt", {"Comets"}),
        ("docs/old", {"Bees"}),
        ("docs/rows.csv", {"Printer jams", "VPN drops"}),
    ],
)
def test_a_removed_path_stays_out_and_comes_back_with_its_label(index, name, gone):
    every = texts(index)
    index.labels.set(id := id_with(index, min(gone)), "kept")
    index.remove(name)
    index.update()
    index.update(*Path("docs").iterdir())
    assert (texts(index), index.unattached()) == (sorted({*every} - gone), [])
    assert index.removed() == [str(Path(name).resolve())]
    assert len(index.reinstate(name)) == len(gone)
    assert (texts(index), index.get(id).label, index.removed()) == (every, "kept", [])


def test_a_removal_follows_a_renamed_file_and_a_row_whose_other_columns_change(index):
    index.remove("docs/a.txt", id_with(index, "VPN drops"))
    Path("docs/a.txt").rename("docs/z.txt")
    write("docs/rows.csv", ROWS.replace("open", "closed"))
    for _ in range(2):
        index.update()
        assert texts(index) == ["Bees", "Printer jams"]
    index.reinstate(*index.removed())
    assert len(index) == 4


def test_a_removal_takes_no_copy_with_it(index):
    index.remove("docs/a.txt")
    shutil.copy("docs/a.txt", "docs/copy.txt")
    index.update()
    assert "Comets" in texts(index)


def test_removals_move_with_their_folder_and_are_in_a_backup(index):
    index.remove("docs/a.txt", id_with(index, "VPN drops"))
    Path("docs").rename("papers")
    index.move("docs", "papers")
    with Index("restored") as restored:
        restored.restore(index.backup("saved.sqlite"))
        write("papers/rows.csv", ROWS + "Toner is low,open\n")
        restored.update()
        assert texts(restored) == ["Bees", "Printer jams", "Toner is low"]


@pytest.mark.parametrize("name", ["docs", "docs/a.txt", "docs/old/b.txt"])
def test_naming_only_what_was_removed_brings_it_back(index, name):
    index.remove(name)
    index.update(name)
    assert (len(index), index.removed()) == (4, [])


def test_adding_a_removed_id_brings_it_back():
    with Index() as index:
        index.update(write("a.csv", "id,text\n1,Comets\n2,Bees\n"))
        index.remove("1")
        index.add([Document("1", "Whales")])
        assert (texts(index), index.removed()) == (["Bees", "Whales"], [])


def test_the_command_takes_the_ids_that_it_prints(run):
    run("index", write("rows.csv", ROWS))
    id = next(word for word in run("search", "--text", "printer").out.split() if "#" in word)
    assert run("remove", id).out == "removed 1 document\n"
    assert run("remove", "--list").out == f"{id}\n"
    assert run("remove", "--undo", id, "other").failed_with("'other' has not been removed")
    assert run("remove", "--undo", id).out == "brought back 1 document\n"


def test_one_unknown_name_removes_nothing(index):
    with pytest.raises(SearcherError, match="no document 'docs/none'"):
        index.remove("docs/a.txt", "docs/none")
    assert (len(index), index.removed()) == (4, [])
