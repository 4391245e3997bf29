"""Every command and example in docs/guides, run as it is printed."""

import asyncio
import csv
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import networkx
import openpyxl
import pytest
import rispy
from mcp import Client, StdioServerParameters

from tests.release.surface import ENVIRONMENT
from tests.support import EXAMPLES

GUIDES = EXAMPLES.parents[1] / "docs" / "guides"


def blocks(guide, language="sh"):
    page = (GUIDES / f"{guide}.md").read_text("utf-8")
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture
def follow(run, monkeypatch):
    """Runs blocks of commands among the example files, and gives what they printed."""
    for folder in EXAMPLES, EXAMPLES / "recipes":
        shutil.copytree(folder, ".", dirs_exist_ok=True)

    def follow(*blocks):
        printed = ""
        for program, *arguments in map(shlex.split, "".join(blocks).splitlines()):
            if program == "export":
                monkeypatch.setenv(*arguments[0].split("="))
            elif program == "mv":
                shutil.move(*arguments)
            else:
                ran = run(*{"searcher": [], "search": ["search"]}[program], *arguments)
                assert ran.code == 0, ran.err
                printed += ran.out
        return printed

    return follow


def test_every_guide_has_a_test():
    names = {f"test_{path.stem.replace('-', '_')}" for path in GUIDES.iterdir()}
    assert names <= globals().keys()


def test_first_search(follow):
    (shown,) = blocks("first-search", "text")
    printed = follow(*blocks("first-search"))
    assert re.sub(r"0\.\d+", "", printed).startswith(re.sub(r"0\.\d+", "", shown))
    assert len(sheet("hits.xlsx")) == 20


def test_web_page(follow, monkeypatch):
    started = []
    monkeypatch.setattr("searcher.web.server.serve", lambda *given, **_: started.append(given))
    follow(*blocks("web-page"))
    assert len(started) == 1


def test_upkeep(follow, run):
    assert "the index is sound" in follow(*blocks("upkeep"))
    (label,) = run("export", "--labels").rows
    assert label["id"] == str(Path("papers/health/angina.txt").resolve())


@pytest.mark.slow
def test_python(follow, capsys):
    names = {}
    exec("".join(blocks("python", "python")).replace("index.close()", ""), names)
    with names["index"]:
        ask = names["retriever"].invoke
        assert ask("What causes chest pain?")[0].metadata["id"].endswith("angina.txt")
        assert ask("zzyzx qwfp") == ask("why?") == []
    assert {"T113", "T200"} <= set(names["frame"]["id"])
    assert "\nsport " in capsys.readouterr().out


@pytest.mark.slow
def test_assistants(follow):
    follow(*blocks("assistants"))
    (server,) = json.loads(*blocks("assistants", "json"))["mcpServers"].values()
    arguments = [each.replace("/full/path/to", str(Path.cwd())) for each in server["args"]]
    command = [sys.executable, "-m", "searcher", *arguments]

    async def ask():
        started = StdioServerParameters(command=command[0], args=command[1:], env=ENVIRONMENT)
        async with Client(started) as client:
            found = await client.call_tool("passages", {"query": "What causes chest pain?"})
            return found.structured_content["matches"], (await client.list_tools()).tools

    matches, tools = asyncio.run(ask())
    assert matches[0]["id"].endswith("angina.txt")
    listed = re.findall(r"^\| `(\w+)` \|", (GUIDES / "assistants.md").read_text("utf-8"), re.M)
    assert set(listed) == {tool.name for tool in tools}


def sheet(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def pairs(path):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines(keepends=True))
    return [(Path(row["id_a"]).stem, Path(row["id_b"]).stem) for row in rows]


def test_literature_review(follow, monkeypatch):
    reading, grouping, marking, screening, writing, *rest = blocks("literature-review")
    monkeypatch.setattr("sys.stdin", io.StringIO("s\nq\n"))
    assert follow(reading, grouping).count("could go") == 4
    follow(marking, screening, writing)
    before = [row["id"] for row in sheet("screening.xlsx")]
    assert len(before) == 5 and len({*before} & {"P03", "P05", "P09", "P11", "P15"}) >= 3
    workbook = openpyxl.load_workbook("screening.xlsx")
    next(cell for cell in workbook.active[1] if cell.value == "label").offset(1).value = "y"
    workbook.save("screening.xlsx")
    assert "Read 3 of 20 (15%): 3 included, 0 excluded, 1 skipped" in follow(*rest)
    included = rispy.load(Path("included.ris"), encoding="utf-8")
    assert [each["keywords"] for each in included] == [["include"]] * 3
    (trees,) = (each for each in included if each["title"].startswith("Street trees"))
    assert trees["abstract"] and (trees["doi"], trees["volume"]) == ("10.5555/invented.2019.7", "7")
    assert "Duplicate records removed,4," in Path("prisma.csv").read_text("utf-8")
    assert before[0] not in {row["id"] for row in sheet("screening.xlsx")}


def test_ticket_triage(follow):
    follow(*blocks("ticket-triage"))
    assert set(pairs("repeats.csv")[:2]) == {("T101", "T113"), ("T102", "T114")}
    queue = {row["id"]: (row["label"], row["label_status"]) for row in sheet("queue.xlsx")}
    assert (queue["T113"], queue["T119"]) == (("billing", None), ("press", None))
    assert queue["T115"] == ("delivery", "suggested")
    priorities = {row["id"]: row["suggested_priority"] for row in sheet("priorities.xlsx")}
    assert (priorities["T114"], priorities["T115"]) == ("urgent", "normal")


def test_related_pages(follow):
    first, *_, last = blocks("related-pages")  # test_site_templates.py runs those between.
    follow(first, last)
    related = json.loads(Path("related.json").read_text("utf-8"))
    assert related["garden/herbs.md"][0]["url"] == "/garden/tomatoes/"
    assert all(Path(path).parent == Path(near[0]["path"]).parent for path, near in related.items())
    assert len(networkx.read_graphml("related.graphml")) == len(related) == 9


@pytest.mark.slow
def test_office_archive(follow, ocr):
    printed = follow(*blocks("office-archive"))
    assert re.search(r"\b1 .*scan0042.pdf.*\n.*page 1: .*paint.*\n.*text recognised", printed)
    assert pairs("copies.csv") == [("leave-policy-FINAL", "leave-policy")]
    assert pairs("clauses.csv") == [("lease-office", "scan0042")]
    labels = {Path(row["id"]).stem: row["label"] for row in sheet("inventory.xlsx")}
    leases = {name for name, label in labels.items() if label == "property"}
    assert (len(labels), leases) == (10, {"lease-office", "letter3", "scan0042"})
