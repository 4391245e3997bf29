"""Labels that are given in the index, on every backend."""

import random
from pathlib import Path

import openpyxl
import pytest

from searcher import Document, Index, Label, SearcherError
from searcher.export.rows import json_object
from tests.support import ids, write, write_records

TEXTS = {
    "comet": "The comet's tail of dust and ice glowed as it passed the Sun.",
    "orbit": "The probe entered orbit round the planet, far from the Sun.",
    "bank": "The central bank raised interest rates to curb inflation.",
    "loan": "The bank cut the interest on its loans as inflation fell.",
    "goal": "The striker scored a late goal and the stadium roared.",
}
FILED = {"comet": "space", "bank": "money"}


@pytest.fixture(params=["embedded", "opensearch"])
def empty(request, tmp_path):
    is_embedded = request.param == "embedded"
    with Index("index" if is_embedded else request.getfixturevalue("opensearch_url")()) as index:
        yield index


@pytest.fixture
def index(empty):
    empty.add(Document(id, text, label=FILED.get(id)) for id, text in TEXTS.items())
    return empty


def labels_of(index):
    return {Path(each.id).stem: each.label for each in index.documents() if each.label}


def passing(index, where):
    return sorted(ids(index.search(" ".join(TEXTS.values()), where=where)))


def test_a_label_shows_everywhere_and_votes(index):
    assert index.labels.set(["goal", "bank"], " Sport ") == [
        Label("bank", "Sport"),
        Label("goal", "Sport"),
    ]
    assert index.get("goal").label == index.search("a goal")[0].label == "Sport"
    assert index.info()["labels"] == {"Sport": 2, "space": 1}
    assert passing(index, "label:sport") == passing(index, "label:s*t") == ["bank", "goal"]
    assert passing(index, "label:money") == []
    assert index.classify("The striker missed the goal.").label == "Sport"


def test_changes_are_taken_back_one_at_a_time(index):
    index.labels.set("comet", "ice")
    index.labels.set("comet", "ice")  # no change
    index.labels.set(["comet", "bank"], None)
    assert labels_of(index) == {}
    assert index.labels.undo() == [Label("bank", None), Label("comet", None)]
    assert labels_of(index) == FILED | {"comet": "ice"}
    assert index.labels.undo() == [Label("comet", "ice")]
    assert (labels_of(index), index.labels.undo(), list(index.labels)) == (FILED, [], [])


def test_labels_outlast_edits_renames_removal_and_a_rebuild(empty):
    for name, text in TEXTS.items():
        write(f"docs/old/{name}.txt", text)
    empty.update("docs")
    empty.labels.set(["docs/old/comet.txt", "docs/old/bank.txt", "docs/old/goal.txt"], "mine")
    write("docs/old/comet.txt", TEXTS["comet"] + " It will return.")
    Path("docs/new").mkdir()
    Path("docs/old/bank.txt").rename("docs/new/rates.txt")
    empty.remove("docs/old/goal.txt")
    assert len(list(empty.labels)) == 2
    empty.reinstate("docs/old/goal.txt")
    empty.update()
    empty.rebuild()
    expected = {"comet": "mine", "rates": "mine", "goal": "mine", "orbit": "old", "loan": "old"}
    assert labels_of(empty) == expected
    empty.labels.undo()
    assert labels_of(empty)["rates"] == "new"


def test_suggestions_are_marked_and_vote_only_once_confirmed(index):
    found = {each.id: each for each in index.classify_unlabelled(1)}
    index.labels.apply(found.values())
    assert Label("loan", "money", "suggested", found["loan"].confidence) in list(index.labels)
    hit = index.search(TEXTS["loan"])[0]
    assert (hit.label, hit.suggested, index.get("loan").suggested) == ("money", True, True)
    assert passing(index, "label:money AND label_status:suggested") == ["loan"]
    assert ids(index.classify(TEXTS["loan"], 1).neighbors) == ["bank"]
    assert index.labels.confirm("loan") == [Label("loan", "money")]
    assert ids(index.classify(TEXTS["loan"], 1).neighbors) == ["loan"]
    index.labels.confirm()
    assert passing(index, "label_status:suggested") == []


def test_a_stricter_run_withdraws_suggestions_and_the_source_overrules_them(index):
    index.labels.apply(index.classify_unlabelled())
    index.add([Document("loan", TEXTS["loan"], label="credit")])
    assert (index.get("loan").label, index.get("loan").suggested) == ("credit", False)
    index.labels.apply(index.classify_unlabelled(min_confidence=1))
    assert (labels_of(index), list(index.labels)) == (FILED | {"loan": "credit"}, [])


def test_an_export_brings_back_labels_and_their_marks(index):
    index.labels.set("goal", "sport")
    index.labels.apply(index.classify_unlabelled(1))
    with Index("copy") as copy:
        copy.update(write_records("all.jsonl", map(json_object, index.documents())))
        assert labels_of(copy) == labels_of(index)
        assert copy.search(TEXTS["loan"])[0].suggested
        assert ids(copy.classify(TEXTS["loan"], 1).neighbors) == ["bank"]
        assert [each.id for each in copy.labels.confirm()] == ["loan", "orbit"]
        assert not copy.get("loan").metadata


