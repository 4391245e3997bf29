"""Results as files: tables, a site's map, and a graph."""

import csv
import json
from pathlib import Path

import networkx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers.own_output import escape_formula, unescape_formula
from searcher import Document, Duplicate, Index, SearcherError
from searcher.export import formats
from tests.support import write, write_records

COMET = "The comet's tail of dust and ice glowed as it passed the Sun."
BANK = "The central bank raised interest rates to curb inflation."
RECORDS = [
    {"id": "007", "title": "=1+1", "text": COMET, "label": "space", "score": "high", "year": 1986},
    {"id": "8", "title": "Café ☄", "text": f'{BANK}\n"Yes",\tshe said.', "label": "money"},
    {"id": "9", "title": "@Ice", "text": COMET, "phone": "+44 20 7946", "=x": "<r>a</r>"},
]


@pytest.fixture
def index():
    with Index() as index:
        index.update(write_records("records.jsonl", RECORDS))
        yield index


def read(path):
    if path.endswith(".xlsx"):
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_our_columns_come_first_and_a_formula_stays_text(index):
    index.write_results(index.related("9"), "hits.csv")
    assert Path("hits.csv").read_bytes().startswith(b"\xef\xbb\xbfrank,id,score,title,label,")
    first, second = read("hits.csv")
    assert list(first)[-4:] == ["text", "record_score", "year", "searcher_stamp"]
    assert (first["title"], first["text"], first["record_score"]) == ("'=1+1", COMET, "high")
    assert second["title"] == "Café ☄"


def test_one_classification_is_a_table_too(index):
    index.write_results(index.classify(BANK, 1), "vote.csv")
    assert read("vote.csv")[0].items() >= {"label": "money", "neighbors": "8"}.items()


def test_a_workbook_has_numbers_and_text_but_no_formula(index):
    index.write_results(index.search(COMET), "hits.xlsx")
    cells = [cell for row in openpyxl.load_workbook("hits.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    rows = {row["id"]: row for row in read("hits.xlsx")}
    assert (rows["007"]["title"], rows["007"]["year"], rows["8"]["rank"]) == ("=1+1", 1986, 3)
    assert rows["9"]["=x"] == "<r>a</r>"


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "jsonl"])
def test_a_table_reads_back(index, format):
    index.labels.apply(index.classify_unlabelled())
    index.write_results(index.search(COMET), f"hits.{format}")
    with Index("copy") as copy:
        assert [each.reason for each in copy.update(f"hits.{format}")] == [None]
        for old in index.documents():
            new = copy.get(old.id)
            for name in "title", "text", "label", "suggested":
                assert getattr(new, name) == getattr(old, name)
        assert copy.get("9").metadata.items() >= {"phone": "+44 20 7946", "=x": "<r>a</r>"}.items()


@given(st.text("'=+-@ \t1.a", max_size=5))
def test_escaping_is_undone_exactly(cell):
    assert unescape_formula(escape_formula(cell)) == cell
    assert not escape_formula(cell).lstrip().startswith(("=", "@"))


def test_a_workbook_keeps_within_the_limits_of_excel(index, monkeypatch):
    index.add([Document("long", "comet 🌍 " * 4000, "bell\x07 \ufffe")])
    (note,) = index.write_results(index.search(COMET), "hits.xlsx")
    text = next(row["text"] for row in read("hits.xlsx") if row["id"] == "long")
    assert "cut 1 " in note and text.endswith("…")
    assert 32_760 < len(text.encode("utf-16-le")) // 2 <= 32_767
    before = Path("hits.xlsx").read_bytes()
    monkeypatch.setattr(formats, "MAX_SHEET_ROWS", 4)
    with pytest.raises(SearcherError, match="more than a sheet holds"):
        index.write_results(index.search(COMET), "hits.xlsx")
    assert [path.read_bytes() for path in Path().glob("hits*")] == [before]


