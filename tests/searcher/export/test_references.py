"""The RIS and BibTeX files that we write, read back by us and by rispy."""

from dataclasses import replace
from pathlib import Path

import pytest
import rispy

from index.readers import read_bytes
from searcher import Document, Index, SearcherError
from searcher.duplicates.references import Reference

TITLE = "Shade & heat: 50% of {trees} cost $5 in Zürich_2"
ABSTRACT = r"A rise of ~2 °C (p < 0.05, n^2 > 3) -- see C:\data #1 and ``notes''. 木陰"
FIELDS = {
    "authors": ["Müller, Anna", "Parks and Gardens Board"],
    "year": 2019,
    "journal": "Urban Weather & Climate",
    "volume": "7",
    "issue": "2 Suppl",
    "pages": "S11-S19",
    "doi": "10.1/a_b(19)3",
    "keywords": ["Heat, urban"],
    "publisher": "Harbour Press",
    "issn": "1234-5678",
    "language": "ger",
    "original_title": "Schatten und Hitze",
    "pmid": "123",
    "url": "https://example.org/a?b=1&c=%20",
}
PAPER = Document("paper", f"{TITLE}\n\n{ABSTRACT}", TITLE, metadata=FIELDS)


@pytest.fixture
def index():
    with Index() as index:
        index.add([PAPER, Document("bare", "Green roofs", "Green roofs", metadata={"year": 2020})])
        yield index


@pytest.mark.parametrize(("format", "kind"), [("ris", "JOUR"), ("bib", "article")])
def test_a_reference_reads_back_with_the_same_fields(index, format, kind):
    (read,) = read_bytes(f"a.{format}", index.render_results([PAPER], format))
    assert Reference.from_document(read) == replace(Reference.from_document(PAPER), type=kind)


def test_rispy_reads_the_fields_and_the_decisions(index, run):
    index.labels.set(["paper"], "exclude: no control")
    assert run("export", "--out", "all.ris").code == 0
    paper, bare = rispy.load(Path("all.ris"), encoding="utf-8")
    assert (paper["title"], paper["abstract"], paper["year"]) == (TITLE, ABSTRACT, "2019")
    assert (paper["authors"], paper["start_page"]) == (FIELDS["authors"], "S11")
    assert paper["keywords"] == ["Heat, urban", "exclude: no control"]
    assert paper["notes"] == ["ASReview_irrelevant"]
    assert [*bare.values()] == ["GEN", "searcher2", "Green roofs", "2020"]
    assert Path("all.ris").read_bytes().startswith(b"TY  - "), "ASReview refuses a header"


@pytest.mark.parametrize("format", ["ris", "bib"])
def test_a_records_text_cannot_start_another_record(index, format):
    odd = "x}},\n}\n@book{y, title = {z\r\nER  - \u2028TY  - BOOK\x85TI  - z\\"
    fields = dict.fromkeys(FIELDS, odd) | {"doi": "10.1/a}\\", "authors": [odd], "keywords": [odd]}
    written = index.render_results(
        [Document("odd", f"{odd}\n\n{odd}", odd, odd, None, fields)], format
    )
    (read,) = read_bytes(f"a.{format}", written)
    assert read.title == " ".join(odd.split())


def test_a_suggestion_is_not_written_as_a_decision(index):
    (read,) = rispy.loads(index.render_results([PAPER.relabelled("include", True)], "ris").decode())
    assert read["keywords"][-1] == "suggested: include" and "notes" not in read


def test_bibtex_has_distinct_keys_and_the_family_name_first(index):
    paper = replace(PAPER, metadata=FIELDS | {"authors": "Berg JA, Li X"})
    written = index.render_results([paper, paper], "bib").decode()
    assert "{berg2019shade," in written and "{berg2019shade-2," in written
    assert "author = {Berg, JA and Li, X}" in written


@pytest.mark.parametrize("command", [["search", "--text", "green roofs"], ["screen"]])
def test_hits_and_records_to_screen_are_written_in_order(index, run, command):
    about = ["--about", "green roofs"] if command == ["screen"] else []
    assert run(*command, *about, "--out", "next.ris").code == 0
    assert rispy.load(Path("next.ris"), encoding="utf-8")[0]["title"] == "Green roofs"


@pytest.mark.parametrize("name", ["clean.ris", "clean.bib"])
def test_only_our_own_file_is_replaced_and_a_folder_does_not_read_it_back(index, name):
    Path("review").mkdir()
    path = Path("review", name)
    for _ in range(2):
        index.write_results(index.unique_documents(), path)
    index.update("review")
    assert len(index) == 2
    path.write_text(path.read_text("utf-8").partition("\n\n")[2], "utf-8")
    with pytest.raises(SearcherError, match="not a file that searcher wrote"):
        index.write_results(index.unique_documents(), path)


def test_counts_are_not_written_as_references(index, run):
    assert "no documents to cite" in run("screen", "--prisma", "counts.ris").err
    assert not Path("counts.ris").exists()


def test_a_download_has_a_limit(index):
    with pytest.raises(SearcherError, match="too large"):
        index.render_results(index.documents(), "ris", max_bytes=200)
