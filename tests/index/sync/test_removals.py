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


def names(index):
    return sorted(Path(each.id).name for each in index.documents() if each.id.endswith(".txt"))


@pytest.mark.parametrize("copy", ["copy.txt", "backup/b.txt"])
def test_renaming_a_folder_keeps_its_removed_copy_out(index, copy):
    index.update(write(f"docs/old/{copy}", "Bees"))
    index.labels.set("docs/old/b.txt", "kept")
    index.remove(f"docs/old/{copy}")
    Path("docs/old").rename("docs/new")
    index.update()
    assert (names(index), index.get("docs/new/b.txt").label) == (["a.txt", "b.txt"], "kept")
    assert index.removed() == [str(Path("docs/new", copy).resolve())]


@pytest.mark.parametrize("refreshes", [0, 1])
def test_the_removal_of_a_deleted_copy_never_passes_to_the_kept_one(index, refreshes):
    index.update(write("docs/backup/b.txt", "Bees"))
    index.remove("docs/backup/b.txt")
    Path("docs/backup/b.txt").unlink()
    for _ in range(refreshes):
        index.update()
    Path("docs/old").rename("docs/new")
    index.update()
    assert names(index) == ["a.txt", "b.txt"]


@pytest.mark.parametrize("name", ["b.txt", "bees.txt"])
@pytest.mark.parametrize("is_refreshed", [False, True])
def test_a_kept_copy_that_moves_to_another_source_is_not_taken_for_the_removed_one(
    index, name, is_refreshed
):
    index.update(write("docs/backup/b.txt", "Bees"))
    index.remove("docs/backup/b.txt")
    Path("docs/backup/b.txt").unlink()
    Path("more").mkdir()
    Path("docs/old/b.txt").rename(f"more/{name}")
    if is_refreshed:
        index.update()
    index.update("more")
    assert index.get(f"more/{name}").text == "Bees"


@pytest.mark.parametrize(
    ("text", "is_in"), [("Bees hum a lot", False), ("Bees hum a lot today", False), ("Rain", True)]
)
def test_a_deleted_files_removal_holds_only_for_that_file(index, text, is_in):
    index.update(write("docs/scan.txt", "Bees hum a lot"))
    index.labels.set("docs/scan.txt", "private")
    index.remove("docs/scan.txt")
    Path("docs/scan.txt").unlink()
    index.update()
    write("docs/scan.txt", text)
    for _ in range(2):
        index.update()
        assert (text in texts(index), len(index.removed())) == (is_in, not is_in)
    assert "private" not in {each.label for each in index.documents()}


def test_a_removed_table_stays_out_under_a_new_name(index):
    index.remove("docs/rows.csv")
    Path("docs/rows.csv").rename("docs/renamed.csv")
    index.update()
    assert texts(index) == ["Bees", "Comets"]


def test_bringing_back_one_file_leaves_the_rest_of_its_folder_out(index):
    index.remove("docs/old")
    write("docs/old/newer.txt", "Whales")
    index.reinstate("docs/old/b.txt")
    write("docs/old/newest.txt", "Rain")
    index.update()
    assert (names(index), index.removed()) == (
        ["a.txt", "b.txt"],
        [str(Path("docs/old").resolve())],
    )


def test_bringing_back_a_source_restores_its_options_and_its_own_removals(index):
    write("more/private.txt", "Whales")
    write("more/copy.txt", "Rain")
    write("more/kept.txt", "Rain")
    index.update("more", exclude="private.*")
    index.remove("more/copy.txt")
    index.remove("more")
    assert [Path(id).name for id in index.reinstate("more")] == ["kept.txt"]


def test_searching_in_a_removed_folder_leaves_it_removed(run):
    write("docs/a.txt", "Comets")
    run("index", write("docs/old/b.txt", "Bees").parents[1])
    run("remove", "docs/old")
    assert "searcher remove --undo" in run("search", "--text", "bees", "--in", "docs/old").err
    assert run("remove", "--list").out == "docs/old\n"
    assert run("remove", "docs/old/b.txt").failed_with("was already removed")
