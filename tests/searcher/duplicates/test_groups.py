"""Groups of duplicates, what people say of them, and the clean library."""

import csv
import shutil
from pathlib import Path

import pytest

from searcher import Document, DuplicateDecision, Index, SearcherError, UnknownIdError
from tests.support import news

TITLE = "Street trees and afternoon air temperature in forty towns"
ABSTRACT = "We placed sensors along shaded and bare streets for two summers."
CITED = {"authors": ["Berg, Jan", "Okafor, Chi"], "year": 2019, "journal": "Urban Weather"}
PLACE = {"volume": "7", "pages": "11-19", "doi": "10.1/trees"}


def reference(id, title=TITLE, abstract="", **fields):
    text = f"{title}\n\n{abstract}" if abstract else title
    return Document(id, text, title, metadata=CITED | fields)


@pytest.fixture
def library(on_each_backend):
    on_each_backend.add(
        [
            reference("a", TITLE.upper(), keywords=["shade"]),
            reference("b", abstract=ABSTRACT),
            reference("c", f"{TITLE}.", **PLACE),
            reference("erratum", f"Erratum: {TITLE}", ABSTRACT, volume="8", pages="3"),
            reference("parks", "How far does the cooling of a park reach?"),
        ]
    )
    return on_each_backend


def groups(index, **options):
    return [group.ids for group in index.duplicate_groups(**options)]


def test_references_to_one_work_are_one_group_with_the_fullest_first(library):
    (group,) = library.duplicate_groups()
    assert (group.ids, group.confirmed) == (("b", "c", "a"), False)
    assert group.matched == ("title", "authors", "year", "journal")
    pairs = [(pair.id_a, pair.id_b, pair.score) for pair in library.duplicates()]
    assert pairs == [("a", "b", 1), ("a", "c", 1), ("b", "c", 1)]
    assert groups(library, where="volume:7") == [group.ids]
    assert groups(library, where="volume:8") == library.duplicates(where="volume:7") == []


def test_the_clean_library_fills_gaps_and_keeps_the_latest_decision(library):
    library.labels.set(["c"], "exclude")
    library.labels.set(["a"], "include")
    work, *others = library.unique_documents()
    assert (work.id, work.label, work.text) == ("b", "include", f"{TITLE}\n\n{ABSTRACT}")
    gained = {"keywords": ["shade"], "copies": ["c", "a"], "other_labels": ["exclude"]}
    assert work.metadata == CITED | PLACE | gained
    assert [each.id for each in others] == ["erratum", "parks"]
    for where in "label:include", "volume:7", "label:include year:2019":
        assert [*library.unique_documents(where=where)] == [work]
    assert not [*library.unique_documents(where="label:exclude")]
    assert [*library.unique_documents(where="NOT label:include")] == others


def test_a_sheets_row_with_only_a_title_joins_a_reference_but_not_another_row(library):
    park, jam = library.get("parks").title, "The printer jams on both sides of the paper"
    rows = {"row": (park, "Seen at the workshop."), "1": (jam, "Room 4."), "2": (jam, "Since May.")}
    library.add(Document(id, "\n\n".join(cells), cells[0]) for id, cells in rows.items())
    assert groups(library)[1:] == [("row", "parks")]


def test_a_later_decision_overrules_an_earlier_and_each_can_be_undone(library):
    assert library.mark_different(["a"]) == DuplicateDecision("different", ("a",), ("b", "c"))
    assert groups(library) == [("b", "c")]
    library.mark_different(["b", "c"])
    assert groups(library) == library.duplicates() == []
    library.mark_same(["a", "c", "parks"])
    (group,) = library.duplicate_groups()
    assert (group.ids, group.confirmed) == (("a", "c", "parks"), True)
    assert library.undo_duplicate_decision().verdict == "same"
    assert library.undo_duplicate_decision("a").ids == ("a",)
    assert len(groups(library)[0]) == 2 and {"b", "c"} != {*groups(library)[0]}
    assert library.undo_duplicate_decision() and not library.undo_duplicate_decision()


