"""Data frames and dicts go in, flat rows come out, and a wrong type is named."""

import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

import searcher
from searcher import Document, Index, SearcherError
from tests.support import EXAMPLES

TICKETS = """\
ID,Subject,Description,Label,Created,Priority
7,Printer jams,Paper sticks in the tray.,hardware,2024-03-05,1
,,,,,
8,Charged twice,<p>Refund one payment.</p>,,2023-01-02,
9,No sound,,hardware,,3
"""
READERS = {
    "pandas": pd.read_csv,
    "typed": lambda path: pd.read_csv(path, parse_dates=["Created"]).convert_dtypes(),
    "indexed": lambda path: pd.read_csv(path, index_col="ID"),
    "dicts": lambda path: pd.read_csv(path, parse_dates=["Created"]).to_dict("records"),
    "stream": lambda path: iter(pd.read_csv(path).convert_dtypes().to_dict("records")),
    "polars": lambda path: pl.read_csv(path, try_parse_dates=True),
}


def contents(index):
    filters = "priority:1", "priority:>2", "NOT priority:*", "created:2024-03"
    documents = [(each.id, each.title, each.text, each.label) for each in index.documents()]
    return sorted(documents), [index.catalog.ids(where) for where in filters]


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_a_frame_gives_the_same_documents_as_its_file(read):
    Path("tickets.csv").write_text(TICKETS)
    with Index("file") as from_file, Index("frame") as from_frame:
        from_file.update("tickets.csv")
        from_frame.add(read("tickets.csv"))
        assert contents(from_frame) == contents(from_file)
        assert contents(from_frame)[1] == [["7"], ["9"], ["8"], ["7"]]


def test_fields_can_be_named_and_records_mixed_with_documents():
    record = {"ref": np.int64(1), "q": "Why?", "a": "Because.", "tags": np.array(["x", "y"])}
    record |= {"seen": np.datetime64("2024-03-05T10:00", "ns"), "due": date(2024, 4, 1)}
    with Index() as index:
        index.add([Document("0", "Comets."), record], text_field=["q", "a"], id_field="ref")
        index.add(Document("2", "Stars."))
        index.add({"id": "3", "text": "Moons.", "author": "Ada", "year": 1843})
        assert index.catalog.ids() == ["0", "1", "2", "3"]
        assert index.get("1").text == "Why?\n\nBecause."
        dates = {"seen": "2024-03-05T10:00:00", "due": "2024-04-01"}
        assert index.get("1").metadata == {"tags": ["x", "y"], **dates}


def test_a_row_without_an_id_is_added_once_wherever_it_stands():
    frame = pd.DataFrame({"text": ["Comets have tails.", "Rye makes a dense loaf."]})
    with Index() as index:
        index.add(frame[1:])
        index.add(frame)
        assert len(index) == 2


def test_rows_that_a_table_would_skip_are_named_in_a_warning():
    frame = pd.DataFrame({"id": [1, 2, 3, 3], "text": ["Comets.", None, "Stars.", "Moons."]})
    with Index() as index:
        with pytest.warns(
            UserWarning, match=r"added 2 of 4 records \(row 1: .*row 3: .* in row 2"
        ) as caught:
            index.add(frame)
        assert index.catalog.ids() == ["1", "3"] and caught[0].filename == __file__


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pd.DataFrame({"a": ["Comets."], "b": [1]}), "Name the right one with text_field="),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns are named 'text'"),
        ({"id": ["1", "2"], "text": ["Comets.", "Stars."]}, "holds columns"),
        ([{"id": 1, "text": None}], "no record could be added"),
        (["Comets.", "Stars."], "cannot add str values"),
        ("documents", "use `update`"),
        (None, "cannot add NoneType values"),
    ],
)
def test_what_cannot_be_added_is_explained_and_creates_no_index(given, message):
    with Index() as index:
        with pytest.raises(SearcherError, match=message):
            index.add(given)
        assert not index.exists


def test_every_kind_of_result_becomes_flat_rows(examples):
    hits = examples.search("chest pain", 3, explain=True)
    frame = pd.DataFrame(examples.tabulate(hits))
    assert frame["id"].tolist() == [hit.id for hit in hits]
    assert frame["score"].tolist() == [hit.score for hit in hits]
    assert hits[0].explanation.words[0] in frame["shared_words"][0]
    for results, count in [
        (hits, 3),
        (examples.passages("chest pain", 2), 2),
        (examples.classify("chest pain"), 1),
        (examples.related_many([hits[0].id], 4), 4),
        (examples.cluster(3), len(examples)),
        ([], 0),
    ]:
        rows = examples.tabulate(results)
        assert len(rows) == count
        assert all(isinstance(x, str | int | float | None) for row in rows for x in row.values())


def test_a_notebook_shows_hits_as_a_table_whose_text_stays_text():
    title = "<script>alert(1)</script> costs $5 or $6"
    with Index() as index:
        index.add(Document("<b>", "Comets have tails.", title))
        for hits in index.search("comets", excerpts=True), index.passages("comets"):
            page = LexborHTMLParser(hits._repr_html_())
            cells = [each.text() for each in page.css("td")]
            assert {"<b>", title, "Comets have tails."} <= set(cells)
            assert not page.css("script, b")
        assert "No good match" in index.search("zzyzx qwfp")._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.search(["a", "b"]), "`text` must be a string or a Document or None, not ["),
        (lambda x: x.search(b"comet"), "Decode it"),
        (lambda x: x.search(Path("query.txt")), "read_query"),
        (lambda x: x.search("comet", top="3"), "`top` must be a whole number or None"),
        (lambda x: x.search("comet", where={"label": "a"}), "`where` must be a string"),
        (lambda x: x.search("comet", like=[1]), "item 0 of `like`"),
        (lambda x: x.search_many(pd.Series(["comet", None])), "item 1 of `texts`"),
        (lambda x: [*x.search_many(iter(["comet", np.nan]))], "fillna"),
        (lambda x: x.search_many(pd.DataFrame({"text": ["comet"]})), "one of its columns"),
        (lambda x: x.related(7), "Convert it with str()"),
        (lambda x: x.classify(None), "`text` must be a string, not None"),
        (lambda x: x.compare_pairs(("ab", "cd")), "must be a pair"),
        (lambda x: x.judge("a", "b", "0.5"), "`rating` must be a number"),
        (lambda x: x.update(["a", "b"]), "item 0 of `paths`"),
        (lambda x: x.labels.set("a", 5), "`label` must be a string or None"),
        (lambda _: searcher.compare("a", 1), "`b` must be a string"),
        (lambda _: Index(7), "`location` must be a string or a path or None"),
    ],
)
def test_a_wrong_type_is_named(examples, call, message):
    with pytest.raises(SearcherError, match=re.escape(message)) as caught:
        call(examples)
    assert isinstance(caught.value, TypeError)


def test_numpy_numbers_columns_and_paths_are_accepted(examples):
    path = EXAMPLES / "documents" / "health" / "angina.txt"
    assert examples.related(path, np.int64(2)) == examples.related(str(path), 2)
    (hits,) = examples.search_many(pd.Series(["comet"]), min_score=np.float32(0.5))
    assert hits == examples.search("comet", min_score=0.5) != []
    assert examples.search(like=path) == examples.search(like=[str(path)])


def test_a_stream_of_queries_stays_lazy(examples):
    texts = iter(["comet"] * 5)
    examples.search_many(texts)
    assert len([*texts]) == 5