def test_clusters_become_labels_that_never_hide_those_of_a_person_or_a_source(index):
    index.labels.set("goal", "sport")
    index.labels.apply(clusters := index.cluster(3))
    money = next(each for each in clusters if "bank" in each.ids)
    assert labels_of(index)["loan"] == money.name
    assert index.labels.rename(money.name.upper(), "finance") == [Label("loan", "finance")]
    index.labels.apply(index.cluster(2))
    assert labels_of(index).items() >= (FILED | {"goal": "sport", "loan": "finance"}).items()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels: labels.set(["goal", "nobody"], "x"), "no document 'nobody'"),
        (lambda labels: labels.set("goal", " "), "no name"),
        (lambda labels: labels.set("goal", "caf\udce9"), "not text"),
        (lambda labels: labels.rename("sport", "games"), "no document has the label 'sport'"),
        (lambda labels: labels.confirm(["bank", "goal"]), "'goal' has no label to confirm"),
        (lambda labels: labels.add([Label("goal", "x", "guess")]), "origin"),
    ],
)
def test_a_mistake_changes_nothing(change, message):
    with Index() as index:
        index.add(Document(id, text, label=FILED.get(id)) for id, text in TEXTS.items())
        with pytest.raises(SearcherError, match=message):
            change(index.labels)
        assert (labels_of(index), index.labels.undo()) == (FILED, [])


def test_filters_agree_with_an_index_whose_sources_have_the_same_labels(index):
    draw, names = random.Random(0), [None, "space", "Spare [1]", "money", "5"]
    for round in range(3):
        origins = draw.choices(["manual", "suggested"], k=4)
        chosen = zip(draw.sample(sorted(TEXTS), 4), draw.choices(names, k=4), origins, strict=True)
        index.labels.add(Label(*each) for each in chosen)
        with Index(f"plain{round}") as plain:
            plain.add(index.documents())
            for where in (
                *("label:*", "NOT label:space", "label:spa*", "label:*e*", "label:[a to n]"),
                *('label:"spare [1]" OR bank', "label:5", "NOT label_status:*"),
            ):
                assert passing(index, where) == passing(plain, where), where
            assert index.info()["labels"] == plain.info()["labels"]


@pytest.fixture
def typed(run):
    """The command line, on an index of the texts."""
    records = [{"id": id, "text": text, "label": FILED.get(id)} for id, text in TEXTS.items()]
    run("index", write_records("all.jsonl", records))
    return run


def test_the_command_line_suggests_confirms_clears_and_undoes(typed):
    def given():
        return {row["id"]: row["label"] for row in typed("label", "--list", "--json").rows}

    assert "2 of 3" in typed("classify", "--unlabelled", "--apply", "--min-confidence", 0.9).err
    assert "money (suggested)" in typed("search", "--where", "label:money").out
    typed("label", "--confirm", "loan")
    typed("label", "orbit", "--clear")
    typed("label", "--rename", "money", "--as", "cash")
    assert given() == {"bank": "cash", "loan": "cash", "orbit": None}
    assert "took back 2 labels" in typed("label", "--undo").err
    assert typed("label", "goal", "nobody", "--as", "x").failed_with("no document 'nobody'")
    assert given() == {"loan": "money", "orbit": None}
    for wrong in ["goal"], ["--as", "x"], ["goal", "--undo"], ["--rename", "money"], []:
        assert typed("label", *wrong).code == 2


def test_labels_come_back_from_an_export_or_a_spreadsheet(typed):
    typed("label", "comet", "--clear")
    typed("cluster", "--k", 2, "--where", "NOT id:(comet OR loan)", "--apply")
    typed("classify", "--unlabelled", "--apply")
    exported = typed("export", "--labels")
    assert {row["origin"] for row in exported.rows} == {"manual", "cluster", "suggested"}
    typed("index", "all.jsonl", "--index", "copy")
    typed("label", "--from", write("labels.jsonl", exported.out), "--index", "copy")
    (comet, *copied), (_, *rest) = typed("export", "--index", "copy").rows, typed("export").rows
    assert (comet["label"], copied) == (None, rest)
    typed("search", "--where", "id:loan", "--out", "sheet.xlsx")
    sheet = openpyxl.load_workbook("sheet.xlsx")
    next(cell for cell in sheet.active[1] if cell.value == "label").offset(1).value = "cre\u0301dit"
    sheet.save("sheet.xlsx")
    (row,) = typed("label", "--from", "sheet.xlsx", "--json").rows
    assert Label(**row) == Label("loan", "crédit")


def test_without_a_basis_there_is_a_reason_and_no_label(index):
    gibberish = index.classify("xqzv blorft wugga")
    assert gibberish.label is None and "none of its words is known" in gibberish.reason
    assert index.classify("mortgage savings").label == "money"
    index.labels.set("comet", None)
    found = {each.id: each for each in index.classify_unlabelled()}
    assert {id: each.label for id, each in found.items() if each.label} == {"loan": "money"}
    assert "'money' is the only label" in found["orbit"].reason
