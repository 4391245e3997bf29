import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.base.progress import silently
from index.retrieval.filters.tree import FilterError
from index.store.collection import Filter, Settings
from index.store.embedded.collection import EmbeddedCollection
from index.text.documents import Document
from tests.index.retrieval.filters.oracle import FILTERS


def passing(collection, where):
    with collection.snapshot() as snapshot:
        return {entry.id for entry in snapshot.entries(snapshot.doc_ids(Filter(where)))}


@settings(max_examples=400)
@given(FILTERS)
@pytest.mark.slow
def test_filters_agree_with_a_plain_reading_of_the_documents(segmented, filter):
    collection, documents = segmented
    assert passing(collection, filter.where) == {d.id for d in documents if filter.passes(d)}


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    collection = EmbeddedCollection(tmp_path_factory.mktemp("few"))
    long = "Malaria spreads. " + "The harbour was calm. " * 200 + "A vaccine came."
    documents = [
        Document("long", long, "COVID-19 and the heart", metadata={"town": "Toronto"}),
        Document("ends", "They struck oil", label="x", modified=1_710_495_000),  # 2024-03-15T09:30
        Document("opens", "Price of a café in 東京都", metadata={"title": "t", "draft": True}),
        Document("/here/a.txt", "京東 at 10:30", path="/here/a.txt", label="y"),
    ]
    with collection.writing(Settings(), silently) as writer:
        for document in documents:
            writer.put(document, "")
    return collection


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("malaria AND vaccine", "long"),
        ("malaria NOT vaccine", ""),
        ('"oil price"', ""),
        ("cafe 東京", "opens"),
        ("“struck oil” OR '10:30'", "ends /here/a.txt"),
        ("title:covid-19", "long"),
        ('title:"heart the"', ""),
        ("town:[toronto to tunis]", "long"),
        ("modified:[2024 to]", "ends"),
        ("modified:[20240315 TO *]", "ends"),
        ("modified:2024-03-15T10:30+01:00", "ends"),
        ("modified:{2024 to]", ""),
        ("label:(x OR y) NOT(oil)", "/here/a.txt"),
        ("label: x", "ends"),
        ("oil label:x OR label:y", "ends"),
        ("metadata_title:t draft:true", "opens"),
    ],
)
def test_examples(few, where, ids):
    assert passing(few, where) == set(ids.split())


def test_a_path_or_an_id_may_be_relative(few, monkeypatch):
    monkeypatch.chdir("/")
    for where in ("id:here/a.txt", "path:./here/", "path:here/*.txt"):
        assert passing(few, where) == {"/here/a.txt"}


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("", "missing at its end"),
        ("oil AND", "missing at its end"),
        ("label:", "missing at its end"),
        ("OR oil", "missing before 'OR'"),
        ("oil AND ()", "missing before '\\)'"),
        ("label: title:x", "lacks a value"),
        ("(oil", "never closes"),
        ("oil)", "never opened"),
        ('"oil price', "not closed"),
        ('label:""', "empty quotes"),
        ("concept:Mercury_(planet)", "quote the whole value"),
        ("concept:Qzxwv", "no concept is named"),
        ("lable:x", "no document has the field 'lable'"),
        ("oil or gas", "in capitals"),
        ("oil -gas", "in capitals"),
        ("oil && gas", "holds no word"),
        ("oil ANDNOT gas", "not an operator"),
        ("vaccin*", "wildcard"),
        ("label:sp?rt", "wildcard"),
        ("oil~2", "fuzzy"),
        ('"oil price"~2', "nearby"),
        ("oil^2", "boost"),
        ("town:<a>", "is no comparison"),
        (">10", "is no comparison"),
        ("modified:[2024]", "not part of a range"),
        ("modified:yesterday", "not a date"),
        ("modified:[2024 to 2024-02-30]", "'2024-02-30' is not a date"),
        ("[a to b]", "takes no range"),
        ("label:\udcff", "not text"),
        pytest.param("(" * 5000 + "oil" + ")" * 5000, "nest", id="deep"),
        pytest.param("oil " * 1000, "too many", id="wide"),
        pytest.param("x" * 10**6, "longer", id="long"),
    ],
)
def test_what_is_outside_the_language_is_refused_with_its_cause(few, where, cause):
    with pytest.raises(FilterError, match=cause):
        passing(few, where)


PIECES = [
    *" \n()[]{}\"'\\*:",
    " AND ",
    " OR ",
    "NOT ",
    " to ",
    "oil",
    "2024",
    "label:",
    "modified:",
]


@settings(max_examples=250)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=1), max_size=9).map("".join))
def test_any_text_is_refused_or_is_the_opposite_of_its_negation(few, where):
    try:
        found = passing(few, where)
    except FilterError:
        return
    assert passing(few, f"NOT ({where})") == passing(few, "id:*") - found


def test_a_refusal_reads_the_same_when_it_comes_from_a_worker_process():
    error = FilterError("a bracket never closes")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_whoosh_warns_of_nothing_and_its_parser_loads_only_for_a_filter(few, tmp_path):
    script = f"""
import sys, warnings, numpy, regex
sys.pycache_prefix = {str(tmp_path)!r}  # so that it is compiled afresh
warnings.simplefilter("error")
from index.store.locations import open_collection
from index.store.collection import Filter
with open_collection({few.location!r}).snapshot() as snapshot:
    snapshot.candidates(snapshot.analyse(["oil"]), 5, Filter())
    assert "whoosh.qparser" not in sys.modules
    snapshot.doc_ids(Filter("oil label:x*"))
    assert "whoosh.qparser" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