def test_the_record_that_a_person_keeps_gets_the_abstract_of_another(library):
    library.mark_same(["a"])
    work = next(library.unique_documents())
    assert (work.id, work.text) == ("a", f"{TITLE.upper()}\n\n{ABSTRACT}")


def test_a_decision_is_no_rating_and_needs_its_documents(library):
    library.mark_different(["a", "b", "c"])
    assert library.ratings() == [] and library.undo_rating() is None and not groups(library)
    with pytest.raises(UnknownIdError):
        library.mark_same(["a", "nobody"])
    with pytest.raises(SearcherError, match="in no group"):
        library.mark_different(["parks"])


def test_decisions_come_back_from_a_backup(library):
    decisions = [library.mark_different(["a"]), library.mark_same(["c"])]
    with Index("restored") as restored:
        restored.restore(library.backup("saved.searcher"))
        assert restored.duplicate_decisions() == decisions
        assert groups(restored) == [("c", "b")]


def test_screening_shows_a_work_once_and_counts_its_duplicates(library):
    library.screening.decide("a", "include")
    assert {each.id for each in library.screening.next(9)} == {"erratum", "parks"}
    counts = {each.box: each.records for each in library.screening.prisma()}
    assert (counts["Duplicate records removed"], counts["Records screened"]) == (2, 1)
    library.mark_different(["a"])
    assert {each.id for each in library.screening.next(9)} == {"b", "erratum", "parks"}


def test_records_with_one_abstract_and_other_titles_are_a_pair_but_no_group():
    titles = {"1": "Cooling cities, part 1", "2": "Cooling cities, part 2", "3": "Cooling Cities"}
    titles |= {"4": "Cooling cities, part I."}
    with Index() as index:
        index.add(Document(id, f"{each}\n\n{news()[0]}", each) for id, each in titles.items())
        assert len(index.duplicates()) == 6
        assert groups(index) == [("4", "1")]


@pytest.fixture
def office(run):
    Path("office").mkdir()
    words = news()[0].split()
    draft = " ".join(words[: len(words) * 2 // 3])
    texts = {"memo (copy)": news()[0], "memo": news()[0], "draft": draft, "other": news()[1]}
    for name, text in texts.items():
        Path(f"office/{name}.txt").write_text(text, "utf-8")
    run("index", "office")


def test_files_that_could_go_are_listed_and_none_is_deleted(office, run):
    listed = run("duplicates", "--groups")
    assert [line.split("office/")[0].split() for line in listed.out.splitlines()[1:]] == [
        ["1", "keep"],
        ["1", "could", "go"],
    ]
    assert "memo (copy).txt" in listed.out.splitlines()[2]
    assert len(run("duplicates", "--json").rows) == 3, "a draft is a near-copy, but has to stay"
    assert "1 file could go" in run("export", "--unique", "--out", "kept.csv").err
    with Path("kept.csv").open(encoding="utf-8-sig") as file:
        rows = {Path(x["id"]).stem: Path(x["copies"]).stem for x in csv.DictReader(file)}
    assert rows == {"draft": "", "memo": "memo (copy)", "other": ""}
    assert len([*Path("office").iterdir()]) == 4


def test_a_decision_follows_its_files(office, run):
    assert run("duplicates", "--different", "office/memo.txt").code == 0
    Path("office/memo.txt").rename("office/minutes.txt")
    run("index")
    shutil.move("office", "archive")
    run("move", "office", "archive")
    run("rebuild")
    assert run("duplicates", "--groups", "--json").rows == []
    assert "archive/minutes.txt" in run("duplicates", "--list").out
    assert run("duplicates", "--undo", "archive/minutes.txt").code == 0
    assert [row["keep"] for row in run("duplicates", "--groups", "--json").rows] == [True, False]
    assert run("duplicates", "--undo").code == 1


@pytest.mark.parametrize(
    "arguments", ["a b", "--same", "--groups --passages", "--list --where x", "--undo a b"]
)
def test_options_that_do_not_go_together_are_refused(run, arguments):
    assert run("duplicates", *arguments.split()).code == 2
