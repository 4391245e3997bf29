"""A sheet carries back only what its user changed, and is not overwritten until it has."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

from searcher import Document, Duplicate, Index, Label, Rating, SearcherError
from searcher.feedback.sheets.cells import is_resaved, is_resaved_score
from tests.support import write, write_records

TEXTS = {
    "a": "Street trees cool a city in summer.",
    "b": "Green roofs lower the heat of a city in summer.",
    "c": "Bond prices fell after the vote.",
    "d": "Bond yields rose before the vote.",
}
FORMATS = ["csv", "tsv", "xlsx", "jsonl"]
STAMP = "searcher_stamp"


@pytest.fixture
def index():
    with Index() as index:
        index.add(Document(id, TEXTS[id], label={"c": "money"}.get(id)) for id in TEXTS)
        yield index


def load(path):
    if path.endswith("xlsx"):
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    lines = Path(path).read_text("utf-8-sig").splitlines(keepends=True)
    if path.endswith("jsonl"):
        return [*map(json.loads, lines)]
    return [*csv.DictReader(lines, delimiter="\t" if path.endswith("tsv") else ",")]


def save(path, rows, separator=",", encoding="utf-8"):
    cells = [[*rows[0]], *([*row.values()] for row in rows)]
    if path.endswith("xlsx"):
        workbook = openpyxl.Workbook()
        for row in cells:
            workbook.active.append(row)
        workbook.save(path)
    elif path.endswith("jsonl"):
        write_records(path, rows)
    else:
        with Path(path).open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter="\t" if path.endswith("tsv") else separator).writerows(cells)
    return path


def fill(path, column="label", key="id", **typed):
    return save(path, [row | {column: typed.get(row[key], row.get(column))} for row in load(path)])


def listing(index, path):
    index.write_results(index.search(None, None, where="id:*"), path)
    return path


def labels_of(index):
    return {each.id: each.label for each in index.documents() if each.label}


def conflicts(imported):
    return [(each.id, each.value) for each in imported.conflicts]


@pytest.mark.parametrize("backend", ["embedded", "opensearch"])
@pytest.mark.parametrize("format", FORMATS)
def test_two_screeners_merge_and_a_disagreement_is_listed(format, backend, request):
    location = None if backend == "embedded" else request.getfixturevalue("opensearch_url")()
    with Index(location) as index:
        index.add(Document(id, TEXTS[id], label={"c": "money"}.get(id)) for id in TEXTS)
        one = fill(listing(index, f"one.{format}"), a="include", b="include", c="bonds")
        two = fill(listing(index, f"two.{format}"), b="exclude", d="exclude")
        assert len(index.labels.import_sheet(one).applied) == 3
        imported = index.labels.import_sheet(two)
        assert imported.applied == (Label("d", "exclude"),)
        assert conflicts(imported) == [("b", "exclude")]
        assert labels_of(index) == {"a": "include", "b": "include", "c": "bonds", "d": "exclude"}
        assert index.labels.import_sheet(two, overrule=True).applied == (Label("b", "exclude"),)


@pytest.mark.parametrize("format", FORMATS)
def test_a_blank_or_an_error_changes_nothing_and_clearing_is_explicit(index, format):
    index.labels.set(["a", "b"], "trees")
    sheet = fill(listing(index, f"s.{format}"), a=None, b="#N/A", c="(none)")
    assert index.labels.import_sheet(sheet).applied == (Label("c", None),)
    assert labels_of(index) == {"a": "trees", "b": "trees"}


@pytest.mark.parametrize("later", ["new", None, "money"])
def test_an_old_sheet_does_not_revert_a_later_decision(index, later):
    sheet = fill(listing(index, "s.csv"), c="bonds")
    index.labels.import_sheet(sheet)
    again = index.labels.import_sheet(sheet)
    assert (again.applied, again.conflicts) == ((), ())
    index.labels.set("c", later)
    assert conflicts(index.labels.import_sheet(sheet)) == [("c", "bonds")]
    assert index.get("c").label == later
    listing(index, sheet)  # Its decision has been brought back, so it may be replaced.


def test_an_import_that_was_undone_can_be_repeated(index):
    sheet = fill(listing(index, "s.csv"), a="trees")
    index.labels.import_sheet(sheet)
    index.labels.undo()
    with pytest.raises(SearcherError, match="a label that is not in the index"):
        listing(index, sheet)
    assert index.labels.import_sheet(sheet).applied == (Label("a", "trees"),)


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_a_sheet_survives_a_spreadsheet(index, separator, encoding):
    index.add([Document("007", "A spy."), Document("7", "A number.", label="1.50")])
    rows = load(listing(index, "s.csv"))
    index.labels.set("c", "bonds")
    resaved = {"007": {"id": "7", "label": "café"}, "7": {"label": "1,5"}}
    rows = [row | resaved.get(row["id"], {}) for row in reversed(rows) if row["id"] != "b"]
    rows = [{STAMP: row[STAMP], "Label": row["label"], "ID": row["id"]} for row in rows]
    imported = index.labels.import_sheet(save("s.csv", rows, separator, encoding))
    assert (imported.applied, imported.conflicts) == ((Label("007", "café"),), ())


@pytest.mark.parametrize(
    ("written", "cell", "expected"),
    [
        *(("007", "7", True), ("true", "TRUE", True), ("2024-01", "Jan-24", True)),
        *(("1-2", "1/2/2026", True), ("Łódź", "?ód?", True), ("+x", "'+x", True)),
        *(("1", "2", False), ("2024-01", "2024-02", False), ("1.2", "1.2.1", False)),
        *(("bug", "Bug", False), ("", "0", False), ("2024-01-05", "45296", True)),
    ],
)
def test_what_a_spreadsheet_respells_is_no_edit(written, cell, expected):
    assert is_resaved(written, cell) == expected


def test_a_rounded_score_is_no_edit():
    cells = "0,873", "0.87", "87%", "0.9", "1"
    assert [is_resaved_score("0.87312", cell) for cell in cells] == [True] * 3 + [False] * 2


def test_one_corrected_row_counts_and_rows_that_disagree_do_not(index):
    index.write_results(index.related_many(), "r.csv")
    rows = load("r.csv")
    next(row for row in rows if row["id"] == "c")["label"] = "bonds"
    for row, label in zip((row for row in rows if row["id"] == "a"), "xy", strict=False):
        row["label"] = label
    imported = index.labels.import_sheet(save("r.csv", rows))
    assert imported.applied == (Label("c", "bonds"),)
    assert conflicts(imported) == [("a", "x"), ("a", "y")]


def test_a_suggestion_is_applied_only_if_it_is_corrected_or_confirmed(index):
    index.labels.set("a", "trees")
    index.write_results(index.classify_unlabelled(1), "s.xlsx")
    assert index.labels.import_sheet("s.xlsx").applied == ()
    fill(fill("s.xlsx", d="bonds"), "label_status", b="Confirmed")
    assert index.labels.import_sheet("s.xlsx").applied == (Label("b", "trees"), Label("d", "bonds"))


def test_a_query_does_not_label_the_document_that_shares_its_id(index):
    query = Document("a", "Bond prices are falling.")
    index.write_results([(query, index.classify(query.text, 1))], "s.csv")
    assert conflicts(index.labels.import_sheet(fill("s.csv", a="bonds"))) == [("a", "bonds")]


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_of_pairs_brings_back_labels_and_ratings_but_not_our_scores(index, format):
    pairs, path = [Duplicate("a", "b", 0.61234), Duplicate("c", "d", 0.7)], f"p.{format}"
    index.write_results(pairs, path)
    index.write_results(pairs, f"other.{format}")
    fill(fill(path, "label_b", "id_b", d="money"), "score", "id_a", a=1)
    assert index.labels.import_sheet(path).applied == (Label("d", "money"),)
    with pytest.raises(SearcherError, match="judge --pairs"):
        index.write_results(pairs, path)
    assert index.import_ratings(path).applied == (Rating("a", "b", 1),)
    assert index.import_ratings(path).applied == ()
    other = fill(f"other.{format}", "rating", "id_a", a=0, c=0.7)
    assert conflicts(index.import_ratings(other)) == [("a and b", "0")]
    assert index.ratings() == [Rating("a", "b", 1), Rating("c", "d", 0.7)]
    index.write_results(pairs, path)


def test_every_sheet_of_a_workbook_is_read_once(index):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Type in the other sheets"])
    for name, id, score in ("Ann", "a", 0.5), ("Bob", "b", 0.25), ("Eve", "c", None):
        workbook.create_sheet(name).append(["id_a", "label_a", "id_b", "score"])
        workbook[name].append([id, name, "d", score])
    workbook["Bob"].sheet_state = "hidden"
    workbook.save("w.xlsx")
    assert "'Sheet'" in index.labels.import_sheet("w.xlsx").notes[0]
    assert labels_of(index) == {"a": "Ann", "b": "Bob", "c": "Eve"}
    assert [len(index.import_ratings("w.xlsx").applied) for _ in range(2)] == [2, 0]


def test_a_hand_made_sheet_labels_what_nobody_has_labelled_by_hand(index, run):
    index.labels.set("b", "roofs")
    ran = run("label", "--from", write("s.csv", "id,label\na,x\nb,x\nc,x\nd,\nnobody,x\n"))
    assert ran.code == 1 and "line 3: 'x' for b" in ran.err and "line 6: 'x' for nobody" in ran.err
    assert labels_of(index) == {"a": "x", "b": "roofs", "c": "x"}


def test_a_table_without_stamps_loses_no_decision(index):
    index.labels.add([Label("b", "money", "suggested"), Label("d", "old")])
    rows = load(fill(listing(index, "s.csv"), a="trees"))
    save("s.csv", [{name: row[name] for name in row if name != STAMP} for row in rows])
    index.labels.set("d", "new")
    with pytest.raises(SearcherError, match="cannot write"):
        listing(index, "s.csv")
    imported = index.labels.import_sheet("s.csv")
    assert (imported.applied, conflicts(imported)) == ((Label("a", "trees"),), [("d", "old")])


def test_an_id_that_has_gone_follows_its_text_only_if_one_document_has_it(index):
    sheet = fill(listing(index, "s.csv"), a="trees", b="roofs", c="bonds", d="yields")
    index.remove("a", "b", "c")
    index.add(Document(id, TEXTS[id[0]]) for id in ("a2", "b2", "b3"))
    imported = index.labels.import_sheet(sheet)
    assert imported.applied == (Label("a2", "trees"), Label("d", "yields"))
    assert conflicts(imported) == [("b", "roofs"), ("c", "bonds")]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("column", ["label", "my notes"])
def test_a_table_with_work_in_it_is_not_overwritten(index, format, column):
    sheet = listing(index, listing(index, f"s.{format}"))
    before = Path(fill(sheet, column, a="typed")).read_bytes()
    with pytest.raises(SearcherError, match="cannot write"):
        listing(index, sheet)
    assert Path(sheet).read_bytes() == before


def test_going_back_to_an_earlier_label_is_work_too(index):
    index.labels.set("a", "first")
    index.labels.set("a", "second")
    sheet = fill(listing(index, "s.csv"), a="first")
    with pytest.raises(SearcherError, match="label --from"):
        listing(index, sheet)
    assert index.labels.import_sheet(sheet).applied == (Label("a", "first"),)


def test_our_own_files_are_read_only_when_they_are_named():
    for id, text in TEXTS.items():
        write(f"docs/{id}.txt", text)
    names = [f"docs/r.{format}" for format in (*FORMATS, "json", "graphml")]
    with Index() as index, Index("copy") as copy:
        index.update("docs")
        for name in names:
            index.write_results(index.related_many(), name)
        save("docs/resaved.xlsx", load("docs/r.xlsx"))
        skipped = [each for each in index.update() if each.status == "skipped"]
        assert len(skipped) == 7 and all("name the file" in each.reason for each in skipped)
        index.write_results(index.related_many(), "docs/r.csv")
        copy.update(listing(index, "docs/all.csv"))
        assert len(copy) == len(index) == 4
        assert all(STAMP not in each.metadata for each in copy.documents())


def test_a_stored_cluster_name_does_not_hide_a_source_s_label(index):
    index._collection.annotations.add_labels(
        [Label("c", "group", "cluster"), Label("d", "group", "cluster")]
    )
    assert labels_of(index) == {"c": "money", "d": "group"}
    assert index.info()["labels"] == {"group": 1, "money": 1}


def test_results_with_an_unknown_id_are_not_stored(index):
    clusters = index.cluster(2)
    index.remove("a")
    with pytest.raises(SearcherError, match="no document 'a'"):
        index.labels.apply(clusters)
    assert index.labels.undo() == []


def test_a_decision_does_not_land_on_another_text_that_has_taken_the_id(index):
    sheet = fill(listing(index, "s.csv"), a="trees", b="roofs", c="bonds", d="yields")
    index.write_results([Duplicate("a", "d", 0.5)], "p.csv")
    now = {"a": TEXTS["b"], "b": "Printers jam.", "c": TEXTS["c"] + " They rose later."}
    index.add(Document(id, text) for id, text in now.items())
    imported = index.labels.import_sheet(sheet, overrule=True)
    assert imported.applied == (Label("c", "bonds"), Label("d", "yields"))
    assert conflicts(imported) == [("a", "trees"), ("b", "roofs")]
    assert "has the id a" in imported.conflicts[1].reason
    rated = index.import_ratings(fill("p.csv", "score", "id_a", a=1))
    assert (rated.applied, conflicts(rated)) == ((), [("a and d", "1")])


def test_a_cell_that_is_changed_back_is_an_edit_but_another_person_s_copy_is_not(index, run):
    listing(index, "theirs.csv")
    assert run("label", "--from", fill(listing(index, "s.csv"), c="bonds")).code == 0
    assert run("label", "--from", "theirs.csv", "--overrule").code == 0
    ran = run("label", "--from", fill("s.csv", c="money"))
    assert ran.code == 1 and "'money' for c" in ran.err and labels_of(index) == {"c": "bonds"}
    with pytest.raises(SearcherError, match="label --from"):
        listing(index, "s.csv")
    assert run("label", "--from", "s.csv", "--overrule").code == 0
    assert labels_of(index) == {"c": "money"}
    assert run("label", "--from", "s.csv").code == 0


def test_letter_case_makes_no_second_label(index, run):
    one = fill(listing(index, "one.csv"), a="Trees", b="trees", d="MONEY")
    two = fill(listing(index, "two.csv"), a="TREES")
    assert [run("label", "--from", sheet).code for sheet in (one, two)] == [0, 0]
    assert index.info()["labels"] == {"Trees": 2, "money": 2}
    run("label", "b", "--as", "Money")
    index.labels.rename("money", "Money")
    assert index.info()["labels"] == {"Money": 3, "Trees": 1}
    index.labels.rename("Trees", "MONEY")
    index.update(write("t.csv", "id,text,label\n1,Sums fail,excel\n2,Cells freeze,Excel\n"))
    assert index.info()["labels"] == {"Money": 4, "excel": 2}
