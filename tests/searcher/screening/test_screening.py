import csv
from dataclasses import replace
from pathlib import Path

import pytest

from searcher import Document, Index, Label, SearcherError, UnknownIdError
from tests.support import ids, write

on_both_backends = pytest.mark.parametrize(
    "review", ["embedded", pytest.param("opensearch", marks=pytest.mark.slow)], indirect=True
)


def truth(id):
    return "include" if id.startswith("tree") else "exclude"


def decide(index, *decided):
    for id in decided:
        index.screening.decide(id, truth(id))


def fill(path, typed, order=lambda rows: rows):
    """Type decisions into the top rows of a sheet, and return those rows' ids."""
    rows = [*csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())]
    for row, cell in zip(rows, typed, strict=False):
        row["label"] = cell
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(order(rows))
    return [row["id"] for row in rows[: len(typed)]]


@on_both_backends
def test_the_likeliest_records_come_first_and_the_order_is_kept(review):
    decide(review, "tree7", "bus2", "flu0")
    found = review.screening.next(10)
    assert [*map(truth, ids(found))] == ["include"] * 9 + ["exclude"]
    assert [each.rank for each in found] == [*range(1, 11)]
    assert ids(review.screening.decisions()) == ["tree7", "bus2", "flu0"]
    assert review.screening.progress().found_at == (1,)


def test_a_description_starts_a_review_without_decisions(review):
    assert review.screening.next(about="vaccination of old people")[0].id.startswith("flu")
    assert len(review.screening.next(100)) == 60


def test_excludes_alone_steer_away_from_their_topic(review):
    first = review.screening.next()[0].id
    review.screening.decide(first, "exclude")
    assert not any(id.startswith(first[:-1]) for id in ids(review.screening.next(20)))


def test_the_telling_words_are_marked_where_they_stand(review):
    decide(review, "tree0", "tree1", "tree2", "tree3", "bus0", "bus1", "bus2", "flu1")
    (record,) = review.screening.next()
    marked = {record.text[m.start : m.end] for m in record.marks if m.kind == "for"}
    assert marked and marked <= {*record.text.partition("\n\n")[2].replace(",", "")[:-1].split()}
    assert marked.isdisjoint({"the", "and", "their"})
    bus = next(each for each in review.screening.next(60) if each.id == "bus5")
    assert {mark.kind for mark in bus.marks} == {"against"}


@pytest.mark.slow
def test_a_review_stops_early_with_every_include_until_a_likely_record_is_added(review):
    decide(review, "tree0")
    while not (progress := review.screening.progress(recall=0.8)).can_stop:
        decide(review, review.screening.next()[0].id)
    assert (progress.included, progress.since_last_include) == (10, progress.excluded)
    assert progress.unread and progress.p_value < 0.05 and progress.assured_recall >= 0.8
    assert progress.verdict.startswith("You can stop")

    review.add(
        [
            replace(
                review.get("tree0"),
                id="tree new",
                label=None,
                text=f"{review.get('tree0').text} So.",
            )
        ]
    )
    progress = review.screening.progress(recall=0.5)
    assert (progress.to_read, progress.overdue > 0, progress.can_stop) == (0, True, False)
    assert review.screening.next()[0].id == "tree new"


def test_excluding_in_bulk_is_no_evidence_for_stopping(review):
    others = [each.id for each in review.documents() if truth(each.id) == "exclude"]
    review.labels.set(["tree0", "tree1"], "include")
    review.labels.set(others, "exclude")
    progress = review.screening.progress(recall=0.5)
    assert (progress.read, progress.excluded_in_bulk, progress.can_stop) == (52, 50, False)


def test_a_correction_keeps_the_record_in_its_place(review):
    review.screening.decide("tree0", "exclude")
    decide(review, "bus0", "bus1", "tree0")
    progress = review.screening.progress()
    assert (progress.found_at, progress.read, progress.since_last_include) == ((1,), 3, 2)


def test_skipped_records_come_back_in_turn_before_one_may_stop(review):
    screening = review.screening
    for id in "tree0", "tree1":
        screening.decide(id, "skip")
    assert ids(screening.next(60))[-2:] == ["tree0", "tree1"]
    review.labels.set([id for id in ids(screening.next(58)) if id != "bus0"], "include")
    assert (screening.progress().to_read, screening.progress().can_stop) == (0, False)
    assert [(x.id, x.skipped) for x in screening.next(3)] == [
        ("tree0", True),
        ("tree1", True),
        ("bus0", False),
    ]
    screening.decide("tree0", "skip")
    assert screening.next()[0].id == "tree1"
    decide(review, "tree0", "tree1")
    assert screening.progress().can_stop


