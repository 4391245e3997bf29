"""Learning a field of the records in place of the labels."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from searcher import Document, Index, SearcherError

OPEN = "The courier lost my parcel", "I need a refund of the payment", "My password fails"
TEAMS = ["delivery", "billing", "account"]


def with_open_tickets(documents):
    blanks = {}, {"Team": "--", "priority": "Major"}, {"Team": " "}
    return [*documents, *(Document(f"open{n}", OPEN[n], metadata=blanks[n]) for n in range(3))]


@pytest.mark.parametrize("method", ["learned", "knn"])
@pytest.mark.slow
def test_empty_cells_are_filled_in_on_both_backends(any_backend, tickets, method):
    any_backend.add(with_open_tickets(tickets(30)))
    found = any_backend.classify_unlabelled(field="TEAM", method=method)
    opened = [each for each in found if each.id.startswith("open")]
    assert [(each.field, each.label) for each in opened] == [("team", team) for team in TEAMS]
    assert {each.label for own in opened for each in own.neighbors} <= set(TEAMS)
    with pytest.raises(SearcherError, match="stores only labels"):
        any_backend.labels.apply(opened)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["High", "high ", "High", "low"], ["High", "low"]),
        ([1, 1.0, "1", 2], ["1", "2"]),
        ([["ui", "core"], "ui", [], ["core"]], ["ui", "core"]),
        (["+", "+", "-", "--"], ["+", "-"]),
    ],
)
def test_cells_are_read_as_people_mean_them(tickets, cells, names):
    with Index() as index:
        index.add(
            replace(x, metadata={"Due to": c}) for x, c in zip(tickets(4), cells, strict=True)
        )
        assert [each.label for each in index.classification_quality(field="due to").labels] == names


def test_tags_do_not_give_themselves_away(tickets):
    tags = ["volcano", "volcano", "violin", "violin", "violin"] * 12
    with Index() as index:
        index.add(replace(x, metadata={"tags": t}) for x, t in zip(tickets(60), tags, strict=True))
        assert index.classification_quality(field="tags").accuracy < 0.75


def test_an_unknown_field_is_refused_with_those_that_there_are(tracker):
    assert tracker.review.fields() == ["priority", "team"]
    with pytest.raises(SearcherError, match="Try priority"):
        tracker.classify(OPEN[0], field="prority")


def test_several_fields_make_one_table_that_changes_no_label(run, tickets):
    with Index() as index:
        index.add(with_open_tickets(tickets(60)))
    ran = run(
        "classify", "--unlabelled", "--field", "team", "--field", "priority", "--out", "t.csv"
    )
    assert "priority: The suggestions are no better than that guess" in ran.err
    with Path("t.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [*csv.DictReader(table)]
    assert [row["suggested_team"] for row in rows] == TEAMS
    assert [row["priority"] for row in rows] == ["", "Major", ""]
    assert [bool(row["priority_confidence"]) for row in rows] == [True, False, True]
    run("label", "--from", "t.csv")
    assert run("label", "--list", "--json").rows == []


def test_one_answer_comes_with_a_warning_only_if_it_is_a_guess(run, tracker):
    ask = "classify", "--index", tracker.location, "--text", OPEN[0], "--field"
    assert "no better than that guess" in run(*ask, "priority").err
    assert run(*ask, "team").err == ""
