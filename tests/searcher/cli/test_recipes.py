"""The commands of docs/recipes.md, run as they are printed."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import networkx
import openpyxl
import pytest

from tests.support import EXAMPLES

PAGE = (EXAMPLES.parents[1] / "docs/guides/recipes.md").read_text("utf-8")
BLOCKS = {
    section.partition("\n")[0]: re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    for section in PAGE.split("\n## ")[1:]
}


@pytest.fixture
def follow(run, monkeypatch):
    """Runs blocks of commands, and gives what they printed."""
    shutil.copytree(EXAMPLES / "recipes", ".", dirs_exist_ok=True)

    def follow(*blocks):
        printed = ""
        for program, *arguments in map(shlex.split, "".join(blocks).splitlines()):
            if program == "export":
                monkeypatch.setenv(*arguments[0].split("="))
            else:
                ran = run(*arguments)
                assert (program, ran.code) == ("searcher", 0), ran.err
                printed += ran.out
        return printed

    return follow


def sheet(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def pairs(path):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines(keepends=True))
    return [(Path(row["id_a"]).stem, Path(row["id_b"]).stem) for row in rows]


def test_a_literature_search(follow):
    first, second = BLOCKS["A literature search"]
    follow(first)
    before = [row["id"] for row in sheet("screening.xlsx")]
    assert len(before) == 15 and set(before[:3]) <= {"P03", "P05", "P09", "P11", "P15"}
    workbook = openpyxl.load_workbook("screening.xlsx")
    next(cell for cell in workbook.active[1] if cell.value == "label").offset(1).value = "include"
    workbook.save("screening.xlsx")
    follow(second)
    assert {row["id"] for row in sheet("screening.xlsx")} == set(before[1:])


def test_ticket_triage(follow):
    follow(*BLOCKS["Ticket triage"])
    assert set(pairs("repeats.csv")[:2]) == {("T101", "T113"), ("T102", "T114")}
    queue = {row["id"]: (row["label"], row["label_status"]) for row in sheet("queue.xlsx")}
    assert (queue["T113"], queue["T119"]) == (("billing", None), ("press", None))
    assert queue["T115"] == ("delivery", "suggested")


def test_related_pages_for_a_site(follow):
    follow(*BLOCKS["Related pages for a site"])
    related = json.loads(Path("related.json").read_text("utf-8"))
    assert related["garden/herbs.md"][0]["url"] == "/garden/tomatoes/"
    assert all(Path(path).parent == Path(near[0]["path"]).parent for path, near in related.items())
    assert len(networkx.read_graphml("related.graphml")) == len(related) == 9


def test_an_office_archive(follow):
    follow(*BLOCKS["An office archive"])
    assert pairs("copies.csv") == [("leave-policy-FINAL", "leave-policy")]
    assert pairs("clauses.csv") == [("lease-office", "scan0042")]
    labels = {Path(row["id"]).stem: row["label"] for row in sheet("inventory.xlsx")}
    leases = {name for name, label in labels.items() if label == "property"}
    assert (len(labels), leases) == (10, {"lease-office", "letter3", "scan0042"})
