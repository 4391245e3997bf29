"""`searcher screen`, from a pipe, at a terminal and with files."""

import io
import sys
from pathlib import Path

import pytest

from searcher import Document
from searcher.cli import screening_session

ABOUT = "--about", "street trees and shade"


@pytest.fixture
def press(monkeypatch):
    """Makes standard input a terminal of 12 lines, at which these keys are pressed."""

    def press(*keys):
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(screening_session, "getchar", iter(keys).__next__)
        monkeypatch.setenv("LINES", "12")

    return press


def decisions(index):
    return [each.decision for each in index.screening.decisions()]


def test_each_key_is_one_decision_and_other_keys_do_nothing(review, run, press):
    press("i", "\x1b[A", "x", "N", "s", "e", "u", "q")
    ran = run("screen", *ABOUT)
    assert decisions(review) == ["include", "exclude", "skip"]
    assert "Street trees cool" in ran.out and "Took back exclude: A study in" in ran.out
    assert "Read 2 of 60 (3%): 1 included, 1 excluded, 1 skipped\nKeep going" in ran.out


def test_a_long_record_is_paged_and_cannot_drive_the_terminal(review, run, press):
    text = "Walrus \x1b]0;title\x07 [bold]tusks[/]\n" + "and more\n" * 8 + "The end."
    review.add([Document("walrus", text, metadata={"year": "19\x1b[2J99"})])
    press("q")
    first = run("screen", "--about", "walrus tusks").out
    assert "[bold]tusks[/]" in first and "\x1b" not in first and "\x07" not in first
    assert "there is more" in first and "The end." not in first
    press(" ", "q")
    assert "The end." in run("screen", "--about", "walrus tusks").out


def test_the_last_decision_of_a_review_can_be_undone(review, run, press):
    review.labels.set([each.id for each in review.screening.next(59)], "exclude")
    press("i", "e", "u", "e", "q")
    assert "You have read every record." in run("screen").out
    assert set(decisions(review)) == {"exclude"}


def test_piped_lines_are_decisions_until_one_is_not(review, run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Include\nexclude: a model\nn\nU\n"))
    assert run("screen", *ABOUT).code == 0
    monkeypatch.setattr(sys, "stdin", io.StringIO("perhaps\ny\n"))
    assert "'perhaps' is not a decision" in run("screen").err
    assert [row["decision"] for row in run("screen", "--list", "--json").rows] == [
        "include",
        "exclude",
    ]


def test_the_status_draws_the_curve_and_undo_takes_back_one_decision(review, run):
    for id in "tree0", "bus0", "bus1", "tree1":
        review.screening.decide(id, "include" if "tree" in id else "exclude")
    assert "2 |   #\n  |####\n" in run("screen", "--status").out
    assert run("screen", "--status", "--json").rows[0]["found_at"] == [1, 4]
    assert [row["id"] for row in run("screen", "--undo", "--json").rows] == ["tree1"]


@pytest.mark.slow
def test_the_curve_and_the_counts_can_be_written_again(review, run):
    for _ in range(2):
        assert run("screen", "--plot", "recall.svg", "--prisma", "prisma.csv").code == 0
    assert "Records identified,60" in Path("prisma.csv").read_text("utf-8")
    assert Path("recall.svg").stat().st_size


def test_what_cannot_be_done_says_why(review, run):
    assert run("screen", "--undo").failed_with("no decision to take back")
    assert run("screen", "--status", "--recall", "95").failed_with("such as 0.95")
    assert run("screen", "--index", "nowhere").failed_with("no index")
    assert run("screen", "--list", "--status").code == 2