@on_both_backends
def test_undo_takes_back_decisions_and_no_other_work(review):
    decide(review, "tree0", "bus0", "flu0")
    review.labels.set("rent0", "housing")
    assert review.screening.undo("tree0").id == "tree0"
    assert [review.screening.undo().id for _ in range(2)] == ["flu0", "bus0"]
    assert review.screening.undo() is None
    assert [*review.labels] == [Label("rent0", "housing")]


def test_undo_never_takes_back_many_decisions_at_once(review):
    review.labels.set(["bus0", "bus1"], "exclude")
    with pytest.raises(SearcherError, match="one of 2 labels"):
        review.screening.undo()
    assert review.screening.progress().read == 2


@pytest.mark.parametrize(
    ("label", "decision"),
    [("Included", "include"), ("EXCLUDE: no control", "exclude"), ("1", None), ("skip list", None)],
)
def test_a_label_is_a_decision_only_if_it_says_so(review, label, decision):
    review.labels.set("bus0", label)
    assert [each.decision for each in review.screening.decisions()] == [decision] * bool(decision)


def test_a_suggested_label_is_no_decision(review):
    review.labels.add([Label("bus0", "include", "suggested", 0.9)])
    assert review.screening.progress().read == 0


def test_a_wrong_decision_or_id_changes_nothing(review):
    with pytest.raises(SearcherError, match="'no idea' is not a decision"):
        review.screening.decide("bus0", "no idea")
    with pytest.raises(UnknownIdError):
        review.screening.decide("tram0", "include")
    assert not [*review.labels]


def test_a_work_is_shown_once_and_decided_on_any_of_its_records(review):
    review.screening.next()
    review.add([replace(review.get("tree3"), id="twin")])
    (hidden,) = {"twin", "tree3"} - {*ids(review.screening.next(100))}
    review.screening.decide(hidden, "include")
    progress = review.screening.progress()
    assert (progress.total, progress.duplicates, progress.unread) == (60, 1, 59)
    assert {"twin", "tree3"}.isdisjoint(ids(review.screening.next(100)))


def test_new_records_join_a_review_that_is_under_way(review):
    decide(review, "tree0", "bus0")
    review.screening.next()
    review.add(
        [Document("new", "A study in Bern\n\nStreet trees cool the air, and their shade helps.")]
    )
    assert "new" in ids(review.screening.next(20))


@on_both_backends
def test_a_sheet_comes_back_in_its_order_however_it_was_sorted_and_spelt(review):
    review.write_results(review.screening.next(6), "batch.csv")
    typed = ["N", "y", "Exclude - wrong outcome", "1", "?"]
    read = fill(
        "batch.csv",
        typed,
        lambda rows: [{"title": "A note"}, *sorted(rows, key=lambda row: row["label"])],
    )
    assert not review.labels.import_sheet("batch.csv").conflicts
    assert ids(review.screening.decisions()) == read
    labels = ["exclude", "include", "exclude: wrong outcome", "include", "skip"]
    assert [review.get(id).label for id in read] == labels
    assert review.screening.progress().excluded_in_bulk == 0
    again = review.labels.import_sheet("batch.csv")
    assert (again.applied, again.conflicts) == ((), ())
    review.write_results(review.screening.next(6), "batch.csv")


def test_a_mistyped_cell_is_listed_and_keeps_the_sheet_from_being_replaced(review):
    review.write_results(review.screening.next(3), "batch.csv")
    fill("batch.csv", ["inlcude", "exclude"])
    imported = review.labels.import_sheet("batch.csv")
    assert (len(imported.applied), [each.value for each in imported.conflicts]) == (1, ["inlcude"])
    with pytest.raises(SearcherError, match="not in the index"):
        review.write_results(review.screening.next(3), "batch.csv")


def test_the_prisma_counts_add_up():
    write("a.csv", "id,text,label\n1,Trees cool streets,included\n2,Bus fares,\n3,Cod quotas,\n")
    write("b.csv", "id,text\n4,Trees cool streets\n5,Rent control\n6,Postal votes\n7,Flu jabs\n")
    with Index() as index:
        index.update("a.csv", "b.csv")
        index.remove("7")
        index.screening.decide("2", "exclude")
        index.screening.decide("3", "skip")
        assert {each.box: each.records for each in index.screening.prisma()} == {
            "Records identified": 7,
            "Records identified in a.csv": 3,
            "Records identified in b.csv": 4,
            "Duplicate records removed": 1,
            "Records marked as ineligible by automation tools": 2,
            "Records removed for other reasons": 1,
            "Records awaiting a decision": 1,
            "Records screened": 2,
            "Records excluded": 1,
            "Reports sought for retrieval": 1,
        }
