"""Tables that have the same ids: exports of one tracker share them, and other tables do not."""

import os
from pathlib import Path
from zipfile import ZipFile

import pytest

from index.sync import claims
from searcher import Index
from tests.support import write

JANUARY = {"T-1": "The printer jams", "T-2": "The VPN drops", "T-3": "Toner is low"}
FEBRUARY = {"T-2": "The VPN drops daily", "T-3": "Toner is low", "T-4": "The mouse is dead"}
RECIPES = {"T-1": "Tomato soup", "T-2": "Apple pie", "T-3": "Fish stew"}


def as_csv(rows):
    return "\n".join(["id,text", *(f"{id},{text}" for id, text in rows.items())])


def export(name, rows, day=1):
    os.utime(path := write(f"docs/{name}.csv", as_csv(rows)), (day * 86_400,) * 2)
    return path


def held(index):
    return {Path(each.id).name: each.text for each in index.documents()}


def labelled(index):
    return [each.text for each in index.documents() if each.label]


@pytest.fixture
def index(on_each_backend):
    on_each_backend.update(export("jan", JANUARY).parent)
    on_each_backend.labels.set("T-2", "network")
    return on_each_backend


@pytest.mark.parametrize("name", ["feb", "later"])
def test_the_newer_export_wins_whatever_it_is_called(index, name):
    export(name, FEBRUARY, day=2)
    for _ in range(2):
        reasons = {Path(each.source).stem: each.reason for each in index.update()}
        assert (held(index), labelled(index)) == (JANUARY | FEBRUARY, [FEBRUARY["T-2"]])
        assert reasons[name] is None
        assert "2 records, such as 'T-2', are also in" in reasons["jan"]


def test_the_dates_of_the_records_count_before_those_of_their_files():
    write("docs/a.csv", "id,text,modified\n1,The VPN drops daily,2024-02-01\n")
    write("docs/b.csv", "id,text,modified\n1,The VPN drops,2024-01-01\n")
    with Index() as index:
        index.update("docs")
        assert held(index) == {"1": "The VPN drops daily"}


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize(("name", "rest"), [("jan", FEBRUARY), ("feb", JANUARY)])
def test_losing_one_export_leaves_all_the_rows_of_the_other(index, name, rest, is_deleted):
    index.update(export("feb", FEBRUARY, day=2))
    if is_deleted:
        Path(f"docs/{name}.csv").unlink()
        index.update()
    else:
        assert index.remove(f"docs/{name}.csv") == sorted({*JANUARY, *FEBRUARY} - {*rest})
    assert (held(index), labelled(index), index.unattached()) == (rest, [rest["T-2"]], [])


def test_removing_an_old_export_lets_a_new_one_in_and_can_be_undone(index):
    index.remove("T-3")
    index.remove("docs/jan.csv")
    index.update(export("feb", FEBRUARY, day=2))
    assert (sorted(held(index)), labelled(index)) == (["T-2", "T-4"], [FEBRUARY["T-2"]])
    assert index.reinstate("docs/jan.csv") == ["T-1"]
    assert index.reinstate("T-3") == ["T-3"]
    assert held(index) == JANUARY | FEBRUARY


@pytest.mark.parametrize("name", ["jan", "recipes"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_an_unrelated_table_inherits_nothing_from_one_that_has_gone(index, name, is_removed):
    index.remove("T-3", *["docs/jan.csv"] * is_removed)
    Path("docs/jan.csv").unlink()
    index.update()
    index.update(export(name, RECIPES))
    assert (held(index), labelled(index), len(index.unattached())) == (RECIPES, [], 1)
    index.update(export("found", JANUARY))
    assert (labelled(index), len(index)) == ([JANUARY["T-2"]], 5)


def test_a_table_that_grows_into_anothers_deleted_id_inherits_nothing(index):
    export("jan", {"T-1": JANUARY["T-1"]})
    export("recipes", {"R-1": "Apple pie"})
    index.update()
    index.update(export("recipes", {"R-1": "Apple pie", "T-2": "Fish stew"}))
    assert (len(index), labelled(index)) == (3, [])


def test_a_row_that_returns_to_its_table_keeps_its_label_even_if_rewritten(index):
    index.update(export("jan", {"T-1": JANUARY["T-1"]}))
    index.update(export("jan", JANUARY | {"T-2": "No tunnel"}))
    assert labelled(index) == ["No tunnel"]


@pytest.mark.parametrize("clashes", [1, 3])
@pytest.mark.parametrize("before", [0, 5])
def test_no_row_of_an_unrelated_table_is_dropped(index, monkeypatch, clashes, before):
    monkeypatch.setattr(claims, "SAMPLED_RECORDS", 2)
    rows = {f"R-{n}": f"Cake {n}" for n in range(before)} | dict([*RECIPES.items()][:clashes])
    for extra in {}, {"R-9": "Bread"}:
        (outcome,) = index.update(export("recipes", rows := rows | extra, day=2))
        assert outcome.reason is None
        assert sorted(held(index).values()) == sorted([*JANUARY.values(), *rows.values()])
        assert JANUARY.items() <= held(index).items()


def test_rows_that_only_share_a_form_are_unrelated():
    form = "A customer has written to the help desk today and asks about the {}"
    with Index() as index:
        for name, topics in ("a", ["printer", "mouse", "toner"]), ("b", ["bill", "refund", "tax"]):
            index.update(export(name, {n: form.format(x) for n, x in enumerate(topics)}))
        assert len(index) == 6


def test_two_tables_in_one_zip_keep_their_rows_and_their_own_labels():
    def pack(**tables):
        with ZipFile("all.zip", "w") as archive:
            for name, rows in tables.items():
                archive.writestr(f"{name}.csv", as_csv(rows))
        return "all.zip"

    with Index() as index:
        index.update(pack(tickets=JANUARY))
        index.labels.set("T-2", "network")
        index.update(pack(recipes=RECIPES, tickets=JANUARY))
        assert (len(index), labelled(index)) == (6, [JANUARY["T-2"]])
        index.update(pack(recipes=RECIPES))
        assert (len(index), labelled(index)) == (3, [])
