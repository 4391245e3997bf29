"""The passage, page and excerpt of a hit, and what is said about its score."""

import random
import re
import sys
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.weighting import EmptyCollection
from index.knowledge.knowledge import Knowledge
from index.text.language import ENGLISH
from searcher import Document, Hit, Index
from searcher.explanation.excerpts import EXCERPT_LENGTH, QueryTerms, pieces_of, with_excerpt
from tests.support import QUERY, example_documents, news, write

PAGES = news()[:40]
NAMED = "The archive was first catalogued by Wilhelmina Oyelaran in a cold winter."
CONTENTS = "\n".join(f"{n} Comets, ice and the Sun . . . . . . . . {n}" for n in range(1, 50))
PREFACE = "This handbook is meant for amateurs with small telescopes."
COMET = "A comet is a ball of dirty snow, and grows a tail as it warms."


def marked(excerpt):
    return [(excerpt.text[mark.start : mark.end], mark.kind) for mark in excerpt.marks]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    starts = (0, *accumulate(len(page) + 1 for page in PAGES[:-1]))
    with Index(tmp_path_factory.mktemp("library") / "index") as index:
        index.add(
            [
                Document("paged", " ".join(PAGES), page_starts=starts),
                Document("named", f"{' '.join(news()[50:60])} {NAMED} {news()[61]}"),
                Document(
                    "manual", f"{CONTENTS}\n{PREFACE}\n\n{news()[70]}\n\n{COMET} {news()[71]}"
                ),
            ]
        )
        yield index


@pytest.mark.slow
def test_a_copied_sentence_is_reported_on_its_own_page_and_shown(library):
    whole = " ".join(PAGES)
    sentences = [
        (sentence, number)
        for number, page in enumerate(PAGES, 1)
        for sentence in re.split(r'(?<=[a-z]\.) (?=[A-Z"])', page.strip())
        if 60 < len(sentence) < 200 and whole.count(sentence) == 1
    ]
    for sentence, number in random.Random(0).sample(sentences, 40):
        (plain,) = library.search(sentence, 1, where="id:paged")
        (shown,) = library.search(sentence, 1, where="id:paged", excerpts=True)
        assert (plain.passage.page, plain.excerpt) == (number, None), sentence
        assert shown.passage == plain.passage
        assert sentence in shown.excerpt.text


def test_a_searched_name_is_in_the_excerpt_and_marked(library):
    hit = library.search("Wilhelmina Oyelaran", excerpts=True)[0]
    assert NAMED in hit.excerpt.text
    assert marked(hit.excerpt) == [("Wilhelmina", "word"), ("Oyelaran", "word")]


@pytest.mark.parametrize("query", ["comets, ice and the Sun", "icy bodies that orbit the Sun"])
def test_a_table_of_contents_is_not_the_best_passage(library, query):
    (hit,) = library.search(query, where="id:manual", excerpts=True)
    assert ". . ." not in hit.excerpt.text


def test_a_sentence_just_after_the_contents_is_still_found(library):
    (hit,) = library.search(PREFACE, where="id:manual", excerpts=True)
    assert ". . ." in hit.passage.text
    assert PREFACE in hit.excerpt.text
    assert ". . ." not in hit.excerpt.text


def test_the_terminal_and_json_show_one_excerpt(run, examples, monkeypatch):
    monkeypatch.setenv("SEARCHER_INDEX", examples._collection.location)
    search = "search", "--text", QUERY, "--top", 1, "--explain"
    (row,) = run(*search, "--json").rows
    text, marks = row["excerpt"]["text"], row["excerpt"]["marks"]
    assert examples.get(row["id"]).text[row["excerpt"]["start"] : row["excerpt"]["end"]] == text
    named = {mark["name"] for mark in marks if mark["kind"] == "concept"}
    assert named & set(row["explanation"]["concepts"])
    out = run(*search).out
    assert " ".join(text.split()) in out.replace("**", "").replace(" · ", " ")
    assert "**coronary" in out


def test_marks_are_bold_on_a_terminal_and_a_documents_escapes_stay_text(run, monkeypatch):
    write("docs/a.txt", f"{' '.join(PAGES[:5])} A comet \x1b[31m \x01 passed\nthe Sun.")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("search", "--text", "comet", "--in", "docs").out
    assert "\x1b[1mcomet\x1b[0m" in out
    assert "\x1b[31m" not in out


PARTS = ["comet", "Comets", "彗星", "😀", ". ", ". A", "\n\n", " ", "x" * 130, ". . . . . . ", "。"]


@given(st.lists(st.sampled_from(PARTS), max_size=60).map("".join), st.sampled_from([None, "comet"]))
def test_an_excerpt_is_a_short_slice_with_ordered_marks(text, title):
    query = EmptyCollection(Knowledge.open()).analyse(["comet 彗星"])
    hit = Hit(1, "a", 1, title, None, None)
    excerpt = with_excerpt(
        hit, Document("a", text, title), QueryTerms(query.whole), ENGLISH
    ).excerpt
    assert text[excerpt.start : excerpt.end] == excerpt.text
    assert len(excerpt.text) <= EXCERPT_LENGTH
    edges = [0, *(at for mark in excerpt.marks for at in (mark.start, mark.end)), len(excerpt.text)]
    assert edges == sorted(edges)
    assert {word.lower() for word, _ in marked(excerpt)} <= {"comet", "comets", "彗", "星"}
    shown = "".join(piece.text for piece in pieces_of(excerpt))
    assert re.sub("[…·]", " ", shown).split() == excerpt.text.split()


@pytest.mark.parametrize(
    "steering",
    [
        {"like": ["malaria"]},
        {"unlike": ["malaria"]},
        {"like": ["bonds", "malaria"], "unlike": ["angina"]},
    ],
)
@pytest.mark.slow
def test_the_parts_of_a_steered_score_add_up(steering):
    with Index() as index:
        index.add(example_documents())
        for hit in index.search(QUERY, 4, explain=True, **steering):
            assert sum(hit.explanation.evidence.values()) == pytest.approx(hit.score, abs=0.005)


def test_without_reranking_no_hit_scores_zero_or_has_the_measures_parts(examples):
    hits = examples.search("malaria", rerank=False, explain=True)
    assert 0 < len(hits) < 10
    assert all(hit.score > 0 and not hit.explanation.evidence for hit in hits)


def test_a_query_whose_words_no_document_has_is_told_so(run):
    write("docs/zeppelin.txt", COMET)
    search = "search", "--in", "docs", "--json", "--text"
    assert "no document has any word" in run(*search, "von Neumann bottleneck").err
    assert "no document has any word" not in run(*search, "von Neumann's comets").err
    assert "no document has any word" not in run(*search, "zeppelin").err


def test_excerpts_can_be_kept_to_the_hits_that_have_a_passage():
    with Index() as index:
        long = " ".join(["The walrus sleeps.", *["Nothing else happens here today."] * 120])
        index.add([Document("long", long), Document("short", "The walrus swims.")])
        every, some = (index.search("walrus", excerpts=which) for which in (True, "passages"))
    assert all(hit.excerpt for hit in every)
    assert {hit.id: hit.excerpt for hit in some} == {
        hit.id: hit.excerpt if hit.id == "long" else None for hit in every
    }


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [("My parcel has not arrived", False), ("My parcel is late and " * 30, True)],
)
def test_an_ellipsis_follows_only_a_sentence_that_was_cut(text, is_cut):
    with Index("index") as index:
        index.add([Document("ticket", text)])
        (hit,) = index.search("parcel", excerpts=True)
    assert (pieces_of(hit.excerpt)[-1].text == " …") == is_cut
