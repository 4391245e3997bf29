import io
import subprocess
import sys

import pytest

from index.base.errors import SearcherError
from index.readers import id_of, read_queries, read_query
from index.readers.rows import TableRow, read_table
from tests.index.readers.odd_folder import pdf_bytes


def test_a_query_is_a_file_of_any_format(write):
    path = write("q.md", "# Bees\n*hum*")
    query = read_query(str(path))
    assert (query.id, query.text) == (id_of(path), "Bees\n\nhum")
    assert read_query(str(write("q.jsonl", '{"text": "Bees"}'))).text == "Bees"


@pytest.mark.parametrize("content", ["Café".encode("utf-16"), pdf_bytes([["Café"]])], ids=len)
def test_a_query_comes_from_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_query("-").text == "Café"


def test_a_query_that_cannot_be_read_names_the_cause_and_the_remedy(tmp_path, write):
    for argument, message in (
        ("heart disease " * 50, "no file .*--text"),
        (tmp_path, "is a folder"),
        (write("empty.txt", ""), "empty.*--text"),
        (write("two.csv", "text\na\nb\n"), "--queries"),
    ):
        with pytest.raises(SearcherError, match=message):
            read_query(str(argument))


def test_a_plain_query_loads_no_format_library(write):
    code = "import sys, index.readers as r; r.read_query(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, write("q.txt", "é")], text=True)
    heavy = {"chardet", "dateutil", "lxml", "markdown_it", "pypdfium2", "selectolax", "yaml"}
    assert not heavy & set(loaded.split())


def test_a_batch_keeps_other_fields_and_names_a_bad_line(write):
    content = '{"id": "q", "text": "a", "doc_id": "d"}\n{"text": "b"}\n'
    queries = read_queries(write("q.jsonl", content))
    assert [(query.id, query.metadata) for query in queries] == [("q", {"doc_id": "d"}), ("2", {})]
    with pytest.raises(SearcherError, match="line 3: malformed"):
        read_queries(write("q.jsonl", content + "{oops\n"))


@pytest.mark.parametrize(
    "content",
    [
        "id_a\tid_b\tscore\tnote\nx\ty\t0.5\tok\n",
        "Ratings;;;\r\n;;;\r\nID A;Id-B;Score;Note\r\nx;y;0,5;ok\r\n;;;\r\n".encode("utf-16"),
        'id_a, id_b, score, note\nx, y, "0,50", ok',
        "id_a  id_b score note\nx     y    50%   ok\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(write, content):
    (row,) = read_table(write("pairs.tsv", content), ["id_a", "id_b", "score"])
    assert (row.cells["id_a"], row.cells["id_b"], row.cells["note"]) == ("x", "y", "ok")
    assert row.number("score") == 0.5


@pytest.mark.parametrize(
    "rows",
    [
        [['"Yes," she said.', "b"], ['"Whole"', "d"]],
        [["a", '"opens'], ['closes"', "d"]],
        [['"never closes', "b"], ["c", "d"]],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(write, rows):
    path = write("pairs.tsv", "a\tb\n" + "".join("\t".join(row) + "\n" for row in rows))
    assert read_table(path, ["a", "b"]) == [
        TableRow(line, {"a": a, "b": b}) for line, (a, b) in enumerate(rows, 2)
    ]


def test_missing_columns_are_named(write):
    with pytest.raises(SearcherError, match=r"no column score \(the columns are id_a, rating\)"):
        read_table(write("pairs.tsv", "id_a\trating\nx\t1\n"), ["id_a", "score"])


@pytest.mark.parametrize("cell", ["", "high", "nan", "1e999", "1,234.5"])
def test_what_is_not_a_number_is_named_with_its_line(cell):
    with pytest.raises(SearcherError, match=f"line 7: score is '{cell}'"):
        TableRow(7, {"score": cell}).number("score")
