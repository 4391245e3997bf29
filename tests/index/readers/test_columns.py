"""Which columns of a table are read, and how their cells are."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from index.readers import Fields, SkipKind
from index.sync.writer import Source
from tests.index.readers.odd_folder import csv_text
from tests.index.readers.office_files import xlsx_bytes

TITLE, BODY = "Otters in towns", "Spraints lay under nine bridges."
EXPORTS = {
    "Zotero": "Key=K1|Item Type=book|Title=T|Publication Title=J|Abstract Note=B|Manual Tags=a; b",
    "Scopus": "Authors=X; Y|Title=T|Source title=J|Abstract=B|Author Keywords=a; b|EID=K1",
    "Web of Science": "Article Title=T|Author Keywords=a|Keywords Plus=b|Abstract=B|"
    "UT (Unique WOS ID)=K1",
    "Web of Science, tagged": "PT=J|AU=X|TI=T|DE=a; b|ID=|AB=B|UT=K1",
    "Jira": "Summary=T|Issue key=K1|Issue id=7|Project description=J|Description=B|"
    "Custom field (Tier 2)=text",
    "Zendesk": "Summation column=1|Id=K1|Requester=X|Subject=T|Description=B",
    "unknown": "Id=K1|Headline=T|Body=B",
}


def rows_of(export):
    pairs = [cell.split("=") for cell in EXPORTS[export].split("|")]
    return [[name for name, _ in pairs], [{"T": TITLE, "B": BODY}.get(x, x) for _, x in pairs]]


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_the_columns_of_a_usual_export_are_recognised(read, export, suffix):
    rows = rows_of(export)
    table = csv_text([["Summary"], [], *rows])
    (one,) = read(
        f"a.{suffix}", table if suffix == "csv" else json.dumps(dict(zip(*rows, strict=True)))
    )
    assert (one.id, one.title, one.text) == ("K1", TITLE, f"{TITLE}\n\n{BODY}")
    assert one.metadata.get("keywords", "=a" in EXPORTS[export] or ["a", "b"]) == ["a", "b"]


def test_the_table_of_web_of_science_is_recognised_under_the_name_txt(read):
    content = csv_text(rows_of("Web of Science, tagged"), delimiter="\t").encode("utf-16")
    assert [one.id for one in read("savedrecs.txt", content)] == ["K1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pubmed.csv", f"PMID,Title,Citation\n1,{TITLE},{'Long citation ' * 9}\n"),
        ("scopus.csv", f"Title,Abstract,EID\n{TITLE},[No abstract available],1\n"),
        ("plain.csv", f"title,year\n{TITLE},1999\n"),
        ("sparse.jsonl", json.dumps({"title": TITLE}) + '\n{"text": "Other"}'),
    ],
)
def test_a_record_with_only_a_title_is_a_document(read, name, content):
    first = read(name, content)[0]
    assert (first.title, first.text) == (TITLE, TITLE)


def test_github_issues_are_read_alone_or_in_a_list(read):
    issue = {
        "number": 7,
        "title": TITLE,
        "body": BODY,
        "labels": [{"name": "bug", "description": "x"}],
    }
    for content in issue, [issue]:
        (one,) = read("issues.json", json.dumps(content))
        assert (Path(one.id).name, one.text) == ("issues.json#7", f"{TITLE}\n\n{BODY}")
        assert one.metadata["labels"] == ["bug"]


def test_the_issues_of_jiras_api_are_read(read):
    rich = {"type": "doc", "content": [{"content": [{"type": "text", "text": BODY}]}]}
    issue = {"id": "9", "key": "K-1", "fields": {"summary": TITLE, "description": rich}}
    (one,) = read("a.json", json.dumps({"total": 1, "issues": [issue]}))
    assert (one.id, one.text) == ("K-1", f"{TITLE}\n\n{BODY}")


@pytest.mark.parametrize(
    ("name", "content", "listed"),
    [
        ("a.csv", "id,abstract,body\n1,a,b\n", "(id, abstract, body)"),
        ("a.csv", f"title,plot\nA,{'word ' * 20}\n", "(title, plot)"),
        ("package.json", '{"name": "a", "version": "1", "description": "b"}', "(name, version"),
    ],
)
def test_a_table_that_leaves_its_text_in_doubt_lists_its_columns(read, name, content, listed):
    (skip,) = read(name, content)
    assert (skip.kind, skip.line) == (SkipKind.MISSING_FIELD, None)
    assert listed in skip.reason
    assert "--text-field" in skip.reason


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_text_fields_are_joined_in_order_and_each_must_exist(read, suffix):
    rows = [["Name", "Why", "What"], ["N", "Damp", "Jam"], ["M", "", "Dead"]]
    records = [{k: v for k, v in zip(rows[0], row, strict=True) if v} for row in rows[1:]]
    content = {"csv": csv_text(rows), "json": json.dumps(records), "xlsx": xlsx_bytes(S=rows)}[
        suffix
    ]
    found = read(f"a.{suffix}", content, text=["what", "why"], title="name")
    assert [(x.title, x.text) for x in found] == [("N", "N\n\nJam\n\nDamp"), ("M", "M\n\nDead")]
    assert "'typo'" in read(f"a.{suffix}", content, text=["what", "typo"])[0].reason
    assert "--title-field" in read(f"a.{suffix}", content, text="what", title="typo")[0].reason


def test_a_source_that_the_release_stored_has_one_text_field():
    fields = {"text": "Summary", "id": None, "label": "Team"}
    stored = {"root": "/a", "include": [], "exclude": [], "fields": fields, "device": 1}
    assert Source.from_json(stored).fields == Fields(["Summary"], label="Team")


def test_repeated_columns_become_a_list(read):
    first, second = read("a.csv", "id,Tag,text,Tag,id,text\n1,a,One,b,9,Two\n2,,Three,c,,\n")
    assert (first.id, first.text, first.metadata["tag"]) == ("1", "One\n\nTwo", ["a", "b"])
    assert (second.id, second.text, second.metadata["tag"]) == ("2", "Three", ["c"])


@pytest.mark.parametrize("separator", ",;\t")
def test_a_header_may_hold_line_breaks(read, separator):
    rows = [["Survey"], ["Release\n\nyear", "Full\ntext", "id"], ["1999", "Otters", "1"], ["x"] * 4]
    good, bad = read("a.csv", csv_text(rows, delimiter=separator))
    assert (good.id, good.text, good.metadata) == ("1", "Otters", {"release year": "1999"})
    assert bad.line == 7


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<div style="color:red"><p>It&nbsp;hums.</p><style>p {}</style></div>', "It hums."),
        ("One<br>Two\nif a<b or c", "One\nTwo\nif a<b or c"),
        ("<i>E. coli</i> in H<sub>2</sub>O", "E. coli in H2O"),
        ("R&amp;D at x.test?a=1&copy=2", "R&D at x.test?a=1&copy=2"),
        *((x, x) for x in ("A <div> breaks List<String>", "Use `<b>x</b>`", "<key>7</key> fails")),
    ],
)
def test_html_in_a_cell_becomes_text(read, cell, text):
    (one,) = read("a.csv", csv_text([["text", "note"], [cell, cell]]))
    assert (one.text, one.metadata["note"]) == (text, text)


def test_json_keeps_a_tag_in_prose_but_not_a_whole_page(read):
    content = json.dumps([{"text": "Is <b>this</b> bold?"}, {"text": "<p>It <b>is</b>.</p>"}])
    assert [one.text for one in read("a.json", content)] == ["Is <b>this</b> bold?", "It is."]


def dates(read, *column):
    found = read(
        "a.csv",
        csv_text([("id", "text", "modified"), *((n, "a", x) for n, x in enumerate(column))]),
    )
    return [
        None if "modified" in one.metadata else f"{datetime.fromtimestamp(one.modified, UTC):%F %H}"
        for one in found
    ]


@pytest.mark.parametrize(
    ("others", "first"),
    [
        (["3/15/2021"], "2021-03-04 00"),
        (["1/1/2021"] * 1500 + ["15/3/21 9:00"], "2021-04-03 00"),
        (["3/15/2021", "15/3/2021"], None),
        (["5/6/2021"], None),
    ],
)
def test_other_rows_settle_day_against_month(read, others, first):
    assert dates(read, "3/4/2021", *others)[0] == first


@pytest.mark.parametrize(
    ("date", "utc"),
    [
        ("Mon Jan 01 2024 01:00:00 GMT+0200 (Eastern European Standard Time)", "2023-12-31 23"),
        ("1 Jan 2024 01:00 UTC-3", "2024-01-01 04"),
        ("2024-01-01 01:00:00 -0500", "2024-01-01 06"),
        ("Jan 1, 2024 8:00 PM PST", "2024-01-02 04"),
        ("1 July 2024 01:00 CEST", "2024-06-30 23"),
        ("2024-07-01 12:00 Europe/Berlin", "2024-07-01 10"),
        ("21/Oct/24 9:12 PM", "2024-10-21 21"),
        ("1 Jan 2024 01:00 IST", None),
        ("2024-07-01 12:00 Nowhere/Known", None),
    ],
)
def test_a_time_zone_is_applied_or_the_date_is_not_guessed(read, date, utc):
    assert dates(read, date) == [utc]
