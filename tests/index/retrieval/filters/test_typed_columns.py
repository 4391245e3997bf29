"""Columns of dates and numbers, from the file to the filter."""

import csv
from pathlib import Path

import pytest

from searcher import Index, SearcherError

COLUMNS = {
    "Jira": ["15/Mar/24 10:00 AM", "01/Apr/24 12:10 AM", "31/Dec/23 11:59 PM"],
    "British": ["04/03/2024", "03/04/2024", "31/12/2023"],
    "American": ["03/04/2024", "04/03/2024", "12/31/2023"],
    "Zoned": ["01/04/2024 08:00 Asia/Tokyo", "31/03/2024 23:00 EDT", "01/01/2024 00:30 CET"],
    "Compact": ["202403151000", "202404010010", "202312312359"],
    "Created at": ["1710496800000", "1711930200000", "1704067140000"],
    "Comma": ["1.234", "12,50", "9,5"],
    "Point": ["1,234", "12.50", "9.5"],
    "Money": ["1 234,00 €", "CHF 12.50", "(20.00)"],
    "Share": ["100%", "12,5 %", "9 %"],
    "Code": ["007", "7", "070"],
}


def write_table(columns, name="table.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        rows = zip("abc", ["A printer jams."] * 3, *columns.values(), strict=True)
        csv.writer(file).writerows([["id", "text", *columns], *rows])
    return Path(name)


def passing(index, where):
    return "".join(sorted(hit.id for hit in index.search("printer", where=where)))


def test_every_column_filters_as_its_kind_and_keeps_its_text(on_each_backend):
    on_each_backend.update(write_table(COLUMNS))
    dates = ("jira", "british", "american", "zoned", "compact", "created_at")
    expected = {f"{field}:[2024-01 to 2024-03]": "a" for field in dates}
    expected |= {f"{field}:>2024-03": "b" for field in dates}
    expected |= {f"{field}:>10": "ab" for field in ("comma", "point", "money", "share")}
    expected |= {
        "comma:1234 point:1234 money:>=1234": "a",
        "comma:12,50 point:<=12,50 money:12.5": "b",
        "comma:<12.5 money:<0": "c",
        "created_at:2024": "ab",
        "created_at:<2024": "c",
        "created_at:[20240301 to 20240331]": "a",
        "compact:202403151000": "a",
        'jira:"15/Mar/24 10:00 AM" jira:15/03/2024 jira:"March 2024" jira:*/Mar/*': "a",
        "code:007": "a",
        "code:0*": "ac",
    }
    assert {where: passing(on_each_backend, where) for where in expected} == expected
    metadata = on_each_backend.get("a").metadata
    assert all(metadata[name.lower()] == cells[0] for name, cells in COLUMNS.items())


def test_an_ambiguous_column_is_refused_only_where_it_changes_the_answer(on_each_backend):
    columns = {"due": ["03/04/2024", "05/06/2024", "2023-01-01"], "cost": ["1,234", "0", "5000"]}
    on_each_backend.update(write_table(columns))
    assert passing(on_each_backend, "due:2024") == "ab"
    assert passing(on_each_backend, "cost:[1 to 2000]") == "a"
    assert passing(on_each_backend, "cost:1,234 due:03/04/2024") == "a"
    for where, cause in {
        "due:2024-03": "day or the month first",
        "NOT cost:>10": "decimals or thousands",
        "due:>01/02/2024": "'01/02/2024' is ambiguous",
        "cost:>2,500": "'2,500' is ambiguous",
    }.items():
        with pytest.raises(SearcherError, match=cause):
            passing(on_each_backend, where)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"due": ["", "03/04/2024", ""]}, "'03/04/2024' on line 3 is ambiguous"),
        ({"due": ["13/04/2024", "04/13/2024", "03/04/2024"]}, "'due' has both spellings"),
        ({"cost": ["1.234", "5", "6"]}, "filters take it for 1.234"),
        ({"a": ["13/04/2024"] * 3, "b": ["03/04/2024"] * 3}, "others (day first)"),
        ({"a": ["12,50"] * 3, "b": ["1.200"] * 3}, "others (decimal comma)"),
        ({"modified": ["2024-03-15 10:00 IST"] * 3}, "is not one certain date"),
    ],
)
def test_indexing_names_what_a_column_leaves_in_doubt(run, columns, message):
    ran = run("index", write_table(columns))
    assert message in " ".join((ran.out + ran.err).split())


def test_an_exported_record_keeps_the_convention_of_its_column(run):
    run("index", write_table({"due": COLUMNS["British"]}))
    Path("one.jsonl").write_text(run("export").out.splitlines()[0], encoding="utf-8")
    with Index() as index:
        index.update("one.jsonl")
        assert passing(index, "due:2024-03") == "a"


def test_a_typed_value_is_read_as_its_column_reads_it(on_each_backend):
    columns = {name: COLUMNS[name] for name in ("British", "American", "Comma", "Point")}
    columns["Timed"] = ["03/04/2024 10:00", "04/03/2024 10:00", "15/03/2024 10:00"]
    columns["Shown"] = ["1.000,00", "1", "12,50"]
    on_each_backend.update(write_table(columns))
    expected = {
        "comma:1.234 point:1,234 shown:1.000 shown:>=1.000 point:>1,000": "a",
        "shown:1,000": "b",
        "comma:<1.000 point:<1,000": "bc",
        "british:4/3/2024 american:3/4/24 timed:03/04/2024 timed:>=01/04/2024": "a",
        "british:[01/04/2024 to 05/04/2024] american:>04/01/2024": "b",
    }
    assert {where: passing(on_each_backend, where) for where in expected} == expected


def test_a_bound_that_the_column_cannot_be_compared_with_is_refused(on_each_backend):
    columns = {"due": ["2024-03-15", "2024-04-03", "TBD"], "cost": ["1", "20", "3"]}
    on_each_backend.update(write_table(columns | {"name": ["Ann", "3", "Zoe"]}))
    assert passing(on_each_backend, "name:[a to m]") == "a"
    for where, cause in {
        "cost:[abc to 10]": "holds numbers, and 'abc' is not",
        "cost:>abc": "'abc' is not",
        "cost:[1 to 1O]": "'1O' is not",
        "cost:>2024-03": "'2024-03' is not",
        "due:[2024-01 to soon]": "holds dates, and 'soon' is not",
        "due:>2024-13-45": "'2024-13-45' is not",
        "due:>10": "'10' is not",
        "due:03/04/2024": "is ambiguous",
    }.items():
        with pytest.raises(SearcherError, match=cause):
            passing(on_each_backend, where)