def test_every_listing_command_writes_a_table(index, run):
    write("new.csv", f"id,text,label,agent\nT1,{BANK},unsorted,Ann\n")
    for arguments, expected in [
        (["search", "--queries", "new.csv"], {"query": "T1", "id": "8"}),
        (["search", "--like", "9", "--explain"], {"id": "007", "nearest_example": "9"}),
        (["related", "--all"], {"query": "007", "id": "9", "phone": "'+44 20 7946"}),
        (
            ["classify", "--queries", "new.csv"],
            {"filed": "unsorted", "label": "money", "agent": "Ann"},
        ),
        (["classify", "--unlabelled"], {"id": "9", "label": "space", "label_status": "suggested"}),
        (["cluster", "--k", "2"], {"cluster": "1", "text": COMET}),
        (["duplicates"], {"id_a": "007", "id_b": "9", "year_a": "1986", "title_b": "'@Ice"}),
    ]:
        assert "wrote out.csv" in run(*arguments, "--out", "out.csv").err.splitlines()
        assert read("out.csv")[0].items() >= expected.items()
    run("classify", "--misfiled", "--min-confidence", "1", "--out", "out.csv")
    assert read("out.csv") == []


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("records.jsonl", "a source of the index"),
        ("link.csv", "a source of the index"),
        ("unreadable.csv", "a source of the index"),
        ("nowhere/out.csv", "there is no folder nowhere"),
        (".searcher/out.csv", "that folder is the index"),
        ("out.json", "must end in one of .csv, .tsv, .xlsx, .jsonl"),
    ],
)
def test_a_table_that_cannot_be_written_changes_nothing(index, run, out, message):
    index.update(write("unreadable.csv", "a,b\n1,2\n"))
    Path("link.csv").symlink_to("records.jsonl")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert run("classify", "--unlabelled", "--apply", "--out", out).failed_with(message)
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert list(index.labels) == []


def test_neither_the_queries_nor_an_old_table_are_lost(index, run):
    write("new.csv", f"text\n{BANK}\n")
    assert run("search", "--queries", "new.csv", "--out", "new.csv").failed_with("reads it")
    run("related", "9", "--out", "old.csv")
    before = Path("old.csv").read_bytes()
    assert run("related", "9", "nobody", "--out", "old.csv").failed_with("no document 'nobody'")
    with pytest.raises(SearcherError, match="no document 'gone'"):
        index.write_results([Duplicate("9", "gone", 1)], "old.csv")
    assert Path("old.csv").read_bytes() == before
    assert Path("new.csv").read_text() == f"text\n{BANK}\n"


@pytest.mark.parametrize("backend", ["embedded", "opensearch"])
def test_a_site_gets_a_map_by_relative_path_and_a_graph(backend, request):
    write("site/sky/comet.md", f"---\ntitle: Comète\npermalink: /comet/\n---\n{COMET}")
    write("site/sky/ice.md", "---\ntitle: Ice & <dust>\nslug: ice\n---\nComets are ice and dust.")
    write("site/bank.md", BANK)
    location = None if backend == "embedded" else request.getfixturevalue("opensearch_url")()
    with Index(location) as index:
        index.update("site")
        related = list(index.related_many(top=1, min_score=0.4))
        index.write_results(related, "related.json")
        index.write_results(related, "related.graphml")
    score = related[1][1][0].score
    assert json.loads(Path("related.json").read_text("utf-8")) == {
        "bank.md": [],
        "sky/comet.md": [
            {"path": "sky/ice.md", "title": "Ice & <dust>", "score": round(score, 3), "slug": "ice"}
        ],
        "sky/ice.md": [
            {"path": "sky/comet.md", "title": "Comète", "score": round(score, 3), "url": "/comet/"}
        ],
    }
    graph = networkx.read_graphml("related.graphml")
    assert graph.nodes["sky/comet.md"] == {"label": "Comète", "category": "sky", "url": "/comet/"}
    assert (len(graph), graph.edges["sky/comet.md", "sky/ice.md"]["weight"]) == (3, score)


def test_pages_of_two_sources_stay_apart(run):
    run("index", write("site/blog/a.md", COMET).parent, write("site/docs/a.md", BANK).parent)
    assert run("related", "--all", "--out", "related.json").code == 0
    assert list(json.loads(Path("related.json").read_text())) == ["blog/a.md", "docs/a.md"]


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "jsonl", "json", "graphml"])
@pytest.mark.slow
def test_only_our_own_file_or_an_empty_one_is_replaced(index, run, format):
    command, mine = ("related", "--all", "--out", f"out.{format}"), '{"budget": 100}\n'
    path = write(command[-1], mine)
    assert run(*command).failed_with("not a file that searcher wrote")
    assert path.read_text() == mine
    path.write_text("")
    for options in [], ["--min-score", "1", "--where", "id:none"], []:
        assert run(*command, *options).code == 0


@pytest.mark.parametrize("isbn", ["9780306406157", 9780306406157])
def test_a_long_number_is_written_as_text_so_that_it_shows_no_exponent(isbn):
    book = {"id": "a", "text": COMET, "isbn": isbn, "copies": 99_999_999_999}
    with Index() as books:
        books.update(write_records("books.jsonl", [book]))
        books.write_results(books.search(COMET), "books.xlsx")
    (row,) = read("books.xlsx")
    assert (row["isbn"], row["copies"]) == ("9780306406157", 99_999_999_999)
